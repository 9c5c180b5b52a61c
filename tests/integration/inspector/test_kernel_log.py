"""How POST /oops reads a log: its reports, their dumps and stacks, and what each address is."""

import gzip
import json
import lzma
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.support.inspector.log_samples import DUMPS, KINDS, TASK, TRACE, lines_of
from tests.support.inspector.symbolizer import build_kernel, functions_named
from tests.support.programs import relinfo

REAL_LOG = Path(__file__).parents[2] / "fixtures/oops/debian-6.12.log"
OOPS = lines_of(DUMPS["x86_64"].log)
WARNING = lines_of(f"WARNING: CPU: 0 PID: 3 at a.c:3 w+0x8/0x40\n"
                   "CPU: 0 PID: 3 Comm: cat Not tainted 6.1.0 #1\nRIP: 0010:w+0x8/0x40\n"
                   f"RBP: 00000000000000aa R08: 00000000000000bb\n{TRACE}")


@pytest.fixture(scope="module")
def server(tmp_path_factory, serve_shared):
    """It has no files: all of this is told by the log alone."""
    return serve_shared("-F", tmp_path_factory.mktemp("empty"), "--max-addresses=1000")


def read(server, lines):
    return server.api("/oops", "\n".join(lines))


def frames(stack):
    return [index for segment in stack["segments"] for index in segment["results"]]


def task(place):
    return place["comm"], place["pid"], place["cpu"]


def test_a_real_log_is_split_into_its_reports(server):
    lines = REAL_LOG.read_text().splitlines()
    answer = read(server, lines)
    warning, sysrq, oops = answer["reports"]
    assert [(r["kind"], r["fatal"], task(r)) for r in answer["reports"]] == [
        ("warning", False, ("crasher/main", 158, 0)),
        ("sysrq", False, (None, None, None)),
        ("oops", True, ("swapper/0", 0, 0)),
    ]
    for report in answer["reports"]:
        assert report["release"] == "6.12.122+deb12-cloud-amd64"
        assert lines[report["log_line"] - 1].partition("] ")[2] == report["title"]
    assert warning["message"] == "crasher: total is 126"
    assert [(s["comm"], s["pid"]) for s in sysrq["stacks"]] == [
        ("init", 1), ("kthreadd", 2), ("crasher/waiter", 161),
    ]
    assert (sysrq["registers"], sysrq["pc_result"]) == ({}, None)

    assert oops["panic"] == "Kernel panic - not syncing: Fatal exception in interrupt"
    assert oops["fault_address"] == "0x18"
    assert (oops["registers"]["rdx"], oops["registers"]["rax"]) == ("0x0", "0x126")
    results = answer["results"]
    assert "RIP: 0010:crasher_sum+0x30/0x70" in results[oops["pc_result"]]["text"]
    [stack] = oops["stacks"]
    segments = stack["segments"]
    assert [(s["mark"], results[s["results"][0]]["text"].split()[2]) for s in segments] == [
        ("IRQ", "crasher_tick+0x18/0x30"), ("TASK", "asm_sysvec_apic_timer_interrupt+0x1a/0x20"),
    ]
    starts = [report["log_line"] for report in answer["reports"]]
    assert [(r["log_line"], r["report"]) for r in results] == [
        (number, sum(start <= number for start in starts) - 1)
        for number, line in enumerate(lines, 1) if "+0x" in line
    ]


UNAMES = {
    "arm64": "aarch64", "powerpc": "ppc64le", "s390": "s390x", "riscv": "riscv64",
    "loongarch": "loongarch64", "microblaze": "microblazeel",
}


@pytest.mark.parametrize("cpu", DUMPS)
def test_each_cpus_oops_is_one_report(server, cpu):
    dump = DUMPS[cpu]
    answer = read(server, lines_of(dump.log))
    [report] = answer["reports"]
    assert (report["kind"], report["fatal"], task(report)[:2]) == ("oops", True, ("sh", 7))
    assert "warning" not in report
    assert report["arch"] == UNAMES.get(cpu, cpu.split()[0])
    assert report["fault_address"] == (dump.fault and hex(dump.fault))
    assert {name: report["registers"].get(name) for name in dump.registers} == {
        name: None if value is None else hex(value) for name, value in dump.registers.items()
    }
    trapping = " ".join(item["bytes"] for item in report["code"] if item["trapping"])
    assert trapping.startswith(dump.code) and bool(trapping) == bool(dump.code)

    meanings = [line.partition(" | ")[2].split() for line in dump.log.strip().splitlines()]
    expected = [(number, *meaning) for number, meaning in enumerate(meanings, 1) if meaning]
    assert expected == [
        (r["log_line"], "call" if r["return_address"] else "pc",
         *([r["address"][2:]] if r["address"] else []))
        for r in answer["results"]
    ]
    assert report["pc_result"] == [meaning[1] for meaning in expected].index("pc")


