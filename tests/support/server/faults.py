"""Fails the Nth call of some kind in a server and its workers, and checks what follows."""

import ctypes
import http.client
import mmap
import re
import shutil
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

from tests.support.programs import IS_SANITIZED, TOP, run
from tests.support.server.process import Server, wait_until

# A sanitizer has malloc() to itself.
FAILS_ALLOCATIONS = not IS_SANITIZED
KINDS = {"write": 2, "open": 3, "kill": 4, **({"allocation": 1} if FAILS_ALLOCATIONS else {})}
NEVER = 1 << 62


def build_shim(folder):
    shim = folder / "failing_calls.so"
    run("gcc", "-O1", "-shared", "-fPIC", *(["-DFAIL_ALLOCATIONS"] if FAILS_ALLOCATIONS else []),
        TOP / "tests/fixtures/failing_calls.c", "-o", shim)
    return shim


class Plan(ctypes.Structure):
    """As in failing_calls.c."""

    _fields_ = [(name, ctypes.c_int64) for name in ("kind", "first", "last", "count", "signal")]


def shared_plan(shim, folder):
    """A plan that fails nothing yet, and the environment of a server that follows it."""
    path = folder / "plan"
    path.write_bytes(bytes(ctypes.sizeof(Plan)))
    with path.open("r+b") as file:
        plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
    plan.signal = signal.SIGKILL
    return plan, {"LD_PRELOAD": shim, "FAULT_PLAN": path,
                  "ASAN_OPTIONS": "verify_asan_link_order=0"}


@dataclass(frozen=True)
class Ask:
    path: str
    shows: bytes = b""  # what the right answer is known to hold
    body: Optional[bytes] = None
    method: str = "GET"
    status: int = 200
    # For an answer that says by itself what it lacks, in place of a 503.
    is_unfinished: Callable = lambda response: False

    def put_to(self, server):
        """What matters of the answer, or None for one that says to come back."""
        response = server.request(self.method, self.path, self.body, {"Authorization": "Bearer w"})
        if response.status == 503:
            assert response.headers["Retry-After"], f"{self.path}: no Retry-After"
            return None
        if response.status == 200 and self.is_unfinished(response):
            return None
        # An upload that was kept before the fault came is no longer new.
        status = 200 if response.status == 201 else response.status
        assert status == self.status, f"{self.path}: {status} {response.body[:300]}"
        headers = {name: value for name, value in response.headers.items()
                   if name.upper() in ("CONTENT-TYPE", "X-DEBUGINFOD-SIZE")}
        return headers, response.body.replace(server.url.encode(), b"")


@dataclass
class Scenario:
    flags: list
    asks: list
    state: Optional[Path] = None  # to start from; without one, the first scan is exposed too


class Trial:
    """One server's life, in which the calls from `first` to `last` fail until lift()."""

    def __init__(self, shim, scenario, folder, kind, first=NEVER, last=NEVER):
        self.scenario, self.folder, self.kind = scenario, folder, kind
        if scenario.state:
            shutil.copytree(scenario.state, folder, ignore=shutil.ignore_patterns("log-*"))
        folder.mkdir(exist_ok=True)
        self.plan, self.env = shared_plan(shim, folder)
        self.plan.first, self.plan.last = first, last

    def __enter__(self):
        flags = [str(flag).replace("STATE", str(self.folder)) for flag in self.scenario.flags]
        self.plan.kind = 0 if self.scenario.state else KINDS[self.kind]
        self.server = Server(self.folder, ["-c1", "--startup-wait=0", *flags], self.env)
        self.server.wait_until_listening()
        if self.scenario.state:
            self.server.wait_for_scans(1)
            self.plan.kind = KINDS[self.kind]
        else:
            self.let_settle()
        return self

    def __exit__(self, kind, error, _):
        fault = self.server.finish()
        log = self.server.log
        assert not error, f"{error!r}\n{fault or log}"
        assert not fault and not re.search("died of signal (?!9)", log), fault or log
        shutil.rmtree(self.folder)

    def let_settle(self):
        """Gives work in the background time to meet the fault. Nothing depends on how much."""
        for _ in range(100):
            count = self.plan.count
            time.sleep(0.03)
            if count == self.plan.count:
                return

    def lift(self):
        self.plan.kind = 0

    def ask_once(self, ask):
        try:
            return ask.put_to(self.server)
        except (OSError, http.client.HTTPException):
            # With no memory for even a 503, or in the middle of a body, it can only hang up.
            if self.plan.count < self.plan.first or not self.plan.kind:
                raise
            return None

    def await_answer(self, ask):
        return wait_until(lambda: self.ask_once(ask) or time.sleep(0.05), ask.path)


def run_without_fault(shim, scenario, folder, kind):
    """The right answers, and how many calls of this kind it takes to give them."""
    with Trial(shim, scenario, folder, kind) as trial:
        answers = [trial.await_answer(ask) for ask in scenario.asks]
        trial.let_settle()
        for ask, (_, body) in zip(scenario.asks, answers):
            assert ask.shows in body, f"{ask.path}: {body[:300]}"
        return answers, trial.plan.count


def run_with_fault(shim, scenario, folder, kind, number, lasts, right):
    """Every answer is right or a 503; and right, with nobody's help, once the fault is gone."""
    with Trial(shim, scenario, folder, kind, number, NEVER if lasts else number) as trial:
        for ask, expected in zip(scenario.asks, right):
            answer = trial.ask_once(ask)
            while not answer and trial.plan.count < number and trial.plan.kind:
                trial.let_settle()
                answer = trial.ask_once(ask)
            assert answer in (None, expected), f"{ask.path}: {answer} is not {expected}"
        trial.let_settle()
        trial.lift()
        for ask, expected in zip(scenario.asks, right):
            answer = trial.await_answer(ask)
            assert answer == expected, f"afterwards, {ask.path}: {answer} is not {expected}"
        wait_until(lambda: not trial.server.api("/problems")["items"], "the problems to go")
