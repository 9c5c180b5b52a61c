"""POST /oops and relinfo oops."""

import json
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.symbolizer import (
    build_driver, build_kernel, functions_named, link, llvm_frames, link_at, marked, places,
    return_offset,
)
from tests.support.programs import relinfo, run

RELEASE, OTHER, REBUILT = "6.12.0-demo", "6.13.0-other", "6.14.0-rebuilt"
CALL = [("reset_device", *marked("plain call"))]
PC = [("reset_device", *marked("after the call"))]


def heading(release=RELEASE):
    return f"CPU: 1 UID: 0 PID: 7 Comm: sh Tainted: G        W  OE      {release} #1"


def mention(path, function="reset_device", offset=None, nth=0):
    """As kallsyms prints it: the size reaches to the next function, 16-byte aligned on x86."""
    size = functions_named(path, function)[nth][1]
    offset = return_offset(path, function) if offset is None else offset
    return f"{function}+{offset:#x}/{(size + 15) & ~15:#x}"


@pytest.fixture(scope="module")
def site(tmp_path_factory, serve_shared):
    top = tmp_path_factory.mktemp("served")

    def build(name, release, *flags):
        flags = (f'-DRELEASE="{release}"', *flags)
        kernel = build_kernel(top / name, *flags)
        return SimpleNamespace(kernel=kernel, module=build_driver(top / name / "drivers", *flags))

    site = build("demo", RELEASE)
    site.other = build("other", OTHER)
    site.rebuilt = [build("first", REBUILT), build("second", REBUILT, "-gdwarf-4")]
    site.at = mention(site.kernel)
    site.server = serve_shared("-F", top, "--max-addresses=100")
    return site


def decode(site, *lines, query=""):
    return site.server.api("/oops" + query, "\n".join(lines))["results"]


# Each line of a style is followed by what it means: pc, call, or with "?" a guess.
STYLES = {
    "x86": """
        WARNING: CPU: 1 PID: 7 at drivers/driver.c:40 {at} [my_driver] | pc
        RIP: 0010:{at} [my_driver] | pc
        RSP: 0018:ffffa0b040013e08 EFLAGS: 00010246
         <TASK>
         ? {at} [my_driver] | pc?
         {at} [my_driver] | call
         ? {at} | call?
        RIP: 0033:0x7f3c8a2e4719""",
    "old x86": """
        IP: [<ffffffffa0012345>] {at} | pc
        RIP: 0010:[<ffffffffa0012345>]  [<ffffffffa0012345>] {at} | pc
         [<ffffffff81012345>] {at} | call
         [<ffffffff81012345>] ? {at} [my_driver] | call?
        EIP is at {at} | pc
        EIP: [<c1012345>] {at} SS:ESP 0068:f5c1be80 | pc""",
    "arm64": """
        pc : {at} [my_driver] | pc
        lr : {at} [my_driver] | call
        Call trace:
         {at} [my_driver] | pc
         {at} [my_driver] | call
         {at} (P) | pc
         el1h_64_irq+0x64/0x68 | unknown
         {at} | pc
         {at} | call""",
    "arm": """
        PC is at {at} [my_driver] | pc
        LR is at {at} | call
        pc : [<bf012345>]    lr : [<c0112345>]    psr: 60000013
        [<bf012345>] (halt [my_driver]) from [<c0112345>] ({at}) | call
        [<c0112345>] (halt+0x0/0x10) from [<bf012345>] ({at} [my_driver]) | call
         halt from {at} [my_driver] | call""",
    "powerpc": """
        NIP [c008000001230040] {at} [my_driver] | pc
        LR [c000000000012345] .{at} | call
        [c00000000a1b3c40] [c000000000012345] {at} [my_driver] (unreliable) | call?
        [c00000000a1b3cb0] [c000000000012345] {at} | call
        --- interrupt: 900 at {at} | pc
            LR = {at} | call""",
    "s390": """
        Krnl PSW : 0704c00180000000 000003ff80012345 ({at} [my_driver]) | pc
         [<000003ff80012345>] {at} [my_driver] | pc
        ([<0000000000112345>] {at}) | call?
         [<0000000000112345>] {at} | call
        Last Breaking-Event-Address:
         [<0000000000112345>] {at} | pc""",
    "riscv": """
        epc : {at} [my_driver] | pc
         ra : {at} | call
        epc : ffffffff01234040 ra : ffffffff80012345 sp : ff20000000123c40
        [<ffffffff01234040>] {at} [my_driver] | pc
        [<ffffffff80012345>] {at} | call""",
}


