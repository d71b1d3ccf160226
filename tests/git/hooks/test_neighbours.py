"""Living beside other people's hooks, and leaving them as they were."""

import os
import shutil
import sys
from pathlib import Path

import pytest

SHELL = 'echo "${0##*/} ${1-}" >>"$HOME/theirs"; cat >>"$HOME/theirs"; [ ! -e "$HOME/refuse" ]'
PYTHON = f"#!{sys.executable}\nimport os, sys\nos.execlp('sh', 'sh', '-c', {SHELL!r}, *sys.argv)\n"
THEIR_EVENTS = ("pre-commit", "post-commit", "post-rewrite", "pre-push")
PRE_COMMIT = """
default_install_hook_types: [pre-commit, post-commit, post-rewrite, pre-push]
repos:
- repo: local
  hooks:
  - {id: mark, name: mark, entry: sh -c 'echo ran >>~/theirs', language: system,
     always_run: true, pass_filenames: false, stages: [post-commit]}
"""
LEFTHOOK = "post-commit:\n  commands:\n    mark:\n      run: echo ran >>~/theirs\n"


def theirs():
    """What the user's own hooks have written since the last look."""
    log = Path.home() / "theirs"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return lines


def own_hooks(repo, setup):
    folder = {"relative": ".githooks", "absolute": Path.home() / "hooks"}.get(setup, ".git/hooks")
    if setup == "global":
        folder = Path.home() / "hooks"
        repo.git("config", "--global", "core.hooksPath", "~/hooks")
    elif setup in ("relative", "absolute"):
        repo.git("config", "core.hooksPath", folder)
    elif setup == "linked folder":
        shutil.rmtree(repo.path / ".git/hooks")
        (repo.path / ".git/hooks").symlink_to("../.githooks")
        folder = ".githooks"
    text = {"bash": f"#!/usr/bin/env bash\nset -euo pipefail\n{SHELL}", "python": PYTHON}
    for event in THEIR_EVENTS:
        path = f"{folder}/{event}"
        if setup == "link":
            (repo.path / path).symlink_to("../../hook.sh")
            path = "hook.sh"
        repo.script(path, text.get(setup, f"#!/bin/sh -eu\n{SHELL}\n"), 0o750)
    repo.commit("Add hooks")
    theirs()


@pytest.mark.parametrize(
    "setup", ["sh", "bash", "python", "link", "linked folder", "relative", "absolute", "global"]
)
def test_own_hooks_run_as_before(hooked, setup):
    own_hooks(hooked, setup)
    before = hooked.snapshot(Path.home())
    hooked.install()
    once = hooked.snapshot(Path.home())
    hooked.install()
    hooked.install()
    assert hooked.snapshot(Path.home()) == once
    assert all(str(hooked.path / ".git") + "/" in str(p) for p in once if once[p] != before.get(p))

    hooked.assert_rings_once()
    *commits, pair, push, refs = theirs()
    assert commits == ["pre-commit ", "post-commit "] * 2 + ["post-rewrite amend"]
    assert (pair.split()[1], push, refs) == (hooked.head, "pre-push origin", hooked.pushes()[-1])

    (refuse := Path.home() / "refuse").touch()
    hooked.git("commit", "--allow-empty", "-m", "Refused", status=1)
    hooked.git("push", "origin", "main:other", status=1)
    refuse.unlink()
    theirs()
    hooked.uninstall()
    assert hooked.snapshot(Path.home()) == before


def test_a_hook_that_is_switched_off_stays_off(hooked):
    hooked.script(".git/hooks/post-commit", f"#!/bin/sh\n{SHELL}\n", 0o644)
    before = hooked.snapshot()
    hooked.install()
    hooked.assert_rings_once()
    assert theirs() == []
    hooked.uninstall()
    assert hooked.snapshot() == before


@pytest.mark.parametrize("config", [b"[a]\n\tb = c", b"[a]\r\n\tb = c\r\n# d\r\n\r\n"])
@pytest.mark.parametrize("hooks_path", [None, "elsewhere"])
def test_no_hooks_folder_and_a_hand_written_config(hooked, config, hooks_path):
    shutil.rmtree(hooked.path / ".git/hooks")
    if hooks_path:
        hooked.git("config", "core.hooksPath", hooks_path)
    with open(hooked.path / ".git/config", "ab") as file:
        file.write(config)
    before = hooked.snapshot()
    hooked.install()
    hooked.assert_rings_once()
    assert hooked.uninstall() == "Removed the git hooks."
    assert hooked.snapshot() == before
    assert hooked.uninstall() == "No git hooks were installed."


def test_lines_added_to_our_script_are_kept(on_old_git):
    on_old_git.install()
    hook = on_old_git.path / ".git/hooks/post-commit"
    hook.write_text(hook.read_text() + "echo mine\n")
    on_old_git.install()
    on_old_git.uninstall()
    assert hook.read_text() == "#!/bin/sh\necho mine\n"


def test_many_refs_reach_the_next_hook_whole(hooked):
    own_hooks(hooked, "sh")
    hooked.install()
    head = hooked.head
    tags = "".join(f"{head} refs/tags/{n:04}$`x`\n" for n in range(800))
    (hooked.path / ".git/packed-refs").write_text(tags)
    hooked.git("push", "-q", "--dry-run", "--tags", "origin")
    assert len(lines := theirs()) == 801
    assert lines == hooked.pushes()


