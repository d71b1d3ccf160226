"""An error's life: open, fixed, reopened, and told to agents, summaries and the team."""

import itertools
import json

import pytest

import gitmem_errors
from gitmem import Event, Memory, Moment, Work

FAILED = "FAILED tests/a.py::test_x - KeyError: 'port'"
TITLE = "tests/a.py::test_x: KeyError: 'port'"


class Agent:
    """Logs an agent's events, a minute apart."""

    def __init__(self, repo):
        self.repo, self._minutes = repo, itertools.count()
        self.commit("Start", {"app.py": "0", "other.py": "0"})

    def _time(self):
        return f"2026-01-01T10:{next(self._minutes):02}:00Z"

    def event(self, kind, title, **more):
        about = {"time": self._time(), "session": "s1", "branch": "main"}
        return {"kind": kind, "title": title} | about | more

    def check(self, status, text="", command="pytest -q", **more):
        data = {"command": command, "exit": status}
        return self.event("check", command, text=text or FAILED * status, data=data, **more)

    def edit(self, path, **more):
        return self.event("edit", f"Edit {path}", files=[path], **more)

    def commit(self, message, files):
        return self.repo.commit(message, files, date=self._time())

    def repair(self):
        self.repo.load(self.check(1), self.edit("app.py"), self.check(0))
        return self.commit("Default the port", {"app.py": "1"})

    def errors(self):
        return self.repo.json("errors")["errors"]


@pytest.fixture
def agent(repo):
    return Agent(repo)


def advice(repo, name, **moment):
    with Memory.open(repo.path) as memory:
        if name == "error":
            moment = {"event": Event(**moment)}
        return list(gitmem_errors.gitmem_advise(Moment(name, "s2", **moment), memory))


def sections(repo, hook, *commits):
    with Memory.open(repo.path) as memory:
        events = [memory.get(commit) for commit in commits]
        work = Work(events, [path for event in events for path in event.files])
        return {section.key: section for section in hook(work, memory)}


def test_open_then_fixed_then_open_again(repo, agent):
    repo.load(agent.edit("before.py"), agent.check(1), agent.check(1))
    (error,) = agent.errors()
    assert (error["title"], error["count"], error["status"]) == (TITLE, 2, "open")
    assert error["fix"] is None
    repo.load(agent.edit("app.py"), agent.edit("other.py", session="s9"), agent.check(0))
    assert agent.errors()[0]["fix"]["commit"] is None
    agent.commit("Unrelated", {"other.py": "1"})
    commit = agent.commit("Default the port", {"app.py": "1"})
    agent.commit("Later", {"app.py": "2"})
    fix = agent.errors()[0]["fix"]
    assert (fix["files"], fix["commit"]) == (["app.py"], commit)
    history = repo.search(f"error:{error['fingerprint'][:6].upper()}")
    assert [hit["kind"] for hit in history] == ["commit", "check", "edit", "error", "error"]
    assert history[-1]["status"] == "fixed"
    repo.load(agent.check(1))
    repo.mem("index")
    (error,) = agent.errors()
    assert (error["status"], error["fix"], error["earlier_fix"]) == ("open", None, fix)
    assert "earlier fix: app.py" in repo.mem("errors").stdout


def test_events_of_one_second_keep_their_order(repo, agent):
    def load(*events):
        time = "2026-01-02T00:00:00Z"
        repo.load(*(e | {"time": time, "tags": [e["time"]]} for e in events))

    load(agent.check(0), agent.edit("a"), agent.check(1))
    assert agent.errors()[0]["status"] == "open"
    load(agent.check(1), agent.edit("b"), agent.check(0), agent.edit("c"))
    assert agent.errors()[0]["fix"]["files"] == ["b"]


def test_a_commit_between_is_the_fix_where_there_are_no_edits(repo, agent):
    repo.load(agent.check(1))
    commit = agent.commit("By hand", {"app.py": "1"})
    repo.load(agent.check(0))
    agent.commit("Later", {"app.py": "2"})
    fix = agent.errors()[0]["fix"]
    assert (fix["files"], fix["commit"]) == (["app.py"], commit)


def test_a_pass_counts_on_the_branch_or_on_one_started_from_it(repo, agent):
    repo.load(agent.check(1, branch="topic"), agent.check(0))
    assert agent.errors()[0]["status"] == "open"
    assert advice(repo, "start") == []
    repo.git("switch", "-c", "topic")
    assert [item.event.title for item in advice(repo, "start")] == [TITLE]
    repo.load(agent.check(0, branch="mend"))
    assert agent.errors()[0]["status"] == "fixed"