@pytest.mark.parametrize("style", STYLES)
def test_each_style_tells_the_pc_from_return_addresses(site, style):
    rows = [line.partition(" | ") for line in STYLES[style].format(at=site.at).splitlines()]
    results = decode(site, heading(), *(text for text, _, _ in rows))
    expected = [(text.strip(), meaning) for text, _, meaning in rows if meaning]
    assert [result["text"] for result in results] == [text for text, _ in expected]
    for result, (text, meaning) in zip(results, expected):
        in_module = "[my_driver]" in text.rpartition(" from ")[2]
        assert result["build_id"] == build_id_of(site.module if in_module else site.kernel)
        if meaning != "unknown":
            assert places(result) == (PC if "pc" in meaning else CALL), text
            assert result["return_address"] == ("call" in meaning)
            assert result["reliable"] == ("?" not in meaning)
            assert "warning" not in result


def each_line(template):
    return lambda lines: "".join(template.format(line) for line in lines).encode()


PASTES = {
    "dmesg": each_line("[  812.345678] {}\n"),
    "dmesg -T": each_line("[Tue Mar  3 10:15:02 2026] {}\n"),
    "caller id": each_line("<4>[  812.345678][ T1234] {}\n"),
    "kmsg": each_line("4,1021,812345678,-;{}\n"),
    "journalctl": each_line("Mar 03 10:15:02 pc kernel: {}\n"),
    "syslog": each_line("2026-03-03T10:15:02.123456+01:00 RIP kernel: [812.3] {}\n"),
    "netconsole": each_line("Mar  3 10:15:02 pc {}\n"),
    "json": each_line('{{"PRIORITY":"4","MESSAGE":"{}"}}\n'),
    "mail": each_line("> > [  812.345678] {}\n"),
    "crlf": each_line("{}\r\n"),
    "serial console": each_line("\0{}\r\r\n"),
    "cr": each_line("{}\r"),
    "colour": lambda lines: each_line("\x1b[32m[ 812.3] \x1b[0m\x1b[33m{}\x1b[0m\x1b[K\n")(
        line.replace(":", "\x1b[0m:\x1b[1;31m").replace("+", "\x1b[0m+") for line in lines
    ),
    "spelled colour": each_line("^[[0;1;39m{}#033[0m\n"),
    "web page": lambda lines: "\n".join(lines).replace(" ", "\xa0").encode(),
    "utf-16": lambda lines: "\r\n".join(lines).encode("utf-16"),
    "latin-1": lambda lines: "\n".join(f"M\xe4r 03 {line}" for line in lines).encode("latin-1"),
}


@pytest.mark.parametrize("paste", PASTES)
def test_logs_are_taken_as_people_paste_them(site, paste):
    lines = [heading(), f"RIP: 0010:{site.at} [my_driver]", "Call Trace:", f"{site.at}"]
    answer = site.server.api("/oops", PASTES[paste](lines))
    assert answer["release"] == RELEASE
    assert [(r["log_line"], r["module"], places(r)) for r in answer["results"]] == [
        (2, "my-driver", PC), (4, "vmlinux", CALL),
    ]


def test_lines_that_mail_wrapped_are_joined(site):
    other = build_id_of(site.other.module)
    results = decode(
        site, "> CPU: 1 PID: 7 Comm: sh Not tainted", f"> {RELEASE} #1",
        f"> [ 8.1] {site.at}", "> [my_driver]",
        f"> [ 8.2] {site.at} [my_driver", f"> {other}]",
        f"> [ 8.3] {site.at}", "> [c000000000012345] 0x10",
    )
    assert [result["build_id"] for result in results] == [
        build_id_of(site.module), other, build_id_of(site.kernel),
    ]


def test_a_log_that_lost_its_line_ends_loses_no_frame(site):
    results = decode(site, f"{heading()} [ 8.1] RIP: 0010:{site.at} [ 8.2] {site.at} [my_driver]")
    assert [(r["module"], places(r)) for r in results] == [("vmlinux", PC), ("my-driver", CALL)]


def test_a_call_that_ends_its_function_resolves_to_that_function(site):
    [(_, size)] = functions_named(site.kernel, "give_up")
    [result] = decode(site, heading(), f"give_up+{size:#x}/{size:#x}")
    assert places(result) == [("give_up", *marked("last call"))]


def test_inlined_frames_in_init_text_agree_with_llvm(site, tmp_path):
    offset = return_offset(site.module, "start_device")
    [result] = decode(site, heading(), f"start_device+{offset:#x}/0x1000 [my_driver]")
    linked = link_at(tmp_path / "linked", [site.module], {".init.text": 0x10000})
    [expected] = llvm_frames(linked, [0x10000 + offset - 1])
    assert places(result) == [frame[:3] for frame in expected] and len(expected) == 2
    assert "warning" not in result


@pytest.mark.parametrize("nth, source", enumerate(["driver", "bus"]))
def test_static_functions_are_told_apart_by_size(site, nth, source):
    [result] = decode(site, heading(), mention(site.kernel, "other_size", 0, nth))
    assert places(result) == [("other_size", *marked(f"{source} other_size"))]


