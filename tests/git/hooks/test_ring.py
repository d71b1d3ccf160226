"""What each git command leaves in the spool."""

import shutil

import pytest


def diverge(repo, count=3):
    """Check out a branch of `count` commits that main has moved on from."""
    repo.git("switch", "-qc", "topic")
    commits = [repo.commit(f"Topic {n}", {f"topic{n}": "1"}) for n in range(count)]
    repo.git("switch", "-q", "main")
    repo.commit("Main", {"main": "1"})
    repo.git("switch", "-q", "topic")
    repo.install()
    return commits


def rebase(repo, edit, *args, **options):
    editor = {"GIT_SEQUENCE_EDITOR": f"sed -i.bak '{edit}'", "GIT_EDITOR": ":"}
    repo.git("rebase", "-qi", *args, env=editor, **options)


def test_a_commit_is_noted_quietly_with_its_branch(hooked):
    hooked.install()
    hooked.git("switch", "-qc", "a/$(b)é")
    done = hooked.run("git", "commit", "-q", "--allow-empty", "--no-verify", "-m", "One")
    first = hooked.head
    hooked.git("switch", "-q", "--detach")
    second = hooked.commit("Two")
    assert done.stdout + done.stderr == ""
    assert list(hooked.notes().commits.items()) == [(first, "a/$(b)é"), (second, None)]


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_formats(current_git, make_hooked, option):
    repo = make_hooked(option)
    repo.install()
    repo.assert_rings_once()
    commit = repo.commit("More")
    assert repo.notes().commits == {commit: "main"}


def test_merge_and_am(hooked):
    diverge(hooked, 1)
    patch = hooked.git("format-patch", "-1", "--stdout", "main")
    hooked.git("merge", "-q", "--no-edit", "main")
    assert hooked.notes().commits == {hooked.head: "topic"}
    hooked.git("reset", "-q", "--hard", "HEAD^")
    hooked.git("am", "-q", input=patch + "\n")
    assert hooked.notes().commits == {hooked.head: "topic"}


@pytest.mark.parametrize("backend", ["--merge", "--apply"])
def test_a_rebase_rings_once(hooked, backend):
    old = diverge(hooked)
    hooked.git("rebase", "-q", backend, "main")
    new = hooked.git("rev-list", "--reverse", "main..").split()
    assert hooked.note_count() == 1
    notes = hooked.notes()
    assert notes.rewrites == list(zip(old, new, strict=True))
    # The older backend runs the hook before HEAD is back on its branch.
    assert notes.commits == {new[-1]: "topic" if backend == "--merge" else None}


def test_an_amend_within_a_rebase_is_kept_until_its_end(hooked):
    diverge(hooked)
    rebase(hooked, "1a\\\nbreak\n", "main")
    picked = hooked.head
    hooked.git("commit", "-q", "--amend", "-m", "Reworded")
    amended = hooked.head
    assert hooked.note_count() == 0
    hooked.git("rebase", "--continue")
    assert (picked, amended) in hooked.notes().rewrites


def test_an_amend_in_a_rebase_that_picks_nothing(hooked):
    hooked.install()
    old = hooked.commit("One", {"one": "1"})
    hooked.git("rebase", "-q", "-x", "git commit -q --amend -m Signed", "HEAD^")
    assert hooked.notes().rewrites == [(old, hooked.head)]


def test_an_aborted_rebase_leaves_no_note(hooked):
    diverge(hooked)
    rebase(hooked, "2s/pick/fixup/;3s/pick/edit/", "main")
    hooked.git("commit", "-q", "--amend", "-m", "Reworded")
    hooked.git("rebase", "--abort")
    assert list((hooked.store / "spool").iterdir()) == []
    assert not (hooked.store / "worker.pid").exists()


@pytest.mark.parametrize("hooks_path", [None, ".githooks"])
def test_a_linked_worktree(hooked, tmp_path, hooks_path):
    if hooks_path:
        hooked.git("config", "core.hooksPath", hooks_path)
    hooked.install()
    hooked.git("worktree", "add", "-qb", "side", tmp_path / "side tree")
    type(hooked)(tmp_path / "side tree").assert_rings_once()


def test_a_moved_repository(hooked, tmp_path):
    hooked.install()
    type(hooked)(hooked.path.rename(tmp_path / "moved")).assert_rings_once()


def test_the_switch(hooked):
    hooked.install()
    off = {"GITMEM_DISABLE": "1"}
    hooked.git("commit", "--allow-empty", "-m", "Unseen", env=off)
    hooked.git("push", "origin", "main", env=off)
    assert (hooked.note_count(), hooked.pushes()) == (0, [])


def test_pre_push_shows_only_its_summary_and_cannot_stop_the_push(hooked):
    hooked.install()
    for _ in ("with input", "up to date"):
        done = hooked.run("git", "push", "-q", "origin", "main")
        assert (done.stdout, done.stderr) == ("", "summary\n")


@pytest.mark.parametrize("loss", ["store", "interpreter", "script", "spool"])
def test_commit_and_push_stay_quiet_whatever_is_lost(hooked, loss):
    hooked.install()
    if loss == "store":
        shutil.rmtree(hooked.store)
    elif loss == "script":
        (hooked.store / "hooks/ring").write_text("if ( '")
    else:
        (hooked.path.parent / "a recorder").write_text("#!/no/such/python\n")
    if loss == "spool":
        (hooked.store / "spool").rmdir()
        (hooked.store / "spool").touch()
    for command in ("commit -q --amend -m Again", "push -q origin main"):
        done = hooked.run("git", *command.split())
        assert done.stdout + done.stderr == ""
    assert hooked.store.exists() == (loss != "store")


def test_notes_take_the_stores_permissions(hooked):
    hooked.git("config", "core.sharedRepository", "group")
    (hooked.path / ".git/objects").chmod(0o2770)
    hooked.install()
    hooked.run("sh", "-c", "umask 077; git commit --allow-empty -m Shared")
    (note,) = (hooked.store / "spool").iterdir()
    assert note.stat().st_mode & 0o777 == 0o660
