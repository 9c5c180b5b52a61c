"""Which build of a kernel or a module a log means, and the warning if it is another."""

from types import SimpleNamespace

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.inspector.kernel_builds import (
    DRIVER, RELEASE, VERSION, Function, banner, cpu_line, decode, doubted_place, line_of,
    make_kernel, make_module, place, text_of,
)
from tests.support.inspector.symbolizer import KERNEL_START, link
from tests.support.programs import run

STORE = line_of(DRIVER, "store")
LATER = "#2 SMP Tue Feb  4 11:30:00 UTC 2025"
# Each is 20 lines lower: with the same code, with one other constant, and with a longer function.
MOVED = "\n" * 20 + DRIVER
EDITED = MOVED.replace("*port = 1", "*port = 2")
GROWN = MOVED.replace("port[1] = total;", "port[1] = port[2] = port[3] = port[4] = total + *port;")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    top = tmp_path_factory.mktemp("builds")
    return SimpleNamespace(
        top=top,
        kernel=make_kernel(top / "first"),
        module=make_module(top / "first/drivers"),
        later=make_kernel(top / "later", MOVED, LATER),
        moved=make_module(top / "later/drivers", MOVED, in_tree=True),
        edited=make_module(tmp_path_factory.mktemp("edited"), EDITED),
        grown=make_module(tmp_path_factory.mktemp("grown"), GROWN),
    )


def rip(path, line=STORE):
    return f"RIP: 0010:{Function(path).at(line)}" + " [demo]" * (path.suffix == ".ko")


@pytest.mark.parametrize("heading", [banner(LATER), cpu_line("#2"), cpu_line(LATER)])
def test_the_banner_or_the_version_picks_a_kernel_or_warns(built, heading):
    log = heading, rip(built.kernel)
    assert place(decode([built.kernel, built.later], *log)[0]) == ("probe", STORE + 20)
    [result] = decode([built.kernel], *log)
    assert doubted_place(result) == ("probe", STORE) and "another build" in result["warning"]


@pytest.mark.parametrize("heading, fits", [
    (banner(), True),
    (banner()[:-12], True),
    (banner().replace("  ", " "), True),
    (banner().replace("example.org", "xxxxxxxxxxx"), True),
    (banner().replace("@", " at "), True),
    (f'{{"MESSAGE":"{banner()}","PRIORITY":"5"}}', True),
    (banner().replace("clang 19", "gcc 12"), False),
    (banner().replace("builder", "somebody"), False),
    (banner(VERSION.replace("10:00", "10:07")), False),
    (cpu_line("#1 PREEMPT(voluntary)"), True),
    (cpu_line(VERSION), True),
    (cpu_line("#12"), False),
    (cpu_line(VERSION.replace("Mon Jan  6", "Tue Jan  7")), False),
])
def test_only_another_builds_banner_gives_a_warning(built, heading, fits):
    [result] = decode([built.kernel], heading, rip(built.kernel))
    assert ("warning" not in result) == fits, result


def test_debians_package_version_tells_builds_of_one_number_apart(tmp_path):
    files = [make_kernel(tmp_path / n, version=f"#1 SMP PREEMPT_DYNAMIC Debian 6.6.5-{n} (2025)")
             for n in ("1", "10")]
    [result] = decode(files, cpu_line("#1  Debian 6.6.5-1"), rip(files[0]))
    assert result["build_id"] == build_id_of(files[0]) and "warning" not in result


def test_each_boot_of_a_log_has_its_own_build(built):
    at = rip(built.kernel)
    results = decode([built.kernel, built.later], banner(), at, banner(LATER), at)
    assert list(map(place, results)) == [("probe", STORE), ("probe", STORE + 20)]


def test_a_module_built_with_the_wrong_kernel_shares_its_warning(built):
    log = banner(), rip(built.later, STORE + 20), rip(built.module)
    assert "another build" in decode([built.later, built.moved], *log)[1]["warning"]
    assert place(decode([built.later, built.module], *log)[1]) == ("probe", STORE)


