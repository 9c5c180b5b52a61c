"""relinfo oops --report."""

import os
import pty
import re
import shutil
import subprocess
from functools import cache
from types import SimpleNamespace

import pytest

from tests.support.inspector import faults
from tests.support.inspector.symbolizer import functions_named
from tests.support.programs import RELINFO, relinfo

TITLE = "BUG: kernel NULL pointer dereference, address: 0000000000000018"
LINE = next(
    number for number, text in enumerate(faults.SOURCE.read_text().splitlines(), 1)
    if "the first fault" in text
)


@pytest.fixture(scope="module")
def crash(tmp_path_factory):
    """A kernel built in a tree whose own path has a folder called kernel."""
    root = tmp_path_factory.mktemp("home") / "kernel/linux"
    (root / "mm").mkdir(parents=True)
    source = shutil.copy(faults.SOURCE, root / "mm")
    cpu = faults.CPUS["x86_64"]
    kernel = faults.build(root, cpu, source=source)

    @cache
    def at(function):
        return f"{function}+0x1/{functions_named(kernel, function)[0][1]:#x}"

    def trace(*functions):
        return "Call Trace:\n <TASK>\n" + "".join(f" {at(f)}\n" for f in functions) + " </TASK>\n"

    def task(name, state, pid, function):
        return f"task:{name:16}state:{state} stack:0     pid:{pid}   ppid:2\n" + trace(function)

    end = "---[ end trace 0000000000000000 ]---\n"
    warning = f"WARNING: CPU: 0 PID: 7 at mm/faults.c:1 {at('read_bit')}\n{faults.TASK}\n"
    oops = faults.oops_of(faults.observe(kernel, cpu)[0], cpu).replace(end, "")
    log = "".join([
        (warning + trace("start") + end) * 30,
        "sysrq: Show State\n",
        *(task(f"idle/{n}", "I", 100 + n, "read_group") for n in range(300)),
        task("stuck", "D", 999, "read_union"),
        oops,
        f"Call Trace:\n <IRQ>\n {at('read_element')}\n ? {at('write_grid')}\n </IRQ>\n <TASK>\n",
        f" lost+0x1/0x20 [absent]\n lost+0x2/0x20 [absent]\n {at('start')}\n </TASK>\n{end}",
        "Kernel panic - not syncing: Fatal exception in interrupt\n",
    ])
    return SimpleNamespace(root=root, kernel=kernel, log=log, oops=oops)


def report(crash, *flags):
    return relinfo("oops", "--report", *flags, input=crash.log).stdout


def test_it_leads_with_the_fatal_report_and_says_why(crash):
    lead = report(crash, crash.kernel).partition("\n--- ")[0]
    assert lead.startswith(f"{TITLE}\n  fatal, in sh (pid 7), CPU 0, Linux 6.12.0-demo, log line ")
    for expected in (
        r"  item was NULL, and item->value was read\.",
        rf"  In read_member at mm/faults\.c:{LINE}",
        rf"  > +{LINE} \| {' ' * 8}int value = item->value; .*",
        r"    int error = -22 +rsi, in read_member",
        r"  > \+0x0 +(\w\w )+ +mov\w+ 0x18\(%rdi\), %\w+",
        r" .* rsi ffffffffffffffea .*",
    ):
        assert re.search(f"^{expected}$", lead, re.M), expected


def test_a_stack_has_its_marks_and_one_note_for_each_cause(crash):
    text = report(crash, crash.kernel)
    stack = re.search(r"  Stack\n(.*?)\n\n", text, re.S)[1]
    assert [line.split()[0] for line in stack.splitlines()] == [
        "<IRQ>", "read_member+0x0", "read_element+0x1",
        "<TASK>", "lost+0x1/0x20", "lost+0x2/0x20", "start+0x1", "...",
    ]
    assert stack.count("[absent] [1]") == 2
    assert len(re.findall(r"^  \[1\] .*absent", text, re.M)) == 1


def test_repeats_and_sleeping_tasks_do_not_drown_it(crash):
    text = report(crash, crash.kernel)
    assert len(text.splitlines()) < 80
    assert text.count("WARNING:") == 1 and "and 29 more like it" in text
    assert re.search(r"blocked +stuck .* read_union.*\n +asleep +idle/0 and 299 more", text)
    assert text.index(TITLE) < text.index("then: Kernel panic") < text.index("WARNING:")


def test_all_leaves_nothing_out(crash):
    text = report(crash, "--all", crash.kernel)
    assert text.count("WARNING:") == 30 and "? write_grid+0x1" in text
    assert "(300 in all), asleep" in text


def test_a_server_gives_the_source_or_the_report_says_that_it_has_none(crash, serve):
    with_sources = serve("-F", crash.kernel, "--source-root", crash.root)
    served, local = report(crash, "--server", with_sources.url), report(crash, crash.kernel)
    assert served.partition("  [1]")[0] == local.partition("  [1]")[0]

    # The file is on this disk too, but a server's paths are not ours.
    without = serve("-F", crash.kernel)
    text = report(crash, "--server", without.url)
    assert "no source: the server does not have it" in text and "the first fault" not in text


def test_a_relative_path_is_asked_for_as_in_a_distributions_kernel(crash, serve, tmp_path):
    kernel = faults.build(
        tmp_path, faults.CPUS["x86_64"], "clang-19", "-fdebug-compilation-dir=.",
        f"-fdebug-prefix-map={crash.root}=.", source=crash.root / "mm/faults.c",
    )
    server = serve("-F", kernel, "--source-root", crash.root)
    text = relinfo("oops", "--report", "--server", server.url, input=crash.oops).stdout
    assert " at mm/faults.c:" in text and "the first fault" in text


def on_a_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [RELINFO, "oops", *arguments], stdout=theirs,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment},
    ), open(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        output = b""
        try:
            while more := terminal.read(4096):
                output += more
        except OSError:  # how Linux ends a terminal's output
            pass
    return output.decode().replace("\r\n", "\n")


def test_a_terminal_gets_the_report_and_a_pipe_the_list(crash, tmp_path):
    log = tmp_path / "log"
    log.write_text(crash.oops.replace("Comm: sh", "Comm: s\x07\x9bh"))
    files = crash.kernel, log
    as_report, as_list = relinfo("oops", "--report", *files).stdout, relinfo("oops", *files).stdout
    assert as_list.startswith("RIP: 0010:read_member+0x0/")
    assert as_report.replace("\n", "").isprintable()

    coloured = on_a_terminal(*files)
    assert coloured != as_report == re.sub("\033\\[[0-9;]*m", "", coloured)
    assert on_a_terminal(*files, NO_COLOR="1") == as_report
    assert on_a_terminal("--plain", *files) == as_list
    assert "--plain goes" in relinfo("oops", "--plain", "--all", *files, check=False).stderr


def test_an_address_beside_the_stack_is_shown_even_if_no_file_is_known(crash):
    log = (f"Internal error: Oops: 96000004 [#1] SMP\n{faults.TASK}\npc : fell+0x4/0x10 [gone]\n"
           "lr : pushed+0x8/0x20 [gone]\nCall trace:\n fell+0x4/0x10 [gone]\n")
    assert "lr : pushed+0x8/0x20" in relinfo("oops", "--report", crash.kernel, input=log).stdout
