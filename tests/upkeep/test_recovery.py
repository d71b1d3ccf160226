"""After each fault, nothing acknowledged is lost or doubled, and the next command recovers."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from scratch import Scratch


@pytest.fixture
def filled(repo):
    repo.commit("First\n\nDecision: Go on", {"a": "1"})
    repo.mem("note", "a note")
    repo.mem("stats")
    repo.git("commit", "-q", "--amend", "-m", "Second\n\nDecision: Go on")
    assert everything(repo) == EVERYTHING
    return repo


EVERYTHING = ["Go on", "Second", "a note"]


def everything(repo, **options):
    return sorted(repo.titles("kind:*", **options))


def segment(repo):
    (path,) = (repo.store / "log").glob("*.zst")
    return path


@pytest.mark.parametrize("point", ["index.before_commit", "index.after_commit"])
def test_a_kill_while_indexing(filled, point):
    filled.commit("Third\n\nDecision: Stop")
    filled.run("git-mem", "stats", env={"GITMEM_CRASH_AT": point}, status=-signal.SIGKILL)
    assert everything(filled) == sorted([*EVERYTHING, "Third", "Stop"])
    ids = [event["id"] for event in filled.logged()]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize("harm", ["delete", "empty", "truncate"])
def test_each_derived_file_can_be_harmed(filled, tmp_path, harm):
    derived = filled.store / "derived"
    shutil.copytree(derived, tmp_path / "sound")
    files = {path.suffix or path.name: path for path in derived.rglob("*") if path.is_file()}
    files |= {path.name: path for path in derived.rglob("*.json")}
    log = segment(filled).read_bytes()
    for path in files.values():
        shutil.rmtree(derived)
        shutil.copytree(tmp_path / "sound", derived)
        if harm == "delete":
            path.unlink()
        else:
            os.truncate(path, path.stat().st_size // 2 if harm == "truncate" else 0)
        assert everything(filled) == EVERYTHING, path
        assert filled.titles('"a note"') == ["a note"], path
    assert segment(filled).read_bytes() == log


def test_a_damaged_frame_costs_that_frame_and_doctor_brings_its_commit_back(repo):
    repo.mem("init")
    repo.commit("First")
    repo.logged()
    repo.mem("note", "a note")
    assert repo.json("verify")["ok"]
    content = bytearray(segment(repo).read_bytes())
    content[80] ^= 1
    segment(repo).write_bytes(content)
    done = repo.mem("search", "kind:*")
    assert "a note" in done.stdout
    assert "verify" in done.stderr
    assert [d["lost"] for d in repo.json("verify", status=1)["damage"]] == [1]
    assert "doctor --fix" in repo.mem("doctor", status=1).stdout
    repo.mem("doctor", "--fix")
    assert everything(repo) == ["First", "a note"]
    assert len(repo.json("verify")["set_aside"]) == 1


def test_a_log_that_lost_its_end_is_indexed_again(repo):
    repo.mem("note", "kept")
    size = segment(repo).stat().st_size
    repo.mem("note", "cut off")
    repo.mem("stats")
    os.truncate(segment(repo), size)
    repo.mem("note", "later")
    assert everything(repo) == ["kept", "later"]
    assert repo.titles("cut") == []


def test_writers_and_readers_at_once(repo):
    repo.mem("init")

    def work(number):
        id = repo.json("note", f"note n{number}")["id"]
        assert [hit["id"] for hit in repo.search(f"n{number}")] == [id]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(12)))
    assert repo.json("stats")["kinds"] == {"note": 12}


def test_a_stopped_process_that_holds_the_index(filled):
    hold = "import fcntl, sys; fcntl.flock(f := open(sys.argv[1]), fcntl.LOCK_EX); input('\\n')"
    command = [sys.executable, "-c", hold, filled.store / "refresh.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        filled.mem("note", "meanwhile")
        done = filled.mem("search", "kind:*")
        holder.communicate(b"\n")
    assert "Second" in done.stdout
    assert "has stopped" in done.stderr
    assert everything(filled) == [*EVERYTHING, "meanwhile"]


def test_a_full_disk(filled):
    filled.commit("Third")
    full = "trap '' XFSZ; ulimit -f 0; exec git mem "
    assert "too large" in filled.run("sh", "-c", full + "note lost", status=1).stderr
    done = filled.run("sh", "-c", full + "search second")
    assert "Second" in done.stdout
    assert "may be missing" in done.stderr
    assert everything(filled) == sorted([*EVERYTHING, "Third"])
    assert filled.json("verify")["ok"]


def test_a_read_only_store_can_be_searched(filled):
    # Root ignores permissions unless it gives up the capability to.
    limited = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if limited and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv for this")
    filled.commit("Third")
    filled.run("chmod", "-R", "a-w", filled.store)
    try:
        done = filled.run(*limited, "git", "mem", "search", "second")
        refused = filled.run(*limited, "git", "mem", "note", "lost", status=1)
    finally:
        filled.run("chmod", "-R", "u+w", filled.store)
    assert "Second" in done.stdout
    assert "Permission denied" in refused.stderr
    assert everything(filled) == sorted([*EVERYTHING, "Third"])


def test_a_clock_that_jumped_back(filled):
    """All that was written then lies in the future."""
    ahead = 10**8
    for path in (filled.path / ".git").rglob("*"):
        os.utime(path, (path.stat().st_mtime + ahead,) * 2)
    (seen,) = filled.store.glob("derived/*/refs.json")
    seen.write_text(json.dumps(json.loads(seen.read_text()) | {"time": 2 * 10**9 + ahead}))
    filled.load({"kind": "note", "title": "future", "time": "2100-01-01"})
    filled.commit("Third", date="2001-01-01T00:00:00Z")
    assert everything(filled) == sorted([*EVERYTHING, "Third", "future"])
    assert filled.search("future", "--explain")[0]["explain"]["recency"] == 1


def test_a_moved_repository(filled, tmp_path):
    filled.mem("init")
    filled.logged()
    moved = Scratch(filled.path.rename(tmp_path / "moved here"))
    assert moved.commit("Third") in [event["commit"] for event in moved.logged()]
    moved.mem("doctor")


@pytest.mark.parametrize(("shared", "others"), [("false", 0o000), ("group", 0o060)])
def test_the_store_is_private_unless_git_shares_the_repository(tmp_path, shared, others):
    repo = Scratch.create(tmp_path / "new", f"--shared={shared}")
    repo.commit("First\n\nDecision: Go on")
    repo.mem("note", "a note")
    repo.mem("config", "search.limit", "5")
    assert len(everything(repo)) == 3
    for path in (repo.store, *repo.store.rglob("*")):
        mode = stat.S_IMODE(path.stat().st_mode)
        assert (mode & 0o060 if others else mode & 0o077) == others, path
