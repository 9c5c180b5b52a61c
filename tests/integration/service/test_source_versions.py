"""Never the text of another version: checksums, and what packages and trees say they are."""

import pytest

from tests.support.elf.samples import compile_program, write_files
from tests.support.indexer.debian_sources import make_dbgsym, make_dsc, quilt
from tests.support.indexer.packages import make_deb, make_rpm, make_tar, rpmbuild
from tests.support.server.process import wait_until
from tests.support.service.upstream import PATIENT, Upstream

RIGHT = {"/main.c": b'#include "a.h"\nint main(void) { return a; }\n', "/a.h": b"int a;\n"}
WRONG = {name: b"/* another version */\n" + text for name, text in RIGHT.items()}
MD5 = "does not have the MD5 that the DWARF records"


def build(folder, top, *flags, compiler="clang-19"):
    write_files(folder, RIGHT)
    return compile_program(folder, "main.c", "-gdwarf-5", f"-fdebug-prefix-map={folder}={top}",
                           *flags, compiler=compiler)


def ask(server, program, name="/main.c"):
    return server.get(f"/buildid/{program.build_id}/source{name}")


@pytest.fixture(scope="module")
def summed(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build"), ".")


@pytest.mark.parametrize("flag", ["-O0", "-r", "-gz", "-gdwarf64", "-fno-integrated-as"])
def test_the_root_with_the_right_checksum_wins(serve, tmp_path, flag):
    program = build(tmp_path / "right", ".", flag)
    write_files(tmp_path / "wrong", WRONG)
    server = serve(program.path, "--source-root", tmp_path / "wrong",
                   "--source-root", tmp_path / "right")
    assert {name: ask(server, program, name).body for name in RIGHT} == RIGHT


def test_preprocessed_assembler_is_not_refused(serve, tmp_path):
    text = b"#define NOTHING nop\n.globl main\nmain: NOTHING\n"
    write_files(tmp_path, {"main.S": text})
    program = compile_program(tmp_path, "main.S", "-gdwarf-5", compiler="clang-19")
    assert ask(serve(tmp_path), program, tmp_path / "main.S").body == text


def test_each_package_is_tried_until_the_checksum_fits(serve, summed, tmp_path):
    make_deb(tmp_path / "dbg.deb", {"/debug": summed.path, **WRONG}, "none")
    make_tar(tmp_path / "dbg.tar", {"/main.c": b"a third"})
    right = make_deb(tmp_path / "z/old.deb", RIGHT, "none", version="0")
    server = serve(tmp_path)
    assert ask(server, summed).body == RIGHT["/main.c"]
    right.unlink()
    server.rescan()
    answer = ask(server, summed)
    assert (answer.status, MD5 in answer.text) == (404, True)
    assert server.api(f"/buildid/{summed.build_id}/source?path=/main.c") == {"served": False}


def test_the_builds_own_copy_is_a_last_resort_and_is_marked(serve, tmp_path):
    top, packages = "/usr/src/debug/sample", tmp_path / "packages"
    program = build(tmp_path / "build", top)
    make_rpm(packages / "debuginfo.rpm", {"/usr/lib/debug/main": program.path})
    make_rpm(packages / "other.rpm", {f"{top}/a.h": WRONG["/a.h"]}, version="2")
    make_rpm(packages / "debugsource.rpm", {f"{top}/main.c": WRONG["/main.c"]})
    server = serve(packages)
    assert ask(server, program, f"{top}/a.h").status == 404
    answer = ask(server, program, f"{top}/main.c")
    assert answer.body == WRONG["/main.c"]
    assert "MD5" in answer.headers["X-Relinfod-Warning"] and "MD5" in server.log

    make_tar(packages / "right.tar", {f"{top}/main.c": RIGHT["/main.c"]})
    server.rescan()
    answer = ask(server, program, f"{top}/main.c")
    assert (answer.body, answer.headers["X-Relinfod-Warning"]) == (RIGHT["/main.c"], None)


def test_a_patched_text_is_checked_too(serve, summed, tmp_path):
    patch = b"--- a/a.h\n+++ b/a.h\n@@ -1,2 +1 @@\n-/* another version */\n int a;\n"
    patch += b"--- a/main.c\n+++ b/main.c\n@@ -0,0 +1 @@\n+/* worse */\n"
    make_dbgsym(tmp_path, summed)
    make_dsc(tmp_path, {"orig.tar.gz": WRONG, "debian.tar.gz": quilt({"fix": patch})})
    server = serve(tmp_path)
    assert ask(server, summed, "/a.h").body == RIGHT["/a.h"]
    assert MD5 in ask(server, summed).text


@pytest.fixture
def upstream():
    with Upstream() as server:
        yield server


@pytest.mark.parametrize("debuginfo", ["here", "upstream"])
def test_a_text_from_upstream_is_checked(serve, upstream, summed, debuginfo):
    prefix = f"/buildid/{summed.build_id}"
    upstream.answers.update({f"{prefix}/debuginfo": summed.bytes,
                             f"{prefix}/source/main.c": WRONG["/main.c"],
                             f"{prefix}/source/a.h": RIGHT["/a.h"]})
    server = serve(*PATIENT, *([summed.path] if debuginfo == "here" else []),
                   env={"DEBUGINFOD_URLS": upstream.url})
    server.fetch(f"{prefix}/debuginfo")
    assert ask(server, summed, "/a.h").body == RIGHT["/a.h"]
    answer = ask(server, summed)
    assert (answer.status, MD5 in answer.text) == (404, True)


@pytest.fixture(scope="module")
def unsummed(tmp_path_factory):
    return build(tmp_path_factory.mktemp("build"), ".", "-r", compiler="gcc")


SPEC = """
Name: sample
Version: {version}
Release: 1
Summary: sample
License: MIT
Source0: main.c
NoSource: 0
%description
%package text
Summary: text
%description text
%install
cp {program} %{{buildroot}}/debug
cp %{{SOURCE0}} %{{buildroot}}
%files
/debug
%files text
/main.c
"""


def test_a_nosrc_rpm_states_its_version_too(serve, unsummed, tmp_path):
    macros = {"__os_install_post": "%{nil}", "debug_package": "%{nil}", "_build_id_links": "none"}
    for version, files, program in (1, RIGHT, unsummed), (2, WRONG, unsummed.twin(2)):
        write_files(tmp_path / "tree", files)
        spec = SPEC.format(version=version, program=program.path)
        rpmbuild(tmp_path / "pool", "-bb", spec, tmp_path / "tree", macros)
    (right,) = (tmp_path / "pool").glob("sample-text-1-*")
    right = right.rename(tmp_path / "elsewhere.rpm")
    server = serve(tmp_path / "pool", right)
    assert ask(server, unsummed).body == RIGHT["/main.c"]
    right.unlink()
    wait_until(lambda: ask(server, unsummed).status == 404, "the scan that a request starts")


def test_a_foreign_file_is_served_only_while_its_packages_agree(serve, unsummed, tmp_path):
    make_dbgsym(tmp_path, unsummed)
    make_deb(tmp_path / "one.deb", RIGHT, "none", "library", "1")
    make_deb(tmp_path / "two.deb", {**WRONG, "/a.h": RIGHT["/a.h"]}, "none", "library", "2")
    server = serve(tmp_path)
    assert ask(server, unsummed, "/a.h").body == RIGHT["/a.h"]
    assert ask(server, unsummed).status == 404


@pytest.mark.parametrize("release, version, right, wrong", [
    ("6.1.9", "1", (6, 1, 9), (6, 1, 10)),
    ("6.1.0", "1", (6, 1, 0), (6, 1, 10)),
    ("6.1.0-9-amd64", "6.1.27-1", (6, 1, 27), (6, 1, 28)),
    ("5.15.0-91-generic", "5.15.0-91.101", (5, 15, 131), (5, 16, 0)),
])
def test_a_root_of_another_kernel_is_passed_over(serve, unsummed, tmp_path, release, version,
                                                 right, wrong):
    makefile = b"# SPDX\nVERSION = %d\nPATCHLEVEL = %d\nSUBLEVEL = %d\nEXTRAVERSION =\n"
    write_files(tmp_path / "right", {**RIGHT, "Makefile": makefile % right})
    write_files(tmp_path / "wrong", {**WRONG, "Makefile": makefile % wrong})
    package = make_dbgsym(tmp_path, unsummed, version, member=f"/lib/modules/{release}/m.ko")
    server = serve(package, "--source-root", tmp_path / "wrong",
                   "--source-root", tmp_path / "right")
    assert ask(server, unsummed).body == RIGHT["/main.c"]
    (tmp_path / "right/main.c").unlink()
    answer = ask(server, unsummed)
    assert answer.status == 404
    assert "the tree on disk is Linux %d.%d.%d" % wrong in answer.text
