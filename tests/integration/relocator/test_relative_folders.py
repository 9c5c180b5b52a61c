"""A kernel's or a module's relative DW_AT_comp_dir gets a slash, for gdb's sake, and no more."""

import re
import shutil

import pytest

from tests.support.elf.elf_files import COMPRESSED, Elf
from tests.support.elf.modules import build_id_of
from tests.support.programs import run
from tests.support.relocator.toolchains import view_of
from tests.support.server.clients import dwarf_dump, gdb

FOLDER = "debian/build"
SOURCES = {
    "fs/mount.c": "struct mount { int kernel; } root = { 1 };\n"
                  "int mount_root(void)\n{\n\treturn root.kernel; /* in a folder */\n}\n",
    "top.c": '__attribute__((section(".init.text"))) int start(void)\n'
             "{\n\treturn 2; /* at the top */\n}\n",
    "fs/entry.S": ".text\n.globl entry\nentry:\n\tnop /* in assembler */\n",
}
MARKS = {"module": ".modinfo", "kernel": ".init.data", "program": ".data", "object": ".data"}
COMPILERS = {
    "gcc-4": "gcc -gdwarf-4",
    "gcc-5": "gcc -gdwarf-5",
    "gcc-5-64": "gcc -gdwarf-5 -gdwarf64",
    "gcc-5-type-units": "gcc -gdwarf-5 -fdebug-types-section",
    "clang-4": "clang-19 -gdwarf-4",
    "clang-5": "clang-19 -gdwarf-5",
    "clang-5-mips": "clang-19 -gdwarf-5 --target=mips-linux-gnu",
}


def build(top, kind, compiler="gcc-5", *flags, folder=FOLDER, link=()):
    """Leaves the sources in top/tree, where a client does not look."""
    tree, output = top / "tree", top / kind
    texts = {**SOURCES, "mark.c": f'__attribute__((section("{MARKS[kind]}"))) char mark = 1;\n'}
    for name, text in texts.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    run(*COMPILERS[compiler].split(), "-g", "-fno-pic", f"-fdebug-prefix-map={tree}={folder}",
        *flags, "-c", *texts, cwd=tree)
    how = "-r" if kind in ("module", "object") else "--entry=start"
    run("ld.lld-19", how, "--build-id=sha1", *link, *sorted(tree.glob("*.o")), "-o", output)
    return output


def folders(path):
    """Those of the units and of the line tables, as LLVM reads them."""
    dump = "\n".join(dwarf_dump(path))
    return (
        re.findall(r'DW_AT_comp_dir\t\("(.*)"\)', dump),
        re.findall(r'include_directories\[ +0\] = "(.*)"', dump),
    )


def listing(server, path):
    stripped, empty = path.with_name("stripped"), path.with_name("empty")
    empty.mkdir(exist_ok=True)
    run("llvm-strip-19", "--strip-debug", path, "-o", stripped)
    commands = "list mount_root", "list start", "list entry.S:4"
    return gdb(*commands, file=stripped, url=server.url, cwd=empty).stdout


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("kind", ["module", "kernel"])
def test_each_unit_and_line_table_gets_the_slash(kind, compiler, tmp_path):
    path = build(tmp_path, kind, compiler)
    units, tables = folders(path)
    assert units == [FOLDER] * 4 and set(tables) <= {FOLDER}
    assert bool(tables) == ("-5" in compiler)
    portable, linked = view_of(path), view_of(path, "linked")
    # clang's assembler writes the folder into the DIE, where it cannot grow.
    fixed = [not (compiler.startswith("clang") and index == 0) for index in range(4)]
    expected = ["/" * is_fixed + FOLDER for is_fixed in fixed]
    for view in portable, linked:
        assert folders(view) == (expected, expected if tables else [])
    assert view_of(portable).read_bytes() == portable.read_bytes()
    assert view_of(portable, "linked").read_bytes() == linked.read_bytes()
    assert [line.replace(f'"/{FOLDER}', f'"{FOLDER}') for line in dwarf_dump(portable)] == (
        dwarf_dump(path)
    )


@pytest.mark.parametrize("kind, compiler, folder", [
    ("module", "gcc-4", FOLDER), ("module", "gcc-5", FOLDER), ("module", "gcc-4", "."),
    ("kernel", "gcc-4", FOLDER), ("kernel", "gcc-5", FOLDER), ("kernel", "gcc-5", "."),
    ("module", "clang-5", "."), ("kernel", "clang-4", "."),
])
def test_plain_gdb_lists_the_sources(kind, compiler, folder, serve, tmp_path):
    path = build(tmp_path, kind, compiler, folder=folder)
    server = serve(path, "--source-root", tmp_path / "tree")
    text = listing(server, path)
    assert "in a folder" in text and "at the top" in text and "in assembler" in text


