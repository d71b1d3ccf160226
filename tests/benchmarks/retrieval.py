"""Retrieval quality on labelled sets: `python tests/benchmarks/retrieval.py DATA`.

DATA has history/, locomo/ and korean/, each with NAME.corpus.jsonl and NAME.queries.jsonl. Every
set is loaded with `import` and asked through `Memory.search(mode="smart")` with default settings,
beside SQLite's FTS5 and plain RRF of that with the same vectors. Figures are Recall@10 / MRR@10.
"""

import argparse
import json
import math
import os
import random
import re
import sqlite3
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import support

from gitmem import Memory

DEPTH = 100
HUB = ("HF_", "SSL_", "REQUESTS_CA_", "CURL_CA_")


def sets(data):
    """Each corpus: the set that it counts towards, its name, events and queries."""
    for path in sorted(data.glob("*/*corpus.jsonl")):
        name = path.name.removesuffix("corpus.jsonl").rstrip(".") or path.parent.name
        queries = read(path.with_name(path.name.replace("corpus", "queries")))
        group = name if path.parent.name == "history" else path.parent.name
        yield group, name, [event_of(row) for row in read(path)], queries


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def event_of(row):
    event = {"time": row.get("time", "2026-01-01"), "data": {"label": row["id"]}}
    if "subject" in row:
        words = {"title": row["subject"], "text": row["body"], "files": row["files"]}
        return event | words | {"kind": "commit"}
    if "speaker" in row:
        turn = {"author": row["speaker"], "session": f"session-{row['session']}"}
        return event | turn | {"kind": "prompt", "text": f"{row['speaker']}: {row['text']}"}
    return event | {"kind": "note", "text": row["text"]}


def memory_of(folder, events):
    """A repository with these events. One that an earlier run kept has its vectors already."""
    if not folder.exists():
        support.run("git", "init", "-q", folder)
        lines = "".join(json.dumps(event) + "\n" for event in events)
        support.run("git", "mem", "import", "-", cwd=folder, input=lines.encode())
    (folder / ".git" / "gitmem" / "semantic").unlink(missing_ok=True)
    return Memory.open(folder)


def fts5(events):
    database = sqlite3.connect(":memory:")
    database.execute("create virtual table t using fts5(body, tokenize=porter)")
    bodies = (" ".join([e.get("title", ""), e["text"], *e.get("files", ())]) for e in events)
    database.executemany("insert into t(rowid, body) values (?, ?)", enumerate(bodies))

    def ask(query):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        rows = database.execute("select rowid from t(?) order by rank limit ?", (words, DEPTH))
        return [events[row]["data"]["label"] for (row,) in rows]

    return ask


def asking(memory, mode, limit=10, **options):
    return lambda query: [
        hit.event.data.get("label", hit.event.id)
        for hit in memory.search(query, mode=mode, limit=limit, **options)
    ]


def rrf(*methods):
    def ask(query):
        scores = defaultdict(float)
        for method in methods:
            for rank, label in enumerate(method(query), 1):
                scores[label] += 1 / (60 + rank)
        return sorted(scores, key=scores.get, reverse=True)

    return ask


def measured(ask, query):
    """Recall@10, the reciprocal rank, and the milliseconds of processor time, on all threads."""
    began = time.process_time()
    found, relevant = ask(query["query"])[:10], set(query["relevant"])
    first = next((1 / rank for rank, label in enumerate(found, 1) if label in relevant), 0.0)
    return len(relevant & set(found)) / len(relevant), first, (time.process_time() - began) * 1000


def methods(memory, events, args):
    """Each is used up before the next is made, since they change the memory's settings."""
    memory.set_config("semantic.reranker", None)
    yield "FTS5", (words := fts5(events))
    yield "smart, no model", asking(memory, "smart")
    if not args.no_model:
        memory.set_config("semantic.model", args.model)
        memory.embed()
        yield "plain RRF", rrf(words, asking(memory, "semantic", DEPTH))
        yield "smart", asking(memory, "smart")
    if args.hyde:
        memory.set_config("hyde.url", None, scope="user")
        yield "smart, `--hyde` from the first hits", asking(memory, "smart", hyde=True)
        memory.set_config("hyde.url", args.hyde, scope="user")
        yield "smart, `--hyde` from the model", asking(memory, "smart", hyde=True)
    if args.reranker:
        memory.set_config("semantic.reranker", args.reranker)
        yield f"smart, {args.reranker}", asking(memory, "smart")


def report(figures):
    groups = list(dict.fromkeys(group for by_group in figures.values() for group in by_group))
    print(
        "| method |", " | ".join(groups), "| median CPU ms |\n" + "|---" * (len(groups) + 2) + "|"
    )
    for method, by_group in figures.items():
        means = [map(statistics.mean, zip(*by_group[group], strict=True)) for group in groups]
        cells = [f"{recall:.3f} / {rank:.3f}" for recall, rank, _ in means]
        took = statistics.median(row[2] for rows in by_group.values() for row in rows)
        print(f"| {method} |", " | ".join(cells), f"| {took:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="keep the repositories here, to embed them once")
    parser.add_argument("--model", default=os.environ.get("GITMEM_TEST_MODEL"), help="its folder")
    parser.add_argument("--no-model", action="store_true")
    parser.add_argument("--reranker", help="also try a plugin's, such as cross-encoder")
    parser.add_argument("--hyde", metavar="URL", help="also try this endpoint's made-up answers")
    parser.add_argument("--sample", type=float, default=1, help="ask this share of the queries")
    parser.add_argument("--seed", type=int, default=1, help="of that sample")
    parser.add_argument("--only", nargs="+", metavar="SET", help="such as flask or locomo")
    args = parser.parse_args()
    hub = {name: value for name, value in os.environ.items() if name.startswith(HUB)}
    support.sealed_environment()
    os.environ.update(hub)
    figures = defaultdict(lambda: defaultdict(list))
    for group, name, events, queries in sets(args.data):
        if args.only and group not in args.only:
            continue
        asked = random.Random(args.seed).sample(queries, math.ceil(len(queries) * args.sample))
        print(f"{name}: {len(events):,} events, {len(asked):,} queries", file=sys.stderr)
        with memory_of((args.keep or support.scratch()) / name, events) as memory:
            for method, ask in methods(memory, events, args):
                figures[method][group] += [measured(ask, query) for query in asked]
    report(figures)


if __name__ == "__main__":
    main()
