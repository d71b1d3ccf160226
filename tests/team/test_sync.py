"""What is sent, what stays private, and that clones converge."""

import json
import random
import shutil
import subprocess
import sys

import pytest

from gitmem import Event, Memory
from installing import install
from scratch import Scratch
from teams import Team, in_objects, learn, traces

TALK = [
    {"kind": "prompt", "text": "quokka question", "session": "abc123"},
    {"kind": "tool", "title": "ls", "text": "quokka output", "session": "abc123"},
    {"kind": "prompt", "text": "wombat question", "session": "def456"},
]


def sent(clone, *options):
    return [e["title"] or e["text"] for e in clone.json("sync", *options)["sent"]]


def test_a_new_clone_gets_the_memory_under_the_same_ids(either_git, team, one, two):
    decision = one.json("decide", "Rotate tokens", "--file", "app.py:1-2")["id"]
    assert not any("shared memory" in note for note in two.json("init")["notes"])
    assert team.refs() == {}
    ref = one.json("sync")["ref"]
    assert "origin has a shared memory" in two.mem("init").stdout
    assert two.json("sync")["received"] == {ref: 1}
    (hit,) = two.search("rotate")
    assert (hit["id"], hit["data"]["shared_from"]) == (decision, ref)
    assert f"[from {ref[12:20]}]" in two.mem("search", "rotate").stdout
    assert list(team.refs()) == [ref]  # a clone with nothing of its own makes no ref
    for clone in (one, two):
        assert "gitmem" not in clone.git("for-each-ref")
        assert not in_objects(clone.path / ".git", "Rotate")
        assert not (clone.path / ".git/FETCH_HEAD").exists()
        assert not [p for p in (clone.store / "derived").rglob("*") if p.stat().st_mode & 0o077]


def test_only_shared_kinds_go_and_a_dry_run_lists_exactly_them(team, one):
    one.commit("Cache\n\nDecision: Cache quokka pages")
    one.load(*TALK, {"kind": "preference", "title": "Tabs"})
    private = one.json("note", "quokka note")["id"]
    one.mem("confirm", private)
    one.mem("confirm", lesson := learn(one, "Close files"))
    rehearsed = one.json("sync", "--dry-run")["sent"]
    assert team.refs() == {}
    assert [e["title"] for e in rehearsed] == ["Tabs", "Close files", f"Confirmed {lesson[:8]}"]
    assert one.json("sync")["sent"] == rehearsed
    assert not in_objects(team.remote.path, "quokka")
    assert not in_objects(team.remote.path, private[:8])
    assert sent(one, "--dry-run") == sent(one) == []


def test_sharing_a_kind_or_one_conversation(one, two):
    one.load(*TALK)
    two.load({"kind": "prompt", "text": "mine", "session": "abc123"})
    assert sent(one, "--dry-run", "--share-session", "ABC") == ["quokka question", "ls"]
    assert sent(one) == []
    assert sent(one, "--share-session", "abc") == ["quokka question", "ls"]
    assert sent(one, "--share-kind", "Conversation") == ["wombat question"]
    assert "never shared" in one.mem("sync", "--share-kind", "commit", status=2).stderr
    assert "did you mean note?" in one.mem("sync", "--share-kind", "notes", status=2).stderr
    assert "no conversation" in one.mem("sync", "--share-session", "zz", status=1).stderr
    two.mem("sync")
    assert two.search("wombat")[0]["session"].startswith("def456@")
    assert two.search("quokka question")[0]["session"] != "abc123"


def test_both_ends_mask_with_their_own_patterns(team, one, two):
    learn(one, "Ask HOST-1234 or ROOM-77")
    one.mem("config", "redact.patterns", r"HOST-\d+")
    two.mem("config", "redact.patterns", r"ROOM-\d+")
    one.mem("sync")
    two.mem("sync")
    assert not in_objects(team.remote.path, "HOST-1234")
    assert two.titles("ask") == ["Ask [REDACTED:pattern] or [REDACTED:pattern]"]


def test_what_was_shared_before_a_pattern_is_not_sent_elsewhere(team, one, tmp_path):
    learn(one, "Ask HOST-1234")
    one.mem("sync")
    one.mem("config", "redact.patterns", r"HOST-\d+")
    other = Team(tmp_path / "other").remote.path
    assert "holds something to mask" in one.mem("sync", other).stderr
    assert not in_objects(other, "HOST-1234")


