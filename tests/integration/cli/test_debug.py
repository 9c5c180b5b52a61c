"""relinfo debug on a toy kernel: with the real gdb, and stand-ins for tools that need Linux."""

import functools
import json
import os
import re
import socketserver
import sys
import threading

import pytest

from tests.support.cli.dump_files import flattened
from tests.support.cli.gdbstub import Gdbstub, LiveKernel
from tests.support.cli.toy_kernel import OFFSET, RELEASE, Machine
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.programs import relinfo, run
from tests.support.service.relay import Relay

STAND_IN = """#!{python}
import json, os, sys
if sys.argv[1] == "--version":
    sys.exit(print("\\ntool {version}"))
files = {{word: open(word, "rb").read().hex() for word in sys.argv[1:] if os.path.isfile(word)}}
print(json.dumps({{"words": sys.argv[1:], "files": files, "env": dict(os.environ)}}))
sys.exit(7)
"""


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return functools.cache(lambda *form: LiveKernel(tmp_path_factory.mktemp("toy"), *form))


@pytest.fixture(scope="module")
def server(toy, serve_shared):
    return serve_shared(toy().vmlinux.parent)


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "a cache; of 'files'"


@pytest.fixture
def debug(tmp_path, cache):
    def start(tool, dump, *arguments, env=None, **options):
        path = tmp_path / "a dump"
        path.write_bytes(dump or b"")
        env = {"DEBUGINFOD_CACHE_PATH": str(cache), **(env or {})}
        return relinfo("debug", "--with", tool, *[path] * bool(dump), *arguments, env=env,
                       cwd=tmp_path, **options)

    return start


@pytest.fixture
def stand_in(tmp_path, debug):
    def start(tool, version, *arguments):
        (tmp_path / tool).write_text(STAND_IN.format(python=sys.executable, version=version))
        (tmp_path / tool).chmod(0o755)
        result = debug(tool, *arguments, env={"PATH": str(tmp_path)}, check=False)
        assert result.returncode == 7, result.stderr
        seen = json.loads(result.stdout)
        seen["files"] = {name: bytes.fromhex(data) for name, data in seen["files"].items()}
        return {**seen, "stderr": result.stderr}

    return start


def commands(kernel, *more):
    lines = [f"info line *{kernel.driver_text + kernel.in_driver - 1:#x}", "whatis probe",
             "print driver.name", "frame", *more]
    return ["--", "-nx", "-batch", *(f"-ex={line}" for line in lines)]


def check_gdb(kernel, output):
    assert re.search(rf'Line {kernel.call_line} of ".*driver.c"', output)
    assert "type = void (void)" in output and '$1 = "demo' in output
    assert re.search(rf"#0 .*halt \(\) at .*kernel.c:{kernel.halt_line}\n", output)


FORMS = {
    "QEMU's ELF": lambda kernel: Machine(kernel).elf(),
    "kexec's ELF": lambda kernel: Machine(kernel, by_kexec=True).elf(with_addresses=True),
    "flattened kdump": lambda kernel: flattened(Machine(kernel).kdump()),
}


@pytest.mark.parametrize("cpu, form", [*(("x86_64", form) for form in FORMS),
                                       ("aarch64", "QEMU's ELF")])
def test_gdb_reads_a_dump(toy, debug, cpu, form):
    kernel = toy(cpu) if cpu != "x86_64" else toy()
    more = "info threads", "set var panic_cpu = 1", "print *(int *)0", "print panic_cpu"
    result = debug("gdb", FORMS[form](kernel), kernel.vmlinux.parent, *commands(kernel, *more))
    check_gdb(kernel, result.stdout)
    assert re.search(r"\* 3 .*CPU 2, panicked", result.stdout) and "$2 = 2" in result.stdout
    assert result.stderr.count("Cannot access memory") == 2


def test_files_are_downloaded_once_into_libdebuginfods_cache(toy, server, debug, cache):
    kernel = toy()
    dump = Machine(kernel).elf()
    module = cache / build_id_of(kernel.driver) / "debuginfo"

    def downloads():
        with Relay(server.port) as relay:
            check_gdb(kernel, debug("gdb", dump, "--server", relay.url, *commands(kernel)).stdout)
            return len(re.findall(rb"GET /portable/", relay.sent))

    assert (downloads(), downloads()) == (2, 0)
    assert cache.stat().st_mode & 0o077 == 0
    check_gdb(kernel, debug("gdb", dump, *commands(kernel)).stdout)
    env = {"DEBUGINFOD_CACHE_PATH": str(cache), "DEBUGINFOD_URLS": server.url}
    assert run("debuginfod-find", "debuginfo", module.parent.name, env=env).stdout == f"{module}\n"
    whole = module.read_bytes()
    linked = server.fetch(f"/linked/buildid/{module.parent.name}/debuginfo")
    for unfit in b"", whole[:-100], linked:
        module.write_bytes(unfit)
        assert downloads() == 1 and module.read_bytes() == whole


