"""What the worker prepares for a hook is what the hook would work out, and never out of date."""

from itertools import count

import pytest

from agents import Agent
from gitmem.base import times
from gitmem.base.event import Event, to_line
from installing import install
from scratch import wait_for_workers

SESSIONS = count()


@pytest.fixture
def wired(repo):
    repo.commit("Start", {"app.py": "one\ntwo\n"})
    repo.mem("decide", "Keep sessions signed", "--file", "app.py:1-1")
    Agent.wired(repo, "claude")
    return repo


def prepare(repo):
    wait_for_workers(repo.store)
    repo.mem("worker", repo.path / ".git")


def start(repo):
    """What a new conversation is told, and whether that took the index."""
    agent = Agent(repo, "claude", f"new{next(SESSIONS)}")
    payload = f'{{"hook_event_name": "SessionStart", "session_id": "{agent.session}"}}'
    debug = {"PYTHONPROFILEIMPORTTIME": "1", "GITMEM_DEBUG": "1"}
    done = repo.mem("agent", "claude", input=payload, env=debug)
    return done.stdout, "tantivy" in done.stderr


def test_a_prepared_start_equals_one_that_is_worked_out(wired):
    Agent(wired, "claude").prompt("Build the exporter for the signed sessions")
    prepare(wired)
    (told, used_index), again = start(wired), start(wired)
    assert not used_index and again == (told, False)
    assert "Keep sessions signed" in told and "Unfinished" in told
    assert [event["kind"] for event in wired.logged()].count("offer") == 3
    for path in wired.store.glob("derived/prepared-*"):
        path.unlink()
    assert start(wired) == (told, True)


def test_any_change_that_bears_on_it_ends_a_prepared_start(site, wired):
    changes = [
        lambda: wired.mem("note", "--kind", "learning", "Tabs break it"),
        lambda: wired.write("app.py", "zero\none\ntwo\n"),
        lambda: wired.git("checkout", "-q", "-b", "other"),
        lambda: wired.mem("config", "offer.max_tokens", "700"),
        lambda: wired.mem("forget", "--yes", "--text", "Tabs"),
    ]
    for change in changes:
        prepare(wired)
        assert not start(wired)[1], changes.index(change)
        change()
        assert start(wired)[1]
    install(site, "@hookimpl\ndef gitmem_advise(): return None")
    prepare(wired)
    assert start(wired)[1]


def test_the_ages_in_a_prepared_start_move_on(wired, monkeypatch):
    from gitmem import Moment
    from gitmem.answers.advice import prepared, preparing
    from gitmem.git.repo import Repo
    from gitmem.memory import Memory
    from gitmem.workspace.workspace import Workspace

    wait_for_workers(wired.store)
    with Memory(workspace := Workspace(Repo.find(str(wired.path)))):
        preparing.prepare(workspace)
    repo, config, now = workspace.repo, workspace.config, times.now()
    ready = prepared.load(repo, config)["start"]
    monkeypatch.setattr(times, "now", lambda: now + 2 * times.DAY)
    assert "2 days ago" in prepared.start_offer(repo, config, Moment("start", "s"), ready).text
    monkeypatch.setattr(times, "now", lambda: now + 30 * times.DAY)
    assert prepared.start_offer(repo, config, Moment("start", "s"), ready) is None


def before_edit(repo, path):
    """What a new conversation is told before it edits the file, and whether that took the index."""
    call = {"tool_name": "Write", "tool_input": {"file_path": str(repo.path / path), "content": ""}}
    payload = Agent(repo, "claude", f"new{next(SESSIONS)}").payload("PreToolUse", call)
    debug = {"PYTHONPROFILEIMPORTTIME": "1", "GITMEM_DEBUG": "1"}
    done = repo.mem("agent", "claude", input=payload, env=debug)
    return done.stdout.strip(), "tantivy" in done.stderr


def test_an_edit_of_a_file_with_no_advice_is_dismissed_until_there_may_be_some(site, wired):
    Agent(wired, "claude").write("edited.py", "one\n")
    prepare(wired)
    assert before_edit(wired, "edited.py") == ("{}", False)
    assert [before_edit(wired, "new.py") for _ in range(2)] == [("{}", True), ("{}", False)]
    assert all("signed" in before_edit(wired, "app.py")[0] for _ in range(2))
    wired.mem("decide", "Keep new code typed", "--file", "new.py")
    wired.search("typed")
    assert "typed" in before_edit(wired, "new.py")[0]
    prepare(wired)
    assert before_edit(wired, "edited.py") == ("{}", False)
    install(site, "@hookimpl\ndef gitmem_advise(): return None")
    prepare(wired)
    assert [before_edit(wired, "edited.py") for _ in range(2)] == [("{}", True)] * 2


def test_silence_that_rests_on_the_work_tree_is_not_remembered(wired):
    wired.commit("Add two", {"a.py": "alpha = 1\nbeta = 2\n", "b.py": "gamma = 3\n"})
    wired.mem("decide", "Keep alpha", "--file", "a.py:1-1")
    prepare(wired)
    assert [before_edit(wired, "b.py") for _ in range(2)] == [("{}", True)] * 2


@pytest.mark.parametrize("meanwhile", ["start", "note", "forget"])
def test_only_another_start_may_come_while_a_start_is_prepared(wired, monkeypatch, meanwhile):
    from gitmem.answers.advice import offer, prepared, preparing
    from gitmem.git.repo import Repo
    from gitmem.memory import Memory
    from gitmem.workspace.workspace import Workspace

    def draft_slowly(*arguments, draft=offer.draft):
        made = draft(*arguments)
        if meanwhile == "start":
            workspace.log.append([to_line(Event("session", text="startup", time=times.now_iso()))])
        elif meanwhile == "note":
            wired.mem("note", "Tabs break it")
        else:
            wired.mem("forget", "--yes", "--text", "signed")
        return made

    wait_for_workers(wired.store)
    wired.mem("note", "So that nothing is prepared")
    monkeypatch.setattr(offer, "draft", draft_slowly)
    with Memory(workspace := Workspace(Repo.find(str(wired.path)))):
        preparing.prepare(workspace)
    ready = prepared.load(workspace.repo, workspace.config)["start"]
    assert bool(ready and prepared.is_current(workspace.repo, ready)) == (meanwhile == "start")
    assert (ready is None) == (meanwhile == "forget")
