"""relinfo debug with the real drgn, crash and gdb, and drgn by itself, on Debian's kernels."""

import functools
import re

import pytest

from tests.support.cli import crash_guest, debian_crashes
from tests.support.programs import relinfo
from tests.support.server.clients import run_client
from tests.support.server.nginx import free_port

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

DRGN = """
from drgn.helpers.linux import for_each_task
holder = next(task for task in for_each_task(prog) if task.comm.string_() == b"crasher/holder")
print(prog.stack_trace(holder), prog["crasher_good"], prog.type("struct xfs_log_vec"))
# These stacks go through entry code, whose ORC in Linux 6.12 is too new for Debian 12's drgn.
is_old = prog["UTS_RELEASE"].string_().startswith(b"6.1.")
for task in for_each_task(prog):
    if is_old and (task.pid == 1 or task.comm.string_() == b"crasher/main"):
        assert ("crasher_sum" in str(prog.stack_trace(task))) == (task.pid != 1)
"""
GDB = ["info line crasher_holder", "print crasher_good", "ptype struct xfs_log_vec"]


@pytest.fixture(scope="module")
def server(serve_shared):
    """server(series) has that kernel."""
    return functools.cache(lambda series: serve_shared(
        "--disable-search", debian_crashes.debug_package(series, "amd64"), wait=False))


@pytest.fixture(scope="module")
def debug(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("debug")
    (folder / "drgn").write_text(DRGN)
    (folder / "crash").write_text("".join(f"gdb {line}\n" for line in GDB) + "quit\n")
    arguments = {"drgn": ["drgn"], "crash": ["-s", "-i", "crash"],
                 "gdb": ["-nx", "-batch", *(f"-ex={line}" for line in GDB)]}

    def check(series, tool, *target):
        result = relinfo("debug", "--server", server(series).url, "--with", tool, *target,
                         "--", *arguments[tool], cwd=folder, input="",
                         env={"DEBUGINFOD_CACHE_PATH": str(folder / "cache")})
        found = re.search(r'Line (\d+) of ".*crasher.c"|crasher.c:(\d+)', result.stdout)
        above = crash_guest.CRASHER.read_text().splitlines()[:int(found[1] or found[2])]
        assert "crasher_holder" in next(line for line in above[::-1] if line.startswith("static"))
        assert re.search(r"value = (\(int\))?42", result.stdout) and "lv_niovecs" in result.stdout
        assert "no debuginfo" not in result.stderr

    return check


@pytest.mark.parametrize("form", ["elf", "flat"])
# Debian 12's crash is too old for Linux 6.12.
@pytest.mark.parametrize("series, tool", [
    ("6.1", "drgn"), ("6.1", "crash"), ("6.1", "gdb"), ("6.12", "drgn"), ("6.12", "gdb"),
])
def test_a_dump(series, debug, clients, tool, form):
    folder = debian_crashes.crashed(series, "amd64")
    debug(series, tool, folder / f"vmcore.{form}", folder / "crasher.ko")


@pytest.mark.parametrize("series", ["6.1", "6.12"])
def test_a_live_guest(series, debug, clients, tmp_path, monkeypatch):
    address = f"127.0.0.1:{free_port()}"
    packages = [path for path in debian_crashes.packages(series, "amd64").glob("*.deb")
                if "-dbg_" not in path.name]
    machine = crash_guest.MACHINES["amd64"]
    monkeypatch.setitem(machine, "qemu", f"{machine['qemu']} -gdb tcp:{address}")
    attached = []
    monkeypatch.setattr(crash_guest, "dump_guest", lambda *_: attached.append(
        debug(series, "gdb", "--remote", address, tmp_path / "crasher.ko")))
    crash_guest.crash(packages, "amd64", tmp_path)
    assert attached


@pytest.mark.parametrize("series", ["6.1", "6.12"])
def test_drgn_asks_the_server_by_itself(series, server, debian_13_clients):
    folder = debian_crashes.crashed(series, "amd64")
    truth = (folder / "truth.txt").read_text()
    script = """
for module in prog.modules():
    print(module.name, module.debug_file_status.name)
print(prog.type("struct xfs_log_vec"), prog.stack_trace(1))"""
    output = run_client(server(series).url, "drgn-with-debuginfod", "--try-symbols-by=debuginfod",
                        "-s", folder / "crasher.ko", "-c", folder / "vmcore.elf",
                        "-e", script).stdout
    loaded = re.findall(r"(?m)^(\w+) .* Live", truth)
    assert set(re.findall(r"(?m)^(\w+) HAVE$", output)) == {"kernel", *loaded}
    assert "lv_niovecs" in output and re.search(r"do_wait \(.*kernel/exit.c:\d+", output)