def test_names_still_find_an_event_whose_private_parts_were_stripped(team, one, two):
    private = one.json("note", "Private")["id"]
    data = {"links": [private]}
    one.load({"kind": "decision", "title": "Use XML", "session": "quokka", "data": data})
    one.mem("sync")
    assert not in_objects(team.remote.path, "quokka") and not in_objects(team.remote.path, private)
    two.mem("sync")
    theirs = two.search("xml")[0]["id"]
    two.mem("confirm", theirs)
    two.mem("decide", "Use JSON", "--supersedes", theirs)
    two.mem("sync")
    for clone in (one, two, team.clone("c")):
        clone.mem("sync")
        assert clone.titles("kind:decision") == ["Use JSON"]
        (old,) = clone.search("status:superseded")
        assert clone.search("kind:confirmation")[0]["data"]["links"] == [old["id"]]


def test_an_event_may_name_one_that_arrived_after_it(one, two):
    old = {"kind": "decision", "title": "Old", "id": "a" * 16}
    one.load({"kind": "decision", "title": "New", "data": {"supersedes": ["a" * 16]}}, old)
    one.mem("sync")
    two.mem("sync")
    assert two.titles("kind:decision") == ["New"]


def test_two_supersessions_of_one_decision_are_a_conflict(one, two):
    old = one.json("decide", "Use XML")["id"]
    one.mem("sync")
    two.mem("sync")
    one.mem("decide", "Use JSON", "--supersedes", old)
    two.mem("decide", "Use TOML", "--supersedes", old)
    one.mem("sync")
    assert [event["title"] for event in two.json("sync")["conflicts"]] == ["Use JSON", "Use TOML"]
    assert "In conflict" in one.mem("sync").stdout


def test_a_sync_adds_one_commit_and_nothing_new_opens_no_index(team, one):
    for text in ("First", "Second"):
        learn(one, text)
        ref = one.json("sync")["ref"]
    assert team.remote.git("show", "--name-only", "--format=", ref) == "00000001.jsonl"
    one.mem("sync")
    (index,) = (one.store / "derived").glob("index-*")
    shutil.rmtree(index)
    assert one.mem("sync").stdout == "Up to date with origin.\n"
    assert not index.exists()


def test_a_forgotten_event_leaves_its_ref_and_the_teammates(either_git, team, one, two):
    secret = learn(one, "The quokka password")
    one.mem("sync")
    learn(one, "Keep this")
    ref = one.json("sync")["ref"]
    two.mem("sync")
    assert "git mem sync" in one.mem("forget", secret, "--yes").stderr
    assert one.json("sync", "--dry-run")["withdrawn"] == 1
    assert (one.json("sync")["withdrawn"], one.json("sync")["withdrawn"]) == (1, 0)
    assert "quokka" not in team.remote.git("log", "-p", ref)
    assert two.json("sync")["erased"] == 1
    for clone in (one, two):
        assert traces(clone, "quokka") == []
        assert clone.titles("kind:learning") == ["Keep this"]


def test_a_teammates_event_that_is_forgotten_here_stays_away(one, two):
    secret = learn(one, "The quokka password")
    one.mem("sync")
    two.mem("sync")
    two.mem("forget", secret, "--yes")
    for text in ("Later", "Later still"):
        learn(one, text)
        one.mem("sync")
        two.mem("sync")
        assert traces(two, "quokka") == []
    assert two.titles("kind:learning") == ["Later still", "Later"]
    assert one.titles("quokka")


def test_a_fix_is_shared_without_the_output_and_goes_with_its_error(team, one, two):
    one.commit("Break", {"t.py": "print('quokka')\nraise ValueError('bad value')"})
    command = ["git", "mem", "run", "--", sys.executable, "t.py"]
    assert subprocess.run(command, cwd=one.path, capture_output=True).returncode == 1
    one.commit("Mend", {"t.py": "pass"})
    one.run(*command)
    one.mem("sync")
    two.mem("sync")
    assert [error["fix"]["files"] for error in two.json("errors")["errors"]] == [["t.py"]]
    assert not in_objects(team.remote.path, "quokka")
    one.mem("forget", "--query", "kind:check", "--yes")
    for clone in (one, two):
        clone.mem("sync")
        assert traces(clone, "bad value") == []


def test_a_prefix_of_branches_in_a_sha256_repository(tmp_path):
    team = Team(tmp_path, "--object-format=sha256")
    one, two = team.clone("a"), team.clone("b", "--depth=1")
    learn(one, "Lesson")
    for clone in (one, two):
        clone.mem("config", "sync.prefix", "refs/heads/memory")
        clone.mem("sync")
        clone.git("fsck")
    assert len(team.refs("refs/heads/memory/")) == 1
    assert two.titles("lesson") == ["Lesson"]
    two.mem("config", "sync.prefix", "refs/heads/")
    assert "sync.prefix must be" in two.mem("sync", status=1).stderr


