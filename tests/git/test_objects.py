import os
from contextlib import closing

import pytest

from gitmem.git.objects import HUGE, Missing, Objects, hunks
from gitmem.git.repo import Repo
from scratch import Scratch

ODD = ["a b.txt", "new\nline", "*.py", "한글/문서.md", os.fsdecode(b"caf\xe9"), ":(top)x", "-n"]


def reader(scratch):
    return closing(Objects(Repo.find(str(scratch.path))))


@pytest.mark.parametrize(
    "option", ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"]
)
def test_files_come_back_byte_for_byte(tmp_path, request, option):
    if "reftable" in option:
        request.getfixturevalue("current_git")
    repo = Scratch.create(tmp_path / "repo", option)
    files = {name: b"\xef\xbb\xbf\r\n\0\xff" + os.fsencode(name) for name in ODD} | {"empty": b""}
    first = repo.commit("Add", files)
    repo.git("gc", "-q")
    second = repo.commit("Change", {"empty": "loose"})
    with reader(repo) as objects:
        assert {name: objects.read(first, name) for name in files} == files
        assert objects.read(second[:9], "empty") == b"loose"
        for path in ("nothing", "한글", "empty/inside", "", "\ud800"):
            assert objects.read(first, path) is None
        for name in ("1" * len(first), "1" * 9, "HEAD\n", repo.git("rev-parse", "HEAD:empty")):
            with pytest.raises(Missing, match="commit"):
                objects.read(name, "empty")
        assert objects.read(first, "empty") == b""


@pytest.mark.parametrize("format", ["sha1", "sha256"])
def test_a_blobless_clone_names_what_it_lacks(either_git, tmp_path, format):
    origin = Scratch.create(tmp_path / "origin", f"--object-format={format}")
    origin.git("config", "uploadpack.allowFilter", "true")
    old, new = origin.commit("One", {"a": "1"}), origin.commit("Two", {"a": "2"})
    clone = origin.clone(tmp_path / "clone", "--filter=blob:none")
    with reader(clone) as objects:
        with pytest.raises(Missing, match=r"content of a .* partial clone") as error:
            objects.read(old, "a")
        assert objects.read(new, "a") == b"2"
    assert "?" in clone.git("rev-list", "--objects", "--missing=print", "HEAD")
    clone.run(*str(error.value).split("`")[1].split())
    with reader(clone) as objects:
        assert objects.read(old, "a") == b"1"


def test_a_shallow_clone_says_how_to_get_the_rest(either_git, repo, tmp_path):
    old, _ = repo.commit("One", {"a": "1"}), repo.commit("Two", {"a": "2"})
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    with reader(clone) as objects, pytest.raises(Missing, match=f"{old[:12]} .*--unshallow"):
        objects.read(old, "a")


def test_borrowed_objects_and_linked_worktrees(repo, tmp_path):
    commit = repo.commit("One", {"a": "1"})
    repo.git("clone", "-q", "--shared", ".", tmp_path / "shared")
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    for name in ("shared", "linked"):
        with reader(Scratch(tmp_path / name)) as objects:
            assert objects.read(commit, "a") == b"1"


def test_the_size_and_start_of_a_huge_blob(repo):
    repo.commit("Add", {"big": b"start" + b"x" * HUGE})
    blob = repo.git("rev-parse", "HEAD:big")
    with reader(repo) as objects:
        assert (objects.size(blob), objects.blob(blob, 6)) == (HUGE + 5, b"startx")


def test_hunks_have_no_header():
    assert hunks(b"a\nb\n", b"a\n\xff") == (
        b"@@ -1,2 +1,2 @@\n a\n-b\n+\xff\n\\ No newline at end of file\n"
    )
    assert hunks(b"", b"a\n") == b"@@ -0,0 +1 @@\n+a\n"
    assert hunks(b"a\n", b"a\n") == hunks(b"", b"") == b""
