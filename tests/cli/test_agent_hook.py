"""What a hook answers, and that it always does."""

import fcntl
import json
import shutil
import sys

import pytest

from agents import NAMES, Agent, work
from gitmem.capture.agents import OFFER_START
from gitmem.capture.agents.session_state import SessionState
from gitmem.capture.agents.values import MAX_BYTES
from gitmem.git.repo import Repo


@pytest.fixture(params=NAMES)
def agent(request, repo):
    made = Agent.wired(repo, request.param)
    repo.commit("Start", {"limits.py": "LIMIT = 1\n"})
    repo.mem("decide", "Keep limits constant", "--file", "limits.py")
    return made


@pytest.fixture
def claude(repo):
    return Agent.wired(repo, "claude")


def tells(answer, words="Keep limits constant"):
    return words in json.dumps(answer) and OFFER_START in json.dumps(answer)


def trouble(repo):
    return [
        f["message"]
        for f in repo.json("doctor", status=None)["findings"]
        if " hook: " in f["message"]
    ]


def test_a_start_is_told_once_and_again_after_compaction(repo, agent):
    assert tells(agent.start())
    assert agent.start("resume") == {}
    if agent.name in ("cursor", "copilot"):
        agent.send("preCompact")
        assert tells(agent.shell("ls"))
        assert agent.shell("ls -l") == {}
    elif agent.name == "gemini":
        summary = {"type": "user", "content": [{"text": "<state_snapshot>So far"}]}
        repo.write("../chat.jsonl", json.dumps({"$set": {"messages": [summary]}}))
        path = str(repo.path.parent / "chat.jsonl")
        assert tells(agent.send("BeforeAgent", prompt="a", transcript_path=path))
        assert agent.send("BeforeAgent", prompt="b", transcript_path=path) == {}
    else:
        assert tells(agent.start("compact"))


def test_the_guard_warns_once_and_never_refuses(agent):
    first = [agent.before_write("limits.py"), agent.write("limits.py", "LIMIT = 2\n")]
    second = [agent.before_write("limits.py"), agent.write("limits.py", "LIMIT = 3\n")]
    before = agent.name in ("claude", "codex", "copilot")
    assert [tells(answer) for answer in first + second] == [before, not before, False, False]
    assert "deny" not in json.dumps(first)
    assert second[0] == ({"permission": "allow"} if agent.name == "cursor" else {})


def test_the_guard_can_refuse_the_first_edit(repo, agent):
    repo.mem("config", "guard.deny", "true")
    first = agent.before_write("limits.py")
    assert tells(first) and '"deny"' in json.dumps(first)
    assert "deny" not in json.dumps(agent.before_write("limits.py"))


@pytest.mark.parametrize("tree", ["../beside", ".claude/worktrees/inside"])
def test_the_guard_covers_an_edit_in_another_worktree(repo, claude, tree):
    repo.commit("Start", {"limits.py": "LIMIT = 1\n"})
    repo.mem("decide", "Keep limits constant", "--file", "limits.py")
    repo.git("worktree", "add", "-q", tree, "-b", "other")
    repo.git("init", "-q", "../unrelated")
    assert claude.before_write("../unrelated/limits.py") == {}
    assert claude.before_write(f"{tree}/other.py") == {}
    assert tells(claude.before_write(f"{tree}/limits.py"))


def test_a_retirement_and_its_undoing_reach_the_next_hook(repo, claude):
    repo.commit("Start", {"limits.py": "LIMIT = 1\n"})
    id = repo.json("decide", "Keep limits constant", "--file", "limits.py")["id"]
    repo.mem("retire", id)
    assert claude.before_write("limits.py") == {}
    repo.mem("retire", "--undo", id)
    assert tells(claude.before_write("limits.py"))


def test_a_known_error_is_told_its_fix(repo, agent):
    failure = ("pytest", "FAILED test_a.py::test_sum - assert 1 == 2\n1 failed in 0.1s", 1)
    agent.shell(*failure)
    agent.write("zeppelin.py", "x = 2\n")
    agent.shell("pytest", "1 passed in 0.1s")
    repo.logged()
    assert tells(Agent(repo, agent.name, "s2").shell(*failure), "zeppelin.py")


def test_the_deadline_cuts_the_answer_and_not_the_capture(repo, claude):
    repo.mem("decide", "Keep limits constant")
    repo.mem("config", "offer.deadline_ms", "1")
    assert claude.start() == claude.prompt("Why keep limits constant?") == {}
    assert [event["kind"] for event in work(repo)] == ["prompt"]
    assert "offer.deadline_ms" in trouble(repo)[0]
    repo.mem("config", "offer.deadline_ms", "60000")
    assert tells(claude.start())


def test_a_plugin_that_prints_and_hangs_is_cut_off(repo, claude, tmp_path):
    repo.write("../site/slow-1.dist-info/METADATA", "Name: slow\nVersion: 1\n")
    repo.write("../site/slow-1.dist-info/entry_points.txt", "[gitmem]\nslow = slow\n")
    repo.write(
        "../site/slow.py",
        "import gitmem, time\n@gitmem.hookimpl\ndef gitmem_advise():\n"
        "    print('noise', flush=True)\n    time.sleep(3600)\n",
    )
    repo.mem("decide", "Keep limits constant")
    repo.mem("config", "offer.deadline_ms", "1000")
    for event, fields in (("SessionStart", {}), ("UserPromptSubmit", {"prompt": "Hello"})):
        payload = claude.payload(event, fields)
        assert claude.raw(event, payload, env={"PYTHONPATH": str(tmp_path / "site")}) == {}
    assert "offer.deadline_ms" in trouble(repo)[0]
    repo.mem("config", "offer.deadline_ms", "60000")
    assert tells(claude.prompt("Hello again"))  # the start is still owed


