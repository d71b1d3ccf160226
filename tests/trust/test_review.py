"""`git mem review`, through a terminal."""

import os
import pty
import select
import subprocess

from gitmem import Event
from gitmem_decisions import decide, scope


def at_terminal(repo, answers, env=None):
    """Run it, and type each answer once its question shows. Gives all that was shown."""
    ours, theirs = pty.openpty()
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    env = os.environ | {"NO_COLOR": "1", "GIT_PAGER": "cat"} | (env or {})
    with subprocess.Popen(["git", "mem", "review"], cwd=repo.path, env=env, **ends) as process:
        os.close(theirs)
        shown, waiting = b"", list(answers)
        try:
            while select.select([ours], [], [], 120)[0] and (more := os.read(ours, 4096)):
                shown += more
                if waiting and shown.endswith((b"[q]uit? ", b"Title: ", b"Text: ")):
                    os.write(ours, waiting.pop(0))
        except OSError:  # how Linux says that the other end has closed
            pass
        os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


def test_a_person_settles_each_in_a_keystroke(repo, memory, as_agent):
    repo.commit("Drop support for Python 3.8", {"jobs.py": "queue = ()\n"})
    old = decide(memory, "SQLite")
    with as_agent():
        memory.note("Skipped")
        memory.note("Dismissed \x1b[2J")
        decide(memory, "redis i guess", why="Fast", supersedes=[old.id])
    listed = at_terminal(repo, [], {"CODEX_THREAD_ID": "t"})
    assert "Skipped" in listed
    assert "[a]ccept" not in listed
    assert scope.covering(memory, "jobs.py") == []

    shown = at_terminal(repo, [b"r", b"Use Redis\n", b"\n", b"d", b"xs", b"A"])
    assert "replaces: decision" in shown
    assert "\x1b[2J" not in shown
    assert "1 reworded, 1 dismissed, 1 left, 1 accepted." in shown
    memory.index()
    assert [event["title"] for event in repo.json("review")["pending"]] == ["Skipped"]
    (reworded,) = memory.search("kind:decision by:person")
    assert (reworded.event.title, reworded.event.text) == ("Use Redis", "Fast")
    assert not memory.holds(old)
    (accepted,) = scope.covering(memory, "jobs.py")
    assert accepted.event.title == "Drop support for Python 3.8"
    assert "inferred" not in accepted.labels
    assert "1 left." in at_terminal(repo, [b"q"])


def test_what_was_inferred_is_shared_only_once_accepted(repo, memory, tmp_path):
    repo.git("init", "-q", "--bare", remote := str(tmp_path / "remote.git"))
    guess = memory.record(Event("decision", "We always squash", data={"inferred": True}))
    assert memory.sync(remote)["sent"] == []
    memory.confirm(guess.id)
    assert memory.sync(remote)["sent"][0]["title"] == "We always squash"


def test_an_inference_is_in_a_summary_only_once_accepted(repo, memory):
    repo.commit("Start")
    repo.commit("Drop support for Python 3.8", {"jobs.py": "queue = ()\n"})
    (guess,) = memory.review()["pending"]
    assert not memory.summary("HEAD~..HEAD").get("decisions")
    memory.confirm(guess["id"])
    assert [each["id"] for each in memory.summary("HEAD~..HEAD")["decisions"]] == [guess["id"]]


def test_a_dismissed_inference_stays_dismissed(repo, memory):
    repo.commit("Drop support for Python 3.8", {"jobs.py": "queue = ()\n"})
    (guess,) = memory.review()["pending"]
    memory.retire([guess["id"]])
    repo.git("commit", "-q", "--amend", "-m", "Drop support for Python 3.8\n\nIt is old.")
    memory.index()
    assert memory.review()["pending"] == []
    assert memory.search("kind:decision") == []
