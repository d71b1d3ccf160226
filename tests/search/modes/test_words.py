"""The modes that need no model."""

import shutil
import sys

import pytest

from gitmem import GitmemError
from gitmem.base import times, tokens
from gitmem.search.modes.periods import Periods
from gitmem.search.modes.prose import is_prose


def titles(results):
    return [hit.event.title for hit in results]


def note(title, text="", **more):
    return {"kind": "note", "title": title, "text": text} | more


@pytest.mark.parametrize(
    "query",
    [
        "why did we stop using threads?",
        "what does -v do OR is it gone",
        'where is "strict mode" turned on',
        "kind:decision how are tokens refreshed",
        "slow startup?",
        "토익은 시험의 한 종류이다",
    ],
)
def test_a_sentence_is_prose(query):
    assert is_prose(query)


@pytest.mark.parametrize(
    "query",
    ["token refresh", "parseHTTP", '"out of the pool"', "a OR b", "refr* -test race lock retry"],
)
def test_names_phrases_and_operators_are_not(query):
    assert not is_prose(query)


def test_prose_is_not_read_as_operators(repo, memory):
    repo.load(note("The verbose flag prints more"), note("Unrelated"))
    results = memory.search("what does -verbose do?", mode="smart")
    assert titles(results) == ["The verbose flag prints more"]
    assert (results.mode, results.to_dict()["any_word"]) == ("keyword", True)


def test_names_need_every_word_until_nothing_has_them(repo, memory):
    repo.load(note("token refresh"), note("token"))
    assert titles(memory.search("token refresh", mode="smart")) == ["token refresh"]
    loose = memory.search("refresh zebra", mode="smart")
    assert titles(loose) == ["token refresh"]
    assert "no event has exactly those words" in loose.hints[0]
    assert not memory.search('"refresh token"', mode="smart")


def test_age_only_breaks_near_ties_in_a_question(repo, memory):
    old = {"time": "2015-01-01"}
    repo.load(note("Drop threads for good", **old), note("Drop it"), note("Drop it", **old))
    best, newer, older = memory.search("why did we drop threads?", mode="smart")
    assert best.event.title == "Drop threads for good"
    assert older.score < newer.score < older.score * 1.03


def test_a_reply_is_found_by_its_prompt_unless_a_filter_forbids(repo, memory):
    turns = [("prompt", "Which database suits the queue?"), ("reply", "Postgres, for sure")]
    repo.load(*({"kind": kind, "text": text, "session": "s"} for kind, text in turns))
    question = "which database did we pick for the queue?"
    assert [hit.event.kind for hit in memory.search(question, mode="smart")] == ["prompt", "reply"]
    assert len(memory.search(question, mode="smart", rerank=False)) == 1
    assert len(memory.search(f"{question} -kind:reply", mode="smart")) == 1


def test_the_reranker_heeds_who_and_when(repo, memory):
    repo.load(
        note("Cache pages", author="Tester <tester@example.com>", time="2020-01-10"),
        note("Cache pages", time="2021-05-10"),
        note("Cache pages", time="2022-01-10"),
    )
    years = {"what did tester cache?": "2020", "what was cached in May 2021?": "2021"}
    for question, year in (years | {"what may be cached?": "2022"}).items():
        assert memory.search(question, mode="smart")[0].event.time.startswith(year)


@pytest.mark.parametrize(
    ("question", "held"),
    [("on 3 May", True), ("2024-05", True), ("in 2024", True), ("in 2023", False),
     ("last week", True), ("yesterday", False), ("it may fail", False), ("in March", False)],
)  # fmt: skip
def test_periods(question, held):
    then = times.from_iso("2024-05-20")
    assert Periods(question, then + 5 * times.DAY).hold(then) == held


def test_rerank_keeps_what_keywords_mean(repo, memory):
    repo.load(note("", "lock a b c d e f free"), note("", "a b c d e f lock free"), note("lock"))
    results = memory.search("lock free", rerank=True, recency=False)
    assert [hit.event.text[0] for hit in results] == ["a", "l"]
    assert results[0].factors["rerank"] > results[1].factors["rerank"]


def test_text_gives_numbered_lines(repo):
    repo.load(note("Title", "one\r\nCall a->b(X,  1)\r\nthree a->B(x,  1)"), note("a b x 1"))
    reply = repo.json("search", "--mode", "text", "kind:note ->b(x,  1")
    assert reply["mode"] == "text"
    assert [hit["lines"] for hit in reply["results"]] == [
        [{"line": 3, "text": "Call a->b(X,  1)"}, {"line": 4, "text": "three a->B(x,  1)"}]
    ]
    assert "3: Call a->b(X, 1)" in repo.mem("search", "--mode", "text", "b(x").stdout


@pytest.mark.parametrize("wanted", ['say "hi', "C:\\dir", "CAFÉ", "cafe\u0301", "글", '"kind:x y"'])
def test_text_finds_what_the_log_escapes(repo, memory, wanted):
    repo.load(note("it", 'say "hi" C:\\dir café 한글 kind:x y'), note("other"))
    assert titles(memory.search(wanted, mode="text")) == ["it"]


