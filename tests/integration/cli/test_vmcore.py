"""relinfo vmcore, on dumps of a toy kernel."""

import functools
import json
import os
import struct
import sys

import pytest

from tests.support.cli import dump_files
from tests.support.cli.dump_files import PAGE, flattened, log_text
from tests.support.cli.toy_kernel import LOG, OFFSET, RELEASE, SECRET, Machine, ToyKernel
from tests.support.elf.modules import build_id_of
from tests.support.programs import RELINFO, relinfo, run
from tests.support.service.relay import Relay

ASLEEP = "schedule worker ret_from_fork"
TASKS = [
    (30, "culprit", 2, "R", "stop_cpu panic probe ret_from_fork"),
    (40, "spinner", 0, "R", "stop_cpu worker ret_from_fork"),
    (0, "init_task", 0, "R", ASLEEP),
    (1, "init", 2, "S", ASLEEP),
    (20, "server", 0, "S", ASLEEP),
    (21, "helper", 2, "D", "schedule probe worker ret_from_fork"),
    (50, "zom\033bie", 0, "Z", ""),
]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return functools.cache(lambda *form: ToyKernel(tmp_path_factory.mktemp("toy"), *form))


@pytest.fixture(scope="module")
def server(toy, serve_shared):
    return serve_shared(toy().vmlinux.parent)


@pytest.fixture
def vmcore(tmp_path):
    def ask(dump, *arguments, **options):
        (tmp_path / "vmcore").write_bytes(dump)
        return relinfo("vmcore", tmp_path / "vmcore", *arguments, encoding="utf-8", **options)

    return ask


@pytest.fixture
def findings(vmcore):
    def ask(kernel, dump):
        return json.loads(vmcore(dump, kernel.vmlinux.parent, "--all", "--json").stdout)

    return ask


def tasks_of(answer):
    return [(task["pid"], task["comm"], task["cpu"], task["state"],
             " ".join(result.get("symbol", "?") for result in task["results"]))
            for task in answer["tasks"]]


def task_of(answer, pid):
    return next(task for task in answer["tasks"] if task["pid"] == pid)


FORMS = {
    "QEMU's ELF": lambda machine: machine.elf(),
    "kexec's ELF": lambda machine: machine.elf(with_addresses=True),
    "flattened ELF": lambda machine: flattened(machine.elf()),
    "flattened": lambda machine: flattened(machine.kdump()),
    "makedumpfile's": lambda machine: machine.kdump(release=RELEASE),
    **{name: functools.partial(Machine.kdump, compression=name) for name in dump_files.COMPRESSORS},
}


