import base64
import os
from contextlib import closing
from itertools import pairwise

import pytest

from gitmem import Memory
from gitmem.answers.history.of_file import file_history
from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.event import Event
from gitmem.git.objects import HUGE, Missing, Objects
from gitmem.git.repo import Repo
from scratch import Scratch


def text(**edits):
    return "".join(f"{edits.get(f'line{n}', 'an ordinary line')} {n}\n" for n in range(30))


def ask(scratch, path, content="none", *, limit=None, skip=0, max_bytes=0, events_at=lambda _: {}):
    repo = Repo.find(str(scratch.path))
    options = {"limit": limit, "skip": skip, "max_bytes": max_bytes, "events_at": events_at}
    with closing(Objects(repo)) as objects:
        reply = file_history(repo, objects, path, content=content, **options)
    with Memory.open(scratch.path) as memory:  # which looks only where the index sees a change
        quick = memory.history(path, limit=limit, skip=skip)
    assert column(quick, "commit") == column(reply, "commit")
    return reply


def story(scratch, path):
    return [(c["title"], c["change"], c["path"]) for c in ask(scratch, path)["commits"]]


def column(reply, key):
    return [entry.get(key) for entry in reply["commits"]]


@pytest.mark.parametrize("format", ["sha1", "sha256"])
def test_renames_deletions_and_re_creations(either_git, tmp_path, format):
    repo = Scratch.create(tmp_path / "repo", f"--object-format={format}")
    repo.commit("Add", {"a": text()}, date="2026-01-02T03:04:05+0100")
    repo.commit("Move and edit", {"a": None, "src/b": text(line1="edited")})
    repo.commit("Reuse the name", {"a": "another file"})
    repo.commit("Move", {"src/b": None, "src/c": text(line1="edited")})
    repo.commit("Delete", {"src/c": None})
    assert story(repo, "src/c")[0] == ("Delete", "deleted", "src/c")
    repo.commit("Again", {"src/c": "new\n"})
    reply = ask(repo, "src/c", "full")
    assert column(reply, "change") == ["added", "deleted", "renamed", "renamed", "added"]
    assert column(reply, "old_path") == [None, None, "src/b", "a", None]
    assert column(reply, "content") == ["new\n", None, *[text(line1="edited")] * 2, text()]
    assert reply["commits"][-1]["time"] == "2026-01-02T02:04:05Z"
    assert reply["commits"][-1]["author"] == "Tester <tester@example.com>"
    patches = column(ask(repo, "src/c", "patch"), "patch")
    assert (patches[0], patches[2]) == ("@@ -0,0 +1 @@\n+new\n", "")
    assert "\n-an ordinary line 1\n+edited 1\n" in patches[3]


def test_a_rename_there_and_back(either_git, repo):
    repo.commit("Add", {"a": text()})
    repo.commit("There", {"a": None, "b": text()})
    repo.commit("Edit", {"b": text(line1="edited")})
    repo.commit("Back", {"b": None, "a": text(line1="edited")})
    assert story(repo, "a") == [
        ("Back", "renamed", "a"),
        ("Edit", "modified", "b"),
        ("There", "renamed", "b"),
        ("Add", "added", "a"),
    ]


def test_each_birth_is_matched_with_its_own_renames(either_git, repo):
    repo.commit("Add", {"a": text(), "x": "x"})
    repo.commit("Move", {"a": None, "b": text()})
    repo.commit("Delete", {"b": None})
    repo.commit("Nothing renamed", {"b": "new"})
    assert column(ask(repo, "b"), "change") == ["added", "deleted", "renamed", "added"]


@pytest.mark.parametrize("renamer", ["main", "side"])
def test_an_edit_under_the_old_name_on_another_branch(either_git, repo, renamer):
    repo.commit("Add", {"a": text()})
    repo.git("branch", "side")
    repo.git("switch", renamer)
    repo.commit("Move", {"a": None, "b": text()})
    repo.commit("Move again", {"b": None, "c": text(line1="moved")})
    repo.git("switch", "main" if renamer == "side" else "side")
    repo.commit("Edit", {"a": text(line20="edited")})
    repo.git("switch", "main")
    repo.git("merge", "-m", "Merge", "side")
    reply = ask(repo, "c", "full")
    assert sorted(column(reply, "title")) == ["Add", "Edit", "Merge", "Move", "Move again"]
    assert reply["commits"][0]["content"] == text(line1="moved", line20="edited")
    assert reply["commits"][0]["merge"]
    assert reply["commits"][-1]["title"] == "Add"


