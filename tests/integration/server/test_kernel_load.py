"""Debian's kernel from a repository, with a small store, mixed requests and random kills.

RELINFOD_LOAD_SECONDS sets how long it lasts. With -n0 -s it prints the figures that
docs/performance.md has.
"""

import http.client
import os
import random
import re
import shutil
import signal
import statistics
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from tests.bench import debian
from tests.support.programs import IS_SANITIZED
from tests.support.server.kernel_requests import KernelRequests
from tests.support.server.nginx import free_port
from tests.support.server.process import Response, wait_until
from tests.support.service.repositories import AptRepository, Mirror, Signer
from tests.support.service.stalling import signal_all

SECONDS = int(os.environ.get("RELINFOD_LOAD_SECONDS", 600))
CLIENTS = 16
STORE_SIZE = 256 << 20
SECONDS_PER_WORKER_KILL = 5
SECONDS_PER_SERVER_KILL = min(60, SECONDS / 6)
OUTCOMES = ["right", "refused", "cut by a kill", "hung up", "wrong"]


def reason_of(response):
    is_json = "json" in response.headers["Content-Type"]
    return response.json()["detail"] if is_json else response.text.strip()


class Load:
    def __init__(self, start_server, requests):
        self.start_server, self.requests = start_server, requests
        self.server = start_server()
        self.outcomes, self.latencies = defaultdict(list), defaultdict(list)
        self.kills, self.faults, self.samples = Counter(), [], []
        self.refusals, self.end = Counter(), None

    def ask(self, request, source="127.0.0.1", hang_up_after=None):
        """One of OUTCOMES."""
        server = self.server
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=600,
                                                source_address=(source, 0))
        try:
            with closing(connection):
                connection.request(request.method, request.path, request.body, request.headers)
                if hang_up_after is not None:
                    time.sleep(hang_up_after)
                    return "hung up"
                reply = connection.getresponse()
                response = Response(reply.status, reply.headers, reply.read())
        except (OSError, http.client.HTTPException) as error:
            if server.killed:
                return "cut by a kill"
            self.faults.append(f"{request.path[:200]}: {error!r}")
            return "wrong"
        if response.status in (429, 503) and response.headers["Retry-After"]:
            self.refusals[re.sub(r"\S*\d\S*", "_", reason_of(response))] += 1
            return "refused"
        with suppress(KeyError):
            if response.status == request.status and request.is_right(response):
                return "right"
        told = re.findall(rb'"(?:error|warning|detail)":"[^"]*"', response.body)
        self.faults.append(f"{request.path[:200]}: {response.status} "
                           f"{told[:3] or response.body[:400]}")
        return "wrong"

    def client(self, number):
        chance = random.Random(number)
        while time.monotonic() < self.end:
            kind, request = self.requests.choose(chance)
            started = time.monotonic()
            outcome = self.ask(request, f"127.0.0.{2 + number}",
                               chance.random() / 2 if chance.random() < 0.05 else None)
            self.outcomes[kind].append(outcome)
            if outcome == "right":
                self.latencies[kind].append(time.monotonic() - started)
            elif outcome != "hung up":
                time.sleep(0.5)

    def kill_at_random(self, seconds):
        """The server is spared in the second half, in which a leak would show."""
        chance, step = random.Random(0), 0.25
        while (left := self.end - time.monotonic()) > 0:
            self.samples.append({**self.server.usage(),
                                 "store": self.server.metrics()["relinfod_store_bytes"]})
            time.sleep(step)
            if left > seconds / 2 and chance.random() < step / SECONDS_PER_SERVER_KILL:
                self.server.kill()
                self.server = self.start_server(self.server.state)
                self.kills["the server"] += 1
            elif chance.random() < step / SECONDS_PER_WORKER_KILL and (
                    workers := self.server.workers()):
                signal_all([chance.choice(workers)], signal.SIGKILL)
                self.kills["workers"] += 1

    def run(self, seconds):
        self.end = time.monotonic() + seconds
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(self.client, number) for number in range(CLIENTS)]
            try:
                self.kill_at_random(seconds)
            finally:
                self.end = 0
            for each in clients:
                each.result()

    def peaks(self, name):
        """In each quarter of the run."""
        count = len(self.samples)
        return [max(each[name] for each in self.samples[count * i // 4:count * (i + 1) // 4])
                for i in range(4)]

    def print(self):
        print(f"\n{SECONDS} s, {CLIENTS} clients, a store of {STORE_SIZE >> 20} MiB; "
              f"killed: {dict(self.kills)}\n")
        print(f"| Request | {' | '.join(OUTCOMES)} | median ms | 99th percentile ms |")
        for kind in self.requests.KINDS:
            counts, times = Counter(self.outcomes[kind]), sorted(self.latencies[kind]) or [0]
            row = [*(counts[each] for each in OUTCOMES), statistics.median(times) * 1e3,
                   times[len(times) * 99 // 100] * 1e3]
            print(f"| {kind} | {' | '.join(f'{each:,.0f}' for each in row)} |")
        print()
        for name in self.samples[0]:
            unit, scale = ("", 1) if name == "descriptors" else (" MB", 1e6)
            peaks = ", ".join(f"{each / scale:,.0f}" for each in self.peaks(name))
            print(f"peak {name} in each quarter: {peaks}{unit}")
        for reason, count in self.refusals.most_common():
            print(f"refused {count:,} times: {reason}")


@pytest.fixture
def repository(tmp_path):
    with Signer() as signer, Mirror(tmp_path / "mirror").running() as mirror:
        apt = AptRepository(mirror.root, signer)
        for package in debian.kernel(), debian.kernel_image():
            shutil.copy(package, apt.pool)
        apt.publish()
        yield apt.line(mirror.url), mirror


@pytest.mark.slow
@pytest.mark.timeout(SECONDS + 3600)
def test_no_answer_is_wrong(serve, repository, tmp_path):
    (line, mirror), port = repository, free_port()

    def start_server(state=None):
        # The mirror is near, and the run may be long.
        return serve(f"-p{port}", f"--store-size={STORE_SIZE}", "--max-download-rate=1000T",
                     "--repository", line, state=state, wait=False)

    def settle():
        def is_idle():
            status = load.server.api("/status")
            return status["scans_completed"] and not status["background_jobs"]

        wait_until(is_idle, "the work in the background", 1500)

    requests = KernelRequests(tmp_path)
    load, chance = Load(start_server, requests), random.Random(0)
    wait_until(lambda: load.ask(requests.download(chance)) != "refused", "the package", 1500)
    settle()
    load.run(SECONDS)
    load.print()
    print(f"downloaded from the mirror: {mirror.bytes_of(debian.kernel()) / 1e6:,.0f} MB")

    # Once the kills have ended, everything is answered again.
    settle()
    for kind in [*requests.KINDS] * 3:
        request = getattr(requests, kind)(chance)
        wait_until(lambda: load.ask(request) != "refused", request.path, 600)
    assert not load.faults, "\n".join([f"{len(load.faults)} were wrong:", *load.faults[:20]])
    assert load.server.api(requests.search(chance).path.removeprefix("/api/v1"))["complete"]
    assert not load.server.api("/problems")["items"]

    totals = Counter(outcome for each in load.outcomes.values() for outcome in each)
    assert totals["right"] > totals["refused"] and load.kills["workers"]
    assert max(load.peaks("store")) <= STORE_SIZE
    assert load.server.metrics()["relinfod_store_evictions_total"]
    descriptors = f"/proc/{load.server.process.pid}/fd"
    wait_until(lambda: len(os.listdir(descriptors)) < 100, "descriptors to be closed")
    # A sanitizer holds on to freed memory.
    assert IS_SANITIZED or max(load.peaks("memory")) < 150e6
