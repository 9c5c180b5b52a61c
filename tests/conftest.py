"""Fixtures for every test, and the closing line of a run."""

import os

import pytest

from tests.support.debian_root import write_debian_13_clients
from tests.support.elf.modules import build_module
from tests.support.programs import LEAK_CHECKER
from tests.support.server.process import Server

# No test may reach a server that it did not start.
for variable in list(os.environ):
    if variable.startswith("DEBUGINFOD_") or variable.lower().endswith("_proxy"):
        del os.environ[variable]
os.environ.update(LEAK_CHECKER)


def _servers(tmp_path_factory):
    started = []

    def start(*arguments, state=None, wait=True, **options):
        server = Server(state or tmp_path_factory.mktemp("server"), arguments, **options)
        started.append(server)
        server.wait_until_listening()
        if wait:
            server.wait_for_scans(0 if "--passive" in arguments else 1)
        return server

    yield start
    faults = [fault for server in started if (fault := server.finish())]
    assert not faults, "\n".join(faults)


@pytest.fixture
def serve(tmp_path_factory):
    """serve(*arguments) starts a server and waits for its first scan. It must stop cleanly."""
    yield from _servers(tmp_path_factory)


@pytest.fixture(scope="module")
def serve_shared(tmp_path_factory):
    """As `serve`, for a fixture that the tests of one file share."""
    yield from _servers(tmp_path_factory)


@pytest.fixture(scope="session")
def module(tmp_path_factory):
    """module(cpu, *compiler_flags) is the demo module, built once. Do not change its files."""
    built = {}

    def build(cpu="x86_64", *flags):
        if (cpu, flags) not in built:
            built[cpu, flags] = build_module(tmp_path_factory.mktemp(cpu), cpu, flags)
        return built[cpu, flags]

    return build


@pytest.fixture
def debian_13_clients(tmp_path_factory, monkeypatch):
    """Puts that release's gdb-multiarch, pahole, drgn and crash first on PATH. For slow tests."""
    folder = tmp_path_factory.mktemp("clients")
    write_debian_13_clients(folder)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)


@pytest.fixture(params=["installed", pytest.param("debian-13", marks=pytest.mark.slow)])
def clients(request):
    """Runs a test with this machine's clients, and again with Debian 13's."""
    if request.param == "debian-13":
        request.getfixturevalue("debian_13_clients")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        stats = reporter.stats
        failed = len(stats.get("failed", [])) + len(stats.get("error", []))
        print(f"{len(stats.get('passed', []))} passed, {failed} failed")