def test_versions_that_a_merge_discarded_with_skewed_dates(repo):
    repo.commit("Add", {"a": "1"}, date="2026-01-05T00:00:00Z")
    repo.git("switch", "-c", "side")
    repo.commit("Try", {"a": "2"}, date="2026-01-01T00:00:00Z")
    repo.git("switch", "main")
    repo.git("merge", "-s", "ours", "-m", "Discard", "side")
    assert story(repo, "a") == [("Try", "modified", "a"), ("Add", "added", "a")]


def test_a_file_of_another_branch(repo):
    repo.commit("Start", {"a": "1"})
    repo.git("switch", "-c", "side")
    repo.commit("Add", {"b": "2"})
    repo.git("switch", "main")
    assert story(repo, "b") == [("Add", "added", "b")]
    assert (ask(repo, "a")["on_head"], ask(repo, "b")["on_head"]) == (True, False)


def test_paths_that_name_no_file(either_git, repo):
    with pytest.raises(GitmemError, match="no commit has a file a"):
        ask(repo, "a")
    repo.commit("Add", {"src/sessions.py": "1", "old/x": "2"})
    repo.commit("Delete", {"old/x": None})
    for path in ("sessions.py", "src/session.py", "src/Sessions.py"):
        with pytest.raises(GitmemError, match=f"{path}; did you mean src/sessions.py"):
            ask(repo, path)
    for path in ("src/*", "src/sessions.py/x", "no\nsuch"):
        with pytest.raises(GitmemError, match="no commit has"):
            ask(repo, path)
    for path in ("src", "old", ""):
        with pytest.raises(UsageError, match=f"{path} is a folder"):
            ask(repo, path)


def test_odd_names(either_git, repo):
    names = [
        "a b",
        "new\nline",
        "*",
        "한글/문 서",
        os.fsdecode(b"caf\xe9"),
        ":(top)x",
        "-n",
        "cr\r",
    ]
    names += ["HEAD", "a^{tree}", "@{1}", "x ", "100%s", "tree /blob "]
    repo.commit("Add", {names[0]: text(), "other": "1"})
    for old, new in pairwise(names):
        repo.commit("Move", {old: None, new: text()})
    assert column(ask(repo, names[-1]), "path") == names[::-1]


def test_settings_change_nothing(either_git, repo):
    repo.commit("Add é", {"d/a": text(), ".gitattributes": "* diff=upper\n"})
    repo.commit("Move", {"d/a": None, "d/b": text(line1="edited")})
    plain = ask(repo, "d/b", "patch")
    for setting in [
        "diff.renames=false",
        "diff.renameLimit=1",
        "log.follow=true",
        "log.showSignature=true",
        "color.ui=always",
        "diff.upper.textconv=rev",
        "diff.noprefix=true",
        "diff.relative=true",
        "diff.context=9",
        "core.abbrev=5",
        "i18n.logOutputEncoding=UTF-16",
        "format.pretty=fuller",
    ]:
        repo.git("config", "--global", *setting.split("="))
    assert ask(repo, "d/b", "patch") == plain


def test_paging_and_the_memory_around_each(repo):
    commits = [repo.commit(f"Edit {n}", {"a": str(n)}) for n in range(5)]
    note, calls = Event("note", "Hello"), []

    def events_at(pairs):
        calls.append(pairs)
        return {commits[2]: [note]}

    reply = ask(repo, "a", limit=2, skip=1, events_at=events_at)
    assert calls == [[(commits[3], "a"), (commits[2], "a")]]
    assert column(reply, "events") == [[], [note]]
    assert (reply["total"], reply["more"], reply["truncated"]) == (5, 2, False)
    assert ask(repo, "a", skip=9)["commits"] == []


def test_the_budget_says_what_it_cut(repo):
    for letter in "가나다":
        repo.commit(letter, {"a": letter * 10})
    reply = ask(repo, "a", "full", max_bytes=40)
    assert column(reply, "content") == ["다" * 10, "나" * 3, None]
    assert column(reply, "truncated") == [False, True, True]
    assert column(reply, "omitted") == [None, None, "budget"]
    assert reply["truncated"]
    assert not ask(repo, "a", "full", max_bytes=90)["truncated"]
    patches = column(ask(repo, "a", "patch", max_bytes=150), "patch")
    assert 147 < sum(len(patch.encode()) for patch in patches if patch) <= 150


