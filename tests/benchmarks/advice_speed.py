"""What an answering hook costs at each moment, in Python starts.

python tests/benchmarks/advice_speed.py [EVENTS...]
"""

import itertools
import json
import sys

import support

MOMENTS = {
    "start": {"hook_event_name": "SessionStart", "source": "startup"},
    "unrelated prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Bake sourdough bread"},
    "prompt of common words": {"hook_event_name": "UserPromptSubmit", "prompt": "w0 w1 w2 w3 w40"},
    "related prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "rotate refresh tokens?"},
    "edit": {
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "src/d1/f1.py", "old_string": "a", "new_string": "b"},
    },
}


def measure(events):
    path = support.filled(events)
    support.run("git", "mem", "note", "Rotate refresh tokens", "--kind", "learning", cwd=path)
    support.run("git", "mem", "config", "offer.deadline_ms", 5000, cwd=path)
    support.run("git", "mem", "search", "rotate", cwd=path)
    sessions = itertools.count()
    for name, payload in MOMENTS.items():

        def call(payload=payload):
            sent = payload | {"session_id": f"benchmark-{next(sessions)}", "cwd": str(path)}
            command = ("git-mem", "agent", "claude")
            return support.run(*command, cwd=path, input=json.dumps(sent).encode())

        said = "an offer" if b"gitmem" in call() else "silence"
        starts = support.median(call) / support.start()
        print(f"{events:>9,} events, {name}: {starts:.1f} starts ({said})")


if __name__ == "__main__":
    for count in sys.argv[1:] or (1000, 1_000_000):
        measure(int(count))
