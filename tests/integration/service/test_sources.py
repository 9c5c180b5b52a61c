"""/buildid/ID/source/PATH: what is found, where, and what is refused."""

import os
import shutil
from urllib.parse import quote

import pytest

from tests.support.elf.modules import DEMO
from tests.support.elf.samples import compile_program, write_files
from tests.support.indexer.packages import (
    HardLink, Symlink, make_deb, make_rpm, make_source_rpm, make_tar, make_zip, rpmbuild,
)
from tests.support.programs import TOP as PROJECT, run
from tests.support.server.clients import gdb, run_client
from tests.support.service.upstream import PATIENT

MAIN = b'#include "../include/answer.h"\nint main(void)\n{\n\treturn answer; /* the mark */\n}\n'
TREE = {"/src/main.c": MAIN, "/include/answer.h": b"int answer = 42;\n", "/src/unused.c": b"x\n"}
TOP = "/usr/src/debug/sample-1"
TOKEN = "a-token-for-this-test-alone"
ODD_NAMES = ["a b.c", "c++.c", "100%25.c", "~'q'?#&=.c", "ü.c", os.fsdecode(b"\xff\xfe.c"),
             "/".join(["long" * 50] * 15) + ".c"]


def under(top, files):
    return {top + name: contents for name, contents in files.items()}


def build(folder, top=None, *flags, compiler="gcc"):
    write_files(folder, TREE)
    mapping = [f"-fdebug-prefix-map={folder}={top}"] if top else []
    return compile_program(folder, "src/main.c", *mapping, *flags, compiler=compiler)


def source(program, path):
    return f"/buildid/{program.build_id}/source{quote(os.fsencode(path))}"


def status(server, program, path):
    return server.get(source(program, path)).status


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    write_files(folder, {name: b"int v%d;\n" % number for number, name in enumerate(ODD_NAMES)})
    write_files(folder, {"empty.c": b""})
    return build(folder, TOP, *ODD_NAMES, "empty.c", "-g3")


