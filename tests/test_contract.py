"""What a plugin's author relies on: retired statuses, the order of hooks, and recording."""

import json
import sys

import pytest

from agents import Agent
from gitmem import Event, GitmemError, GitmemWarning, Memory, Period, UsageError, event_id
from installing import examples, install
from servers import Server


def test_a_plugins_retired_status_is_obeyed_everywhere(repo, site):
    install(site, examples("plugins.md", "Statuses that retire an event")[0])
    repo.commit("Start")
    repo.load(
        {"kind": "waiver", "title": "Legacy exporter skips checksum audits", "tags": ["old"]},
        {"kind": "waiver", "title": "Nightly importer skips schema validation"},
    )
    agent = Agent.wired(repo, "claude")
    ids = {hit["status"]: hit["id"] for hit in repo.search("kind:waiver")}
    assert [entry["id"] for entry in repo.json("core")["results"]] == [ids["granted"]]
    assert repo.json("distill")["reasons"]["expired"] == 1
    assert "is expired" in repo.mem("confirm", ids["expired"], status=2).stderr
    repo.mem("confirm", ids["granted"])
    told = str(agent.start())
    assert ("Nightly importer" in told, "Legacy exporter" in told) == (True, False)
    assert agent.prompt("Does the legacy exporter skip checksum audits?") == {}


def test_hooks_run_in_pluggys_order_inside_its_wrappers(repo, site):
    section = """
        @hookimpl({options})
        def gitmem_why():
            return [Section("{name}", "{name}", [], ["line"])]
    """
    for name, options in (("a", "trylast=True"), ("b", ""), ("c", ""), ("z", "tryfirst=True")):
        install(site, section.format(name=name, options=options), f"plugin_{name}")
    repo.commit("Start", {"a.py": "one\n"})
    assert [s["key"] for s in repo.json("why", "a.py")["sections"]] == ["z", "b", "c", "a"]
    wrapper = """
        @hookimpl(wrapper=True)
        def gitmem_why(work):
            answers = yield
            return [*answers[1:], [Section("w", "w", [], work.files)]]

        @hookimpl(wrapper=True)
        def gitmem_fields(event):
            return [*(yield), {"text": ["wrapped"]}]
    """
    install(site, wrapper, "plugin_w")
    assert [s["key"] for s in repo.json("why", "a.py")["sections"]] == ["b", "c", "a", "w"]
    assert repo.titles("wrapped") == ["Start"]


def test_a_wrapper_that_fails_is_named_and_the_others_still_answer(repo, site):
    install(site, "@hookimpl(wrapper=True)\ndef gitmem_annotate():\n    yield\n    1 / 0")
    repo.commit("Work\n\nDecision: Go on")
    done = repo.mem("search", "kind:decision", "--json")
    assert json.loads(done.stdout)["results"][0]["status"] == "active"
    assert "plugin mine was skipped" in done.stderr


@pytest.mark.parametrize(
    "source",
    [
        "@hookimpl\ndef gitmem_annotate(): 1 / 0",
        "@hookimpl\ndef gitmem_filters(): return [Filter('x', '', lambda *_: 1 / 0, default='x')]",
    ],
)
def test_debugging_shows_where_a_plugin_failed(repo, site, source):
    install(site, source)
    repo.commit("Work")
    script = "GITMEM_DEBUG=1 git mem search work 2>&1"
    assert 'mine.py", line' in repo.run("sh", "-c", script, status=None).stdout


def test_recording_under_an_id_in_use_gives_what_is_stored(repo):
    with Memory.open(repo.path) as memory:
        first = memory.record(Event("note", "first", id=event_id(1)))
        assert memory.record(Event("note", "first", id=first.id)) == first
        with pytest.warns(GitmemWarning, match="revise"):
            assert memory.record(Event("note", "edited", id=first.id)) == first
        memory.forget([first.id])
        with pytest.raises(GitmemError, match="was forgotten"):
            memory.record(Event("note", "again", id=first.id))


def test_revising_keeps_the_last_version_and_forgetting_erases_them_all(repo):
    def item(words, time=""):
        return Event("note", words, id=event_id(1), time=time)

    with Memory.open(repo.path) as memory:
        for version in (item("one"), item("two", "2020-01-01"), item("one"), item("three")):
            assert len(memory.revise([version])) == 1
            assert memory.revise([version]) == []
            assert [hit.event.title for hit in memory.search("kind:note")] == [version.title]
        memory.index()
        assert memory.get(event_id(1)).title == "three"
        assert not memory.search("two")
        with pytest.raises(UsageError, match="needs an id"):
            memory.revise([Event("note", "no id")])
        memory.forget([event_id(1)])
        assert memory.revise([item("four")]) == []
    assert repo.logged() == []


