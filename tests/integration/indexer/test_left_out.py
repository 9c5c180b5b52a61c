"""What looks like debuginfo and is not served is listed; ordinary files are not."""

import gzip

import pytest

from tests.support.elf.samples import small_program, write_files
from tests.support.indexer.images import bzimage
from tests.support.indexer.packages import make_deb, make_tar
from tests.support.indexer.serving import listed_problems
from tests.support.programs import relinfo, run


@pytest.fixture(scope="module")
def built(module, tmp_path_factory):
    """The bytes of some files that have no build id."""
    folder = tmp_path_factory.mktemp("built")
    program = small_program(folder).path
    run("gcc", "-g", "-c", "main.c", cwd=folder)
    run("ar", "qc", "libmain.a", "main.o", cwd=folder)
    for source, name, *flags in [(program, "dwarf"), (module().full, "module"),
                                 (folder / "dwarf", "stripped", "--strip-debug")]:
        run("llvm-objcopy-19", "-R", ".note.gnu.build-id", *flags, source, folder / name)
    make_tar(folder / "archive.tar.gz", {"/a": b"a"})
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def serve_files(serve, tmp_path, files, packaged):
    make_deb(tmp_path / "a.deb", files) if packaged else write_files(tmp_path, files)
    return serve(tmp_path)


@pytest.mark.parametrize("packaged", [False, True])
def test_listed_with_the_reason(serve, built, tmp_path, packaged):
    cases = {
        "/usr/bin/program": (built["dwarf"], "DWARF but no build id"),
        "/usr/bin/program.gz": (gzip.compress(built["dwarf"]), "DWARF but no build id"),
        "/lib/modules/6.1/a.ko": (built["module"], "DWARF but no build id"),
        "/lib/modules/6.1/empty.ko": (b"", "not an ELF file"),
        "/usr/lib/debug/.build-id/ab/cdef.debug": (b"<html>", "not an ELF file"),
        "/boot/vmlinux": (b"version https://git-lfs.example/spec/v1\n", "not an ELF file"),
        "/boot/vmlinuz-6.1": (bytes(2 << 20), "not an ELF file"),
        "/a.pdb": (b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0", "PDB"),
        "/b.dSYM/Contents/Resources/DWARF/b": (b"\xcf\xfa\xed\xfe", "Mach-O"),
        "/debug-symbols.7z": (b"7z\xbc\xaf\x27\x1c\0\4", "not supported"),
        "/kernel-dbg.TGZ": (built["archive.tar.gz"], "not named like one"),
    }
    files = {path: contents for path, (contents, _) in cases.items()}
    listed = listed_problems(serve_files(serve, tmp_path, files, packaged))
    assert len(listed) == len(cases)
    for path, (_, reason) in cases.items():
        assert reason in listed[path.rsplit("/", 1)[1]]


@pytest.mark.parametrize("packaged", [False, True])
def test_ordinary_files_are_not_listed(serve, built, tmp_path, packaged):
    files = {
        "/usr/lib/crt1.o": built["main.o"],
        "/usr/lib/libmain.a": built["libmain.a"],
        "/build/sensor.o": built["module"],
        "/usr/bin/stripped": built["stripped"],
        "/src/lib/Kconfig.debug": b"config DEBUG_INFO\n",
        "/src/vmlinux.lds": b"SECTIONS {}\n",
        "/src/vmlinux-6.1.h.gz": gzip.compress(b"struct task_struct;\n"),
        "/boot/vmlinuz-6.1.sig": b"a signature",
        "/boot/memtest.bin": bzimage(b""),
        "/usr/share/vim/tutor.ko": "안녕".encode(),
        "/usr/share/doc/README.ko.gz": gzip.compress("안녕".encode()),
        "/usr/share/doc/cut.gz": gzip.compress(bytes(range(256)))[:30],
        "/photos.7z": b"7z\xbc\xaf\x27\x1c\0\4",
    }
    assert listed_problems(serve_files(serve, tmp_path, files, packaged)) == {}


def test_one_package_cannot_fill_the_list(serve, built, tmp_path):
    files = {f"/lib/modules/6.1/{number}.ko": built["module"] for number in range(50)}
    listed = listed_problems(serve_files(serve, tmp_path, files, True))
    assert len(listed) == 21
    assert "left out: 50, of which the first 20 are listed" in listed["a.deb"]


def test_an_export_says_so_and_succeeds(built, tmp_path):
    package = make_deb(tmp_path / "a.deb", {"/usr/bin/program": built["dwarf"]})
    assert "no build id" in relinfo("export", package, "-o", tmp_path / "tree").stderr