def test_one_functions_size_picks_a_module_or_spoils_all_its_lines(built):
    line = line_of(GROWN, "detach")
    log = cpu_line(), f"RIP: {Function(built.grown, 'detach').at(line)} [demo]", "Call Trace:", (
        f" {Function(built.grown).at(STORE + 20)} [demo]")
    assert place(decode([built.module, built.grown], *log)[0]) == ("detach", line)
    assert "probe, on line 4" in decode([built.module], *log)[0]["warning"]


def oops_in(path, line):
    return ["BUG: kernel NULL pointer dereference, address: 0000000000000000", cpu_line(),
            rip(path, line), Function(path).code(line), "---[ end trace 0000000000000000 ]---"]


def test_code_tells_a_rebuilt_module_from_its_stale_copy(built):
    log = oops_in(built.edited, STORE + 20)
    assert place(decode([built.module, built.edited], *log)[0]) == ("probe", STORE + 20)
    assert "Code:" in decode([built.module], *log)[0]["warning"]


def test_code_is_read_from_the_file_that_debuginfo_was_split_from(built, tmp_path):
    run("llvm-objcopy-19", "--only-keep-debug", built.module, tmp_path / "demo.ko.debug")
    run("llvm-objcopy-19", "--strip-debug", built.module, tmp_path / "demo.ko")
    files = list(tmp_path.iterdir())
    assert place(decode(files, *oops_in(built.module, STORE))[0]) == ("probe", STORE)
    assert "Code:" in decode(files, *oops_in(built.edited, STORE + 20))[0]["warning"]


def test_a_module_that_was_reloaded_has_a_build_for_each_report(built):
    log = *oops_in(built.module, STORE), *oops_in(built.edited, STORE + 20)
    results = decode([built.module, built.edited], *log)
    assert list(map(place, results)) == [("probe", STORE), ("probe", STORE + 20)]


def test_builds_that_nothing_tells_apart_are_candidates(built):
    [result] = decode([built.module, built.moved], *oops_in(built.module, STORE))
    assert "ambiguous" in result["error"]
    assert sorted(map(place, result["candidates"])) == [("probe", STORE), ("probe", STORE + 20)]


def test_kernels_that_nothing_tells_apart_need_a_build_id(built):
    files = built.kernel, built.later
    [result] = decode(files, cpu_line(""), rip(built.kernel))
    assert all(word in result["error"] for word in ("`kernel`", *map(build_id_of, files)))


def test_builds_that_give_one_answer_are_not_ambiguous(built, tmp_path):
    """The copy is built in another folder, and only its `detach` has moved."""
    copy = make_module(tmp_path, DRIVER.replace("void detach", "\nvoid detach"))
    detach = f" {Function(built.module, 'detach').at(line_of(DRIVER, 'detach'))} [demo]"
    same, moved = decode([built.module, copy], cpu_line(), rip(built.module), "Call Trace:", detach)
    assert place(same) == ("probe", STORE)
    assert {same["build_id"], *same["other_builds"]} == set(map(build_id_of, [built.module, copy]))
    assert "nothing in the log tells the builds apart" in moved["error"]
    [borrowed] = decode([built.module, copy], cpu_line(release="6.6.0-2-demo"), rip(built.module))
    assert doubted_place(borrowed) == ("probe", STORE) and RELEASE in borrowed["warning"]
    for path in built.module, copy:
        source = decode([path], cpu_line(), rip(path))[0]["frames"][0]["file"]
        heading = f"WARNING: CPU: 0 PID: 1 at {source}:{STORE} {rip(path).partition('0010:')[2]}"
        assert decode([built.module, copy], heading, cpu_line())[0]["frames"][0]["file"] == source


NOP5 = "0f1f440000"
ALTERNATIVE = """1: .byte 0x31, 0xc0, 0x90; .pushsection .altinstructions, \\"a\\";
    .long 1b - ., 0, {}; .popsection"""
