"""pi, Qwen Code, Droid and aider, against a mock model. See docs/contributing.md."""

import json
import os
import sys
from pathlib import Path

import pytest

from clients.mock_model import URL
from clients.mock_model import __file__ as MOCK
from clients.test_real_clients import CHECK, CONTENT, PROMPT, REPLY, converse, remember, work


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def pi(home, file):
    provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "dummy"}
    provider["models"] = [{"id": "m"}]
    save(home / ".pi/agent/models.json", {"providers": {"mock": provider}})
    return {
        "command": ["pi", "--approve", "--model", "mock/m", "-p", PROMPT],
        "env": {"PI_OFFLINE": "1"},
        "shell": ["bash", {"command": CHECK}],
        "write": ["write", {"path": file.name, "content": CONTENT}],
        "search": ["mcp__gitmem__search", {"query": "turnstile"}],
    }


def qwen(home, file):
    search = {"name": "mcp__gitmem__search", "arguments": {"query": "turnstile"}}
    return {
        "command": ["qwen", "--yolo", "--auth-type", "openai", "-p", PROMPT],
        "env": {"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"},
        "shell": ["run_shell_command", {"command": CHECK}],
        "write": ["write_file", {"file_path": str(file), "content": CONTENT}],
        "load": ["tool_search", {"query": "select:mcp__gitmem__search"}],
        "search": ["tool_call", search],
    }


def droid(home, file):
    model = {"model": "mock", "id": "custom:mock", "baseUrl": f"{URL}/v1", "apiKey": "dummy"}
    model["provider"] = "generic-chat-completion-api"
    save(home / ".factory/settings.json", {"customModels": [model]})
    risk = {"summary": "Check", "riskLevel": "low", "riskLevelReason": "It is a test"}
    return {
        "command": ["droid", "exec", "--auto", "high", "--model", "custom:mock", PROMPT],
        "env": {},
        "shell": ["Execute", {"command": CHECK} | risk],
        "write": ["Create", {"file_path": str(file), "content": CONTENT}],
        "load": ["ToolSearch", {"query": "select:gitmem___search"}],
        "search": ["gitmem___search", {"query": "turnstile"}],
    }


def aider(home, file):
    flags = ["--yes-always", "--no-check-update", "--no-analytics", "--no-show-model-warnings"]
    flags += ["--map-tokens", "0", "--model", "openai/mock", "--edit-format", "diff"]
    return {
        "command": ["aider", *flags, "--no-auto-commits", "--no-gitignore", "--message", PROMPT],
        "env": {
            "OPENAI_API_BASE": f"{URL}/v1",
            "OPENAI_API_KEY": "dummy",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        },
    }


@pytest.fixture(params=[pi, qwen, droid])
def client(request, repo):
    name = request.param.__name__
    folders = os.environ.get("GITMEM_TEST_CLIENTS", "")
    if not any(Path(folder, name).exists() for folder in folders.split(os.pathsep) if folder):
        pytest.skip(f"GITMEM_TEST_CLIENTS names no folder with {name} in it")
    recipe = request.param(Path.home(), repo.path / "limits.py")
    script = "test -e limits.py || { echo 'ImportError: no module named limits'; exit 3; }\n"
    repo.commit("Start", {"test_ready.sh": script})
    repo.mem("init", "--agent", name)
    repo.mem("config", "offer.deadline_ms", "9000")
    path = os.pathsep.join([folders, "/usr/bin", "/bin"])
    recipe["env"] |= {"HOME": str(Path.home()), "PATH": path, "LANG": "C.UTF-8"}
    return recipe | {"name": name}


def test_work_is_captured_and_memory_reaches_the_model(repo, client):
    remember(repo)
    name, shell = client["name"], client["shell"]
    load = [client["load"]] if "load" in client else []

    requests = converse(repo, client, shell, client["write"], shell, *load, client["search"])

    events = work(repo, name)
    done = [event for event in events if event["kind"] != "tool"]
    assert [(event["kind"], event["data"].get("exit")) for event in done] == [
        ("prompt", None), ("check", 3), ("edit", None), ("check", 0), ("reply", None),
    ]  # fmt: skip
    assert [event["text"] for event in done] == [
        PROMPT, "ImportError: no module named limits", CONTENT.strip(), "", REPLY,
    ]  # fmt: skip
    assert len(events) == len(done) + len(load)
    assert "almanac" in requests[0], "at the start"
    assert "gitmem-search" in requests[0], "the skill"
    assert "zeppelin" not in requests[0]
    if name == "droid":  # `droid exec` runs no hook on a prompt, and Droid none after a failure
        assert "zeppelin" in requests[2], "one step after the error"
    else:
        assert "Winterthur" in requests[0], "on the prompt"
        assert "zeppelin" in requests[1], "on the error"
        assert requests[2].count("Keep limits") > requests[1].count("Keep limits"), "on the edit"
    assert requests[-1].count("Keep limits") > requests[-2].count("Keep limits"), "through MCP"
    imported = repo.json("import", "--agent")
    assert (imported["added"], imported["skipped"], imported["agents"]) == (0, 0, {name: 1})
    assert imported["known"] == len(events)
    assert repo.json("doctor")["ok"]


def test_the_guard_refuses_the_first_edit_only(repo, client):
    remember(repo)
    repo.mem("config", "guard.deny", "true")

    requests = converse(repo, client, client["write"], client["shell"], client["write"])

    assert requests[1].count("Keep limits") > requests[0].count("Keep limits")
    done = [event for event in work(repo, client["name"]) if event["kind"] in ("edit", "check")]
    assert [(event["kind"], event["data"].get("exit")) for event in done] == [
        ("check", 3), ("edit", None),
    ]  # fmt: skip


@pytest.mark.parametrize("client", [aider], indirect=True)
def test_a_line_that_aider_wrote_leads_to_its_prompt(repo, client):
    line = "generated_limit_for_exports = 5"
    edit = f"limits.py\n```python\n<<<<<<< SEARCH\n=======\n{line}\n>>>>>>> REPLACE\n```\n"
    job = {"command": client["command"], "env": client["env"], "script": [f"{REPLY}\n\n{edit}"]}
    isolated = ["env", "-i", "PATH=/usr/bin:/bin", "unshare", "--map-root-user", "--net"]
    repo.run(*isolated, sys.executable, MOCK, input=json.dumps(job | {"toolless": True}))

    assert repo.json("import", "--agent")["agents"] == {"aider": 1}

    assert [event["text"] for event in work(repo, "aider")] == [PROMPT, REPLY, line]
    assert [prompt["text"] for prompt in repo.json("why", "limits.py:1")["prompts"]] == [PROMPT]