def test_a_plugin_shares_through_its_hook(one, two, tmp_path):
    info = tmp_path / "site/tips-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tips\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gitmem]\ntips = tips\n")
    (info.parent / "tips.py").write_text(
        "import gitmem\n@gitmem.hookimpl\ndef gitmem_share():\n"
        "    return [gitmem.Event('tip', 'Stretch')]\n"
    )
    env = {"PYTHONPATH": str(info.parent)}
    assert [e["title"] for e in one.json("sync", "--dry-run", env=env)["sent"]] == ["Stretch"]
    assert one.titles("stretch") == []
    for clone in (one, two, one, two):
        clone.mem("sync", env=env)
    assert one.titles("stretch") == two.titles("stretch") == ["Stretch"]


def test_a_copy_of_a_clone_takes_a_ref_of_its_own(team, one, tmp_path):
    learn(one, "Early")
    one.mem("sync")
    copy = Scratch(shutil.copytree(one.path, tmp_path / "copy"))
    learn(one, "Original")
    learn(copy, "Copy")
    for clone in (copy, one, copy, one):
        clone.mem("sync")
    assert len(team.refs()) == 2
    for clone in (one, copy):
        assert sorted(clone.titles("kind:learning")) == ["Copy", "Early", "Original"]


def test_no_remote_and_a_wrong_one(repo):
    assert "has no remote" in repo.mem("sync", status=1).stderr
    assert "has no remote nowhere" in repo.mem("sync", "nowhere", status=1).stderr
    assert "cannot sync with ../nowhere" in repo.mem("sync", "../nowhere", status=1).stderr
    assert "is not a remote" in repo.mem("sync", "--", "--upload-pack=x", status=2).stderr


def test_clones_that_sync_at_once(team):
    clones = [team.clone(name) for name in "abc"]
    for clone in clones:
        learn(clone, f"Lesson {clone.path.name}")
    command = ["git", "mem", "sync", "--json"]
    running = [subprocess.Popen(command, cwd=c.path, stdout=subprocess.PIPE) for c in clones * 2]
    assert sum(len(json.loads(each.communicate()[0])["sent"]) for each in running) == 3
    for clone in clones:
        clone.mem("sync")
        assert len(clone.titles("kind:learning")) == 3


@pytest.mark.parametrize("seed", range(3))
def test_any_order_of_syncs_converges(team, seed):
    rng = random.Random(seed)
    memories = [Memory.open(team.clone(name).path) for name in "abc"]
    alive = {}
    for step in range(24):
        memory, roll = rng.choice(memories), rng.random()
        own = [id for id, owner in alive.items() if owner is memory]
        if roll < 0.4:
            alive[memory.note(f"Lesson {step}", kind="learning").id] = memory
        elif roll < 0.55 and own:
            memory.forget([id := rng.choice(own)])
            del alive[id]
        else:
            memory.sync()
    for memory in rng.sample(memories, 3) + rng.sample(memories, 3):
        memory.sync()
    for memory in memories:
        assert sorted(e.id for e in memory.export() if e.kind == "learning") == sorted(alive)
        assert memory.verify()["events"] == len(alive) + 1


def test_a_dry_run_shares_nothing_later(one):
    one.load(*TALK)
    with Memory.open(one.path) as memory:
        planned = memory.sync(dry_run=True, share_sessions=["def"])["sent"]
        assert [event["text"] for event in planned] == ["wombat question"]
        assert memory.sync()["sent"] == []
        assert memory.sync(share_sessions=["def"])["sent"] == planned
        assert memory.config("sync.sessions") == ["def456"]


def test_what_was_derived_from_another_repositorys_prompt_waits_for_a_person(one, site):
    source = (
        "@hookimpl\n"
        "def gitmem_derive(event):\n"
        "    return [Event('learning', event.text)] if event.kind == 'prompt' else None\n"
    )
    install(site, source)

    def sent():
        events = one.json("sync", "--dry-run")["sent"]
        return {event["title"] for event in events if event["kind"] == "learning"}

    with Memory.open(one.path) as memory:
        memory.record(Event("prompt", text="Typed here"))
        memory.record(Event("prompt", text="Typed elsewhere", data={"copy_of": "0" * 16}))
    assert sent() == {"Typed here"}
    one.mem("confirm", one.json("search", "kind:learning elsewhere")["results"][0]["id"])
    assert sent() == {"Typed here", "Typed elsewhere"}
