"""The errors plugin in a memory with many errors: `python tests/benchmarks/errors.py [COUNT]`."""

import io
import json
import sys
import time

from support import repository, sealed_environment

import gitmem_errors
from gitmem import Event, Memory, Moment, Work

DISTINCT = 5000


def failing(n):
    text = f"FAILED tests/test_{n % 50}.py::test_{n % DISTINCT} - KeyError: 'k'"
    return {"kind": "check", "text": text, "data": {"command": "pytest -q", "exit": 1}}


def events(count):
    """Every fifth failure is followed by an edit and a pass, but for the last few."""
    now = int(time.time() * 1000) - count * 30_000
    for n in range(count):
        made = [failing(n)]
        if n % 5 == 4 and n < count - 10:
            made.append({"kind": "edit", "files": [f"src/m{n % 90}.py"]})
            made.append({"kind": "check", "data": {"command": "pytest", "exit": 0}})
        for step, event in enumerate(made):
            about = {"title": "step", "branch": "main", "session": f"s{n // 100}"}
            yield event | about | {"time": now + n * 30_000 + step * 5000}


def advise(memory, *arguments, **more):
    return list(gitmem_errors.gitmem_advise(Moment(*arguments, **more), memory))


def main(count):
    sealed_environment()
    path = repository()
    began = time.process_time()
    with Memory.open(path) as memory:
        lines = "".join(json.dumps(event) + "\n" for event in events(count))
        memory.import_events(io.BytesIO(lines.encode()))
        print(f"{'import':<16}{time.process_time() - began:8.1f} s of CPU")
        key = gitmem_errors.errors(memory, "fixed", 1)["errors"][0]["fingerprint"]
        work = Work([memory.get("HEAD")], ["src/m1.py"])
    for name, job in {
        "20 error hits": lambda memory: memory.search("kind:error"),
        "error:": lambda memory: memory.search(f"error:{key}"),
        "errors": gitmem_errors.errors,
        "at a start": lambda memory: advise(memory, "start", "s"),
        "at a failure": lambda memory: advise(memory, "error", "s", event=Event(**failing(7))),
        "why": lambda memory: list(gitmem_errors.gitmem_why(work, memory)),
        "summary": lambda memory: list(gitmem_errors.gitmem_summary(work, memory)),
        "share": lambda memory: list(gitmem_errors.gitmem_share(memory)),
    }.items():
        with Memory.open(path) as memory:
            memory.search("nothing")
            began = time.process_time()
            job(memory)
            print(f"{name:<16}{(time.process_time() - began) * 1000:8.0f} ms of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