# As it is assembled, and as the kernel leaves it: arch/x86/kernel/alternative.c and its kin.
X86_PATCHES = {
    "ftrace": (".byte 0xe8; .long send - . - 4", NOP5),
    "return thunk": (".byte 0xe9; .long send - . - 4", "c3cccccccc"),
    "retpoline": (".byte 0x2e, 0xe8; .long send - . - 4", "41ffd30f1f00"),
    "jump label": (".byte 0x0f, 0x1f, 0x44, 0, 0", "e920000000"),
    "short jump label": (".byte 0x66, 0x90", "eb10"),
    "paravirt": ("call *total(%rip)", "9c580f1f4000"),
    "lock": ("lock incl (%rdi)", "3eff07"),
    "endbr": ("endbr64", "660f1f00"),
    "kprobe": ("incl (%rsi)", "cc06"),
    "alternative": (ALTERNATIVE.format("0x00030000"), "0faee8"),
    "alternative of 6.3": (ALTERNATIVE.format("0; .byte 3, 3"), "0faee8"),
}


@pytest.mark.parametrize("make", [make_kernel, make_module])
@pytest.mark.parametrize("patch", X86_PATCHES)
def test_code_that_the_kernel_patched_gives_no_warning(tmp_path, make, patch):
    assembly, patched = X86_PATCHES[patch]
    statement = '__asm__("{}"); /* patch */\n'.format(" ".join(assembly.split()))
    source = DRIVER.replace("\t*port = 1", statement + "\t*port = 1")
    path, line = make(tmp_path, source), line_of(source, "store")
    function, (start, text) = Function(path), text_of(path)
    first, end = function.address(line - 1) - start, function.address(line) - start
    assert end - first == len(patched) // 2
    text = text[:first] + bytes.fromhex(patched) + text[end:]
    log = cpu_line(), rip(path, line)
    assert place(decode([path], *log, function.code(line, text))[0]) == ("probe", line)
    edited = text.replace(b"\xc7\x00\x01", b"\xc7\x00\x02")
    assert "Code:" in decode([path], *log, function.code(line, edited))[0]["warning"]


def loaded_text(module, folder):
    symbols = "--defsym=send=0xffffffff81234560", "-Ttext=0xffffffffc0100000", "-eprobe"
    return text_of(link(folder / "loaded", [module], *symbols))[1]


def test_relocated_code_gives_no_warning(built, tmp_path):
    module = make_module(tmp_path, flags=["-mcmodel=kernel"])
    source = DRIVER.replace("port[1] = total", "port = &total")
    kernel = make_kernel(tmp_path / "linked", source)
    moved = make_kernel(tmp_path / "moved", source, start=KERNEL_START + 0x1E00000)
    for path, text in (module, loaded_text(module, tmp_path)), (kernel, text_of(moved)[1]):
        code = Function(path).code(STORE, text)
        assert code != Function(path).code(STORE)
        assert place(decode([path], cpu_line(), rip(path), code)[0]) == ("probe", STORE)


def decode_words(path, label, change):
    """`change` edits the five words that end with the last line's first instruction."""
    function, (start, text) = Function(path), text_of(path)
    end = function.address(STORE + 1) - start + 4
    words = change([text[at:at + 4] for at in range(end - 20, end, 4)])
    code = function.words(STORE + 1, text[:end - 20] + b"".join(words))
    return decode([path], "Internal error: Oops: 96000004 [#1] SMP", cpu_line(),
                  f"{label} {function.at(STORE + 1)}", code)[0]


def test_arm64_code_may_differ_only_where_it_is_patched(tmp_path):
    path = make_kernel(tmp_path, cpu="aarch64")
    nop = bytes.fromhex("1f2003d5")
    sound = decode_words(path, "pc :", lambda words: [nop if w[3] == 0x94 else w for w in words])
    assert place(sound) == ("probe", STORE + 1)
    assert "Code:" in decode_words(path, "pc :", lambda words: [*words[:4], nop])["warning"]


