"""What people wait for, on 50,000 messages in 250 Claude Code transcripts.

python tests/benchmarks/transcripts.py [--deja BINARY] [--loaded] [--real FOLDER]

BINARY is a build of vshulcz/deja-vu, which then reads the same transcripts. `--loaded` also counts
the starts whose offer misses its deadline while every core is busy. `--real` also times an import
of the Claude Code transcripts in a folder.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

import support
from support import paired, row, run

SESSIONS, MESSAGES = 250, 200
ANSWERED = "why does the quokka exporter drop refresh tokens"
UNANSWERED = "rename w7 in the sidebar widget"
HOOK = [sys.executable, "-P", "-m", "gitmem", "agent", "claude"]
BARE = [sys.executable, "-c", "pass"]


def write_transcripts(repository):
    folder = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repository))
    folder.mkdir(parents=True)
    events = support.synthetic(SESSIONS * MESSAGES)
    for session in range(SESSIONS):
        records = []
        for number, event in enumerate(islice(events, MESSAGES)):
            text = f"{event['title']} {event['text']}"
            if (session, number) == (100, 10):
                text = ANSWERED
            role = "assistant" if number % 2 else "user"
            content = [{"type": "text", "text": text}] if number % 2 else text
            records.append({
                "type": role, "uuid": f"{session}-{number}", "sessionId": f"s{session}",
                "cwd": str(repository), "gitBranch": "main", "timestamp": event["time"],
                "message": {"role": role, "content": content},
            })  # fmt: skip
        (folder / f"s{session}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))


def time_import(what, path, deja, *files):
    """Each is run three times in turn, from nothing. The last import stays."""
    store, empty = path / ".git" / "gitmem", Path(tempfile.mkdtemp(dir=support.scratch()))
    shutil.copytree(store, empty, dirs_exist_ok=True)
    ours, theirs = [], []
    for _ in range(3):
        shutil.rmtree(store)
        shutil.copytree(empty, store)
        shutil.rmtree(Path.home() / ".cache/deja", ignore_errors=True)
        command = ["git", "mem", "import", "--agent", "claude", *files]
        ours.append(support.seconds(partial(run, *command, cwd=path)))
        support.settle(path)
        if deja:
            theirs.append(support.seconds(partial(run, deja, "index")))
    if deja:
        row(what, median(ours), "`deja index`", median(theirs))
    else:
        print(f"| {what} | {median(ours):.2f} s |")


def wired_repository():
    path = support.repository()
    run("git", "mem", "init", "--agent", "claude", cwd=path)
    run("git", "mem", "decide", "Keep sessions signed", cwd=path)
    support.settle(path)
    return path


@contextmanager
def every_core_busy():
    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for process in busy:
            process.kill()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--deja", type=Path, metavar="BINARY")
    parser.add_argument("--loaded", action="store_true")
    parser.add_argument("--real", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    deja, path, sessions = args.deja and args.deja.absolute(), wired_repository(), count()
    print(support.HEADING)
    if args.real:
        copies = shutil.copytree(args.real, Path.home() / ".claude/projects/real")
        time_import("importing real ones", wired_repository(), deja, *copies.glob("*.jsonl"))
        shutil.rmtree(copies)
    write_transcripts(path)
    time_import("importing", path, deja)

    def call(command, payload=None, expected=b""):
        about = {"session_id": f"new{next(sessions)}", "cwd": str(path)}
        said = run(*command, cwd=path, input=json.dumps((payload or {}) | about).encode())
        assert expected in said, (command, payload, said)
        return said

    def starts(*how):
        times = paired(lambda: call(*how), lambda: call(BARE), between=lambda: support.settle(path))
        return f"{times[0] / times[1]:.1f} starts, {times[0] * 1000:.0f} ms"

    start = {"hook_event_name": "SessionStart", "source": "startup"}
    silent, answered = (
        {"hook_event_name": "UserPromptSubmit", "prompt": text} for text in (UNANSWERED, ANSWERED)
    )
    write = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": ""}}
    edit = {"hook_event_name": "PreToolUse"} | write
    search = ["git", "mem", "search"]
    print("\n| what | gitmem | deja-vu |\n|---|---|---|")
    for what, command, theirs, payload, expected in (
        # The searches come first, since each prompt is stored and would be a hit.
        ("a search for a rare word", [*search, "quokka"], ["quokka"], None, b"quokka"),
        ("a search for a question", [*search, ANSWERED], [ANSWERED], None, b"quokka"),
        ("the hook at a start", HOOK, ["hook-context"], start, b"signed"),
        ("a prompt, with nothing to say", HOOK, ["hook-prompt"], silent, b"{}"),
        ("a prompt, with an answer", HOOK, ["hook-prompt"], answered, b"gitmem"),
        ("another edit of a file with no advice", HOOK, None, edit, b"{}"),
    ):
        call(command, payload)  # after which the worker prepares what it can
        support.settle(path)
        peer = starts([deja, *theirs], payload) if deja and theirs else ""
        print(f"| {what} | {starts(command, payload, expected)} | {peer} |", flush=True)
    if args.loaded:
        call(HOOK, {"hook_event_name": "Stop", "last_assistant_message": "Done."})
        support.settle(path)
        with every_core_busy():
            missed = sum(b"signed" not in call(HOOK, start) for _ in range(100))
            print(f"\nWith every core busy, {missed} of 100 starts missed their deadline.")
            missed = 0
            for _ in range(100):
                call(HOOK, silent)  # a turn that never ends, so nothing is prepared after it
                missed += b"signed" not in call(HOOK, start)
            print(f"With nothing prepared either, {missed} of 100 did.")
    support.settle(path)


if __name__ == "__main__":
    main()