def test_a_brief_that_misses_the_deadline_leaves_the_way_to_it(repo, claude):
    repo.mem("config", "offer.deadline_ms", "1")
    assert tells(claude.prompt("continue"), "`git mem resume`")
    assert tells(claude.start("compact"), "`git mem resume s1`")


def test_a_start_is_tried_again_only_a_few_times(repo):
    repo.mem("note", "This makes the store")
    state = SessionState(Repo.find(repo.path).store, "s1")
    state.note_start(compacted=True)
    assert [state.retry_start() for _ in range(4)] == ["compact", "compact", "compact", None]


def test_a_missing_index_is_left_to_the_worker(repo, claude):
    repo.mem("decide", "Keep limits constant")
    repo.logged()
    shutil.rmtree(repo.store / "derived")
    assert claude.start() == {}
    repo.logged()
    assert tells(claude.start())


@pytest.mark.parametrize("cause", ["index", "deadline"])
def test_a_start_that_got_no_answer_is_made_up_for_at_the_next_prompt(repo, claude, cause):
    repo.mem("decide", "Keep limits constant")
    repo.logged()
    if cause == "index":
        shutil.rmtree(repo.store / "derived")
    else:
        repo.mem("config", "offer.deadline_ms", "1")
    assert claude.start() == {}
    repo.mem("config", "offer.deadline_ms", "60000")
    repo.logged()
    answer = claude.prompt("Hello")
    assert tells(answer) and answer["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    repo.mem("decide", "Prefer zeppelins")
    assert claude.prompt("Hello again") == {}


def test_a_start_with_nothing_to_tell_is_not_owed(repo, claude):
    assert claude.start() == {}
    repo.mem("decide", "Keep limits constant")
    assert claude.prompt("Hello") == {}


@pytest.mark.parametrize("way", ["commit", "import", "skipped hooks"])
def test_a_new_decision_reaches_the_agent_with_no_command_between(repo, claude, way):
    if way == "import":
        repo.load({"kind": "decision", "title": "Keep limits constant", "files": ["limits.py"]})
    else:
        repo.write("limits.py", "LIMIT = 1\n")
        repo.git("add", "limits.py")
        off = {"GITMEM_DISABLE": str(int(way != "commit"))}
        repo.git("commit", "-m", "Limit", "-m", "Decision: Keep limits constant", env=off)
    if way == "skipped hooks":
        repo.logged()
        assert claude.prompt("Hello") == {}  # which finds that a ref has moved
    repo.logged()
    assert tells(claude.before_write("limits.py"))


def test_a_locked_store_loses_nothing(repo, claude):
    with (
        (repo.store / "log.lock").open("w") as log,
        (repo.store / "sessions.lock").open("w") as tally,
    ):
        for lock in (log, tally):
            fcntl.flock(lock, fcntl.LOCK_EX)
        assert claude.prompt("Patience") == {}
    assert len(repo.search("patience")) == 1


def test_a_damaged_store_still_takes_events(repo, claude):
    claude.prompt("Before")
    for file in [*repo.store.glob("derived/**/*"), *repo.store.glob("sessions/*")]:
        if file.is_file():
            file.write_bytes(b"\xff damaged")
    with next(repo.store.glob("log/*.zst")).open("ab") as segment:
        segment.write(b"torn")
    assert claude.prompt("Afterwards") == {}
    assert len(repo.search("afterwards")) == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", None),
        ("{}", None),
        ('{"hook_event_name": "PostToolUse", "tool_input": 7, "cwd": [], "session_id": {}}', None),
        ("[1]", "not a JSON object"),
        ("{half", "line 1"),
        ('{"a":' * 201 + "1" + "}" * 201, "nested more than 200"),
        ("[" * 100_000, "nested more than 200"),
        ('"' + "x" * MAX_BYTES, "over the limit"),
    ],
    ids=range(8),
)
def test_bad_input(repo, claude, text, complaint):
    assert claude.raw("PostToolUse", text) == {}
    assert [complaint in line for line in trouble(repo)] == [True] * bool(complaint)


def test_the_switch_turns_the_hook_off_without_refusing_anything(repo):
    cursor, off = Agent.wired(repo, "cursor"), {"GITMEM_DISABLE": "1"}
    cursor.raw("stop", cursor.payload("beforeSubmitPrompt", {"prompt": "a"}), env=off)
    assert cursor.raw("stop", cursor.payload("preToolUse", {}), env=off) == {"permission": "allow"}
    assert work(repo) == []


def test_with_python_gone_the_command_still_answers(repo, claude):
    command = claude.command("Stop").replace(sys.executable, "/gone/python")
    done = repo.run("sh", "-c", command)
    assert (done.stdout, done.stderr) == ("{}\n", "")


def test_capturing_imports_nothing_heavy(repo, claude):
    listing = (
        "import os, sys\nfrom gitmem.cli import agent_hook\nleave = os._exit\n"
        "os._exit = lambda _: (open('../modules', 'w').write(' '.join(sys.modules)), leave(0))\n"
        "agent_hook.main(['claude'])"
    )
    call = {"tool_name": "Bash", "tool_input": {"command": "ls 'a b'"}}
    for _ in range(2):  # the first may fill the cache of adapters
        repo.run(sys.executable, "-Pc", listing, input=claude.payload("PostToolUse", call))
    loaded = set((repo.path.parent / "modules").read_text().split())
    assert "gitmem.log.log" in loaded
    assert not loaded & {"pluggy", "pygit2", "tantivy", "subprocess", "gitmem.memory", "regex"}
