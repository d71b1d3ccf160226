"""Search and both agent hooks beside vouch-kb's, for `speed.py --peer VENV`.

VENV is an environment of its own with vouch-kb installed. Both tools get the same notes, and each
hook is the command that the tool wires into Claude Code.
"""

import json
import sys
from functools import partial
from itertools import count

import support
from support import paired, row, run

# Its command line takes three processes for a note, so its library stores them.
LOAD = """
import json, pathlib, sys
from vouch.models import Claim
from vouch.storage import KBStore
store = KBStore(pathlib.Path.cwd())
source = store.put_source(b"notes", title="notes")
for number, text in enumerate(json.load(sys.stdin)):
    store.put_claim(Claim(id=f"note-{number}", text=text, evidence=[source.id]))
"""
CALL = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "a"}}
WANTED = "Rotate refresh tokens"


def compare(venv, n):
    notes = [WANTED, *(f"{e['title']} {e['text']}" for e in support.synthetic(n - 1))]
    ours, theirs, vouch = support.repository(), support.repository(), venv / "bin/vouch"
    lines = "\n".join(json.dumps({"kind": "learning", "title": note}) for note in notes)
    run("git", "mem", "init", "--agent", "claude", cwd=ours)
    run("git", "mem", "import", "-", cwd=ours, input=lines.encode())
    run(vouch, "init", cwd=theirs)
    run(venv / "bin/python", "-c", LOAD, cwd=theirs, input=json.dumps(notes).encode())
    run(vouch, "index", cwd=theirs)
    sessions = count()

    def ask(command, path, payload, expected):
        about = {"session_id": f"s{next(sessions)}", "cwd": str(path)}
        answer = run(*command, cwd=path, input=json.dumps(payload | about).encode())
        assert expected in answer, (command, answer)

    hook = [sys.executable, "-P", "-m", "gitmem", "agent", "claude"]
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "rotate refresh tokens"}
    for name, our, their, payload, expected in (
        ("a search", ["git", "mem", "search", "refresh"], ["search", "refresh"], {}, b"Rotate"),
        ("a prompt's hook", hook, ["context-hook"], prompt, b"Rotate"),
        (
            "a tool's hook",
            hook,
            ["capture", "observe"],
            CALL | {"hook_event_name": "PostToolUse"},
            b"",
        ),
    ):
        times = paired(
            partial(ask, our, ours, payload, expected),
            partial(ask, [vouch, *their], theirs, payload, expected),
            between=partial(support.settle, ours),
        )
        row(f"{name}, on {n:,} notes", times[0], f"`vouch {their[0]}`", times[1])
