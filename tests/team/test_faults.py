"""Kills, refusals and lost files: the next sync loses nothing and doubles nothing."""

import shutil

import pytest

from teams import in_objects, learn, traces

STEPS = ("staged", "fetched", "batch", "logged", "committed", "pushing", "pushed")


def lessons(clone):
    return sorted(event["title"] for event in clone.logged() if event["kind"] == "learning")


@pytest.mark.parametrize("step", STEPS)
def test_a_kill_at_each_step(team, one, two, step):
    learn(two, "Theirs")
    two.mem("sync")
    learn(one, "Ours")
    one.mem("sync", env={"GITMEM_CRASH_AT": f"sync-{step}"}, status=137)
    assert one.mem("sync").stderr == ""
    two.mem("sync")
    assert lessons(one) == lessons(two) == ["Ours", "Theirs"]
    assert team.remote.git("log", "-p", *team.refs()).count('"Ours"') == 1


@pytest.mark.parametrize("step", ["erase-begun", "erase-segment", "erase-vectors"])
def test_a_kill_while_erasing_what_was_taken_back(one, two, step):
    secret, _ = learn(one, "quokka"), learn(one, "Kept")
    one.mem("sync")
    two.mem("sync")
    one.mem("forget", secret, "--yes")
    one.mem("sync", env={"GITMEM_CRASH_AT": "sync-pushed"}, status=137)
    two.mem("sync", env={"GITMEM_CRASH_AT": step}, status=137)
    for clone in (one, two):
        assert clone.mem("sync").stderr == ""
        assert (traces(clone, "quokka"), lessons(clone)) == ([], ["Kept"])


@pytest.mark.parametrize("script", ["echo not today >&2; exit 1", "kill -9 $PPID"])
def test_a_refused_or_broken_push_still_receives_and_commits_to_nothing(team, one, two, script):
    learn(two, "Theirs")
    two.mem("sync")
    hook = team.remote.path / "hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\n{script}\n")
    hook.chmod(0o755)
    learn(one, "Ours")
    one.mem("note", "quokka")
    assert "cannot sync with origin" in one.mem("sync", "--share-kind", "note", status=1).stderr
    assert lessons(one) == ["Ours", "Theirs"]
    hook.unlink()
    one.mem("config", "--unset", "sync.kinds")
    for options in (["--dry-run"], []):
        assert [event["title"] for event in one.json("sync", *options)["sent"]] == ["Ours"]
    assert "quokka" not in team.remote.git("log", "-p", *team.refs())


@pytest.mark.parametrize("harm", ["deleted", "truncated"])
def test_derived_files_are_not_needed(team, one, two, harm):
    for clone in (one, two, one):
        learn(clone, f"Early {clone.path.name} {len(team.refs())}")
        clone.mem("sync")
    if harm == "deleted":
        shutil.rmtree(one.store / "derived")
    for path in (one.store / "derived").rglob("*"):
        if path.is_file() and "team" in str(path.relative_to(one.store)):
            content = path.read_bytes()
            path.unlink()
            path.write_bytes(content[: len(content) // 2])
    learn(one, "Late")
    assert one.mem("sync").stderr == ""
    two.mem("sync")
    assert len(lessons(one)) == 4 and lessons(one) == lessons(two)
    assert in_objects(team.remote.path, "Late")