@pytest.mark.parametrize("change", ["new hook", "new path", "store deleted", "moved"])
def test_the_relay_never_hides_a_hook(on_old_git, tmp_path, change):
    repo = on_old_git
    repo.git("config", "core.hooksPath", "first")
    repo.install()
    folder = "second" if change == "new path" else "first"
    repo.git("config", "core.hooksPath", folder)
    repo.script(f"{folder}/commit-msg", "#!/bin/sh\nexit 1\n")
    if change == "store deleted":
        shutil.rmtree(repo.store)
    elif change == "moved":
        repo = type(repo)(repo.path.rename(tmp_path / "moved"))
        assert "has moved" in repo.problems()
    repo.git("commit", "--allow-empty", "-m", "Refused", status=1)


def test_a_script_put_in_the_relay_is_not_deleted(on_old_git):
    on_old_git.git("config", "core.hooksPath", "first")
    on_old_git.install()
    (on_old_git.store / "hooks/relay/pre-commit").write_text("mine")
    assert "pre-commit was overwritten" in on_old_git.problems()
    assert "Moved pre-commit" in on_old_git.uninstall()
    assert [path.read_text() for path in on_old_git.store.rglob("pre-commit")] == ["mine"]


def test_two_gits_on_one_repository(on_old_git, request, monkeypatch):
    repo, old = on_old_git, os.environ["PATH"]
    before = repo.snapshot()
    request.getfixturevalue("current_git")
    new = os.environ["PATH"]
    repo.install()
    monkeypatch.setenv("PATH", old)
    assert "older than 2.54" in repo.problems()
    for installer in (old, new):
        monkeypatch.setenv("PATH", installer)
        repo.install()
        for path in (old, new):
            monkeypatch.setenv("PATH", path)
            repo.assert_rings_once()
    repo.uninstall()
    assert repo.snapshot() == before


@pytest.mark.parametrize("first", ["husky", "gitmem"])
def test_husky(hooked, need, first):
    need("husky")
    hooked.write(".husky/post-commit", "echo ran >>~/theirs\n")
    hooked.commit("Add husky")
    if first == "gitmem":
        hooked.install()
    hooked.run("husky")
    if first == "husky" or hooked.problems():
        hooked.install()
    hooked.run("husky")  # as every `npm install` does
    hooked.assert_rings_once()
    assert theirs() == ["ran"] * 2
    assert hooked.git("status", "--porcelain") == ""
    hooked.uninstall()
    assert hooked.git("config", "core.hooksPath") == ".husky/_"


@pytest.mark.parametrize("first", ["pre-commit", "gitmem"])
def test_pre_commit(hooked, need, first):
    need("pre-commit")
    hooked.commit("Add pre-commit", {".pre-commit-config.yaml": PRE_COMMIT})
    hooked.run("pre-commit", "install")
    theirs_alone = hooked.snapshot()
    if first == "gitmem":
        hooked.run("pre-commit", "uninstall")
    hooked.install()
    hooked.run("pre-commit", "install")
    hooked.assert_rings_once()
    assert theirs() == ["ran"] * 2
    old = hooked.commit("Last", {"last": "1"})
    hooked.notes()
    hooked.git("rebase", "-q", "--onto", "HEAD~2", "HEAD^")
    assert hooked.notes().rewrites == [(old, hooked.head)]
    hooked.git("rm", "-q", "last")
    hooked.uninstall()
    assert hooked.snapshot() == theirs_alone


@pytest.mark.parametrize("first", ["lefthook", "gitmem"])
def test_lefthook(hooked, need, first):
    need("lefthook")
    hooked.commit("Add lefthook", {"lefthook.yml": LEFTHOOK})
    if first == "gitmem":
        hooked.install()
    hooked.run("lefthook", "install")
    if first == "lefthook" or "overwritten by lefthook" in hooked.problems():
        hooked.install()
    hooked.assert_rings_once()
    theirs()
    hooked.commit("Change", {"start": "2"})
    assert theirs() == ["ran"]
    hooked.uninstall()
    assert not any(b"gitmem_" in path.read_bytes() for path in hooked.path.glob(".git/hooks/*"))


def test_uninstall_finds_the_hook_that_lefthook_moved(on_old_git, need):
    need("lefthook")
    repo = on_old_git
    repo.commit("Add lefthook", {"lefthook.yml": LEFTHOOK})
    repo.script(".git/hooks/post-commit", "#!/bin/sh\necho mine\n")
    repo.install()
    repo.run("lefthook", "install")
    repo.uninstall()
    assert (repo.path / ".git/hooks/post-commit.old").read_text() == "#!/bin/sh\necho mine\n"


@pytest.mark.parametrize("hooks_path", [None, ".git/other"])
@pytest.mark.parametrize("first", ["git-lfs", "gitmem"])
def test_git_lfs_still_uploads(hooked, need, tmp_path, first, hooks_path):
    need("git-lfs")
    if hooks_path:
        hooked.git("config", "core.hooksPath", hooks_path)
    hooked.git("lfs", "install", *(["--skip-repo"] if first == "gitmem" else []))
    hooked.install()
    hooked.git("lfs", "track", "*.bin")
    hooked.commit("Add a large file", {"large.bin": "large"})
    hooked.assert_rings_once()
    uploaded = tmp_path.glob("remote.git/lfs/objects/*/*/*")
    assert [path.read_text() for path in uploaded] == ["large"]