def test_content_that_is_no_plain_text(repo):
    for content in (b"caf\xe9\n", b"\0\1", b"x\n" * (HUGE // 2 + 1)):
        repo.commit("Edit", {"a": content})
    reply = ask(repo, "a", "full", skip=1)
    assert column(reply, "omitted") == ["binary", None]
    assert base64.b64decode(reply["commits"][1]["content"]) == b"caf\xe9\n"
    repo.commit("Edit", {"a": "small"})
    reply = ask(repo, "a", "patch", max_bytes=1000)
    assert column(reply, "omitted") == ["large", "binary", "binary", None]
    assert reply["commits"][3]["encoding"] == "base64"


def test_a_submodule(either_git, repo):
    for digit in "12":
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        repo.git("commit", "-m", "Point")
    assert column(ask(repo, "lib", "patch"), "omitted") == ["submodule"] * 2


def test_clones_that_lack_something(either_git, repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit("Add", {"a": text()})
    repo.commit("Move", {"a": None, "b": text()})
    repo.commit("Edit", {"b": "last"})
    reply = ask(repo.clone(tmp_path / "blobless", "--filter=blob:none"), "b", "full")
    assert column(reply, "path") == ["b", "b", "a"]
    assert column(reply, "omitted") == [None, "missing", "missing"]
    assert "partial clone" in reply["commits"][1]["reason"]
    shallow = repo.clone(tmp_path / "shallow", "--depth=2")
    assert column(ask(shallow, "b"), "shallow") == [None, True]
    treeless = repo.clone(tmp_path / "treeless", "--filter=tree:0")
    with pytest.raises(Missing, match="partial clone") as error:
        ask(treeless, "b")
    treeless.run(*str(error.value).split("`")[-2].split())
    assert column(ask(treeless, "b"), "path") == ["b", "b", "a"]


def test_reftable_with_a_sparse_index(current_git, tmp_path):
    repo = Scratch.create(tmp_path / "repo", "--ref-format=reftable")
    repo.commit("Add", {"in/a": "a", "out/b": "1\n"})
    repo.commit("Edit", {"out/b": "2\n"})
    repo.git("sparse-checkout", "set", "--sparse-index", "in")
    assert column(ask(repo, "out/b", "patch"), "patch")[0] == "@@ -1 +1 @@\n-1\n+2\n"


def test_a_name_that_looks_like_a_revision(either_git, repo):
    name = f"v1-g{repo.commit('Start')[:8]}"
    repo.commit("Add", {name: "1"})
    assert story(repo, name) == [("Add", "added", name)]


def test_a_file_that_becomes_a_folder_and_back(either_git, repo):
    repo.commit("File", {"a": "1"})
    repo.commit("Folder", {"a": None, "a/b": "2"})
    repo.git("rm", "-r", "a")
    repo.commit("File again", {"a": "3"})
    assert column(ask(repo, "a"), "change") == ["added", "deleted", "added"]
    assert column(ask(repo, "a/b"), "change") == ["deleted", "added"]


def test_a_damaged_tree_is_not_taken_for_a_deletion(either_git, repo):
    for content in "123":
        repo.commit("Edit", {"a": content})
    tree = repo.git("rev-parse", "HEAD~^{tree}")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    with pytest.raises(GitmemError, match="cannot read the history"):
        ask(repo, "a")


def test_a_long_history_is_shared_between_processes_in_order(repo):
    stream = "".join(
        f"commit refs/heads/main\ncommitter Tester <tester@example.com> 1 +0000\n"
        f"data <<.\n{n}\n.\nM 644 inline d/{'a' if n % 7 == 0 else 'b'}\ndata <<.\n{n}\n.\n"
        for n in range(2500)
    )
    repo.git("fast-import", input=stream)
    assert column(ask(repo, "d/a"), "title") == [str(n) for n in range(0, 2500, 7)][::-1]


def test_no_older_version_follows_one_that_did_not_fit(repo):
    for content in ("x", "é\n", "abc\n"):
        repo.commit("Write", {"a": content})
    assert column(ask(repo, "a", "full", max_bytes=5), "content") == ["abc\n", None, None]