@pytest.fixture(scope="module")
def packages(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    make_rpm(folder / "sample-debuginfo.rpm", {"/usr/lib/debug/sample.debug": program.path})
    linked = {"/src/a-link.c": MAIN, **TREE, "/src/main.c": HardLink(TOP + "/src/a-link.c")}
    linked["/src/z-link.c"] = HardLink(TOP + "/src/a-link.c")
    make_rpm(folder / "sample-debugsource.rpm", under(TOP, {**linked, "/empty.c": b""}))
    odd = {f"{TOP}/{name}": program.path.parent / name for name in ODD_NAMES}
    make_tar(folder / "odd.tar.gz", odd)
    return folder


@pytest.fixture(scope="module")
def server(serve_shared, packages):
    return serve_shared(packages)


@pytest.mark.parametrize("view", ["", "/portable", "/original", "/linked"])
def test_a_source_comes_from_a_debugsource_package(server, program, packages, view):
    response = server.get(view + source(program, f"{TOP}/src/main.c"))
    assert response.body == MAIN
    assert response.headers["X-DEBUGINFOD-SIZE"] == str(len(MAIN))
    assert response.headers["X-DEBUGINFOD-FILE"] == f"{TOP}/src/main.c"
    assert response.headers["X-DEBUGINFOD-ARCHIVE"] == str(packages / "sample-debugsource.rpm")


@pytest.mark.parametrize("path", [
    f"{TOP}/include/answer.h",
    f"{TOP}/src/../include/answer.h",
    f"//{TOP}/./include///answer.h",
    f"/../..{TOP}/nowhere/../include/answer.h",
    f"{TOP}/src/%2e%2E/include/%61nswer.h",
    f"{TOP}/include/answer.h".replace("/", "%2F").replace("%2F", "/%2F", 1),
])
def test_every_spelling_of_a_path_is_one(server, program, path):
    assert server.fetch(f"/buildid/{program.build_id}/source{path}") == TREE["/include/answer.h"]


@pytest.mark.parametrize("number", range(len(ODD_NAMES)))
def test_odd_names(server, program, number):
    assert server.fetch(source(program, f"{TOP}/{ODD_NAMES[number]}")) == b"int v%d;\n" % number


def test_a_plus_needs_no_escape(server, program):
    assert server.fetch(f"/buildid/{program.build_id}/source{TOP}/c++.c") == b"int v1;\n"


def test_an_empty_source(server, program):
    assert server.fetch(source(program, f"{TOP}/empty.c")) == b""


def test_a_range_of_a_source(server, program):
    response = server.get(source(program, f"{TOP}/src/main.c"), {"Range": "bytes=3-9"})
    assert (response.status, response.body) == (206, MAIN[3:10])


@pytest.mark.parametrize("path", [f"{TOP}/src/unused.c", "/src/main.c", TOP, "/x" * 3000])
def test_only_what_the_dwarf_names_is_served(server, program, path):
    assert status(server, program, path) == 404


@pytest.mark.parametrize("name, served", [("main.c", True), ("unused.c", False)])
def test_the_api_says_whether_a_source_is_served(server, program, name, served):
    route = f"/buildid/{program.build_id}/source"
    assert server.api(f"{route}?path={TOP}/src/{name}") == {"served": served}
    assert server.get(f"/api/v1{route}").status == 400


def test_gdb_lists_a_served_source(server, program, tmp_path):
    run("strip", program.path, "-o", tmp_path / "stripped")
    assert "the mark" in gdb("list main", file=tmp_path / "stripped", url=server.url).stdout


def test_debuginfod_find_fetches_a_source(server, program):
    command = f'cat "$(debuginfod-find source {program.build_id} "{TOP}/a b.c")"'
    assert run_client(server.url, "sh", "-c", command).stdout == "int v0;\n"


def test_sources_can_be_turned_off(serve, program, packages):
    response = serve("--disable-source-scan", packages).get(source(program, f"{TOP}/src/main.c"))
    assert response.status == 404
    assert "--disable-source-scan" in response.text


@pytest.mark.parametrize("compiler, flag", [
    ("gcc", "-gdwarf-2"), ("gcc", "-gdwarf-4"), ("gcc", "-gz"), ("gcc", "-gsplit-dwarf"),
    ("clang-19", "-gdwarf-4"), ("clang-19", "-gdwarf-5"),
])
def test_sources_beside_a_loose_file(serve, tmp_path, compiler, flag):
    program = build(tmp_path, None, flag, compiler=compiler)
    server = serve("-F", tmp_path)
    assert server.fetch(source(program, tmp_path / "src/main.c")) == MAIN
    assert status(server, program, tmp_path / "include/answer.h") == 200
    assert status(server, program, tmp_path / "src/unused.c") == 404


def test_the_last_of_many_units_is_read(serve, tmp_path):
    run("as", "-g", "-o", tmp_path / "0.o", input='.file 1 "/unit000.c"\n.text\n.loc 1 1\nnop\n')
    unit = (tmp_path / "0.o").read_bytes()
    objects = {f"{i}.o": unit.replace(b"unit000", b"unit%03d" % i) for i in range(300)}
    write_files(tmp_path, objects)
    program = build(tmp_path, None, *objects, "-znoexecstack")
    files = {f"/unit{number:03}.c": b"%d" % number for number in range(300)}
    server = serve(make_tar(tmp_path / "all.tar", {"/program": program.path, **files}))
    for number in (0, 126, 127, 128, 255, 299):
        assert server.fetch(source(program, f"/unit{number:03}.c")) == b"%d" % number


def test_the_sources_of_a_module(serve, module):
    built = module("riscv64")
    server = serve(built.full, "--source-root", DEMO)
    assert server.fetch(source(built, DEMO / "history.c")) == (DEMO / "history.c").read_bytes()


def test_an_edited_source_is_served_as_it_is_now(serve, tmp_path):
    program = build(tmp_path)
    server = serve(tmp_path)
    assert server.fetch(source(program, tmp_path / "src/main.c")) == MAIN
    (tmp_path / "src/main.c").write_bytes(MAIN.upper())
    assert server.fetch(source(program, tmp_path / "src/main.c")) == MAIN.upper()


def test_a_file_outside_every_root_is_refused(serve, tmp_path):
    program = build(tmp_path / "tree-private")
    (tmp_path / "tree").mkdir()
    shutil.copy(program.path, tmp_path / "tree")
    path = tmp_path / "tree-private/src/main.c"
    assert status(serve(tmp_path / "tree"), program, path) == 404
    allowed = serve(tmp_path / "tree", "--source-root", tmp_path / "tree-private")
    assert allowed.fetch(source(program, path)) == MAIN


@pytest.mark.parametrize("moved", ["src/main.c", "src"])
def test_a_link_that_leaves_the_root_is_refused(serve, tmp_path, moved):
    program = build(tmp_path / "tree")
    server = serve("-L", "-I", "program$", tmp_path / "tree")
    link = tmp_path / "tree" / moved
    link.symlink_to(link.rename(tmp_path / "tree/inside"))
    assert status(server, program, tmp_path / "tree/src/main.c") == 200
    link.unlink()
    link.symlink_to((tmp_path / "tree/inside").rename(tmp_path / "outside"))
    assert status(server, program, tmp_path / "tree/src/main.c") == 404


def test_a_root_may_be_a_link(serve, tmp_path):
    program = build(tmp_path / "tree")
    (tmp_path / "link").symlink_to("tree")
    server = serve(program.path, "--source-root", tmp_path / "link")
    assert server.fetch(source(program, tmp_path / "tree/src/main.c")) == MAIN


def test_a_fifo_is_not_waited_for(serve, tmp_path):
    program = build(tmp_path)
    (tmp_path / "src/main.c").unlink()
    os.mkfifo(tmp_path / "src/main.c")
    assert status(serve(tmp_path), program, tmp_path / "src/main.c") == 404


def test_a_relative_name_is_looked_for_in_the_roots(serve, tmp_path):
    program = build(tmp_path, ".")
    server = serve(program.path, "--source-root", tmp_path)
    assert server.fetch(source(program, "/src/main.c")) == MAIN


def test_a_relative_name_cannot_climb_out_of_a_root(serve, tmp_path):
    program = build(tmp_path / "private", "../private")
    (tmp_path / "root").mkdir()
    server = serve(program.path, "--source-root", tmp_path / "root")
    response = server.get(source(program, "/private/src/main.c"))
    assert response.status == 404
    assert "under no scanned PATH" in response.text


@pytest.mark.parametrize("name, make", [("a.tar", make_tar), ("a.zip", make_zip)])
def test_a_link_in_a_package_is_not_followed(serve, program, tmp_path, name, make):
    files = {"/program": program.path, f"{TOP}/src/main.c": Symlink(str(DEMO / "sensor.c"))}
    assert status(serve(make(tmp_path / name, files)), program, f"{TOP}/src/main.c") == 404


def test_a_file_without_dwarf_names_no_source(serve, tmp_path):
    program = build(tmp_path / "tree")
    run("objcopy", "--remove-section=.debug_info", program.path)
    assert status(serve(tmp_path), program, tmp_path / "tree/src/main.c") == 404


def test_sources_of_the_same_version_win(serve, program, tmp_path):
    path = f"{TOP}/src/main.c"
    make_deb(tmp_path / "a/dbg.deb", {"/debug": program.path}, "none", "sample-dbg", "2+b1",
             {"Source": "sample (2)"})
    right = make_deb(tmp_path / "z/src.deb", {path: MAIN}, "none", "sample-src", "2",
                     {"Source": "sample"})
    near = make_tar(tmp_path / "a/unversioned.tar", {path: b"near"})
    make_tar(tmp_path / "z/unversioned.tar", {path: b"far"})
    make_deb(tmp_path / "a/dbg.old.deb", {path: b"nearest"}, "none", version="1")
    make_deb(tmp_path / "z/new.deb", {path: b"newest"}, "none", version="3")
    server = serve(tmp_path)
    assert server.fetch(source(program, path)) == MAIN
    right.unlink()
    server.rescan()
    assert server.fetch(source(program, path)) == b"near"
    near.unlink()
    (tmp_path / "z/unversioned.tar").unlink()
    server.rescan()
    assert status(server, program, path) == 404


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    return make_tar(tmp_path_factory.mktemp("tarball") / "t.tar.gz", under("/sample-1", TREE))


def test_a_source_rpm_stands_in_for_debugsource(serve, program, tarball, tmp_path):
    make_rpm(tmp_path / "debuginfo.rpm", {"/debug": program.path})
    make_source_rpm(tmp_path / "other.src.rpm", {"c++.c": b"wrong"}, version="2")
    make_source_rpm(tmp_path / "sample.src.rpm", {"sample-1.tar.gz": tarball, "empty.c": b"own"})
    server = serve("-R", tmp_path)
    assert server.fetch(source(program, f"{TOP}/src/main.c")) == MAIN
    assert server.fetch(source(program, f"{TOP}/empty.c")) == b"own"
    assert status(server, program, f"{TOP}/c++.c") == 404


def test_a_source_rpm_with_patches_is_not_what_was_compiled(serve, program, tarball, tmp_path):
    make_rpm(tmp_path / "debuginfo.rpm", {"/debug": program.path})
    files = {"sample-1.tar.gz": tarball, "fix.patch": b"-"}
    make_source_rpm(tmp_path / "sample.src.rpm", files)
    assert status(serve("-R", tmp_path), program, f"{TOP}/src/main.c") == 404


SPEC = """
Name: sample
Version: 1
Release: 1
Summary: sample
License: MIT
%description
sample
%debug_package
%prep
%setup -q -c -T
cp -r %{_sourcedir}/* .
%build
gcc -g -Wl,--build-id src/main.c -o sample
%install
install -D sample %{buildroot}/usr/bin/sample
%files
/usr/bin/sample
"""


def test_gdb_lists_from_the_debug_packages_that_rpmbuild_makes(serve, tmp_path):
    write_files(tmp_path / "tree", TREE)
    # Else rpm 4.20 adds a second %debug_package.
    macros = {"_debugsource_packages": 1, "_enable_debug_packages": 0}
    assert len(rpmbuild(tmp_path / "rpms", "-bb", SPEC, tmp_path / "tree", macros)) == 3
    run("sh", "-c", "rpm2cpio rpms/sample-1-*.rpm | cpio -id ./usr/bin/sample", cwd=tmp_path)
    server = serve("-R", tmp_path / "rpms")
    assert "the mark" in gdb("list main", file=tmp_path / "usr/bin/sample", url=server.url).stdout


BUILD_DIR = "debian/build/build_amd64_none_amd64"


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    """Modules whose DWARF is as in Debian's kernels, where only assembler has absolute paths."""
    tree = tmp_path_factory.mktemp("linux-6.1.9")
    write_files(tree, TREE)
    built = {}
    for name, top in {"relative": "", "absolute": "/build/linux-6.1.9/"}.items():
        flags = [f"-fdebug-prefix-map={tree}/={top}", "-r", tree / "src/main.c"]
        built[name] = compile_program(tree / BUILD_DIR, *flags, name=f"{name}.ko")
    return built


def kernel_packages(folder, kernels, release="6.1.0-9-amd64", versions=("6.1.9-1", "6.1.10-1")):
    modules = {f"/usr/lib/debug/lib/modules/{release}/{name}.ko": built.path
               for name, built in kernels.items()}
    make_deb(folder / "dbg.deb", modules, "none", f"linux-image-{release}-dbg", "6.1.9-1",
             {"Source": "linux"})
    for version in versions:
        tree = under("/linux-source-6.1", {**TREE, "/src/main.c": MAIN + version.encode()})
        inner = make_tar(folder / "inner.tar.xz", tree, "xz -0 --block-size=1024")
        make_deb(folder / f"source_{version}.deb", {"/usr/src/linux-source-6.1.tar.xz": inner},
                 "xz", "linux-source-6.1", version, {"Source": "linux"})
        inner.unlink()
    return folder


@pytest.fixture(scope="module")
def kernel_server(serve_shared, kernels, tmp_path_factory):
    return serve_shared(kernel_packages(tmp_path_factory.mktemp("kernel"), kernels))


@pytest.mark.parametrize("name, path", [
    ("relative", f"/{BUILD_DIR}/src/main.c"),
    ("relative", "/src/main.c"),
    ("absolute", "/build/linux-6.1.9/src/main.c"),
])
def test_kernel_sources_come_from_linux_source(kernel_server, kernels, name, path):
    assert kernel_server.fetch(source(kernels[name], path)) == MAIN + b"6.1.9-1"


def test_gdb_lists_a_relative_source_with_our_script(kernel_server, kernels, tmp_path):
    run("strip", "--strip-debug", kernels["relative"].path, "-o", tmp_path / "stripped.ko")
    options = {"file": tmp_path / "stripped.ko", "url": kernel_server.url, "cwd": tmp_path}
    script = f"source {PROJECT}/tools/gdb-relative-sources.py"
    assert "the mark" in gdb(script, "list main", **options).stdout


def test_another_version_of_linux_source_is_never_used(serve, kernels, tmp_path):
    server = serve(kernel_packages(tmp_path, kernels, versions=["6.1.10-1"]))
    assert status(server, kernels["relative"], "/src/main.c") == 404


def test_linux_source_is_not_that_of_a_real_time_kernel(serve, kernels, tmp_path):
    server = serve(kernel_packages(tmp_path, kernels, "6.1.0-9-rt-amd64", ["6.1.9-1"]))
    response = server.get(source(kernels["relative"], "/src/main.c"))
    assert response.status == 404
    assert "lacks the patches of a real-time kernel" in response.text


def test_a_miss_is_passed_upstream(serve, server, program):
    proxy = serve(*PATIENT, env={"DEBUGINFOD_URLS": server.url})
    assert proxy.fetch(source(program, f"{TOP}/src/../src/main.c")) == MAIN
    assert status(proxy, program, f"{TOP}/src/unused.c") == 404


def test_a_source_is_extracted_once_and_again_without_the_store(serve, program, packages):
    path, state = source(program, f"{TOP}/src/main.c"), None
    for _ in range(2):
        server = serve("--disable-search", packages, state=state)
        assert server.fetch(path) == MAIN
        extractions = server.metrics()["relinfod_extractions_total"]
        assert server.fetch(path) == MAIN
        assert server.metrics()["relinfod_extractions_total"] == extractions > 0
        server.stop()
        server.delete_store()
        state = server.state


def test_an_upload_reaches_only_source_roots_and_never_the_tokens(serve, tmp_path):
    tree, scanned = tmp_path / "tree", tmp_path / "scanned"
    write_files(tmp_path, {"scanned/private.c": b"int a;", "tree/tokens.c": b"int b;"})
    program = build(tree, None, scanned / "private.c", "tokens.c")
    (tree / "tokens.c").write_text(f"write {TOKEN}\n")
    server = serve(scanned, "--source-root", tree, "--token-file", tree / "tokens.c",
                   "--upload-dir", tmp_path / "uploads")
    package = make_tar(tmp_path / "a.tar", {"/program": program.path}).read_bytes()
    headers = {"Authorization": f"Bearer {TOKEN}"}
    assert server.request("PUT", "/api/v1/packages/a.tar", package, headers).status == 201
    assert status(server, program, tree / "src/main.c") == 200
    assert status(server, program, tree / "tokens.c") == 404
    assert status(server, program, scanned / "private.c") == 404