def check_kind(report, sample):
    title = next(line for line in lines_of(sample.log) if line[0] not in "-=")
    assert (report["kind"], report["title"], report["fatal"]) == (sample.kind, title, sample.fatal)
    assert task(report) == sample.task
    assert report["fault_address"] == (sample.fault and hex(sample.fault))
    assert [(s["title"], s["pid"], len(frames(s))) for s in report["stacks"]] == sample.stacks


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_report(server, name):
    [report] = read(server, lines_of(KINDS[name].log))["reports"]
    check_kind(report, KINDS[name])


def test_reports_that_follow_one_another_stay_apart(server):
    reports = read(server, [line for k in KINDS.values() for line in lines_of(k.log)])["reports"]
    for report, sample in zip(reports, KINDS.values(), strict=True):
        check_kind(report, sample)


def each_line(template):
    return lambda lines: "".join(template.format(line) + "\n" for line in lines)


def json_lines(key, **others):
    return lambda lines: "\n".join(json.dumps({**others, key: line}) for line in lines)


FORMS = {
    "dmesg": each_line("[  812.345678] {}"),
    "dmesg -T": each_line("[Tue Mar  3 10:15:02 2026] {}"),
    "dmesg -x": each_line("kern  :alert : [  812.345678] {}"),
    "dmesg -e": each_line("[  +0.000012] {}"),
    "dmesg -d": each_line("[  812.345678 <    0.000012>] {}"),
    "dmesg iso": each_line("2026-03-03T10:15:02,123456+01:00 {}"),
    "pstore": each_line("<4>[  812.345678][ T1234] {}"),
    "android": each_line("<4>[  812.345678] [1:             sh:    7] {}"),
    "kmsg": each_line("4,1021,812345678,-,caller=T7;{}"),
    "netconsole": each_line("6.1.0,4,1021,812345678,-;{}"),
    "netconsole to syslog": each_line("Mar  3 10:15:02 10.0.0.7 {}"),
    "journalctl": each_line("Mär 03 10:15:02 pc kernel: {}"),
    "journalctl monotonic": each_line("[  812.345678] pc kernel: {}"),
    "syslog": each_line("2026-03-03T10:15:02.123456+01:00 pc kernel: [812.345678] {}"),
    "openwrt": each_line("Tue Mar  3 10:15:02 2026 kern.alert kernel: [  812.345678] {}"),
    "ci": each_line("2026-03-03T10:15:02.1234567Z {}"),
    "grep": each_line("console.log:12:[  812.345678] {}"),
    "mail": each_line("> > {}"),
    "journalctl json": json_lines("MESSAGE", _CMDLINE="BUG: not this", PRIORITY="4"),
    "docker": lambda lines: json_lines("log", stream="stdout")(line + "\r\n" for line in lines),
    "json string": lambda lines: json.dumps({"dmesg": "\n".join(lines)}).replace("/", "\\/"),
    "json cut short": lambda lines: json.dumps({"dmesg": "\n".join(lines)})[:-2],
    "json array": json.dumps,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_prefix_or_wrapping_changes_no_report(server, form):
    lines = [*lines_of(DUMPS["s390"].log), *lines_of(KINDS["kasan"].log), *OOPS]
    reports = server.api("/oops", FORMS[form](lines).encode())["reports"]
    assert [report["kind"] for report in reports] == ["oops", "kasan", "oops"]
    assert reports == read(server, lines)["reports"]


@pytest.mark.parametrize("paste", [
    lambda lines: "".join(f"[  812.345678] {line}" for line in lines),
    lambda lines: json.dumps([{"level": "warn", "message": line} for line in lines], indent=2),
    lambda lines: "\n\n".join(lines),
    lambda lines: "\n".join(lines).replace("<8b> 47", "\n<8b>\n47"),
], ids=["no line ends", "indented json", "double spaced", "wrapped code"])
def test_a_log_with_other_line_ends_has_the_same_report(server, paste):
    [plain], [pasted] = read(server, OOPS)["reports"], read(server, [paste(OOPS)])["reports"]
    for key in "title", "comm", "fault_address", "registers", "code", "pc_result":
        assert pasted[key] == plain[key]


def test_caller_ids_untangle_two_reports(server):
    first, second = ([f"[ 8.1][{caller}] {line}" for line in lines]
                     for caller, lines in (("  T7", OOPS), ("  C0", WARNING)))
    mixed = [line for pair in zip(first, second) for line in pair] + first[len(second):]
    answer = read(server, mixed)
    oops, warning = answer["reports"]
    assert (task(oops), oops["registers"]["rbp"]) == (("sh", 7, 1), "0x5")
    assert (task(warning), warning["registers"]["rbp"]) == (("cat", 3, 0), "0xaa")
    assert all(r["report"] == ("C0]" in r["text"]) for r in answer["results"])
    assert [len(frames(stack)) for r in (oops, warning) for stack in r["stacks"]] == [1, 1]


def test_without_caller_ids_mixed_registers_are_left_out(server):
    for shift in range(3):
        mixed = OOPS[:shift] + [line for pair in zip(OOPS[shift:], WARNING) for line in pair]
        reports = read(server, mixed)["reports"]
        assert any("mixed" in report.get("warning", "") for report in reports)
        assert all((r["registers"], r["code"], r["pc_result"]) == ({}, [], None) for r in reports)


def test_other_cpus_answer_into_the_report_that_asked(server):
    lines = lines_of(KINDS["rcu stall"].log)
    log = [f"[ 8.1][ C{int(2 <= n < 8)}] {line}" for n, line in enumerate(lines)]
    [report] = read(server, log)["reports"]
    check_kind(report, KINDS["rcu stall"])


@pytest.mark.parametrize("heading, is_own", [
    ("rcu: INFO: rcu_sched self-detected stall on CPU", True),
    ("BUG: KASAN: use-after-free in f+0x10/0x40", False),
])
def test_interrupted_registers_are_the_reports_own_only_in_a_stall(server, heading, is_own):
    [report] = read(server, [
        heading, TASK, "Call Trace:", "<NMI>", "n+0x8/0x40", "</NMI>", "<TASK>",
        "RIP: 0010:spin+0x8/0x40", "Code: f3 90 <eb> fc", "RAX: 0000000000000001", "g+0x8/0x40",
    ])["reports"]
    assert (report["registers"] == {"rax": "0x1"}) == bool(report["code"]) == is_own
    assert (report["pc_result"] is not None) == is_own
    assert [(s["mark"], len(s["results"])) for s in report["stacks"][0]["segments"]] == [
        ("NMI", 1), ("TASK", 2),
    ]


def test_a_panic_makes_only_its_cause_fatal(server):
    blames = "Kernel panic - not syncing: kernel: panic_on_warn set ..."
    spaced = blames.replace(" ", "  ", 1)
    for panic, cause in (
            (blames, blames), (spaced, spaced), ("Kernel panic - not syncing: IO-APIC", None)):
        reports = read(server, [*WARNING, *WARNING, panic, TASK, TRACE])["reports"]
        assert [(r["fatal"], r["panic"]) for r in reports] == [
            (False, None), (bool(cause), cause), (True, panic),
        ]


def test_a_silence_or_an_older_part_of_pstore_ends_a_report(server):
    for last, count in ("[ 9.0] g+0x8/0x40", 1), ("[ 99.0] g+0x8/0x40", 2), (
            "Panic#1 Part2\n[ 8.0] g+0x8/0x40", 2):
        log = ["Panic#1 Part1", "[ 8.1] BUG: bad", "[ 8.1] Call Trace:", "[ 8.1] f+0x8/0x40", last]
        assert len(read(server, log)["reports"]) == count


@pytest.mark.parametrize("line, release", [
    ("CPU: 0 PID: 1 Comm: sh Tainted: G   OE    --------- -t - 4.18.0-1.el8 #1", "4.18.0-1.el8"),
    ("CPU: 0 PID: 1 Comm: sh Tainted: G  X  -------h-  ---  5.14.0-1.el9 #1", "5.14.0-1.el9"),
    ("6.2.0-rc1 #7 Tainted: G        W", "6.2.0-rc1"),
    ("Tainted: whatever 1.2 means", None),
])
def test_the_release_is_found_past_any_taint(server, line, release):
    assert read(server, ["BUG: bad", line])["reports"][0]["release"] == release


@pytest.mark.parametrize("log, meanings", [
    ("BUG: KFENCE: out-of-bounds write in {0}\nOut-of-bounds write at 0x12345678 (1B):\n{0}\n{0}",
     "pc pc call"),
    ("BUG: KFENCE: invalid free in {0}", "call"),
    ("BUG: KFENCE: memory corruption in {0}", "call"),
    ("BUG: KASAN: use-after-free in {0}", "call"),
    ("CFI failure at {0} (target: g+0x0/0x40; expected type: 0x5b3e1a07)", "pc pc"),
    ("unchecked MSR access error: RDMSR from 0x3a at rIP: 0xffffffff81000010 ({0})", "pc"),
    ("mce: [Hardware Error]: RIP !INEXACT! 10:<ffffffff81000010> {{{0}}}", "pc"),
    ("NMI backtrace for cpu 1 skipped: idling at {0}", "pc"),
    ("watchdog: CPU 1 self-detected hard LOCKUP @ {0}", "pc"),
    ("Kernel BUG at {0} [verbose debug info unavailable]", "pc"),
    ("hardirqs last  enabled at (7): [<ffffffff81000010>] {0}", "call"),
    ("Freed by task 0:\nasm_sysvec_apic_timer_interrupt+0x16/0x20\n{0}\n{0}", "call pc call"),
    ("Call Trace:\nasm_sysvec_apic_timer_interrupt+0x16/0x20\nRIP: 0010:{0}\n{0}", "call pc call"),
    ("Call trace:\nel1_irq+0xb8/0x140\n{0}\n{0}", "call pc call"),
    ("el1_irq+0xb8/0x140\nCall trace:\n{0}", "call call"),
    ("WARNING: CPU: 0 PID: 1 at a.c:3 {0}\nwarn_slowpath_null+0x1a/0x20", "call call"),
])
def test_what_an_address_is(server, log, meanings):
    results = read(server, ["BUG: bad", log.format("f+0x10/0x40")])["results"]
    assert ["call" if r["return_address"] else "pc" for r in results] == meanings.split()


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return build_kernel(tmp_path_factory.mktemp("kernel"), '-DRELEASE="6.1.0"').read_bytes()


# Whether the CPU's asm/bug.h makes WARN() a trap, and what its unwinder gives for a frame.
@pytest.mark.parametrize("machine, meanings", [
    pytest.param(62, "pc call call call", id="x86_64"),
    pytest.param(8, "call call call call", id="mips"),
    pytest.param(0x9026, "call call call call", id="alpha"),
    pytest.param(4, "call call call call", id="m68k"),
    pytest.param(43, "pc pc pc pc", id="sparc64"),
    pytest.param(243, "pc call call pc", id="riscv"),
])
def test_what_an_address_is_on_the_files_cpu(kernel, tmp_path, machine, meanings):
    (tmp_path / "vmlinux").write_bytes(kernel[:18] + machine.to_bytes(2, "little") + kernel[20:])
    at = "reset_device+0x8/0x40"
    log = f"WARNING: CPU: 1 PID: 7 at a.c:3 {at}\n{TASK}\n{at}\nret_from_exception+0x4/0x8\n{at}"
    answer = json.loads(relinfo("oops", "--json", tmp_path / "vmlinux", input=log).stdout)
    assert ["call" if r["return_address"] else "pc" for r in answer["results"]] == meanings.split()


@pytest.mark.parametrize("log, addresses", [
    ("[<ffffffff81000010>]\n0xffffffff81000020\n ? 0xffffffff81000030", "10 20 30"),
    ("RIP: 0010:[<ffffffff81000010>]  [<ffffffff81000010>] 0xffffffff81000010", "10"),
    ("RIP: 0010:[<ffffffff81000010>]  [<ffffffff81000010>]", "10"),
    ("Call Trace:[<80100010>][<80100020>] [<80100030>]", "10 20 30"),
    ("[c00000000a1b3c40] [c000000000000010] 0xc000000000000010 (unreliable)", "10"),
    ("[<83a40010>] 0x83a40010 [demo@83a40000+0x4a0]", "10"),
    ("f+0x1/0x2\n ? 0xffffffffc0356000\n 0xffffffffc0356010", "10"),
    ("RIP: 0033:0x47b7a0\n[<0>] 0xffffffffffffffff", ""),
    ("iwlwifi 0000:00:14.3: PC: 0xffffffff81000010\nBAR 0: [mem 0xfed00000-0xfed00010]", ""),
    ("BUG: bad\n0x80100010 0x80100020\n0x10: 0x80100020\nflags: 0xffffffff81000010", ""),
])
def test_bare_addresses_count_only_where_code_stands(server, log, addresses):
    results = read(server, [log])["results"]
    assert [r["address"][-2:] for r in results if r["address"]] == addresses.split()


@pytest.mark.parametrize("body, reason", [
    (b"", "empty"),
    (gzip.compress(REAL_LOG.read_bytes()), "compressed"),
    (lzma.compress(REAL_LOG.read_bytes()), "compressed"),
    (urlencode({"log": "\n".join(OOPS)}).encode(), "form-encoded"),
    (b"\x7fELF\2\1\1", "ELF file"),
    (b"[ 8.1] usb 1-1: new device\n[ 8.2] sysrq: Emergency Sync\n", "no trace"),
], ids=["empty", "gzip", "xz", "form", "elf", "plain"])
def test_an_input_with_nothing_in_it_says_why(server, body, reason):
    answer = server.api("/oops", body)
    assert (answer["results"], answer["reports"]) == ([], []) and reason in answer["warning"]


def test_endless_reports_are_refused(server):
    response = server.request("POST", "/api/v1/oops", "BUG: bad\n" * 70000)
    assert response.status == 413 and "reports" in response.json()["detail"]


def test_a_line_with_another_clock_does_not_split_a_report(server):
    log = [f"[ 812.1] {line}" for line in OOPS]
    log[4:4] = ["Xorg: [ 2.0] hello", "cloud-init: [ 9000.0] hello"]
    [report] = read(server, log)["reports"]
    assert report["registers"]["rbp"] == "0x5" and len(report["stacks"]) == 1


def test_a_report_takes_no_code_or_registers_that_are_anothers(server):
    [report] = read(server, [line for line in OOPS if "<8b>" not in line])["reports"]
    assert report["code"] == []
    device = ["status: 00000001", "status: 00000002"]
    [report] = read(server, ["BUG: bad", TASK, TRACE, *device])["reports"]
    assert report["registers"] == {} and "warning" not in report


def test_an_old_warning_has_the_stack_and_registers_of_its_panic(server):
    [report] = read(server, [
        "WARNING: CPU: 1 PID: 7 at a.c:3 w+0x8/0x40",
        "Kernel panic - not syncing: panic_on_warn set",
        TASK, "Call Trace:", "panic+0x8/0x40", "RIP: 0010:w+0x8/0x40", "RAX: 0000000000000001",
        "g+0x8/0x40", "RIP: 0010:idle+0x8/0x40", "RAX: 0000000000000002",
    ])["reports"]
    assert (report["kind"], report["fatal"], report["comm"]) == ("warning", True, "sh")
    assert (report["pc_result"], report["registers"]) == (2, {"rax": "0x1"})


def test_each_boot_has_its_own_offset(kernel, tmp_path):
    (tmp_path / "vmlinux").write_bytes(kernel)
    [(start, _)] = functions_named(tmp_path / "vmlinux", "reset_device")
    log = "".join(
        f"BUG: bad\n{TASK}\nRIP: 0010:{start + 4 + offset:#x}\nKernel panic - not syncing: bad\n"
        f"Kernel Offset: {printed}\n"
        for offset, printed in [(0x200000, "0x200000 from 0x0"), (0, "disabled"), (0x400, "0x400")]
    )
    answer = json.loads(relinfo("oops", "--json", tmp_path / "vmlinux", input=log).stdout)
    assert [(r["symbol"], r["symbol_offset"]) for r in answer["results"]] == [
        ("reset_device", 4)
    ] * 3
