"""Whose work is done first, whose is dropped, and who is refused. Stopped workers hold the jobs."""

import http.client
import os
import select
import signal
import socket
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.elf.copies import Copies
from tests.support.programs import RELINFOD, run
from tests.support.server.process import Response, wait_until
from tests.support.service.stalling import signal_all
from tests.support.service.upstream import PATIENT, Upstream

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

    def wait_for_queue(self, length):
        wait_until(lambda: self.server.metrics()["relinfod_requests_waiting"] == length,
                   f"{length} requests to wait")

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


def has_answer(connection):
    return bool(select.select([connection.sock], [], [], 0)[0])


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


@pytest.mark.parametrize("long_ones", [2, 4])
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


def test_a_file_that_nobody_waits_for_is_dropped(start, copies):
    clients = start()
    with clients.stalled():
        clients.send_stuck().close()
        clients.wait_for("jobs_dropped_total", "files", 1)
        assert copies.is_right(clients.get(clients.file(STUCK)), STUCK)


def test_questions_that_nobody_waits_for_are_dropped(start):
    clients = start()
    with clients.stalled():
        download = clients.send_stuck()
        questions = [clients.send(clients.question(STUCK)) for _ in range(5)]
        wait_until(lambda: clients.count("workers_busy", "queries")
                   + clients.count("jobs_waiting", "queries") == 5, "the questions")
        for connection in download, *questions:
            connection.close()
        clients.wait_for("jobs_dropped_total", "queries", 5)
        clients.wait_for("workers_busy", "queries", 0)
    assert is_layout(clients.get(clients.question(STUCK)))
    assert clients.server.metrics()["relinfod_worker_deaths_total"] == 0


def test_shared_work_goes_on_for_the_client_that_still_waits(start, copies):
    clients = start()
    with clients.stalled():
        first = clients.send_stuck()
        second = clients.send(clients.file(STUCK))
        clients.wait_for_queue(2)
        extractions = clients.server.metrics()["relinfod_extractions_total"]
        first.close()
        clients.wait_for_queue(1)
    assert copies.is_right(answer(second), STUCK)
    assert clients.count("jobs_dropped_total", "files") == 0
    assert clients.server.metrics()["relinfod_extractions_total"] == extractions


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_client_that_has_only_ended_its_half_is_answered(start, copies, version):
    clients = start()
    # An idle connection changes the order in which libmicrohttpd looks at them.
    clients.get("/healthz")
    with socket.create_connection(("127.0.0.1", clients.server.port), 120) as half:
        with clients.stalled():
            half.sendall(f"GET {clients.file(STUCK)} HTTP/{version}\r\nHost: a\r\n\r\n".encode())
            clients.wait_for("workers_busy", "files", 1)
            half.shutdown(socket.SHUT_WR)
            # Another, which did hang up, shows that the server has had the time to notice.
            gone = clients.send(clients.question(STUCK))
            clients.wait_for("workers_busy", "queries", 1)
            gone.close()
            clients.wait_for("jobs_dropped_total", "queries", 1)
        response = http.client.HTTPResponse(half)
        response.begin()
        assert response.read() == copies.portable(STUCK)


def test_clients_take_turns(start):
    """In order of arrival, nine would each have the reserve and be postponed first."""
    clients = start()
    with clients.stalled():
        clients.send_stuck()
        for _ in range(12):
            clients.send(clients.question(STUCK))
        wait_until(lambda: clients.count("jobs_waiting", "queries") == 9, "the first client's jobs")
        before = clients.count("jobs_postponed_total", "queries")
        assert clients.get(f"/api/v1/buildid/{'00' * 20}/units", "127.0.0.2").status == 404
        assert clients.count("jobs_postponed_total", "queries") - before < 6