def test_text_looks_past_the_recent_events(repo, memory):
    repo.load(note("needle", time="2001-01-01"), *(note(f"hay {n}") for n in range(2100)))
    assert titles(memory.search("eedl", mode="text")) == ["needle"]


@pytest.mark.parametrize("mode", ["keyword", "text", "semantic", "hybrid", "smart"])
def test_filters_apply_before_the_cut(repo, memory, mode, request):
    old = (note("retry retry", str(n), time="2020-01-01") for n in range(300))
    repo.load(*old, note("weak", "a long text that mentions a retry only once"))
    if mode in ("semantic", "hybrid"):
        request.getfixturevalue("model")
        memory.embed()
    for query in ("retry since:1d", "retry -until:2021-01-01"):
        assert titles(memory.search(query, mode=mode, limit=1)) == ["weak"]


@pytest.mark.parametrize("options", [["-t", "300"], ["-t", "700", "--json"], ["-r", "--json"]])
def test_the_output_fits_its_budget(repo, options):
    filler = "Nothing of note happens here. " * 200
    repo.load(*(note(f"n{n}", f"{filler}The zebra broke the build. {filler}") for n in range(30)))
    printed = repo.mem("search", "zebra", *options).stdout
    budget = int(options[1]) if options[0] == "-t" else 2000
    assert budget / 2 < tokens.estimate(printed) <= budget
    assert "… The zebra broke the build. …" in printed


def test_files_count_towards_the_budget(repo):
    repo.commit("Zebra", {f"file{n}.txt": "stripes\n" * 500 for n in range(12)})
    printed = repo.mem("search", "zebra", "--rehydrate", "-t", "300", "--json").stdout
    assert "Zebra" in printed
    assert tokens.estimate(printed) <= 300


def test_a_tiny_budget_keeps_the_best_hit(repo, memory):
    repo.load(note("zebra " * 50, "한글 " * 500))
    (hit,) = memory.search("zebra", max_tokens=20)
    assert tokens.estimate(hit.event.title) + tokens.estimate(hit.event.text) <= 20


def test_meaning_needs_embed(notes):
    for mode in ("semantic", "hybrid"):
        assert "run `git mem embed`" in notes.mem("search", "--mode", mode, "x", status=1).stderr


def test_a_keyword_search_loads_no_mode(notes):
    code = "import sys, gitmem; gitmem.Memory.open().search('flour'); print(*sys.modules)"
    loaded = notes.run(sys.executable, "-c", code).stdout
    assert not any(name in loaded for name in ("numpy", "onnx", "modes.router", "index.vectors"))


def test_the_cache_cannot_be_spoiled_and_follows_the_memory(notes, memory):
    first = memory.search("flour")
    first[0].event.tags.append("spoiled")
    first[0].factors.clear()
    first.clear()
    again = memory.search("flour")
    assert (again[0].event.tags, len(again[0].factors)) == (["cake"], 3)
    assert memory.cache_stats() == {"size": 1, "capacity": 50, "hits": 1, "misses": 1}
    notes.commit("Buy flour")
    assert len(memory.search("flour")) == 2
    for number in range(60):
        memory.search(f"w{number}")
    assert memory.cache_stats()["size"] == 50
    memory.clear_cache()
    assert memory.cache_stats()["size"] == 0


def test_the_cache_follows_the_clock_and_the_settings(repo, memory, monkeypatch):
    now = times.now()
    repo.load(note("flour", time=now - 59 * 60_000))
    assert memory.search("flour since:1h")
    monkeypatch.setattr(times, "now", lambda: now + 2 * 60_000)
    assert not memory.search("flour since:1h")
    assert memory.search("flour", mode="smart")
    memory.set_config("semantic.reranker", "absent")
    with pytest.raises(GitmemError, match="no plugin has the reranker"):
        memory.search("flour", mode="smart")


def test_several_repositories(notes, tmp_path):
    other = notes.create(tmp_path / "other")
    other.commit("Flour")
    both = ("--repo", "repo", "--repo", "other", "--repo", "other/")
    found = notes.search("flour", *both, cwd="..")
    assert sorted(hit["repo"] for hit in found) == [str(other.path), str(notes.path)]
    assert notes.mem("search", "flour", *both, cwd="..").stdout.count("other commit") == 1
    assert not list((other.path / ".git" / "hooks").glob("post-commit"))


def test_the_repository_that_answers_more_of_a_question_comes_first(notes, memory, tmp_path):
    other = notes.create(tmp_path / "other")
    other.commit("Passwords")
    found = memory.search(
        "are passwords hashed with argon2?", mode="smart", repos=["../other", "."]
    )
    assert titles(found) == ["login", "Passwords"]


def test_a_folder_that_is_no_repository_is_named_and_left_alone(repo, tmp_path):
    shutil.rmtree(repo.store)
    (plain := tmp_path / "plain").mkdir()
    failed = repo.mem("search", "x", "--repo", ".", "--repo", plain, status=1)
    assert str(plain) in failed.stderr
    assert not list(plain.iterdir())
    assert not repo.store.exists()