def test_imported_errors(repo):
    repo.load(
        {"kind": "error", "title": "Pool empty after 3s", "time": "2026-01-01"},
        {"kind": "error", "title": "Pool empty after 12s", "time": "2026-01-02"},
        {"kind": "error", "text": "Disk full", "data": {"fingerprint": "Disk-1"}},
        {"kind": "error", "title": "Other", "data": {"fingerprint": "disk-12"}},
        {"kind": "error", "title": "Odd", "data": {"fingerprint": [], "command": 1, "cwd": {}}},
        {"kind": "check", "title": "'", "data": {"command": None, "exit": "x"}},
    )
    listed = repo.mem("errors", "--json")
    counts = {error["title"]: error["count"] for error in json.loads(listed.stdout)["errors"]}
    assert counts == {"Pool empty after 12s": 2, "Disk full": 1, "Other": 1, "Odd": 1}
    assert not listed.stderr
    assert [hit["text"] for hit in repo.search("error:Disk-1")] == ["Disk full"]
    assert "ambiguous" in repo.mem("search", "error:disk", status=2).stderr
    assert "takes a fingerprint" in repo.mem("search", "error:nothing", status=2).stderr
    assert repo.json("errors", "--limit", "3")["truncated"]
    assert repo.json("errors", "--status", "fixed")["errors"] == []


def test_a_known_failure_is_told_its_fix(repo, agent):
    commit = agent.repair()
    for said in (FAILED, FAILED[:-8] + "...", FAILED.partition(" - ")[0]):
        (item,) = advice(repo, "error", **agent.check(1, said))
        assert "app.py" in item.note and commit[:8] in item.note
    assert advice(repo, "error", **agent.check(1, FAILED.replace("port", "host"))) == []
    assert advice(repo, "error", **agent.check(0)) == []


def test_a_slip_is_not_told_at_a_start(repo, agent):
    repo.load(agent.check(2, "ls: cannot access 'x'", "ls x"))
    assert len(agent.errors()) == 1
    assert advice(repo, "start") == []


def test_why_and_summary(repo, agent):
    quiet = sections(repo, gitmem_errors.gitmem_summary, repo.head)
    assert {key: section.lines for key, section in quiet.items()} == {
        "errors_fixed": [], "errors_open": [], "checks": [],
    }  # fmt: skip
    commit = agent.repair()
    (check,) = sections(repo, gitmem_errors.gitmem_summary, commit)["checks"].items
    assert check["passed"] and check["after_last_edit"]
    repo.load(agent.check(1, "a.py:1: error: No", "mypy"), agent.edit("app.py"))
    later = agent.commit("Later", {"app.py": "2"})
    assert sections(repo, gitmem_errors.gitmem_why, commit)["errors"].items[0]["title"] == TITLE
    assert sections(repo, gitmem_errors.gitmem_why, later)["errors"].items == []
    found = sections(repo, gitmem_errors.gitmem_summary, commit, later)
    assert {key: section.lines for key, section in found.items()} == {
        "errors_fixed": [TITLE],
        "errors_open": ["a.py: No"],
        "checks": ["mypy: failed before the last edit", "pytest -q: passed before the last edit"],
    }


def test_a_teammate_gets_the_fix_and_no_output(repo, agent, tmp_path):
    repo.load(agent.check(1, f"printed in private\n{FAILED}"))
    commit = agent.repair()
    with Memory.open(repo.path) as memory:
        (record,) = gitmem_errors.gitmem_share(memory)
        assert [record] == list(gitmem_errors.gitmem_share(memory))
    assert not record.text and list(record.data) == ["fingerprint", "derived_from"]
    mate = repo.clone(tmp_path / "mate")
    mate.load(record.to_dict())
    (error,) = mate.json("errors")["errors"]
    assert (error["title"], error["status"], error["fix"]["commit"]) == (TITLE, "fixed", commit)
    assert mate.titles(f"error:{error['fingerprint']}") == ["Default the port", TITLE]
    assert commit[:8] in advice(mate, "error", **agent.check(1))[0].note
    assert sections(mate, gitmem_errors.gitmem_why, commit)["errors"].lines
    mate.load(agent.check(1))
    assert mate.json("errors")["errors"][0]["status"] == "open"
