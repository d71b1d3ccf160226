"""`git mem serve` under 1, 8 and 32 clients, beside `Memory.search` in process.

The token and the audit log are on, and each request asks for no cached result. The loads take
turns, so that a busy moment slows them all.
"""

import argparse
import asyncio
import itertools
import re
import statistics
import subprocess
import time
from collections import Counter, defaultdict
from urllib.parse import quote

import support

from gitmem import Memory

CLIENTS = (1, 8, 32)
ROUNDS = 15


async def load(port, token, clients, duration):
    """Each client asks again as soon as it is answered. Gives the status of every reply."""
    headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {token}\r\nCache-Control: no-cache\r\n\r\n"
    requests = [
        f"GET /api/search?query={quote(q)} HTTP/1.1\r\n{headers}".encode() for q in support.QUERIES
    ]
    statuses, end = [], time.monotonic() + duration

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in itertools.cycle(requests):
            if time.monotonic() > end:
                return writer.close()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            statuses.append(int(head[9:12]))
        return None

    await asyncio.gather(*(client() for _ in range(clients)))
    return statuses


def in_process(path, duration):
    with Memory.open(path) as memory:
        for query in support.QUERIES:
            memory.search(query)
        began = time.monotonic()
        for count, query in enumerate(itertools.cycle(support.QUERIES)):
            if time.monotonic() - began > duration:
                return count / duration
            memory.clear_cache()
            memory.search(query)
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=120_000)
    parser.add_argument("--seconds", type=float, default=1, help="of each round")
    args = parser.parse_args()
    path = support.filled(args.events)
    command = ["git-mem", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=path, stdout=subprocess.PIPE, text=True) as server:
        try:
            port, token = re.search(r":(\d+)/#token=(.+)", server.stdout.readline()).groups()
            asyncio.run(load(port, token, 1, 1))
            rates, errors, sizes = defaultdict(list), Counter(), []
            for _ in range(ROUNDS):
                rates[0].append(in_process(path, args.seconds))
                for clients in CLIENTS:
                    began = time.monotonic()
                    statuses = asyncio.run(load(port, token, clients, args.seconds))
                    rates[clients].append(len(statuses) / (time.monotonic() - began))
                    errors[clients] += len(statuses) - statuses.count(200)
                sizes.append(int(support.run("ps", "-o", "rss=", "-p", server.pid)) // 1000)
        finally:
            server.terminate()
    baseline = statistics.median(rates[0])
    print(f"Memory.search in process: {baseline:.0f} a second")
    print(f"The server's memory: {sizes[0]} MB after the first round, {sizes[-1]} after the last\n")
    print("| clients | a second | of in process | errors |\n|---|---|---|---|")
    for clients in CLIENTS:
        rate = statistics.median(rates[clients])
        print(f"| {clients} | {rate:.0f} | {rate / baseline:.0%} | {errors[clients]} |")


if __name__ == "__main__":
    main()
