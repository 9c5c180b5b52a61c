"""Whose work is done first, whose is dropped, and who is refused. Stopped workers hold the jobs."""

import http.client
import os
import select
import signal
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.elf.copies import Copies
from tests.support.server.process import Response, wait_until
from tests.support.service.stalling import signal_all

# With one processor there are three workers for files, and two and a reserve for questions.
ONE_PROCESSOR = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
STUCK, OTHER = 0, 1


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module(), 2)


class Clients:
    """Asks a server without waiting for its answers, from any address of the loopback network."""

    def __init__(self, server, copies, stack):
        self.server, self.copies, self.stack = server, copies, stack

    def file(self, number):
        return f"/buildid/{self.copies.build_id(number)}/debuginfo"

    def question(self, number):
        return f"/api/v1/buildid/{self.copies.build_id(number)}/types/struct/sensor"

    def send(self, path, source="127.0.0.1", headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=120,
                                                source_address=(source, 0))
        self.stack.callback(connection.close)
        connection.request("GET", path, headers=headers or {})
        return connection

    def get(self, *request, **options):
        return answer(self.send(*request, **options))

    def count(self, name, lane):
        return self.server.metrics()[f'relinfod_{name}{{lane="{lane}"}}']

    def wait_for(self, name, lane, value):
        wait_until(lambda: self.count(name, lane) == value, f"{name} of {lane} to be {value}")

    @contextmanager
    def stalled(self):
        """The next job for a file gets stuck, and with it all that need that file."""
        self.server.fetch(f"/linked{self.file(OTHER)}?base=0x1000")
        self.wait_for("workers_busy", "files", 0)
        self.server.delete_store()
        workers = self.server.workers()
        signal_all(workers, signal.SIGSTOP)
        try:
            yield
        finally:
            signal_all(workers, signal.SIGCONT)

    def send_stuck(self, **options):
        connection = self.send(self.file(STUCK), **options)
        self.wait_for("workers_busy", "files", 1)
        return connection


def answer(connection):
    response = connection.getresponse()
    return Response(response.status, response.headers, response.read())


def is_layout(response):
    return response.status == 200 and b"calibrated" in response.body


@pytest.fixture
def start(serve, copies, tmp_path):
    with ExitStack() as stack:
        def clients(*flags):
            server = serve("--disable-search", "--disable-indexes", "--fdcache-prefetch=0", *flags,
                           copies.pack(tmp_path / "a.tar"), wrapper=ONE_PROCESSOR)
            return Clients(server, copies, stack)

        yield clients


@pytest.mark.parametrize("long_ones", [2, 3])
def test_a_quick_question_passes_long_ones(start, long_ones):
    clients = start()
    with clients.stalled():
        download = clients.send_stuck()
        stuck = [clients.send(clients.question(STUCK)) for _ in range(long_ones)]
        clients.wait_for("jobs_postponed_total", "queries", long_ones - 2)
        clients.wait_for("workers_busy", "queries", 2)

        # On a busy machine this one may take long too. Its hanging up lets it try again.
        def passes():
            quick = clients.send(clients.question(OTHER))
            wait_until(lambda: has_answer(quick)
                       or clients.count("jobs_waiting", "queries") > long_ones - 2, "its outcome")
            passed = has_answer(quick) and is_layout(answer(quick))
            quick.close()
            clients.wait_for("jobs_waiting", "queries", long_ones - 2)
            return passed

        wait_until(passes, "the quick question")
        assert not any(map(has_answer, stuck))
    assert all(is_layout(answer(each)) for each in stuck)
    assert answer(download).status == 200
    assert clients.server.metrics()["relinfod_worker_deaths_total"] == 0


def has_answer(connection):
    return bool(select.select([connection.sock], [], [], 0)[0])
