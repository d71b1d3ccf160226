"""`git mem serve` under 1, 8 and 32 clients, beside `Memory.search` in process.

The token and the audit log are on, and each request asks for no cached result.
"""

import argparse
import asyncio
import itertools
import re
import subprocess
import time
from urllib.parse import quote

import support

from gitmem import Memory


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
        memory.search("w0")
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
    parser.add_argument("--seconds", type=float, default=8)
    args = parser.parse_args()
    path = support.filled(args.events)
    baseline = in_process(path, args.seconds)
    print(f"Memory.search in process: {baseline:.0f} a second\n")
    print("| clients | a second | of in process | errors | memory |\n|---|---|---|---|---|")
    command = ["git-mem", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=path, stdout=subprocess.PIPE, text=True) as server:
        try:
            port, token = re.search(r":(\d+)/#token=(.+)", server.stdout.readline()).groups()
            asyncio.run(load(port, token, 1, 1))
            for clients in (1, 8, 32, 32):
                began = time.monotonic()
                statuses = asyncio.run(load(port, token, clients, args.seconds))
                rate = len(statuses) / (time.monotonic() - began)
                errors = len(statuses) - statuses.count(200)
                memory = int(support.run("ps", "-o", "rss=", "-p", server.pid)) // 1000
                print(
                    f"| {clients} | {rate:.0f} | {rate / baseline:.0%} | {errors} | {memory} MB |"
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
