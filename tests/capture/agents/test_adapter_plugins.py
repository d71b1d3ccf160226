"""Adapters from really installed plugins, starting from the example in docs/adapters.md."""

import json
import re
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from agents import Agent, work
from gitmem.capture.agents import adapters, manifests, tool_names, tools

PROJECT = Path(__file__).parents[3]
PAGE = (PROJECT / "docs" / "adapters.md").read_text()
EXAMPLE = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", PAGE, re.DOTALL))
DEBUG = {"GITMEM_DEBUG": "1"}


class Acme:
    """The page's made-up agent."""

    def __init__(self, repo, site):
        self.repo, self.site = repo, site
        self.hooks = repo.path / ".acme" / "hooks.json"

    def change(self, code):
        (self.site / "acme_adapter.py").write_text(EXAMPLE["acme_adapter.py"] + code + "\n")

    def wire(self):
        self.repo.mem("init", "--agent", "acme")
        self.repo.mem("config", "offer.deadline_ms", "60000")

    def entry(self, type, **fields):
        return json.dumps({"chat": "c1", "folder": str(self.repo.path), "type": type} | fields)

    def send(self, entry):
        command = json.loads(self.hooks.read_text())["hooks"][0]["run"]
        return json.loads(self.repo.run("sh", "-c", command, input=entry).stdout)


@pytest.fixture
def acme(repo, tmp_path, monkeypatch):
    about = tmp_path / "site" / "acme-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[gitmem]\nacme = gitmem_acme\n")
    for name, source in EXAMPLE.items():
        (about.parent / name).write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(about.parent))
    return Acme(repo, about.parent)


def test_the_example_captures_guards_and_imports(repo, acme):
    repo.commit("Start", {"pay.py": "fee = 2\n"})
    acme.wire()
    repo.mem("decide", "Fees are whole cents", "--file", "pay.py")
    edit = {"name": "rewrite", "args": {"target": "pay.py", "was": "fee = 1", "now": "fee = 2"}}
    assert "Fees are whole cents" in acme.send(acme.entry("will_use", **edit))["say"]
    entries = [
        acme.entry("asked", text="Raise it"),
        acme.entry("used", **edit),
        acme.entry("used", name="terminal", args={"line": "pytest"}, result="1 passed", status=0),
        acme.entry("used", name="peek", args={"target": ".env"}, result="marmalade"),
        acme.entry("sang"),
    ]
    for entry in entries:
        acme.send(entry)
    prompt, edited, check, peek = work(repo)
    assert (prompt["kind"], prompt["text"]) == ("prompt", "Raise it")
    assert (edited["kind"], edited["files"], edited["text"]) == ("edit", ["pay.py"], "fee = 2")
    assert edited["data"]["tool"] == "rewrite"
    assert (check["kind"], check["title"], check["data"]["exit"]) == ("check", "pytest", 0)
    assert "marmalade" not in json.dumps(peek)

    repo.write(".acme/c1.jsonl", "\n".join([*entries, acme.entry("asked", text="Thanks")]))
    counts = repo.json("import", "--agent", "acme")
    assert (counts["added"], counts["known"], counts["skipped"]) == (1, 4, 1)


def test_a_declared_patcher_may_take_a_unified_diff():
    diff = (
        "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\n--- a/b.py\n+++ /dev/null\n@@ -1 +0 @@\n-z\n"
    )
    changes = tools.changes("mend", tools.DeclaredInput("patcher", {"patch": diff}))
    assert changes == {"a.py": [("x", "y")], "b.py": [("z", "")]}


def test_a_disabled_plugins_agent_is_off_but_can_be_unwired(repo, acme):
    acme.wire()
    repo.mem("config", "plugins.disabled", "acme")
    assert acme.send(acme.entry("asked", text="Hello")) == {}
    for command in ("init", "import"):
        assert (
            "plugins.disabled lists acme" in repo.mem(command, "--agent", "acme", status=1).stderr
        )
    assert work(repo) == []
    assert "Acme is off" in repo.mem("doctor", status=None).stdout
    repo.mem("uninstall")
    assert not acme.hooks.exists()