def test_static_functions_of_one_size_are_ambiguous(site):
    [result] = decode(site, heading(), mention(site.module, "same_size", 0) + " [my-driver]")
    assert "ambiguous" in result["error"]
    assert [places(candidate) for candidate in result["candidates"]] == [
        [("same_size", *marked(f"{source} same_size"))] for source in ("driver", "bus")
    ]


def test_a_function_too_short_for_the_offset_is_no_candidate(site):
    longest = max(size for _, size in functions_named(site.kernel, "other_size"))
    [result] = decode(site, heading(), f"RIP: other_size+{longest - 1:#x}/0x999")
    assert "ambiguous" in result["error"]
    assert [(c["symbol"], c["symbol_offset"]) for c in result["candidates"]] == [
        ("other_size", longest - 1)
    ]


def test_candidates_count_as_addresses(site):
    line = mention(site.kernel, "same_size", 0) + "\n"
    assert len(decode(site, heading(), line * 33)) == 33
    response = site.server.request("POST", "/api/v1/oops", f"{heading()}\n{line * 34}")
    assert response.status == 413 and "--max-addresses" in response.json()["detail"]


def test_a_missing_file_is_named_with_the_cpu_that_was_asked_for(site):
    [result] = decode(site, heading(), site.at, query="?arch=s390x")
    assert result["error"] == f"no vmlinux of release {RELEASE} for s390x is known"


def test_signs_of_another_build_are_reported(site):
    resized, beyond, renamed = decode(
        site, heading(), site.at.replace("/0x", "/0x1"), "reset_device+0x900/0x1000", "gone+0x1/0x2"
    )
    assert places(resized) == CALL and "another build" in resized["warning"]
    assert "another build" in beyond["error"]
    assert renamed["error"] == "vmlinux has no function gone" and "sought_file" not in renamed


def test_an_unknown_module_spoils_only_its_own_line(site):
    by_name, by_id, known = decode(
        site, heading(), f"{site.at} [nvidia]", f"{site.at} [my_driver {'ab' * 20}]", site.at
    )
    assert by_name["error"] == f"no module nvidia of release {RELEASE} is known"
    assert by_id["build_id"] == "ab" * 20 and "ab" * 20 in by_id["error"]
    assert [result.get("sought_file") for result in (by_name, by_id, known)] == [
        {"name": "nvidia", "release": RELEASE, "outcome": "absent"},
        {"name": "my_driver", "release": RELEASE, "outcome": "absent"},
        None,
    ]
    assert places(known) == CALL


@pytest.mark.parametrize(
    "line, query",
    [
        (f"Linux version {OTHER} (builder@example.org) (gcc 12.2.0) #1 SMP", ""),
        (f"CPU: 0 PID: 1 Comm: 1.2 Kdump: loaded Not tainted {OTHER} #1  Debian 6.13-1", ""),
        (f"REGS: c00000000a1b3990 TRAP: 0300   Tainted: P    B   ({OTHER})", ""),
        (f"CPU: 0 PID: 1 Comm: sh Tainted: G        W      -------  ---  {OTHER} #1", ""),
        (heading(), f"?release={OTHER}"),
        ("", "?release=" + quote(f"Linux version {OTHER} (builder@example.org)")),
    ],
)
def test_the_release_chooses_the_files(site, line, query):
    log = [f"{site.at} [my_driver]", line, "Tainted: [W]=WARN", site.at]
    results = decode(site, *log, query=query)
    assert [result["build_id"] for result in results] == [
        build_id_of(site.other.module), build_id_of(site.other.kernel),
    ]


def test_each_report_in_a_log_has_its_own_kernel(site):
    results = decode(
        site, heading(), site.at, "---[ end trace 0000000000000000 ]---",
        f"RIP: 0010:{site.at}", heading(OTHER), site.at,
        f"Linux version {RELEASE} (builder@example.org)", site.at,
    )
    kernels = [site.kernel, site.other.kernel, site.other.kernel, site.kernel]
    assert [result["build_id"] for result in results] == list(map(build_id_of, kernels))


def test_a_modules_build_id_stands_in_for_the_release(site):
    results = decode(site, site.at, f"{site.at} [my_driver {build_id_of(site.other.module)}]")
    assert [result["build_id"] for result in results] == [
        build_id_of(site.other.kernel), build_id_of(site.other.module),
    ]


def test_without_a_release_nothing_is_guessed(site):
    [result] = decode(site, site.at)
    assert "ambiguous" in result["error"] and "`release`" in result["error"]
    assert result["sought_file"] == {"name": "vmlinux", "release": None, "outcome": "ambiguous"}


