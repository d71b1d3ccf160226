"""The makers' own clients, against a mock model. See docs/contributing.md."""

import json
import os
import sys
from pathlib import Path

import pytest

from clients.mock_model import URL
from clients.mock_model import __file__ as MOCK

PROMPT = "Why do ledger exports use semicolon delimiters for Swiss accountants?"
CHECK = "sh test_ready.sh"
REPLY = "The check passes now."
CONTENT = "LIMIT = 5\n"


def claude(home, file):
    return {
        "command": ["claude", "-p", PROMPT, "--allowedTools", "Bash", "Write", "mcp__gitmem"],
        "env": {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_AUTH_TOKEN": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        "shell": ["Bash", {"command": CHECK}],
        "write": ["Write", {"file_path": str(file), "content": CONTENT}],
        "search": "mcp__gitmem__search",
    }


def codex(home, file):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        f'model = "gpt-5.5"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
        f'base_url = "{URL}/v1"\nwire_api = "responses"\nenv_key = "MOCK_KEY"\n'
        f'[projects."{file.parent}"]\ntrust_level = "trusted"\n'
    )
    # Nobody is there to approve this test's hooks; Codex has the flag for that.
    flags = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    patch = f"*** Begin Patch\n*** Add File: {file.name}\n+{CONTENT}*** End Patch\n"
    return {
        "command": ["codex", "exec", *flags, PROMPT],
        "env": {"MOCK_KEY": "dummy"},
        "shell": ["exec_command", {"cmd": CHECK}],
        "write": ["apply_patch", patch],
        "search": "mcp__gitmem.search",
    }


def gemini(home, file):
    settings = {
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(settings))
    return {
        "command": ["gemini", "--yolo", "--model", "gemini-2.5-flash", "-p", PROMPT],
        "env": {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
        "shell": ["run_shell_command", {"command": CHECK}],
        "write": ["write_file", {"file_path": str(file), "content": CONTENT}],
        "search": "mcp_gitmem_search",
    }


def copilot(home, file):
    (home / ".copilot").mkdir()
    (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(file.parent)]}))
    return {
        "command": ["copilot", "-p", PROMPT, "--allow-all-tools"],
        "env": {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
        },
        "shell": ["bash", {"command": CHECK, "description": "Check"}],
        "write": ["create", {"path": str(file), "file_text": CONTENT}],
        "search": "gitmem-search",
    }


def opencode(home, file):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
        "models": {"m": {}},
    }
    settings = {"model": "mock/m", "provider": {"mock": provider}}
    return {
        "command": ["opencode", "run", PROMPT],
        "env": {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        },
        "shell": ["bash", {"command": CHECK, "description": "Check"}],
        "write": ["write", {"filePath": str(file), "content": CONTENT}],
        "search": "gitmem_search",
    }


def opencode2(home, file):
    """Both versions call their program `opencode`, so this one is linked as `opencode2`."""
    return opencode(home, file) | {
        "name": "opencode",
        "command": ["opencode2", "run", "--standalone", PROMPT],
        "shell": ["shell", {"command": CHECK}],
        "write": ["write", {"path": str(file), "content": CONTENT}],
        "searching": [
            "execute",
            {"code": "return await tools.gitmem.search({query: 'turnstile'})"},
        ],
    }


@pytest.fixture(params=[claude, codex, gemini, copilot, opencode, opencode2])
def client(request, repo):
    """A client's recipe, for a repository that is wired up and has something to tell it."""
    name = request.param.__name__
    folders = os.environ.get("GITMEM_TEST_CLIENTS", "")
    if not any(Path(folder, name).exists() for folder in folders.split(os.pathsep) if folder):
        pytest.skip(f"GITMEM_TEST_CLIENTS names no folder with {name} in it")
    recipe = {"name": name} | request.param(Path.home(), repo.path / "limits.py")
    script = "test -e limits.py || { echo 'ImportError: no module named limits'; exit 3; }\n"
    repo.commit("Start", {"test_ready.sh": script})
    repo.mem("init", "--agent", recipe["name"])
    repo.mem("config", "offer.deadline_ms", "9000")
    path = os.pathsep.join([folders, "/usr/bin", "/bin"])
    recipe["env"] |= {"HOME": str(Path.home()), "PATH": path, "LANG": "C.UTF-8"}
    return recipe


def converse(repo, client, *script):
    """Run the client, and give the model's requests."""
    job = {"command": client["command"], "env": client["env"], "script": [*script, REPLY]}
    isolated = ["env", "-i", "PATH=/usr/bin:/bin", "unshare", "--map-root-user", "--net"]
    outcome = json.loads(repo.run(*isolated, sys.executable, MOCK, input=json.dumps(job)).stdout)
    assert outcome["status"] == 0, outcome["output"]
    assert len(outcome["requests"]) == len(script) + 1, outcome["output"]
    return outcome["requests"]


