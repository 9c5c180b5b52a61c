"""relinfo vmcore on Debian's kernels, against what each guest saw of itself before it crashed."""

import json
import re

import pytest

from tests.support.cli import debian_crashes
from tests.support.cli.crash_guest import CRASHER
from tests.support.elf.modules import build_id_of
from tests.support.programs import relinfo, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

# These may wake up between the guest's note and its crash. One is the shell that notes.
RESTLESS = re.compile(r"init|kworker|ksoftirqd|rcu_(preempt|sched)|crasher/(main|spinner)")


def noted_stacks(truth):
    """By pid: the name, and each frame's function and offset. The scheduler's are left out."""
    tasks = re.findall(r"(?m)^task (\d+) (.*)\n((?:\[<.*\n)*)", truth)
    return {int(pid): (name, re.findall(r"\] (\S+)\+(0x\w+)/", stack))
            for pid, name, stack in tasks}


def frames_of(task):
    return [(result["symbol"], hex(result["symbol_offset"])) for result in task["results"]]


def functions_of(task):
    return " ".join(symbol for symbol, _ in frames_of(task))


def check_kernel(answer, truth, folder):
    assert f"Linux version {answer['release']} " in truth
    sections = {(module["name"], name): int(address, 16)
                for module in answer["modules"] for name, address in module["sections"].items()}
    noted = re.findall(r"/sys/module/(\w+)/sections/(\S+):(\w+)", truth)
    assert sections == {(module, name): int(address, 16) for module, name, address in noted}
    names = [module["name"] for module in answer["modules"]]
    assert names == re.findall(r"(?m)^(\w+) .* Live", truth)
    assert answer["modules"][0]["build_id"] == build_id_of(folder / "crasher.ko")
    with open(folder / "vmcore.elf", "rb") as dump:
        assert f"KERNELOFFSET={answer['kernel_offset'][2:]}\n".encode() in dump.read(1 << 16)


def check_crash(answer, folder, place):
    crashed, spinner = answer["tasks"][:2]
    assert (crashed["crashed"], crashed["cpu"], spinner["cpu"]) == (True, 0, 1)
    ending = "crasher_main kthread" if place == "thread" else "crasher_tick call_timer_fn .+"
    # kexec saves the registers of the fault, and QEMU finds the CPU in panic().
    assert re.search(f"(^|panic .* )crasher_sum {ending} ", functions_of(crashed))
    assert spinner["comm"] == "crasher/spinner"
    assert "crasher_spinner kthread" in functions_of(spinner)

    fault = next(result for result in crashed["results"] if result["symbol"] == "crasher_sum")
    text = int(answer["modules"][0]["sections"][".text"], 16)
    lines = run(f"{answer['arch']}-linux-gnu-addr2line", "-fi", "-j.text",
                "-e", folder / "crasher.ko", hex(int(fault["address"], 16) - text)).stdout
    chain = [(name, int(line)) for name, line in re.findall(r"(\w+)\n.*crasher.c:(\d+)", lines)]
    assert [(frame["function"], frame["line"]) for frame in fault["frames"]] == chain
    assert fault["interrupted"] and len(chain) > 1
    assert "item_value(item)" in CRASHER.read_text().splitlines()[chain[-2][1] - 1]
    (report,) = answer["oops"]["reports"]
    assert "NULL pointer" in report["title"] and report["pid"] == crashed["pid"]


def check_sleepers(answer, truth):
    tasks = {task["pid"]: task for task in answer["tasks"]}
    compared = 0
    for pid, (name, noted) in noted_stacks(truth).items():
        if not noted or pid not in tasks and RESTLESS.match(name):
            continue
        # Aliases and inner labels have other names in kallsyms, so entry code goes by its depth.
        entry = sum(symbol.startswith("entry_SYSCALL") for symbol, _ in noted)
        ours = frames_of(tasks[pid])[-len(noted):]
        is_equal = ours[:len(noted) - entry] == noted[:len(noted) - entry]
        assert is_equal or RESTLESS.match(name) or tasks[pid]["state"] == "R", (name, ours, noted)
        compared += is_equal
    assert compared > 40


def check(folder, place, *source):
    truth = (folder / "truth.txt").read_text()
    answer, *others = (
        json.loads(relinfo("vmcore", folder / f"vmcore.{form}", *source, "--all", "--json").stdout)
        for form in ["elf", "kdump", "flat"])
    assert others == [answer, answer] and answer["warnings"] == []
    assert {task["end"] for task in answer["tasks"]} == {"outermost"}
    check_kernel(answer, truth, folder)
    check_crash(answer, folder, place)
    check_sleepers(answer, truth)
    log = relinfo("vmcore", "--log", folder / "vmcore.kdump").stdout.splitlines()
    assert "\n".join(log[-500:]) in (folder / "console.log").read_text() and len(log) > 500


@pytest.mark.parametrize("series, arch", [("6.1", "amd64"), ("6.12", "amd64"), ("6.1", "arm64")])
def test_dumps_show_what_the_guest_saw(serve, series, arch):
    folders = {place: debian_crashes.crashed(series, arch, place) for place in ["thread", "timer"]}
    server = serve("--disable-search", debian_crashes.debug_package(series, arch),
                   *(folder / "crasher.ko" for folder in folders.values()), wait=False)
    for place, folder in folders.items():
        check(folder, place, "--server", server.url)


def test_kexec_dumps_show_it_too_when_filtered(serve):
    folder = debian_crashes.crashed("6.1", "amd64", memory=448, by_kexec=True)
    server = serve("--disable-search", debian_crashes.debug_package("6.1", "amd64"),
                   folder / "crasher.ko", wait=False)
    check(folder, "thread", "--server", server.url)