@pytest.mark.parametrize("kind", ["program", "object"])
def test_user_space_files_keep_their_folders(kind, tmp_path):
    path = build(tmp_path, kind)
    assert folders(view_of(path)) == folders(view_of(path, "linked")) == folders(path)
    assert kind == "object" or view_of(path).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("link", [[], ["--compress-debug-sections=zlib"]])
@pytest.mark.parametrize("folder", ["/build", "C:/build"])
def test_a_kernel_with_absolute_folders_is_not_touched(folder, link, tmp_path):
    path = build(tmp_path, "kernel", folder=folder, link=link)
    assert view_of(path).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("link", ["--compress-debug-sections=zstd", "--emit-relocs"])
def test_what_a_kernel_loads_stays_in_place(link, serve, tmp_path):
    path = build(tmp_path, "kernel", link=[link])
    served = tmp_path / "served"
    served.write_bytes(serve(path).fetch(f"/buildid/{build_id_of(path)}/debuginfo"))
    before, after = Elf.load(path), Elf.load(served)
    assert folders(served)[0] == ["/" + FOLDER] * 4
    assert after.allocated() == before.allocated()
    assert not after.debug_relocation_count() and not after[".debug_info"].flags & COMPRESSED
    assert view_of(served).read_bytes() == served.read_bytes()


def test_a_folder_that_shares_its_index_with_a_name_stays(tmp_path):
    path = build(tmp_path, "module", "clang-5", folder="kernel")
    assert dwarf_dump(view_of(path)) == dwarf_dump(path)


@pytest.mark.parametrize("compiler", ["gcc-4", "gcc-5"])
def test_a_skeleton_still_leads_to_its_dwo_file(compiler, tmp_path):
    path = build(tmp_path, "module", compiler, "-gsplit-dwarf", folder="tree")
    assert "type = struct mount" in gdb("whatis root", file=view_of(path), cwd=tmp_path).stdout


@pytest.mark.parametrize("compiler, folder", [
    ("gcc-4", FOLDER), ("gcc-5", FOLDER), ("clang-5", FOLDER), ("gcc-4", "."), ("gcc-4", "./a")
])
@pytest.mark.parametrize("kind", ["module", "kernel"])
def test_the_api_says_what_the_compiler_wrote(kind, compiler, folder, serve, tmp_path):
    path = build(tmp_path, kind, compiler, folder=folder)
    server, build_id = serve(path, "--source-root", tmp_path / "tree"), build_id_of(path)
    units = server.api(f"/buildid/{build_id}/units")["items"]
    assert {unit["directory"] for unit in units} == {folder}
    # clang files it under directory 0, and gcc under "fs".
    file = f"{folder}/fs/mount.c" if compiler == "clang-5" else "fs/mount.c"
    assert server.api(f"/buildid/{build_id}/types/struct/mount")["file"] == file

    module, start = {"build_id": build_id}, Elf.load(path)[".init.text"].address or 0x7000
    if kind == "module":
        module["sections"] = {".init.text": hex(start)}
    request = {"modules": [module], "addresses": [hex(start)]}
    (frame,) = server.api("/symbolize", request)["results"][0]["frames"]
    assert frame["file"] == f"{folder}/top.c"
    for name in "/fs/mount.c", f"/{folder}/fs/mount.c":
        assert server.fetch(f"/buildid/{build_id}/source{name}") == SOURCES["fs/mount.c"].encode()


def test_the_original_and_the_executable_stay_through_a_proxy(serve, tmp_path):
    path = build(tmp_path, "kernel")
    origin = serve(path, "--source-root", tmp_path / "tree")
    proxy, prefix = serve(env={"DEBUGINFOD_URLS": origin.url}), f"/buildid/{build_id_of(path)}"
    for server in origin, proxy:
        assert server.fetch(f"{prefix}/debuginfo") == view_of(path).read_bytes()
        assert server.fetch(f"/original{prefix}/debuginfo") == path.read_bytes()
        assert server.fetch(f"{prefix}/executable") == path.read_bytes()
        strings = server.fetch(f"{prefix}/section/.debug_line_str")
        assert strings == Elf.load(view_of(path))[".debug_line_str"].data
        assert f"\0/{FOLDER}\0".encode() in strings
    assert "in a folder" in listing(proxy, path)


def test_a_view_that_is_served_again_gets_no_second_slash(serve, tmp_path):
    path = build(tmp_path, "kernel")
    again = shutil.copy(view_of(path), tmp_path / "again")
    server, prefix = serve(again), f"/buildid/{build_id_of(path)}"
    assert server.fetch(f"{prefix}/debuginfo") == again.read_bytes()
    assert server.api(f"{prefix}/units")["items"][0]["directory"] == FOLDER
