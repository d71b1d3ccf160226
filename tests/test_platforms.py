"""macOS, Windows and other builds of Python, by simulation."""

import errno
import fcntl
import os
import select
import sys
from unicodedata import normalize

import pytest

from gitmem import Memory
from gitmem.base.store import Store
from gitmem.capture.worker import wake_worker
from gitmem.git import spelling
from gitmem.git.repo import Repo
from gitmem.log.log import Log
from gitmem.serve import mcp_stdio

COMPOSED, DECOMPOSED = (normalize(form, "résumé/한글.py") for form in ("NFC", "NFD"))


def test_windows_is_told_to_use_wsl(repo):
    script = (
        "import runpy, sys; sys.platform = 'win32'; sys.modules['fcntl'] = None;"
        "runpy.run_module('gitmem')"
    )
    (line,) = repo.run(sys.executable, "-c", script, "search", "x", status=1).stderr.splitlines()
    assert "WSL" in line


@pytest.mark.parametrize("supported", [True, False])
def test_an_event_is_flushed_from_the_drives_cache(repo, monkeypatch, supported):
    flushed = {"full": set(), "plain": set()}

    def control(fd, command):
        assert command == 51
        if not supported:
            raise OSError(errno.ENOTSUP, "Operation not supported")
        flushed["full"].add(os.fstat(fd).st_ino)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda fd: flushed["plain"].add(os.fstat(fd).st_ino))
    with Memory.open(repo.path) as memory:
        memory.note("Kept")
    segments = {path.stat().st_ino for path in (repo.store / "log").glob("*.zst")}
    assert segments and segments <= flushed.pop("full" if supported else "plain")
    assert not flushed.popitem()[1]


def test_mcp_notices_a_closed_output_where_poll_reports_only_what_is_asked(monkeypatch):
    real = select.poll()

    class Poll:
        poll = real.poll

        def register(self, fd, events):
            if events:
                real.register(fd, events)

    (input, writer), (reader, output) = os.pipe(), os.pipe()
    with monkeypatch.context() as patch:
        patch.setattr(select, "poll", Poll)
        patch.setattr(os, "dup", [input, output].__getitem__)
        patch.setattr(os, "dup2", lambda *_: None)
        requests = mcp_stdio._Requests()
    os.write(writer, b"1\n")
    assert requests.read(9) == b"1\n"
    os.close(reader)
    os.write(writer, b"2\n")
    assert requests.read(9) == b""
    for fd in (input, writer, output):
        os.close(fd)


def test_a_decomposed_path_finds_the_file(repo):
    commit = repo.commit("Start", {COMPOSED: "x = 1\n"})
    with Memory.open(repo.path) as memory:
        assert memory.why(DECOMPOSED, 1) == memory.why(COMPOSED, 1)
        assert memory.note("Mind it", files=[DECOMPOSED]).files == [COMPOSED]
        for value in (DECOMPOSED, DECOMPOSED.replace(".py", ".*"), os.path.dirname(DECOMPOSED)):
            assert len(list(memory.search(f"file:{value}"))) == 2
        repo.git("rm", "-q", COMPOSED)
        repo.commit("Drop it", {})
        assert commit in str(memory.history(DECOMPOSED))


def test_two_forms_are_one_path_only_if_they_name_one_file(tmp_path):
    composed, decomposed = (tmp_path / os.path.basename(path) for path in (COMPOSED, DECOMPOSED))
    decomposed.touch()
    if composed.exists():
        pytest.skip("this file system does not tell them apart")
    assert spelling.as_git_has(str(tmp_path), composed.name) == decomposed.name
    composed.touch()
    assert spelling.as_git_has(str(tmp_path), decomposed.name) == decomposed.name
    composed.unlink()
    composed.hardlink_to(decomposed)  # as on macOS
    assert spelling.as_git_has(str(tmp_path), decomposed.name) == composed.name


def test_the_worker_starts_on_a_python_that_cannot_spawn_a_session(repo, monkeypatch):
    def spawn(*arguments, setsid=False, real=os.posix_spawn, **options):
        if setsid:
            raise NotImplementedError("posix_spawn: setsid unavailable on this platform")
        started.append(real(*arguments, **options))
        return started[-1]

    repo.mem("note", "So that there is a store")
    commit, started = repo.commit("Start"), []
    monkeypatch.setattr(os, "posix_spawn", spawn)
    wake_worker(Repo.find(str(repo.path)))
    assert os.waitpid(started[0], 0)[1] == 0
    assert commit.encode() in b"".join(line for _, line in Log(Store(str(repo.store))).read())