def remember(repo):
    """One record for each moment, with a word that appears nowhere else."""
    repo.mem("note", "--kind", "preference", "We deploy on Tuesdays, says the almanac")
    repo.mem(
        "note", "IndexState exports use semicolon delimiters for Swiss accountants in Winterthur"
    )
    repo.mem("decide", "Keep limits constant", "--why", "The turnstile", "--file", "limits.py")
    past = {"session": "past", "branch": "earlier", "title": CHECK}
    failed = {"text": "ImportError: no module named limits", "data": {"command": CHECK, "exit": 3}}
    repo.load(
        past | failed | {"kind": "check", "time": "2025-01-01T10:00:00Z"},
        past | {"kind": "edit", "time": "2025-01-01T10:01:00Z", "files": ["zeppelin.py"]},
        past
        | {"kind": "check", "time": "2025-01-01T10:02:00Z", "data": {"command": CHECK, "exit": 0}},
    )


def work(repo, agent):
    mine = [event for event in repo.logged() if event["data"].get("agent") == agent]
    return [
        event for event in mine if event["kind"] in ("prompt", "reply", "edit", "check", "tool")
    ]


def test_work_is_captured_and_memory_reaches_the_model(repo, client):
    remember(repo)
    search = client.get("searching") or [client["search"], {"query": "turnstile"}]

    requests = converse(repo, client, client["shell"], client["write"], client["shell"], search)

    events = work(repo, client["name"])
    assert [(event["kind"], event["data"].get("exit")) for event in events] == [
        ("prompt", None), ("check", 3), ("edit", None), ("check", 0), ("reply", None),
    ]  # fmt: skip
    assert events[0]["text"].strip('"') == PROMPT
    assert events[1]["text"] == "ImportError: no module named limits"
    assert (events[2]["files"], events[2]["text"]) == (["limits.py"], CONTENT.strip())
    assert events[4]["text"] == REPLY
    assert "almanac" in requests[0], "at the start"
    assert "Winterthur" in requests[0], "on the prompt"
    assert "zeppelin" in requests[1] and "zeppelin" not in requests[0], "on the error"
    assert requests[2].count("Keep limits") > requests[1].count("Keep limits"), "on the edit"
    assert requests[4].count("Keep limits") > requests[3].count("Keep limits"), "through MCP"
    assert "gitmem-search" in requests[0], "the skill"
    imported = repo.json("import", "--agent", client["name"])
    assert (imported["added"], imported["known"], imported["skipped"]) == (0, len(events), 0)
    assert repo.json("doctor")["ok"]


def test_a_line_written_through_the_shell_leads_to_its_prompt(repo, client):
    remember(repo)
    repo.write("limits.py", "typed_by_a_person = 1\n")
    tool, input = client["shell"]
    command = "seq 3 | sed 's/.*/generated_limit_& = 0/' >> limits.py"
    call = [tool, {key: command if value == CHECK else value for key, value in input.items()}]

    requests = converse(repo, client, call)

    assert requests[1].count("Keep limits") > requests[0].count("Keep limits")
    assert repo.json("why", "limits.py:1")["prompts"] == []
    assert [p["text"].strip('"') for p in repo.json("why", "limits.py:3")["prompts"]] == [PROMPT]


def test_the_guard_refuses_the_first_edit_only(repo, client):
    remember(repo)
    repo.mem("config", "guard.deny", "true")

    requests = converse(repo, client, client["write"], client["shell"], client["write"])

    assert requests[1].count("Keep limits") > requests[0].count("Keep limits")
    done = [event for event in work(repo, client["name"]) if event["kind"] in ("edit", "check")]
    assert [(event["kind"], event["data"].get("exit")) for event in done] == [
        ("check", 3), ("edit", None),
    ]  # fmt: skip


@pytest.mark.parametrize("client", [copilot], indirect=True)
def test_copilot_running_claudes_hooks_too_stores_and_hears_each_thing_once(repo, client):
    remember(repo)
    repo.mem("init", "--agent", "claude")

    requests = converse(repo, client, client["shell"], client["write"], client["shell"])

    kinds = [event["kind"] for event in work(repo, "copilot")]
    assert kinds == ["prompt", "check", "edit", "check", "reply"]
    assert work(repo, "claude") == []
    assert requests[0].count("almanac") == 1


@pytest.mark.parametrize("client", [codex], indirect=True)
def test_codex_calling_tools_from_scripts(repo, client):
    client["command"][2:2] = ["--enable", "code_mode"]
    shell = f"text(await tools.exec_command({json.dumps(client['shell'][1])}))"
    patch = f"text(await tools.apply_patch({json.dumps(client['write'][1])}))"

    converse(repo, client, ["exec", f"{shell}; {patch}"], ["exec", shell])

    assert [(event["kind"], event["data"].get("exit")) for event in work(repo, "codex")] == [
        ("prompt", None), ("check", 3), ("edit", None), ("check", 0), ("reply", None),
    ]  # fmt: skip
    assert repo.json("import", "--agent", "codex")["added"] == 0