@pytest.mark.parametrize("cpu", ["x86_64", "aarch64"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_dump_gives_every_task(toy, findings, cpu, form):
    kernel = toy(cpu)
    answer = findings(kernel, FORMS[form](Machine(kernel, by_kexec=form.startswith(("ke", "ma")))))
    assert tasks_of(answer) == TASKS and answer["warnings"] == []
    assert [task["crashed"] for task in answer["tasks"]] == [True] + [False] * 6
    assert [task["end"] for task in answer["tasks"]] == ["outermost"] * 6 + ["no_stack"]
    assert (answer["release"], answer["build_id"], answer["arch"], answer["kernel_offset"]) == (
        RELEASE, build_id_of(kernel.vmlinux), cpu, hex(OFFSET))
    (report,) = answer["oops"]["reports"]
    assert "NULL pointer" in report["title"] and "Fatal exception" in report["panic"]
    halted, _, probe, _ = answer["tasks"][0]["results"]
    assert [frame["function"] for frame in halted["frames"]] == ["halt", "stop_cpu"]
    assert halted["frames"][0]["line"] == kernel.halt_line
    assert (probe["module"], probe["frames"][0]["line"]) == ("demo", kernel.call_line)


def test_qemu_writes_arm64_in_larger_pages_and_names_no_machine(toy, findings):
    kernel = toy("aarch64")
    assert tasks_of(findings(kernel, Machine(kernel).kdump("Unknown", block=65536))) == TASKS


@pytest.mark.parametrize("form", [("x86_64", 61), ("x86_64", 612), ("x86_64", 614), ("riscv64",)])
def test_each_struct_module_gives_ids_and_sections(toy, findings, form):
    kernel = toy(*form)
    sections = {".text": kernel.driver_text, ".note.gnu.build-id": kernel.at["driver_note"],
                ".init.text": kernel.driver_text + 4}
    assert findings(kernel, Machine(kernel).elf(with_addresses=True))["modules"] == [{
        "name": "demo", "build_id": build_id_of(kernel.driver),
        "sections": {name: hex(address) for name, address in sections.items()},
    }]


def test_another_cpu_is_told_what_is_missing(toy, vmcore):
    kernel = toy("riscv64")
    dump = Machine(kernel).elf(with_addresses=True)
    assert vmcore(dump, "--log").stdout == log_text(kernel.log())
    text = vmcore(dump, kernel.vmlinux, kernel.driver).stdout
    assert "modules (1): demo" in text and "BUG: kernel NULL pointer" in text
    assert "backtraces: they are read only for x86_64 and aarch64, not for riscv64" in text


@pytest.mark.parametrize("write_log", [
    dump_files.printk_rings, functools.partial(dump_files.printk_rings, fits_exactly=True),
    dump_files.printk_records, functools.partial(dump_files.printk_records, name="log"),
])
def test_the_log_needs_no_debuginfo(toy, vmcore, write_log):
    result = vmcore(Machine(toy(), write_log=write_log).elf(), "--log")
    assert (result.stdout, result.stderr) == (log_text(toy().log()), "")


def test_a_damaged_log_gives_its_other_records_and_cannot_steer_the_terminal(toy, vmcore):
    machine = Machine(toy())
    machine.write(machine.virtual + LOG + 128 + 29 * 24, bytes(8))
    machine.memory = machine.memory.replace(b"swordfish", b"\033[2Jdfish")
    result = vmcore(machine.elf(), "--log")
    assert result.stdout.startswith("[    0.000001] audit: the password is \\x1b[2J")
    assert "1 of the log's records cannot be read" in result.stderr


def test_text_has_the_report_and_then_the_crashed_task_alone(toy, vmcore):
    text = vmcore(Machine(toy()).elf(), toy().vmlinux.parent).stdout
    report, backtrace = text.split("culprit (pid 30), crashed on CPU 2\n")
    assert "BUG: kernel NULL pointer dereference" in report and "log line 6" in report
    assert [line.split()[0].split("+")[0] for line in backtrace.splitlines()] == [
        "halt", "stop_cpu", "panic", "probe", "ret_from_fork"]


def test_equal_stacks_are_grouped(toy, vmcore):
    text = vmcore(Machine(toy()).elf(), toy().vmlinux.parent, "--all").stdout
    assert "2 tasks, state S\n  init (pid 1), server (pid 20)\n    schedule+" in text
    assert "helper (pid 21), state D\n" in text and "spinner (pid 40), running on CPU 0\n" in text
    assert "zom\\x1bbie (pid 50), state Z\n    no frames: it has exited" in text


def test_a_kernel_that_has_not_panicked_shows_what_runs(toy, vmcore):
    machine = Machine(toy())
    machine.write(toy().at["panic_cpu"], struct.pack("<i", -1))
    answer = json.loads(vmcore(machine.elf(), toy().vmlinux.parent, "--json").stdout)
    assert tasks_of(answer) == [TASKS[1], TASKS[0]]
    assert not any(task["crashed"] for task in answer["tasks"])


@pytest.mark.parametrize("flags", [["--all"], ["--all", "--json"]])
def test_a_server_gives_what_files_do(toy, server, vmcore, flags):
    dump = Machine(toy()).elf()
    here = vmcore(dump, toy().vmlinux.parent, "--no-report", *flags).stdout
    assert vmcore(dump, "--server", server.url, "--no-report", *flags).stdout == here
    assert vmcore(dump, "--no-report", *flags, env={"DEBUGINFOD_URLS": server.url}).stdout == here


@pytest.mark.parametrize("flags", [[], ["--no-report"]])
def test_a_server_is_sent_no_memory_and_sends_no_dwarf(toy, serve, vmcore, flags):
    """The module is at hand, and vmlinux only on the server."""
    with Relay(serve(toy().vmlinux).port) as relay:
        result = vmcore(Machine(toy()).elf(), toy().driver, "--server", relay.url, "--all",
                        "--json", *flags)
        sent = relay.sent.decode()
    assert tasks_of(json.loads(result.stdout)) == TASKS
    assert ("NULL pointer" in sent) == (not flags)
    assert not any(word in sent for word in [SECRET, "helper", "/debuginfo", "/executable"])
    assert f"{toy().at['helper_stack']:x}"[:-3] not in sent


def test_the_report_takes_the_loaded_build_of_a_module(toy, vmcore, tmp_path):
    other = toy().driver.read_bytes().replace(bytes.fromhex(build_id_of(toy().driver)), b"x" * 20)
    (tmp_path / "demo.ko").write_bytes(other)
    result = vmcore(Machine(toy()).elf(), tmp_path / "demo.ko", toy().vmlinux.parent, "--json")
    assert json.loads(result.stdout)["oops"]["results"][0]["build_id"] == build_id_of(toy().driver)


def test_a_package_will_do(toy, vmcore, tmp_path):
    run("tar", "-czf", tmp_path / "kernel.tar.gz", "-C", toy().vmlinux.parent, ".")
    result = vmcore(Machine(toy()).elf(), tmp_path / "kernel.tar.gz", "--all", "--json")
    assert tasks_of(json.loads(result.stdout)) == TASKS


def test_a_module_without_its_file_is_named(toy, vmcore):
    answer = json.loads(vmcore(Machine(toy()).elf(), toy().vmlinux, "--json").stdout)
    result = answer["tasks"][0]["results"][2]
    assert result["module"] == "demo" and build_id_of(toy().driver) in result["error"]
    assert f"    {result['address']} [demo]" in vmcore(Machine(toy()).elf(), toy().vmlinux).stdout


def test_a_module_without_a_build_id_is_named(toy, findings):
    machine = Machine(toy())
    machine.write(toy().at["driver_note"], bytes(16))
    answer = findings(toy(), machine.elf())
    assert answer["warnings"] == ["the build id of module demo cannot be read"]
    result = answer["tasks"][0]["results"][2]
    assert (result["module"], result["build_id"]) == ("demo", None)
    assert "does not give this module's build id" in result["error"]


def test_an_old_kernel_is_found_by_its_release_and_checked(toy, server, vmcore):
    machine = Machine(toy())
    del machine.info["BUILD-ID"]
    result = vmcore(machine.elf(), "--server", server.url, "--all", "--json")
    assert tasks_of(json.loads(result.stdout)) == TASKS
    machine.info["SYMBOL(init_uts_ns)"] = f"{toy().at['init_uts_ns'] + 64:x}"
    result = vmcore(machine.elf(), "--server", server.url, check=False)
    assert result.returncode == 1 and f"another build of Linux {RELEASE}" in result.stderr


@pytest.mark.parametrize("release", [RELEASE, "9.9.9"])
def test_an_unknown_kernel_is_named(toy, server, vmcore, release):
    machine = Machine(toy())
    machine.info.update({"OSRELEASE": release, "BUILD-ID": "ab" * 20})
    for source in ["--server", server.url], [toy().vmlinux], []:
        result = vmcore(machine.elf(), *source, check=False)
        assert result.returncode == 1 and not result.stdout
        assert f"Linux {release} (x86_64, build id {'ab' * 20})" in result.stderr
        assert source or "give its vmlinux or debug package" in result.stderr
        assert ("another build" in result.stderr) == bool(source and release == RELEASE)


@pytest.mark.parametrize("form", ["QEMU's ELF", "kexec's ELF", "plain", "zlib", "flattened ELF"])
def test_a_truncated_dump_gives_no_zeros_for_what_it_lacks(toy, findings, form):
    machine = Machine(toy())
    dump = FORMS[form](machine)[:-10 if form == "zlib" else 8 - PAGE]
    if form == "flattened ELF":
        dump = flattened(machine.elf()[:8 - PAGE])[:-16]
    answer = findings(toy(), dump)
    assert tasks_of(answer) == [task if task[0] != 1 else (*task[:4], "") for task in TASKS]
    assert task_of(answer, 1)["end"] == "no_registers"
    assert "truncated" in answer["warnings"][0] and "past the end" in answer["warnings"][1]


@pytest.mark.parametrize("form", ["elf", "kdump"])
def test_a_filtered_dump_names_what_it_lacks(toy, findings, form):
    machine = Machine(toy())
    page = machine.physical("init_stack")
    dump = machine.elf(left_out=page) if form == "elf" else machine.kdump(left_out=[page])
    answer = findings(toy(), dump)
    assert tasks_of(answer) == [task if task[0] != 1 else (*task[:4], "") for task in TASKS]
    assert answer["warnings"] == [
        "pages that are needed were filtered out of the dump, "
        f"the first at {toy().at['init_stack'] + 16:#x}"]


def test_without_run_queues_the_crashed_task_is_found_in_the_list(toy, vmcore):
    machine = Machine(toy())
    machine.write(toy().at["__per_cpu_offset"], bytes(24))
    answer = json.loads(vmcore(machine.elf(), toy().vmlinux.parent, "--json").stdout)
    assert tasks_of(answer) == TASKS[:1] and answer["tasks"][0]["crashed"]
    assert answer["warnings"] == ["the run queue cannot be read for 3 of 3 CPUs"]


def test_a_dump_without_its_log_still_gives_its_tasks(toy, findings):
    answer = findings(toy(), Machine(toy()).kdump(left_out=[LOG]))
    assert tasks_of(answer) == TASKS and answer["oops"] is None
    assert answer["warnings"][0].startswith("no log: ")


@pytest.mark.parametrize("target, reason", [
    ("init", "it loops"), ("areas", "does not lead back"), (0, "cannot be read"),
    (0x1000, "cannot be read"), (0xDEAD_0000_0000_0100, "cannot be read"),
])
def test_a_broken_list_is_read_from_both_ends(toy, findings, target, reason):
    machine, at, link = Machine(toy()), toy().at, 64
    machine.redirect("server", at["culprit"] + link, at[target] + link if target in at else target)
    answer = findings(toy(), machine.elf())
    assert tasks_of(answer) == TASKS
    (warning,) = answer["warnings"]
    assert "the list of tasks is broken" in warning and reason in warning


def test_lists_of_threads_that_overlap_are_not_read_again_and_again(toy, findings):
    machine, at = Machine(toy()), toy().at
    for name in "init", "culprit", "spinner":
        machine.redirect(name, at[f"{name}_signal"], at["threads"])
    machine.redirect("zombie", at["nobody"], at["threads"])
    answer = findings(toy(), machine.elf())
    assert tasks_of(answer) == TASKS
    (warning,) = answer["warnings"]
    assert "lists of threads overlap" in warning


def test_a_corrupt_stack_ends_with_the_reason(toy, findings):
    machine, records = Machine(toy()), toy().at["init_stack"] + 24
    machine.write(records, struct.pack("<2Q", records, toy().at["in_worker"]))
    task = task_of(findings(toy(), machine.elf()), 1)
    assert task["end"] != "outermost" and task["end_detail"] and len(task["results"]) < 4


def test_a_running_task_without_registers_gets_no_stale_stack(toy, findings):
    machine = Machine(toy())
    del machine.notes[2]
    task = task_of(findings(toy(), machine.elf()), 30)
    assert (task["crashed"], task["results"], task["end"]) == (True, [], "no_registers")


def test_kexecs_notes_skip_cpus(toy, findings):
    """Its copies in memory are lost. CPU 1 is offline, and then CPU 0 has not stopped either."""
    machine = Machine(toy(), by_kexec=True)
    machine.write(toy().at["crash_notes"], bytes(8))
    assert tasks_of(findings(toy(), machine.elf())) == TASKS
    del machine.notes[0]
    assert tasks_of(findings(toy(), machine.elf()))[:2] == [TASKS[0], (*TASKS[1][:4], "")]


def test_an_old_kernels_zombie_is_not_parked(toy, findings):
    machine = Machine(toy())
    machine.write(toy().at["zombie"] + 16, struct.pack("<I", 0x40))
    assert task_of(findings(toy(), machine.elf()), 50)["state"] == "Z"


@pytest.mark.parametrize("state, is_placed", [(0, False), (1, True), (2, False)])
def test_init_code_is_placed_only_while_its_module_loads(toy, server, vmcore, state, is_placed):
    """That of a module which is being removed was freed long ago."""
    machine = Machine(toy())
    machine.write(toy().at["driver"], struct.pack("<I", state))
    with Relay(server.port) as relay:
        vmcore(machine.elf(), "--server", relay.url, "--no-report")
        assert (b".init.text" in relay.sent) == is_placed


def changed(dump, offset, number):
    return dump[:offset] + struct.pack("<I", number) + dump[offset + 4:]


@pytest.mark.parametrize("make, reason", [
    (lambda machine: b"", "neither an ELF core nor a kdump file"),
    (lambda machine: machine.kernel.vmlinux.read_bytes(), "neither an ELF core"),
    (lambda machine: machine.elf()[:300], "truncated within its notes"),
    (lambda machine: machine.kdump()[:5000], "truncated before its first page"),
    (lambda machine: machine.elf().replace(b"VMCOREINFO", b"VMCOREINF0"), "no VMCOREINFO"),
    (lambda machine: flattened(b"")[:4096] + b"\x80" * 32, "record at offset 4096 is malformed"),
    (lambda machine: changed(machine.kdump(), 4 * PAGE + 32, 3 * PAGE), "descriptor 1 is corrupt"),
    (lambda machine: changed(machine.elf(), 52, 64), "ELF header is cut off or malformed"),
    (lambda machine: changed(machine.kdump(), 440, 1 << 30), "Invalid diskdump header"),
    (lambda machine: machine.elf().replace(b"PAGESIZE=4096", b"PAGESIZE=0000"), "PAGESIZE"),
])
def test_what_is_no_dump_is_refused(toy, vmcore, make, reason):
    result = vmcore(make(Machine(toy())), "--log", check=False)
    assert result.returncode == 1 and reason in result.stderr


@pytest.mark.parametrize("form", ["QEMU's ELF", "zlib", "flattened"])
@pytest.mark.parametrize("command", ["info", "oops", "symbolize"])
def test_other_commands_point_to_this_one(toy, tmp_path, form, command):
    (tmp_path / "dump").write_bytes(FORMS[form](Machine(toy())))
    result = relinfo(command, tmp_path / "dump", check=False)
    assert result.returncode == 1 and "which relinfo vmcore reads" in result.stderr


def test_a_dump_of_a_terabyte_costs_no_more_memory(toy, tmp_path):
    def peak_kib(size):
        dump = bytearray(Machine(toy()).elf())
        struct.pack_into("<2Q", dump, 64 + 56 + 32, size, size)
        (tmp_path / "dump").write_bytes(dump)
        os.truncate(tmp_path / "dump", size + len(dump))
        script = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
                  "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        lines = run(sys.executable, "-c", script, RELINFO, "vmcore", "--all", "--json",
                    tmp_path / "dump", toy().vmlinux.parent).stdout.splitlines()
        assert tasks_of(json.loads(lines[0])) == TASKS
        return int(lines[1])

    assert peak_kib(1 << 40) < peak_kib(1 << 20) + 2048
