"""At each limit of docs/limits.md, under caps that anything worse than linear would break."""

import json
import re

import pytest

from agents import Agent
from everyday import RUN_ALL
from gitmem.capture import commits
from gitmem.capture.agents import values
from gitmem.log.log import MAX_LINE

MEGABYTE = 1 << 20
LONG = MEGABYTE // 2  # just past the cut of a commit's body
# Repeated to fill a line, each is slow for some careless pattern or tokenizer.
UNITS = (
    "a", " ", "a ", "aB", "a_", "a.", "a/", "0", "0:", "-", "=", "'", '"', "\\", "(", "[", "<", "*",
    "\x1b[", "é", "e\u0301", "\u0301", "重", "password=", "://a:", "a@", "eyJ", "-----BEGIN ",
    "<private>", "<!--", "error: ", "FAILED a::b - ", "Decision: ", "$(", "\r", "\n",
)  # fmt: skip


def capped(repo, *command, seconds=10, megabytes=700, **options):
    """The system ends the command if it takes more processor time or memory than that."""
    done = repo.run(*command, caps=(seconds, megabytes), **options)
    assert "unexpected" not in done.stderr
    assert "MemoryError" not in done.stderr
    return done


def mem(repo, *arguments, **options):
    return capped(repo, "git", "mem", *arguments, **options)


def found(repo, *query):
    return json.loads(mem(repo, "search", "--json", *query).stdout)["results"]


def load(repo, *events, **options):
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    return mem(repo, "import", "-", input="\n".join(lines), **options)


