import os
import shutil
import stat

import pytest

from gitmem.capture import spool
from gitmem.git import hooks
from gitmem.git.repo import Repo
from gitmem.upkeep.hook_checks import check_hooks
from scratch import Scratch

# Stands where Python would, so that the notes stay in the spool to be counted.
RECORDER = """#!/bin/sh
[ "$4" = hook ] || exit 0
{ echo "$5 $6"; cat; } >>"$0.calls"
echo summary; echo noise >&2; exit 3
"""


class Hooked(Scratch):
    """A repository with a remote, whose hooks leave their notes and start no real worker."""

    def install(self):
        found = self.found()
        found.make_store()
        notes = hooks.install(found)
        recorder = self.path.parent / "a recorder"
        recorder.write_text(RECORDER)
        recorder.chmod(0o755)
        (self.store / "hooks/python").write_text(f"{recorder}\n")
        return "\n".join(notes)

    def uninstall(self):
        return "\n".join(hooks.uninstall(self.found()))

    def found(self):
        return Repo.find(str(self.path))

    def problems(self):
        return "\n".join(f.message for f in check_hooks(self.found()) if f.level == "problem")

    def note_count(self):
        return len(spool.waiting(self.found().store))

    def notes(self):
        with spool.take(self.found().store) as notes:
            return notes

    def pushes(self):
        """The arguments and input of each call of `gitmem hook pre-push`."""
        calls = self.path.parent / "a recorder.calls"
        return calls.read_text().splitlines() if calls.exists() else []

    def script(self, path, text, mode=0o755):
        self.write(path, text)
        (self.path / path).chmod(mode)

    def snapshot(self, *more):
        """All that installing might touch: names, modes, bytes and links."""
        places = [self.path / ".git/config", self.path / ".git/info", self.path / ".git/hooks"]
        places += [path for path in self.path.iterdir() if path.name != ".git"]
        paths = [path for place in [*places, *more] for path in [place, *place.rglob("*")]]
        return {path: _state(path) for path in paths if os.path.lexists(path)}

    def assert_rings_once(self):
        """A commit, an amend and a push each reach gitmem, and only once."""
        self.notes()
        old = self.commit("Ring")
        assert self.note_count() == 1
        assert list(self.notes().commits) == [old]
        self.git("commit", "-q", "--amend", "--allow-empty", "-m", "Ring again")
        assert self.note_count() == 2
        assert self.notes().rewrites == [(old, self.head)]
        before = len(self.pushes())
        self.git("push", "-q", "origin", "HEAD")
        call, line = self.pushes()[before:]
        assert call == "pre-push origin"
        assert line.split()[1] == self.head
        assert self.problems() == ""


def _state(path):
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return os.readlink(path)
    return mode, path.read_bytes() if stat.S_ISREG(mode) else None


@pytest.fixture
def make_hooked(tmp_path):
    def make(*options):
        repo = Hooked.create(tmp_path / "my [repo] 'é", *options)
        remote = Scratch.create(tmp_path / "remote.git", "--bare", *options)
        repo.git("remote", "add", "origin", f"file://{remote.path}")
        repo.commit("Start", {"start": "1"})
        return repo

    return make


@pytest.fixture
def hooked(either_git, make_hooked):
    return make_hooked()


@pytest.fixture
def on_old_git(make_hooked):
    """For the ways of installing that only a git before 2.54 needs."""
    repo = make_hooked()
    if [int(n) for n in repo.git("version").split()[2].split(".")[:2]] >= [2, 54]:
        pytest.skip("the system's git has hooks in its configuration")
    return repo


@pytest.fixture
def need():
    def need(program):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")

    return need