def test_a_build_id_chooses_among_rebuilt_kernels(site):
    ids = [build_id_of(build.kernel) for build in site.rebuilt]
    [result] = decode(site, heading(REBUILT), site.at)
    assert {result["build_id"], *result["other_builds"]} == set(ids)
    for build_id in ids:
        [given] = decode(site, heading(REBUILT), site.at, query=f"?kernel={build_id}")
        [logged] = decode(site, f"{heading(REBUILT)} {build_id}", site.at)
        assert given["build_id"] == logged["build_id"] == build_id


def test_a_log_without_traces_has_no_results(site):
    for log, release in (heading(), RELEASE), ("", None):
        answer = site.server.api("/oops", log)
        assert (answer["release"], answer["results"], answer["reports"]) == (release, [], [])


def test_bad_questions_are_refused(site):
    for query, body, status, detail in [
        ("?relase=1", "", 400, "relase"),
        ("?kernel=xyz", "", 400, "kernel: "),
        (f"?kernel={build_id_of(site.module)}", "", 400, "not of a vmlinux"),
        (f"?kernel={build_id_of(site.kernel)}&release={OTHER}", "", 400, f"is {RELEASE}"),
        ("?kernel=abcd", "", 404, "kernel: "),
        ("", "f+0x1/0x2\n" * 101, 413, "--max-addresses"),
    ]:
        response = site.server.request("POST", "/api/v1/oops" + query, body)
        assert response.status == status, query
        assert detail in response.json()["detail"]


def test_relinfo_gives_the_servers_answer(site, tmp_path):
    log = f"{heading()}\nRIP: 0010:{site.at} [my_driver]\n {site.at}\n"
    (tmp_path / "log").write_text(log)
    files = [site.kernel, site.module]
    from_file = relinfo("oops", "--json", tmp_path / "log", *files).stdout
    assert from_file == relinfo("oops", "--json", *files, input=log).stdout
    assert json.loads(from_file) == site.server.api("/oops", log)


def test_relinfo_prints_frames_and_candidates(site):
    twin = mention(site.kernel, "same_size", 0)
    output = relinfo("oops", site.kernel, input=f"{heading()}\n\a{site.at}\n{twin}").stdout
    lines = output.splitlines()
    assert lines[0] == "\\x07" + site.at
    assert lines[1].startswith("    reset_device at {}:{}".format(*marked("plain call")))
    first_words = [line.split()[0] for line in lines[2:]]
    assert first_words == [twin, "error:", *["perhaps", "same_size"] * 2]


def local_result(path, log):
    [result] = json.loads(relinfo("oops", "--json", path, input=log).stdout)["results"]
    return result


def test_the_only_kernel_is_used_with_a_warning(site):
    result = local_result(site.kernel, site.at)
    assert places(result) == CALL and "the only one known" in result["warning"]


def test_a_kernel_of_another_release_is_not_used(site):
    assert OTHER in local_result(site.kernel, f"{heading(OTHER)}\n{site.at}")["error"]


def test_a_short_build_id_is_read_without_its_padding(site, tmp_path):
    objects = [site.module.with_name(name) for name in ("driver.o", "bus.o")]
    module = link(tmp_path / "md5.ko", objects, "-r", "--build-id=md5")
    assert places(local_result(module, f"{site.at} [md5 {build_id_of(module):0<40}]")) == CALL


def test_a_name_may_lack_the_suffix_of_link_time_optimisation(site, tmp_path):
    renamed = tmp_path / "vmlinux"
    run("objcopy", "--redefine-sym", "reset_device=reset_device.llvm.1234", site.kernel, renamed)
    assert places(local_result(renamed, site.at)) == CALL


def test_a_label_may_start_with_a_dot(site, tmp_path):
    renamed = tmp_path / "vmlinux"
    run("objcopy", "--redefine-sym", "reset_device=.reset_device", site.kernel, renamed)
    assert places(local_result(renamed, f".{site.at}")) == CALL


def test_a_thumb_return_address_resolves_to_the_call(tmp_path):
    module = build_driver(tmp_path, "-mthumb", cpu="arm")
    [(start, size)] = functions_named(module, "reset_device")
    listing = run("llvm-objdump-19", "--disassemble-symbols=reset_device", module).stdout
    [call] = [int(line.split(":")[0], 16) for line in listing.splitlines() if "\tbl\t" in line]
    link_register = call + 4 - (start & ~1) | 1
    log = f"LR is at reset_device+{link_register:#x}/{size:#x} [my_driver]"
    assert places(local_result(module, log)) == CALL


def test_relinfo_says_what_is_wrong_with_its_operands(site):
    for operands, message in [
        ([__file__], "expected vmlinux or a module"),
        ([site.kernel, __file__, __file__], "only one can be the log"),
        ([site.kernel, "missing.ko"], "cannot read missing.ko"),
    ]:
        result = relinfo("oops", *operands, check=False)
        assert result.returncode and message in result.stderr