def test_an_event_of_an_earlier_time_gets_no_commit_of_today(repo):
    head = repo.commit("Start", {"a.py": "one\n"})
    with Memory.open(repo.path) as memory:
        old = memory.record(Event("note", "old", files="a.py", tags="bug", time="2020-01-01"))
        assert (old.commit, old.branch, old.files, old.tags) == (None, None, ["a.py"], ["bug"])
        assert memory.record(Event("note", "new", files=["a.py"])).commit == head
        assert memory.find(Period(None, 1_600_000_000_000)) == [old]


def test_where_takes_a_plugins_filter(repo):
    old = repo.json("decide", "Old way")["id"]
    repo.mem("decide", "New way", "--supersedes", old)
    with Memory.open(repo.path) as memory:
        found = memory.find(memory.where("kind:decision status:active"))
    assert [event.title for event in found] == ["New way"]


def test_the_guides_way_to_print_a_reply_as_json(repo):
    repo.commit("Start\n\nDecision: Go on", {"app.py": "one\n"})
    code = examples("plugins.md", "The Python API")[1]
    code = f"from gitmem import Memory\nmemory = Memory.open()\n{code}"
    printed = json.loads(repo.run(sys.executable, "-c", code).stdout)
    assert printed == repo.json("history", "app.py")


def test_the_guides_filter_on_a_number(repo, site):
    install(site, examples("plugins.md", "A filter on a number")[0])
    for count in (2, 10, 11, 100):
        repo.commit(f"Touch {count}", {f"{count}/{n}": "" for n in range(count)})
    assert sorted(repo.titles("files:>10")) == ["Touch 100", "Touch 11"]
    assert repo.titles("files:<10") == ["Touch 2"]
    assert repo.titles("files:10") == ["Touch 10"]
    assert "files: takes" in repo.mem("search", "files:many", status=2).stderr


def test_the_guides_filter_from_a_file_also_works_when_served(repo, site):
    install(site, examples("plugins.md", "A filter that reads a file")[0])
    owners = "\ufeff* @all\r\n\r\n/api/ @Ann @bob  # the service\r\n*.md @docs\r\n"
    repo.commit("Owners", {".github/CODEOWNERS": owners})
    repo.commit("Serve", {"api/app.py": ""})
    repo.commit("Explain", {"api/README.md": ""})
    assert repo.titles("owner:ann") == ["Serve"]
    assert repo.titles("owner:@docs") == ["Explain"]
    with Server(repo) as server:
        assert [hit["title"] for hit in server.get("search", query="owner:bob")["results"]] == [
            "Serve"
        ]


def test_the_guides_source_keeps_edited_items_current(repo, site):
    install(site, examples("plugins.md", "Items from outside")[0])
    comment = {"id": 7, "created_at": "2026-01-02T03:04:05Z", "user": {"login": "reviewer"}}
    for body, changed in (("Use a mutex", 1), ("Use a mutex", 0), ("Use a queue", 1)):
        repo.write("comments.json", json.dumps([comment | {"body": body, "path": "a.py"}]))
        assert repo.json("comments", "comments.json") == {"changed": changed}
    (hit,) = repo.search("kind:comment")
    assert (hit["text"], hit["author"], hit["commit"]) == ("Use a queue", "reviewer", None)
    assert repo.search("mutex") == []


def test_a_search_needs_no_pluggy_until_a_plugins_hooks_change(repo, site):
    repo.mem("note", "Work")
    script = (
        "import sys, gitmem; print(gitmem.Memory.open().search('kind:note')[0].labels.get('by'))"
    )
    script += "; print('pluggy' in sys.modules)"
    for arguments, answer in (("", "'nobody'"), ("event", "event.kind")):
        install(site, f"@hookimpl\ndef gitmem_annotate({arguments}): return {{'by': {answer}}}")
        for loads in ("True", "False"):
            printed = repo.run(sys.executable, "-B", "-c", script).stdout.split()
            assert printed == ["note" if arguments else "nobody", loads]


def test_one_text_in_place_of_a_list_is_one_item(repo):
    repo.commit("Start")
    with Memory.open(repo.path) as memory:
        note, head = memory.note("Flour"), memory.head()[0]
        assert [e["id"] for e in memory.forget(note.id, dry_run=True)["events"]] == [note.id]
        assert memory.reaches(head) == {head}
        for path in (repo.path, str(repo.path)):
            assert len(memory.search("flour", repos=path)) == 1
        assert len(memory.import_transcripts("claude", "absent.jsonl")["problems"]) == 1


def test_find_takes_any_limit_but_a_negative_one(repo):
    repo.commit("Start")
    with Memory.open(repo.path) as memory:
        commits = memory.where("kind:commit")
        assert [len(memory.find(commits, limit=n)) for n in (0, 1, sys.maxsize)] == [0, 1, 1]
        with pytest.raises(UsageError, match="the limit"):
            memory.find(commits, limit=-1)