def test_local_files_come_first_in_any_form(toy, server, debug, cache, tmp_path):
    kernel = toy()
    dump = Machine(kernel).elf()
    packed = tmp_path / "demo.ko.xz"
    packed.write_bytes(run("xz", "-c", kernel.driver, text=False).stdout)
    # As in Linux 6.12, where gdb would otherwise misplace the module.
    moved = tmp_path / "moved.ko"
    run("objcopy", "--change-section-vma", ".modinfo=0x60", kernel.driver, moved)
    package = make_deb(tmp_path / "k.deb", {"/vmlinux": kernel.vmlinux, "/demo.ko": kernel.driver})
    for files in [package], [kernel.vmlinux, packed], [kernel.vmlinux, moved]:
        result = debug("gdb", dump, *files, "--server", server.url, *commands(kernel))
        check_gdb(kernel, result.stdout)
    assert not list(cache.glob("*/debuginfo"))


def test_a_module_that_nobody_has_is_named(toy, debug):
    kernel = toy()
    result = debug("gdb", Machine(kernel).elf(), kernel.vmlinux, *commands(kernel))
    assert f"module demo: build id {build_id_of(kernel.driver)}" in result.stderr
    assert '$1 = "demo' in result.stdout


def test_names_in_a_dump_stay_text(toy, debug, stand_in, tmp_path):
    kernel = toy()
    machine = Machine(kernel)
    machine.write(kernel.at["driver"] + 24, b"demo\n!touch made\0")
    machine.memory = machine.memory.replace(b".note.gnu.build-id\0.init.text\0",
                                            b".note.gnu.build-id\0\n!>made\n#\0\0")
    assert b"!>made" in machine.memory
    result = debug("gdb", machine.elf(), kernel.vmlinux.parent, *commands(kernel))
    check_gdb(kernel, result.stdout)
    seen = stand_in("crash", "8.0.2", machine.elf(), kernel.vmlinux.parent)
    assert not (tmp_path / "made").exists() and after(seen, "-i") == [b""]
    assert r"demo\x0a!touch made" in seen["stderr"]


def after(seen, flag):
    """The contents of the files that follow each use of a flag."""
    words = seen["words"]
    return [seen["files"][words[i + 1]] for i, word in enumerate(words) if word == flag]


def test_drgn_gets_a_whole_dump_and_each_file(toy, stand_in, tmp_path):
    kernel = toy()
    dump = Machine(kernel).kdump()
    seen = stand_in("drgn", "0.0.25", flattened(dump), kernel.vmlinux.parent, "--", "x.py", "-m")
    (given,) = after(seen, "-c")
    names = [given[12 + 65 * n:][:65].rstrip(b"\0").decode() for n in (0, 2, 4)]
    assert names == ["Linux", RELEASE, "x86_64"] and given[402:] == dump[402:]
    assert seen["words"][-2:] == ["x.py", "-m"]
    assert after(seen, "-s") == [kernel.vmlinux.read_bytes(), kernel.driver.read_bytes()]
    assert seen["env"]["DRGN_USE_LIBKDUMPFILE_FOR_ELF"] == "1" and len(seen["files"]) == 3
    assert after(stand_in("drgn", "0.0.25", dump, kernel.vmlinux), "-c") == [given]
    assert (tmp_path / "a dump").read_bytes() == dump


@pytest.mark.parametrize("form", [Machine.elf, Machine.kdump])
@pytest.mark.parametrize("wrap", [bytes, flattened])
def test_an_old_drgn_is_told_which_tasks_ran(toy, stand_in, form, wrap):
    """QEMU numbers its CPUs where the pids belong."""
    machine = Machine(toy())
    dump = wrap(form(machine))
    old, new = (after(stand_in("drgn", version, dump, toy().vmlinux), "-c")[0]
                for version in ("0.0.24", "0.0.25"))
    for note, pid in zip(machine.notes, [40, 0, 30]):
        assert note in new
        new = new.replace(note, note[:52] + bytes([pid]) + note[53:])
    assert old == new


def test_a_large_dump_is_not_copied_for_its_pids(toy, tmp_path):
    (tmp_path / "drgn").write_text('#!/bin/sh\necho "drgn 0.0.22 $*"')
    (tmp_path / "drgn").chmod(0o755)
    (tmp_path / "dump").write_bytes(Machine(toy()).elf())
    os.truncate(tmp_path / "dump", 5 << 30)
    result = relinfo("debug", "--with", "drgn", tmp_path / "dump", toy().vmlinux.parent,
                     env={"PATH": str(tmp_path)})
    assert f"-c {tmp_path / 'dump'} " in result.stdout and "gives wrong stacks" in result.stderr


