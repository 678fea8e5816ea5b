"""`mf-studio serve` on Online Retail, asked over loopback: `python -m benchmarks.service`.

Requests for random customers leave at a steady rate, whether or not earlier ones were answered,
and each is timed from when it was due. The asker shares the cores with the service.
"""

import asyncio
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.future import fitted, whole
from tests.service.serving import serving

CONNECTIONS = 32


async def asked(port: int, users: list[str], rate: float) -> tuple[np.ndarray, float]:
    """Each answer's seconds, and the answers a second."""
    turns, seconds, start = iter(enumerate(users)), [], time.perf_counter() + 0.1

    async def ask() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for turn, user in turns:
            await asyncio.sleep((due := start + turn / rate) - time.perf_counter())
            writer.write(f"GET /recommend?user={user} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            assert body.count(b'"title"') == 10, body
            seconds.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*(ask() for _ in range(CONNECTIONS)))
    return np.array(seconds), len(users) / (time.perf_counter() - start)


def main() -> None:
    model, random = fitted(whole("Online Retail")), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "shop.mfmodel"))
        started = time.perf_counter()
        with serving(path) as (url, process):
            print(
                f"{path.stat().st_size / 1e6:.0f} MB, served in "
                f"{time.perf_counter() - started:.1f} s"
            )
            for rate, count in ((500, 10_000),) * 3 + ((np.inf, 5_000),):
                users = random.choice(model.ratings.users.ids, count).tolist()
                seconds, reached = asyncio.run(asked(int(url.rpartition(":")[2]), users, rate))
                median, high = 1000 * np.percentile(seconds, [50, 99])
                waits = f", median {median:.1f} ms, 99th percentile {high:.1f} ms" * (rate < np.inf)
                memory = psutil.Process(process.pid).memory_info().rss / 2**20
                print(f"{reached:.0f} lists a second{waits}, {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
