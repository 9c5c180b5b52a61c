"""Ours and the peer, behind one interface. The benchmark has a network namespace to itself."""

import http.client
import json
import os
import re
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from tests.bench import debian
from tests.support.programs import RELINFOD, run

ALL_RESIDENT = "Anon|Shmem|File"
PORT = 8002
URL = f"http://127.0.0.1:{PORT}"


def _status_fields(pid: int | str) -> list[str]:
    """Those of /proc/PID/stat, from the third on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def family_of(pid: int) -> list[int]:
    parents = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            parents[int(name)] = int(_status_fields(name)[1])
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family


def memory_of(pid: int, kinds: str = "Anon|Shmem") -> int:
    """The resident bytes of a process and all below it; by default, only the private ones."""
    total = 0
    for member in family_of(pid):
        with suppress(OSError):
            status = Path(f"/proc/{member}/status").read_text()
            total += 1024 * sum(map(int, re.findall(rf"Rss(?:{kinds}):\s+(\d+)", status)))
    return total


def cpu_seconds_of(pid: int) -> float:
    """Of a process and all below it, those that have ended too."""
    ticks = sum(int(field) for member in family_of(pid) for field in _status_fields(member)[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


class Client:
    """One connection, and a buffer that is reused, so that the client costs little."""

    def __init__(self) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", PORT)
        self.buffer = memoryview(bytearray(1 << 20))
        self.size = 0
        self.first_byte = 0.0

    def get(self, path: str, headers: dict[str, str] | None = None) -> int:
        """Drops the body, after noting its size and when its first byte came."""
        self.connection.request("GET", path, headers=headers or {})
        response = self.connection.getresponse()
        self.size = len(response.read(1))
        self.first_byte = time.perf_counter()
        while count := response.readinto(self.buffer):
            self.size += count
        return response.status

    def fetch(self, path: str, headers: dict[str, str] | None = None) -> float:
        """The seconds that a request which must succeed took."""
        start = time.perf_counter()
        status = self.get(path, headers)
        assert status == 200, f"{path}: {status}"
        return time.perf_counter() - start

    def post(self, path: str) -> int:
        self.connection.request("POST", path)
        return self.connection.getresponse().status

    def read(self, path: str, body: str | None = None) -> str:
        self.connection.request("POST" if body else "GET", path, body)
        response = self.connection.getresponse()
        text = response.read().decode()
        assert response.status == 200, f"{path}: {response.status} {text}"
        return text


class Running:
    """A server from its start to the end of a `with` block."""

    def __init__(self, ours: bool, *arguments: str | Path, state: Path | None = None) -> None:
        self.ours = ours
        self.temporary = tempfile.TemporaryDirectory(dir=debian.CACHE)
        self.state = state or Path(self.temporary.name)
        program = [RELINFOD] if ours else debian.elfutils("debuginfod")
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [*program, "-U", "-p", str(PORT), "-d", self.state / "index", *arguments],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "TMPDIR": self.temporary.name, "HOME": self.temporary.name},
        )
        self.peak_memory = 0
        while not self._listens():
            assert self.process.poll() is None, "the server did not start"
            time.sleep(0.002)

    def __enter__(self) -> "Running":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.wait()
        self.temporary.cleanup()
        os.sync()

    def _listens(self) -> bool:
        with suppress(ConnectionError):
            return Client().get("/metrics") == 200
        return False

    def metric(self, name: str) -> float:
        found = re.search(rf"^{re.escape(name)} (\S+)", Client().read("/metrics"), re.MULTILINE)
        return float(found[1]) if found else 0

    def index_requests(self, result: str) -> float:
        return sum(self.metric(f'relinfod_index_requests_total{{kind="{kind}",result="{result}"}}')
                   for kind in ["addresses", "types"])

    def _has_scanned(self, count: int) -> bool:
        return (
            self.metric('thread_work_total{role="traverse"}') >= count
            and not self.metric('thread_work_pending{role="scan"}')
            and not self.metric('thread_busy{role="scan"}')
        )

    def wait_for_scan(self, count: int = 1, interval: float = 0.2) -> float:
        """Returns the seconds since the start."""
        while not self._has_scanned(count):
            self.peak_memory = max(self.peak_memory, memory_of(self.process.pid))
            time.sleep(interval)
        return time.perf_counter() - self.started

    def wait_for_background(self) -> int:
        """Returns the most memory that it took meanwhile, mapped files included."""
        client, peak = Client(), 0
        while json.loads(client.read("/api/v1/status"))["background_jobs"]:
            peak = max(peak, memory_of(self.process.pid, ALL_RESIDENT))
            time.sleep(0.1)
        return peak

    def wait_until_idle(self) -> None:
        """Until the server's own process has used no processor time for half a second."""
        before = None
        while (used := Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]) != before:
            before = used
            time.sleep(0.5)

    def scan_in_background(self, count: int) -> threading.Thread:
        waiter = threading.Thread(target=self.wait_for_scan, args=(count, 0.5))
        waiter.start()
        return waiter


def requests_per_second(url: str, *options: str | Path, expect_misses: bool = False) -> float:
    output = run("wrk", "-t1", "-c16", "-d3s", *options, url).stdout
    assert ("Non-2xx" in output) == expect_misses and " 0 requests" not in output, output
    return float(re.search(r"Requests/sec:\s+(\S+)", output)[1])