def test_one_client_cannot_fill_the_queue(start):
    clients = start("--max-queue=4")
    with clients.stalled():
        held = [clients.send_stuck(), *(clients.send(clients.file(STUCK)) for _ in range(2))]
        clients.wait_for_queue(3)
        refusal = clients.get(clients.question(OTHER))
        assert refusal.status == 429 and int(refusal.headers["Retry-After"]) > 0
        assert "127.0.0.1" in refusal.text and "--max-queue" in refusal.json()["detail"]
        spoofed = clients.get(clients.file(OTHER), headers={"X-Forwarded-For": "192.0.2.1"})
        assert spoofed.status == 429
        assert clients.get(clients.file(OTHER), "127.0.0.2").status == 200

        held.append(clients.send(clients.file(STUCK), "127.0.0.2"))
        clients.wait_for_queue(4)
        assert clients.get(clients.file(STUCK), "127.0.0.3").status == 503
    assert [answer(each).status for each in held] == [200] * 4
    assert is_layout(clients.get(clients.question(OTHER)))


def test_one_client_cannot_take_all_places_that_wait_for_upstream(start):
    def send(source):
        held.append(clients.send(f"/buildid/00a{len(held)}/debuginfo", source))
        wait_until(lambda: len(upstream.requests) == len(held), "upstream to be asked")

    with Upstream() as upstream:
        clients, held = start("--max-queue=7", *PATIENT, "--upstream", upstream.url), []
        upstream.speaking.clear()
        for _ in range(3):
            send("127.0.0.1")
        refusal = clients.get("/buildid/00ff/debuginfo")
        assert refusal.status == 429 and refusal.headers["Retry-After"]
        assert "waiting for upstream" in refusal.text
        send("127.0.0.2")
        assert clients.get("/buildid/00ff/debuginfo", "127.0.0.3").status == 503
        assert clients.get(clients.file(OTHER), "127.0.0.3").status == 200
        upstream.speaking.set()
        assert [answer(each).status for each in held] == [404] * 4


def test_only_a_named_proxy_says_who_the_client_is(start):
    clients = start("--max-queue=3", "--reverse-proxy=127.0.0.4/31", "--reverse-proxy=fd00::1")
    mine, proxy = "2001:db8:0:1::1", "127.0.0.5"

    def status(forwarded, source=proxy):
        return clients.get("/api/v1/kernels", source, {"X-Forwarded-For": forwarded}).status

    with clients.stalled():
        for _ in range(2):
            clients.send(clients.file(STUCK), proxy, {"X-Forwarded-For": mine})
        clients.wait_for_queue(2)
        for same in [mine, "2001:DB8:0:1:ffff::2", f"[{mine}]:443", f"192.0.2.1, {mine}",
                     f"junk,{mine} ,\tfd00::1, 127.0.0.4:80", f"{mine}, ::ffff:127.0.0.4"]:
            assert status(same) == 429, same
        for other in ["2001:db8:0:2::1", f"{mine}, 192.0.2.1", f"{mine}, unknown",
                      f"{mine}, fd00::2", f"{mine}, 127.0.0.6", "", ",", "[", "1" * 1000]:
            assert status(other) == 200, other
        assert status(mine, source="127.0.0.3") == 200


@pytest.mark.parametrize("network", ["nginx", "10.0.0.0/33", "::/129", "10.0.0.1/", "10.0.0.1:80"])
def test_a_proxy_is_an_address_or_a_network(network):
    refused = run(RELINFOD, f"--reverse-proxy={network}", "--version", check=False)
    assert refused.returncode == 2 and f"'{network}' is not one address" in refused.stderr


def test_the_rate_of_work(start, copies):
    clients = start("--max-work-rate=1")

    def metric(name):
        return clients.server.metrics()[f"relinfod_{name}_total"]

    with clients.stalled():
        download = clients.send_stuck(source="127.0.0.2")
        before = metric("charged_work_seconds")
        wait_until(lambda: metric("charged_work_seconds") > before + 2, "the work")
    assert answer(download).status == 200

    refusal = clients.get(clients.question(OTHER), "127.0.0.2")
    assert refusal.status == 429 and "--max-work-rate" in refusal.json()["detail"]
    assert int(refusal.headers["Retry-After"]) > 3000
    assert clients.get(f"/linked{clients.file(OTHER)}?base=0x2000", "127.0.0.2").status == 429
    assert is_layout(clients.get(clients.question(STUCK), "127.0.0.3"))

    # libdebuginfod would remember a refusal as a miss.
    slowed = metric("slowed_requests")
    assert copies.is_right(clients.get(clients.file(OTHER), "127.0.0.2"), OTHER)
    assert metric("slowed_requests") == slowed + 1