def test_on_other_cpus_most_of_the_code_must_differ(tmp_path):
    path = make_kernel(tmp_path, cpu="arm", start=0xC0000000)
    patched = decode_words(path, "PC is at", lambda words: [*words[:4], bytes(4)])
    assert place(patched) == ("probe", STORE + 1)
    assert "Code:" in decode_words(path, "PC is at", lambda words: words[1:] + words[:1])["warning"]


@pytest.mark.parametrize("digits", ["a1b2c3" * 4, "a1b2c3d4e5f60700", "ab" * 19 + "00", "cd" * 32])
def test_a_build_id_is_padded_or_left_as_zeros(tmp_path, digits):
    path = make_module(tmp_path, build_id="0x" + digits)
    printed = digits.ljust(40, "0") if len(digits) <= 40 else "0" * 40
    [result] = decode([path], cpu_line(), rip(path).replace("]", f" {printed}]"))
    assert place(result) == ("probe", STORE)


def test_a_kernels_id_of_zeros_is_no_id(built):
    [result] = decode([built.kernel], cpu_line("#1 " + "0" * 40), rip(built.kernel))
    assert place(result) == ("probe", STORE)


def test_a_vendors_module_for_a_stable_abi_is_used_with_a_warning(built):
    def in_release(release, path, log=None):
        return decode([path], cpu_line(release=release), log or rip(built.module))[0]

    result = in_release("6.6.0-2-demo", built.module)
    assert doubted_place(result) == ("probe", STORE) and RELEASE in result["warning"]
    for unfit in (in_release("6.7.0-1-demo", built.module), in_release("6.6.0-2-demo", built.moved),
                  in_release("6.6.0-2-demo", built.grown)):
        assert "no module demo of release" in unfit["error"]


@pytest.fixture(scope="module")
def server(built, serve_shared):
    for name, source, version in ("a", DRIVER, "#3 SMP"), ("b", MOVED, "#4 SMP"):
        files = [make(built.top.parent / f"staged-{name}", source, release="6.7.0", **options)
                 for make, options in ((make_kernel, {"version": version}), (make_module, {}))]
        make_deb(built.top / f"{name}.deb", {f"/boot/{path.name}": path for path in files})
    return serve_shared("-F", "-U", built.top)


def ask(server, query, *lines):
    return server.api("/oops" + query, "\n".join(lines))["results"][0]


def test_the_kernel_picks_the_module_of_its_build_tree_or_package(built, server):
    at, later = rip(built.module), f"?kernel={build_id_of(built.later)}"
    assert "ambiguous" in ask(server, "", cpu_line(""), at)["error"]
    assert place(ask(server, later, cpu_line(""), at)) == ("probe", STORE + 20)
    assert place(ask(server, "", cpu_line("#1"), at)) == ("probe", STORE)
    assert place(ask(server, "", cpu_line("#4", "6.7.0"), at)) == ("probe", STORE + 20)


def test_parameters_that_contradict_the_log_give_a_warning(built, server):
    at, kernel = rip(built.kernel), f"?kernel={build_id_of(built.kernel)}"
    for query, heading, words in [
        (f"?release={RELEASE}", cpu_line("#1", "6.7.0"), "release 6.7.0, but `release`"),
        (kernel, cpu_line("#1", "6.7.0"), "release 6.7.0, but `kernel`"),
        (kernel, cpu_line(f"#1 {build_id_of(built.later)}"), build_id_of(built.later)),
        (kernel, banner(LATER), "another build"),
    ]:
        result = ask(server, query, heading, at)
        assert doubted_place(result) == ("probe", STORE) and words in result["warning"]
    for query in f"?release={RELEASE}", kernel:
        assert place(ask(server, query, banner(), at)) == ("probe", STORE)