def test_a_disabled_agent_is_not_refused_its_tools(repo):
    cursor = Agent.wired(repo, "cursor")
    repo.mem("config", "plugins.disabled", "agents")
    cursor.prompt("Hello")
    assert cursor.before_write("a.py") == {"permission": "allow"}
    assert work(repo) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("del WRONG['approve']", "approve is missing"),
        ("WRONG['signs'] = '.acme'", "signs must be a list, not str"),
        ("WRONG['files'].append({'path': 'x.json'})", "files[1] needs text or merge"),
        ("WRONG['files'].append({'path': 1, 'text': ''})", "files[1].path must be a string"),
        ("TOOLS['peek']['kind'] = 'reader'", "TOOLS['peek'].kind must be one of"),
    ],
)
def test_a_mistake_in_a_manifest_is_named_and_nothing_is_written(repo, acme, change, message):
    acme.change(f"WRONG = manifest()\nmanifest = lambda: WRONG\n{change}")
    assert message in repo.mem("init", "--agent", "acme", status=1).stderr
    assert not acme.hooks.parent.exists()
    assert not (repo.store / "agents.json").exists()


def test_a_wrong_manifest_does_not_stop_a_plain_init(repo, acme):
    acme.change("manifest = lambda: {}")
    assert "title is missing" in repo.mem("init").stderr


def test_the_built_in_manifests_are_right():
    for agent in adapters.known(None):
        files = manifests.of(adapters.load(None, agent), agent)["files"]
        assert bool(files) == (agent != "aider")


def test_an_adapter_that_raises_shows_its_traceback_when_debugging(repo, acme):
    acme.wire()
    hook = ("sh", "-c", "git mem agent acme 2>../errors")
    errors = repo.path.parent / "errors"
    assert repo.run(*hook, input="{}").stdout == "{}\n"
    assert errors.read_text() == ""
    assert repo.run(*hook, input="{}", env=DEBUG).stdout == "{}\n"
    assert re.search(r"acme_adapter.py.*in hear.*KeyError: 'chat'", errors.read_text(), re.DOTALL)
    repo.write(".acme/c1.jsonl", "[]")
    repo.run("sh", "-c", "git mem import --agent acme 2>../errors", env=DEBUG, status=None)
    assert re.search(r"acme_adapter.py.*in _step", errors.read_text())


def test_an_answer_that_is_not_json_becomes_an_empty_one(repo, acme):
    acme.change("hear = lambda payload, event: {'idle': {'a': {1}}}")
    assert repo.mem("agent", "acme", input="{}").stdout == "{}\n"


def test_cursor_does_not_store_what_any_of_gitmems_mcp_tools_gave(repo):
    cursor = Agent.wired(repo, "cursor")
    for tool in ("search", "decide", "errors", "weather"):
        cursor.tool(f"MCP:{tool}", {}, "an answer")
    assert [event["title"] for event in work(repo)] == ["MCP:weather"]


def test_a_transcript_that_does_not_decode_is_named(repo):
    line = b'{"type": "user", "sessionId": "s", "message": {"content": "caf\xe9"}}\n'
    repo.write("../old.jsonl", line * 2)
    done = repo.mem("import", "--agent", "claude", "../old.jsonl")
    assert done.stderr.count("old.jsonl has bytes that are not UTF-8") == 1
    assert [event["text"] for event in work(repo)] == ["caf\ufffd"] * 2


def test_mypy_accepts_the_example_and_finds_mistakes(repo):
    pytest.importorskip("mypy")
    # The types alone stand in for gitmem, so that mypy need not read all of it.
    repo.write("gitmem.py", (PROJECT / "gitmem" / "contract" / "agents.py").read_text())
    good = EXAMPLE["acme_adapter.py"]
    repo.write("good.py", good)
    wrong = good.replace('"text": entry', '"txet": entry').replace('"Acme"', "1")
    repo.write("wrong.py", wrong.replace("def find(", "def search("))
    repo.write(
        "use.py",
        "import gitmem, good, wrong\na: gitmem.Adapter = good\nb: gitmem.Adapter = wrong\n",
    )
    done = repo.run(
        sys.executable, "-Pm", "mypy", "--strict", "--no-site-packages", "use.py", status=1
    )
    errors = [line for line in done.stdout.splitlines() if ": error:" in line]
    assert sorted(line.partition(":")[0] for line in errors) == ["use.py", "wrong.py", "wrong.py"]
    assert all(word in done.stdout for word in ("txet", '"title"', "use.py:3"))


def test_capture_knows_every_built_in_mcp_tool(repo):
    repo.mem("config", "plugins.disabled", '["decisions", "errors", "reverts", "stacks"]')

    async def names():
        server = StdioServerParameters(command="git", args=["mem", "mcp"], cwd=repo.path)
        async with Client(server) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    assert anyio.run(names) == set(tool_names.BUILT_IN_MCP_TOOLS)
