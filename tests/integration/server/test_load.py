"""Mixed requests from 500 connections, during rescans and with a store that is too small."""

import asyncio
import collections
import os
import random
import signal
import socket
import struct
import time

import pytest
import zstandard

from tests.support.elf.copies import Copies
from tests.support.server.process import wait_until

CONNECTIONS = 500
PACKAGES, PER_PACKAGE = 6, 20


class Load:
    def __init__(self, server, copies, seconds):
        self.server, self.copies = server, copies
        self.deadline = time.monotonic() + seconds
        self.outcomes = collections.Counter()

    def choose(self, chance):
        """A request's path and headers, its status, and a check of its body."""
        number = chance.randrange(PACKAGES * PER_PACKAGE)
        file = f"/buildid/{self.copies.build_id(number)}"
        portable, original = self.copies.portable(number), self.copies.original(number)
        zstd = zstandard.ZstdDecompressor()
        return chance.choice([
            (f"{file}/debuginfo", "", 200, lambda body: body == portable),
            (f"{file}/debuginfo", "Accept-Encoding: zstd\r\n", 200,
             lambda body: body == portable or zstd.decompressobj().decompress(body) == portable),
            (f"{file}/debuginfo", "Range: bytes=99-4999\r\n", 206,
             lambda body: body == portable[99:5000]),
            (f"{file}/executable", "", 200, lambda body: body == original),
            (f"/linked{file}/section/.note.gnu.build-id", "", 200,
             lambda body: body.hex().endswith(self.copies.build_id(number))),
            (f"/api/v1{file}/types/struct/sensor", "", 200, lambda body: b"calibrated" in body),
            (f"/buildid/{chance.randbytes(20).hex()}/debuginfo", "", 404, bool),
            ("/api/v1/status", "", 200, lambda body: b"scans_completed" in body),
        ])

    async def exchange(self, reader, writer, chance):
        """Returns whether the connection is still good."""
        path, headers, expected, is_right = self.choose(chance)
        writer.write(f"GET {path} HTTP/1.1\r\nHost: test\r\n{headers}\r\n".encode())
        manner = chance.choices(["prompt", "slow", "dropped"], [18, 1, 1])[0]
        if manner == "dropped":
            await asyncio.sleep(chance.random() / 100)
            reset = struct.pack("ii", 1, 0)
            writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset)
            self.outcomes["dropped"] += 1
            return False

        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        status, left = int(head.split()[1]), int(head.split("content-length: ")[1].split()[0])
        body = b""
        while len(body) < left:
            body += await reader.readexactly(min(left - len(body), 2000))
            if manner == "slow":
                await asyncio.sleep(0.1)
        assert status == 503 or (status == expected and is_right(body)), (path, status, body[:200])
        self.outcomes[status] += 1
        return True

    async def client(self, seed):
        chance = random.Random(seed)
        while time.monotonic() < self.deadline:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port)
            while time.monotonic() < self.deadline and await self.exchange(reader, writer, chance):
                pass
            writer.close()

    async def churn(self, spare):
        """Rescans a package that keeps changing, and samples what the server holds."""
        samples = []
        while time.monotonic() < self.deadline:
            os.utime(spare)
            self.server.process.send_signal(signal.SIGUSR1)
            samples.append(self.server.usage())
            await asyncio.sleep(0.5)
        return samples

    async def run(self, spare):
        clients = [self.client(seed) for seed in range(CONNECTIONS)]
        return (await asyncio.gather(self.churn(spare), *clients))[0]


@pytest.mark.timeout(900)
def test_mixed_load(serve, module, tmp_path):
    copies = Copies(module(), (PACKAGES + 1) * PER_PACKAGE)
    for package in range(PACKAGES + 1):
        numbers = range(package * PER_PACKAGE, (package + 1) * PER_PACKAGE)
        spare = copies.pack(tmp_path / f"{package}.tar.{['xz', 'zst'][package % 2]}", numbers)
    server = serve("--store-size=512K", tmp_path, wait=False)
    wait_until(lambda: server.api("/status")["scans_completed"], "the scan")

    load = Load(server, copies, 6)
    samples = asyncio.run(load.run(spare))
    assert load.outcomes[200] > CONNECTIONS / 2 and load.outcomes[503] < load.outcomes[200] / 10
    assert server.metrics()["relinfod_store_evictions_total"] > 0
    assert server.metrics()["relinfod_worker_deaths_total"] == 0
    assert max(sample["wal"] for sample in samples) < 16 << 20
    descriptors = f"/proc/{server.process.pid}/fd"
    wait_until(lambda: len(os.listdir(descriptors)) < 100, "descriptors to be closed")
