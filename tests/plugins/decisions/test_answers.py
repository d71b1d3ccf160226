"""What the plugin tells agents, `why` and summaries."""

import pytest

import gitmem_decisions as plugin
from gitmem import Match, Memory, Moment, Work
from gitmem_decisions import decide

CODE = "".join(f"line_{number} = {number}\n" for number in range(1, 21))


@pytest.fixture
def memory(repo):
    repo.commit(
        "Start", {"src/a.py": CODE, "src/b.py": "b\n", "c.py": "c\n"}, date="2020-01-01 00:00"
    )
    with Memory.open(repo.path) as opened:
        yield opened


def advised(memory, name, *files):
    advice = plugin.gitmem_advise(Moment(name, "session", files=files), memory)
    return [item.event.title for item in advice]


def titles(sections):
    return {section.key: [item["title"] for item in section.items] for section in sections}


def work(memory, commit, **more):
    commits = memory.find(Match("kind", "commit") & Match("commit", commit))
    return Work(commits, more.pop("files", commits[0].files), **more)


def test_a_start_has_what_stands_and_the_freshest_first(repo, memory):
    repo.load(*({"kind": "decision", "title": f"D{n}", "time": 1e12 + n * 1e6} for n in range(40)))
    repo.commit("Drop Python 3.8")
    repo.git("switch", "-qc", "topic")
    repo.commit("Try\n\nDecision: Unmerged")
    repo.git("switch", "-q", "main")
    ids = {hit.event.title: hit.event.id for hit in memory.search("kind:decision", limit=50)}
    decide(memory, "Drifted", files=["c.py:1"], supersedes=[ids["D39"]])
    repo.commit("Change", {"c.py": "d\n"})
    memory.confirm(ids["D0"])
    assert advised(memory, "start") == ["D0", *(f"D{n}" for n in range(38, 19, -1))]


def test_an_edit_has_what_covers_the_file_and_the_narrowest_first(repo, memory):
    decide(memory, "Lines", files=["src/a.py:2-3"])
    decide(memory, "File", files=["src/a.py"])
    decide(memory, "Folder", files=["src/"])
    decide(memory, "Nowhere")
    repo.commit("Drop Python 3.8", {"src/b.py": "new\n"})
    assert advised(memory, "edit", "src/a.py") == ["Lines", "File", "Folder"]
    assert advised(memory, "edit", "src/b.py") == advised(memory, "edit", 'src/"*.py') == ["Folder"]
    assert advised(memory, "edit", "src2/a.py") == []
    repo.git("mv", "src/a.py", "my a.py")
    repo.commit("Move")
    assert advised(memory, "edit", "my a.py") == ["Lines", "File"]


def test_lines_take_their_decision_to_another_file(repo, memory):
    decide(memory, "Lines", files=["src/a.py:1-2"])
    moved = "line_1 = 1\nline_2 = 2\n"
    repo.commit("Split", {"src/a.py": CODE.removeprefix(moved), "c.py": "c\n" + moved})
    assert (advised(memory, "edit", "c.py"), advised(memory, "edit", "src/a.py")) == (["Lines"], [])


def test_a_large_commit_or_a_record_governs_what_it_names(repo, memory):
    files = {f"lib/m{number}.py": "x" for number in range(40)}
    repo.commit("Big\n\nDecision: Keep m3.py pure", files)
    repo.commit("Small\n\nDecision: Small", {"lib/m1.py": "y"})
    repo.commit("Record", {"doc/adr/1.md": "# Record\n\nAll of `api/v1/` is frozen."})
    wanted = {"lib/m1.py": ["Small"], "lib/m2.py": [], "lib/m3.py": ["Keep m3.py pure"]}
    wanted |= {"api/v1/x.py": ["Record"], "doc/adr/1.md": []}
    assert {path: advised(memory, "edit", path) for path in wanted} == wanted


def test_a_reverted_decision_is_not_offered(repo, memory):
    repo.commit("Try\n\nDecision: Tried", {"c.py": "d\n"})
    repo.git("revert", "--no-edit", "HEAD")
    assert advised(memory, "start") == advised(memory, "edit", "c.py") == []


def test_why_has_what_covers_the_lines_or_came_with_the_commit(repo, memory):
    decide(memory, "Lines", files=["src/a.py:2-3"])
    commit = repo.commit("Drop Python 3.8", {"src/a.py": "top\n" + CODE})
    for lines, wanted in (((4, 4), ["Lines"]), ((2, 2), []), (None, ["Lines"])):
        found = plugin.gitmem_why(work(memory, commit, lines=lines), memory)
        assert titles(found) == {"decisions": [*wanted, "Drop Python 3.8"]}
    assert found[0].lines[-1].endswith("[inferred]")


def test_why_keeps_a_decision_that_a_later_commit_restates(repo, memory):
    first = repo.commit("One\n\nDecision: Twice", {"c.py": "d\n"})
    repo.commit("Two\n\nDecision: Twice", {"src/b.py": "d\n"})
    assert titles(plugin.gitmem_why(work(memory, first), memory)) == {"decisions": ["Twice"]}


def test_a_summary_has_what_was_made_superseded_and_drifted(repo, memory):
    old = {"kind": "decision", "title": "Old", "time": "2019-01-01T00:00:00Z", "branch": "main"}
    repo.load(old, old | {"title": "Untouched"})
    decide(memory, "Lines", files=["src/a.py:2-3"])
    message = "Change\n\nDecision: New\nSupersedes: Old"
    commit = repo.commit(message, {"src/a.py": CODE.replace("= 2\n", "= 0\n")})
    found = titles(plugin.gitmem_summary(work(memory, commit), memory))
    assert sorted(found.pop("decisions")) == ["Lines", "New"]
    assert found == {"superseded": ["Old"], "drifted": ["Lines"]}
    later = repo.commit("Go on", {"src/a.py": "gone\n"}, date="2099-01-01 00:00")
    assert titles(plugin.gitmem_summary(work(memory, later), memory))["drifted"] == []
