"""A relinfod on loopback and a free port."""

import http.client
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import zstandard

from tests.support.programs import RELINFOD, SANITIZER_MARKS
from tests.support.server.openapi import check_answer


def wait_until(condition, what, seconds=120):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return result


@dataclass
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def decoded(self):
        if self.headers["Content-Encoding"] != "zstd":
            return self.body
        return zstandard.ZstdDecompressor().decompressobj().decompress(self.body)

    def json(self):
        return json.loads(self.text)


class Server:
    """`state` holds the index, the store and the log. Give it to another Server to restart."""

    def __init__(self, state, arguments, env=None, program=RELINFOD, wrapper=()):
        self.state = Path(state)
        self.state.mkdir(parents=True, exist_ok=True)
        self.index = self.state / "index.sqlite"
        self.store = self.state / "index.sqlite.store"
        self.port = None
        self.killed = False
        self._log = self.state / f"log-{time.monotonic_ns()}"
        command = [*wrapper, program, "--listen-address=127.0.0.1", "-p0", "-d", self.index]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [os.fspath(word) for word in (*command, *arguments)],
                stdin=subprocess.DEVNULL,
                stderr=log,
                env={**os.environ, **(env or {})},
            )

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._log.read_text()

    def wait_until_listening(self):
        def port():
            assert self.process.poll() is None, f"the server did not start:\n{self.log}"
            return re.search(r"listening on http://127\.0\.0\.1:(\d+)", self.log)

        self.port = int(wait_until(port, "the server to listen")[1])

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)

    def request(self, method, path, body=None, headers=None):
        connection = self.connect()
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def fetch(self, path, headers=None):
        """The body of a request that must succeed."""
        response = self.get(path, headers)
        assert response.status == 200, f"{path}: {response.status} {response.body!r}"
        return response.body

    def api(self, path, body=None):
        """The JSON from /api/v1 + path, which must succeed and fit the OpenAPI document.

        With a body, it is a POST.
        """
        if body is not None and not isinstance(body, (str, bytes)):
            body = json.dumps(body)
        if isinstance(body, str):
            body = body.encode()
        response = self.request("GET" if body is None else "POST", "/api/v1" + path, body)
        assert response.status == 200, f"{path}: {response.status} {response.body!r}"
        check_answer("get" if body is None else "post", path, response.json())
        return response.json()

    def metrics(self):
        lines = self.fetch("/metrics").decode().splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in pairs}

    def wait_for_scans(self, count):
        """Also for the search index, so that nothing works behind a test's back."""

        def done():
            status = self.api("/status")
            busy = status["scanning"] or status["background_jobs"]
            return status["scans_completed"] >= count and not busy

        wait_until(done, f"scan {count}")

    def rescan(self):
        count = self.api("/status")["scans_completed"]
        self.process.send_signal(signal.SIGUSR1)
        self.wait_for_scans(count + 1)

    def delete_store(self):
        """In one step, as the server may be adding to it."""
        gone = self.store.rename(self.state / "deleted")
        shutil.rmtree(gone, ignore_errors=True)

    def workers(self):
        """The process ids of its workers."""
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return [int(word) for word in found.stdout.split()]

    def usage(self):
        """Private memory and the index's write-ahead log in bytes, and open descriptors."""
        memory, descriptors = [], 0
        for pid in [self.process.pid, *self.workers()]:
            # A worker may be ending.
            with suppress(OSError):
                found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
                memory.append(int(found[1]) << 10 if found else 0)
                descriptors += len(os.listdir(f"/proc/{pid}/fd"))
        return {"memory": memory[0], "workers' memory": sum(memory[1:]),
                "descriptors": descriptors, "wal": Path(f"{self.index}-wal").stat().st_size}

    def kill(self):
        self.killed = True
        self.process.kill()
        self.process.wait()

    def finish(self):
        """Stops the server, and returns what was wrong with how it ran, if anything."""
        self.process.terminate()
        try:
            status = self.process.wait(120)
        except subprocess.TimeoutExpired:
            self.kill()
            return f"the server did not stop:\n{self.log}"
        if (status and not self.killed) or any(mark in self.log for mark in SANITIZER_MARKS):
            return f"the server ended with {status}:\n{self.log}"
        return None

    def stop(self):
        fault = self.finish()
        assert not fault, fault