def line_of(unit, size=LONG):
    return unit * (size // len(unit.encode()))


def test_an_event_at_the_limit_is_kept_and_a_larger_one_refused(repo):
    events = [
        {"kind": "note", "title": title, "text": line_of("word ", size) + "needle"}
        for title, size in (("fits", MAX_LINE - 1000), ("over", MAX_LINE))
    ]
    assert "line 2: it is longer than the limit" in load(repo, *events, status=1).stderr
    assert len(mem(repo, "search", "needle").stdout) < 1000
    assert [hit["title"] for hit in found(repo, "needle")] == ["fits"]


def test_a_line_that_never_ends_is_not_held(repo):
    endless = "head -c 400000000 /dev/zero | tr '\\0' a | git-mem import -"
    assert "limit" in capped(repo, "sh", "-c", endless, megabytes=300, status=1).stderr


@pytest.mark.parametrize(("depth", "kept"), [(60, 1), (70, 0), (1_000_000, 0)])
def test_nesting(repo, depth, kept):
    line = '{"kind": "note", "title": "deep", "data": {"a": %s}}' % ("[" * depth + "]" * depth)
    assert ("nested" in load(repo, line, status=1 - kept).stderr) != kept
    assert len(found(repo, "deep")) == kept


@pytest.mark.parametrize("field", ["files", "tags", "entities"])
def test_an_event_full_of_names(repo, field):
    names = {field: [f"n{number}" for number in range(500_001)]}
    event = {"kind": "decision", "title": "crowded"}
    event |= names if field in ("files", "tags") else {"data": names}
    assert "the limit is" in load(repo, event, status=1).stderr


def test_as_many_files_and_tags_as_an_event_may_have(repo):
    repo.commit("Start", {"a": "1"})
    files, tags = (
        [f"{letter}{n}" for n in range(most)] for letter, most in (("f", 120_000), ("t", 10_000))
    )
    load(repo, {"kind": "decision", "title": "crowded", "files": files, "tags": tags})
    (hit,) = found(repo, "file:f119999", "tag:t9999", "--rehydrate")
    for command in (["search", "crowded"], ["context", "crowded"], ["core"], ["show", hit["id"]]):
        assert "crowded" in mem(repo, *command).stdout


def test_a_query(repo):
    repo.load({"kind": "note", "title": "w1"})
    words = [f"w{number}" for number in range(257)]
    assert len(found(repo, "--any", *words[:256])) == 1
    assert "257 terms, and the limit is 256" in mem(repo, "search", *words, status=2).stderr
    assert "the limit is 10,000" in mem(repo, "search", "a" * 10_001, status=2).stderr
    assert found(repo, "重试" * 5000) == found(repo, '"' + "w1 " * 3000 + '"') == []


def test_a_prefix_or_glob_that_matches_very_much(repo):
    events = (
        {"kind": "note", "title": f"n{n}", "text": " ".join(f"w{n}x{k}" for k in range(500))}
        | {"files": [f"src/{n}/{'a' * 40}{n}x{k}.py" for k in range(100)]}
        for n in range(400)
    )
    repo.load(*events)
    for query in ("w*", "file:*", "file:src/", "file:**/*a*.py", " OR ".join(["w*"] * 32)):
        assert len(found(repo, query, "--limit", "400")) == 400
    for query in (
        "file:" + "*a" * 30 + "*b",
        "file:" + "**/" * 30 + "b",
        "kind:" + "*n" * 30 + "b",
    ):
        assert found(repo, query) == []
    assert len(found(repo, "w1x0.w*")) == 1
    assert "limit of 10,000 endings" in mem(repo, "search", "src.a*", status=2).stderr
    for query in ("w* " * 33, "-file:*a " * 33, "tag:" + "*a," * 33):
        assert "the limit is 32" in mem(repo, "search", query, status=2).stderr


@pytest.mark.parametrize("unit", UNITS)
def test_a_long_line_from_import_to_the_terminal(repo, unit):
    text = f"needle\nerror: {line_of(unit)}"
    run = {"kind": "check", "title": "make", "data": {"command": f"make {text}", "exit": 2}}
    load(repo, run | {"text": text}, {"kind": "decision", "title": text})
    commands = [["search", "needle"], ["context", "needle"], ["errors"], ["core"]]
    printed = capped(repo, *RUN_ALL, input=json.dumps(commands)).stdout
    answers = re.findall(r"^\$ \w+\n(.*?)^status 0$", printed, re.MULTILINE | re.DOTALL)
    assert [0 < len(answer) < 20_000 for answer in answers] == [True] * len(commands)


@pytest.mark.parametrize("unit", UNITS)
def test_a_long_line_in_a_commit_and_through_a_hook(repo, unit, monkeypatch):
    line, agent = line_of(unit), Agent.wired(repo, "claude")
    with monkeypatch.context() as patch:
        patch.setenv("GITMEM_DISABLE", "1")  # so the capped search reads it, and not a worker
        record = {"docs/adr/0001-big.md": f"# Big\n\nStatus: {line}"}
        repo.commit(f"Big\n\nDecision: {line}", record)
    assert found(repo, "kind:commit")
    call = {"tool_name": "Bash", "tool_input": {"command": f"make {line}"}, "error": line}
    hook(agent, agent.payload("PostToolUseFailure", call))
    hook(agent, agent.payload("UserPromptSubmit", {"prompt": f"Do {line}"}))
    assert len(found(repo, "kind:prompt,check,tool")) == 2


def hook(agent, payload):
    done = capped(agent.repo, "sh", "-c", agent.command("Stop"), input=payload)
    return json.loads(done.stdout)


def test_a_hooks_input(repo):
    agent = Agent.wired(repo, "claude")
    for size in (values.MAX_BYTES - 1000, 2 * values.MAX_BYTES):
        said = {"last_assistant_message": "first " + line_of("word ", size) + "last"}
        assert hook(agent, agent.payload("Stop", said)) == {}
    assert hook(agent, "[" * MEGABYTE) == {}
    (reply,) = found(repo, "kind:reply first last")
    assert len(reply["text"]) < 33_000
    assert "characters left out" in reply["text"]
    report = repo.mem("doctor").stdout
    assert "over the limit" in report
    assert "nested more than" in report


def commit_by_stream(repo, message, paths):
    files = "".join(f"M 100644 :1 {path}\n" for path in paths)
    stream = (
        "blob\nmark :1\ndata 0\ncommit refs/heads/main\ncommitter Tester <t@example.com> 1 +0000\n"
        f"data {len(message.encode())}\n{message}\n{files}"
    )
    repo.git("fast-import", "--quiet", input=stream)


def test_a_commit_past_every_limit_is_cut_and_says_so(repo):
    line = line_of("\x01", 10 * MEGABYTE)  # which JSON makes six times as long
    paths = (f"d{n // 300}/{'p' * 85}{n}" for n in range(commits.MAX_FILES + 500))
    commit_by_stream(repo, f"Huge {line}\n\n{line}", paths)
    (commit,) = json.loads(mem(repo, "search", "huge", "--json", seconds=20).stdout)["results"]
    assert commit["data"]["message_cut"]
    assert len(commit["files"]) + commit["data"]["files_cut"] == commits.MAX_FILES + 500


def test_a_commit_whose_paths_grow_in_json_blocks_nothing(repo):
    commit_by_stream(repo, "Odd", (f"d{n // 100}/{chr(1) * 200}{n}" for n in range(20_000)))
    assert found(repo, "odd")[0]["data"]["files_cut"]


def test_a_note(repo):
    repo.write("note", line_of("word ", MAX_LINE + 10))
    take = "import gitmem; gitmem.Memory.open().note(open('note').read())"
    done = capped(repo, "sh", "-c", f'python -c "{take}" 2>&1', status=1)
    assert "the limit is 16,777,216" in done.stdout
    assert found(repo, "word") == []


@pytest.mark.parametrize(
    "text",
    ["#" * (MEGABYTE + 1), "a = " + "[" * 500_000, "a." * 400_000 + "a = 1", "a = " + "1" * 10**5],
    ids=["long", "nested", "dotted", "number"],
)
def test_settings(repo, text):
    repo.write(".gitmem.toml", text)
    assert ".gitmem.toml" in mem(repo, "search", "a", status=1).stderr