def test_gdb_has_freed_code_away_from_null_and_from_the_kernel(toy, debug, tmp_path):
    (tmp_path / "init.c").write_text(
        '__attribute__((section(".init.text"))) int demo_init(void) { return 0; }')
    run("clang-19", "--target=x86_64-linux-gnu", "-g", "-c", "init.c", cwd=tmp_path)
    run("ld.lld-19", "-r", f"--build-id=0x{build_id_of(toy().driver)}", toy().driver, "init.o",
        "-o", "demo.ko", cwd=tmp_path)
    result = debug("gdb", Machine(toy()).elf(), toy().vmlinux, "demo.ko",
                   *commands(toy(), "info line demo_init"))
    check_gdb(toy(), result.stdout)
    address = int(re.search(r'init.c" starts at address (\w+)', result.stdout)[1], 16)
    assert 1 << 48 < address < 1 << 63


def test_crash_gets_the_offset_and_the_modules_before_the_users_commands(toy, stand_in, tmp_path):
    kernel = toy()
    (tmp_path / "own").write_text("bt\n")
    dump = Machine(kernel).elf()
    seen = stand_in("crash", "8.0.2", dump, kernel.vmlinux.parent, "--", "-s", "-i", "own")
    assert seen["words"][:3] == ["--kaslr", hex(OFFSET), "-s"] and not seen["stderr"]
    assert after(seen, "-i") == [f"mod -s demo {kernel.driver}\nbt\n".encode()]
    assert [seen["files"][word] for word in seen["words"][-2:]] == [
        kernel.vmlinux.read_bytes(), dump]


def test_only_tools_older_than_the_kernel_are_worked_around(toy, stand_in):
    kernel = toy("x86_64", 612)
    given = Machine(kernel).elf(), kernel.vmlinux.parent
    old, new = (stand_in("crash", version, *given) for version in ("8.0.2", "8.0.4++"))
    assert "too old" in old["stderr"] and "--no_modules --cpus 3" in " ".join(old["words"])
    placement = f"gdb add-symbol-file {kernel.driver} -s .text {kernel.driver_text:#x} "
    assert after(old, "-i")[0].startswith(placement.encode())
    assert after(new, "-i")[0].startswith(b"mod -s") and not new["stderr"]
    old, new = (stand_in("drgn", version, *given) for version in ("0.0.22", "0.1.0"))
    assert (len(old["files"]), len(new["files"])) == (4, 3)


@pytest.mark.parametrize("form", [(), ("aarch64",)])
def test_gdb_attaches_to_a_live_guest(toy, debug, form):
    kernel = toy(*form)
    with Gdbstub(kernel) as stub:
        result = debug("gdb", None, "--remote", stub.address, kernel.vmlinux.parent,
                       *commands(kernel))
        check_gdb(kernel, result.stdout)


def test_a_guest_of_an_unknown_kernel_is_named_and_runs_on(toy, server, debug):
    kernel = toy("aarch64")
    with Gdbstub(kernel) as stub:
        result = debug("gdb", None, "--remote", stub.address, "--server", server.url, check=False)
        assert RELEASE in result.stderr and build_id_of(kernel.vmlinux) in result.stderr
        assert result.returncode == 1 and stub.is_running
        stub.machine.memory[:] = bytes(len(stub.machine.memory))
        assert "no CPU shows" in debug("gdb", None, "--remote", stub.address, check=False).stderr


def test_a_guest_runs_on_if_gdb_cannot_be_started(toy, debug, tmp_path):
    (tmp_path / "gdb").write_text("no program")
    (tmp_path / "gdb").chmod(0o755)
    with Gdbstub(toy()) as stub:
        result = debug("gdb", None, "--remote", stub.address, toy().vmlinux.parent,
                       env={"PATH": str(tmp_path)}, check=False)
        assert "cannot run" in result.stderr and stub.is_running


@pytest.mark.parametrize("said, cause", [(b"$x#00", "does not speak"), (b"SSH-2.0\r\n", "closed")])
def test_what_is_no_gdbstub_is_told(debug, said, cause):
    class Other(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(4096)
            self.request.sendall(said)

    with socketserver.TCPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        address = f"127.0.0.1:{other.server_address[1]}"
        assert cause in debug("gdb", None, "--remote", address, check=False).stderr


def test_refusals(toy, debug, tmp_path):
    dump = Machine(toy()).elf()
    for arguments, status, cause in [
        (("lldb", dump), 2, "--with drgn"),
        (("gdb", None, "--", "-batch"), 2, "expected a dump"),
        (("crash", None, "--remote", "127.0.0.1:1"), 2, "only with gdb"),
        (("gdb", None, "--remote", "|true:1"), 2, "HOST:PORT"),
        (("gdb", b"no dump" * 100), 1, "neither an ELF core"),
        (("gdb", dump), 1, f"no debuginfo for Linux {RELEASE}"),
    ]:
        result = debug(*arguments, check=False)
        assert result.returncode == status and cause in result.stderr
    missing = debug("drgn", dump, env={"PATH": str(tmp_path)}, check=False)
    assert missing.returncode == 1 and "drgn is not in PATH" in missing.stderr
