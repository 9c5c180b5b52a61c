"""relinfo relocate and relinfo info, as commands: operands, outputs and statuses."""

import json
import lzma
import os
import resource
import shutil

import pytest

from tests.support.elf.elf_files import Elf
from tests.support.elf.modules import RELEASE
from tests.support.programs import relinfo, run


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture
def sensor(module, tmp_path):
    return shutil.copy(module("riscv64").full, tmp_path / "sensor.ko")


@pytest.fixture(scope="module")
def server(serve_shared, module):
    return serve_shared(module("riscv64").full, module("hexagon").full)


@pytest.fixture(scope="module")
def portable(server, module):
    return server.fetch(f"/portable/buildid/{module('riscv64').build_id}/debuginfo")


@pytest.mark.parametrize("cpu", ["riscv64", "hexagon"])
@pytest.mark.parametrize(
    "flags, view, query",
    [
        ("", "portable", ""),
        ("--view linked", "linked", ""),
        ("--view linked --base 0xc0000000", "linked", "?base=0xc0000000"),
        (
            "--view linked --section .text:0x9000 --section .init.text:1000",
            "linked", "?section=.text:0x9000&section=.init.text:1000",
        ),
    ],
)
def test_same_bytes_as_the_server(server, module, cpu, flags, view, query, tmp_path):
    result = relinfo("relocate", *flags.split(), module(cpu).full, "-o", tmp_path / "out")
    served = server.fetch(f"/{view}/buildid/{module(cpu).build_id}/debuginfo{query}")
    assert (result.stdout, result.stderr, files_in(tmp_path)) == ("", "", {"out": served})


def test_dash_is_standard_output(sensor, portable):
    assert relinfo("relocate", sensor, "-o", "-", text=False).stdout == portable


@pytest.mark.parametrize("output", ["new/", "existing"])
def test_one_file_into_a_folder(sensor, portable, output, tmp_path):
    (tmp_path / "existing").mkdir()
    relinfo("relocate", sensor, "-o", output, cwd=tmp_path)
    assert files_in(tmp_path / output) == {"sensor.ko": portable}


@pytest.mark.parametrize("root", ["tree", "tree/", "./tree/.", "link"])
def test_tree_keeps_its_shape_and_only_its_elf_files(sensor, portable, root, tmp_path):
    tree = tmp_path / "tree"
    (tree / "a/b").mkdir(parents=True)
    shutil.copy(sensor, tree / "a/b/deep.ko")
    shutil.copy(sensor, tree / "no-suffix")
    (tree / "a/packed.ko.xz").write_bytes(lzma.compress(sensor.read_bytes()))
    (tree / "modules.dep").write_text("text")
    (tree / "build").symlink_to(tmp_path)
    (tmp_path / "link").symlink_to(tree)
    os.mkfifo(tree / "pipe")
    relinfo("relocate", root, "-o", "out", cwd=tmp_path)
    names = ["a/b/deep.ko", "no-suffix", "a/packed.ko"]
    assert files_in(tmp_path / "out") == dict.fromkeys(names, portable)


def test_output_folder_inside_the_tree_is_not_read(sensor, portable, tmp_path):
    for _ in range(2):
        relinfo("relocate", tmp_path, "-o", tmp_path / "out")
    assert files_in(tmp_path / "out") == {"sensor.ko": portable}


def test_many_threads_give_what_one_gives(module, tmp_path):
    (tmp_path / "tree").mkdir()
    for number in range(60):
        cpu = ["riscv64", "hexagon", "x86_64"][number % 3]
        shutil.copy(module(cpu).full, tmp_path / f"tree/{number}.ko")
    for jobs in ("1", "8"):
        relinfo("relocate", "-j", jobs, "tree", "-o", jobs, cwd=tmp_path)
    one = files_in(tmp_path / "1")
    assert (len(one), len(set(one.values()))) == (60, 3)
    assert files_in(tmp_path / "8") == one


def test_file_too_large_to_copy_into_memory_is_not_changed(sensor, portable, tmp_path):
    before = sensor.read_bytes()
    os.truncate(sensor, 40 << 20)
    assert relinfo("relocate", sensor, "-o", "-", text=False).stdout == portable
    assert sensor.read_bytes().startswith(before)


def test_other_files_are_done_when_one_is_bad(sensor, portable, tmp_path):
    (tmp_path / "cut.ko").write_bytes(sensor.read_bytes()[:1000])
    result = relinfo(
        "relocate", "cut.ko", "missing.ko", "sensor.ko", "-o", "out", cwd=tmp_path, check=False
    )
    assert (result.returncode, files_in(tmp_path / "out")) == (1, {"sensor.ko": portable})
    for message in ("cut.ko: truncated", "missing.ko: cannot open", "2 of 3 files failed"):
        assert message in result.stderr


def test_two_inputs_never_share_an_output(sensor, portable, module, tmp_path):
    (tmp_path / "z").mkdir()
    shutil.copy(module("hexagon").full, tmp_path / "z/sensor.ko")
    result = relinfo("relocate", "z/sensor.ko", "sensor.ko", "-o", "out", cwd=tmp_path, check=False)
    assert (result.returncode, files_in(tmp_path / "out")) == (1, {"sensor.ko": portable})
    assert "z/sensor.ko: out/sensor.ko is already the output for sensor.ko" in result.stderr


@pytest.mark.parametrize(
    "arguments, reason",
    [
        ("sensor.ko -o sensor.ko", "is an input"),
        ("sensor.ko -o .", "is an input"),
        (". -o .", "is an input"),
        ("link -o sensor.ko", "is an input"),
        ("sensor.ko -o link", "not a regular file"),
        ("sensor.ko -o pipe", "not a regular file"),
    ],
)
def test_inputs_and_special_files_are_never_replaced(sensor, arguments, reason, tmp_path):
    (tmp_path / "link").symlink_to(sensor)
    os.mkfifo(tmp_path / "pipe")
    before = files_in(tmp_path)
    result = relinfo("relocate", *arguments.split(), cwd=tmp_path, check=False)
    assert (result.returncode, files_in(tmp_path)) == (1, before)
    assert reason in result.stderr


def test_failed_write_leaves_the_old_output(sensor, tmp_path):
    (tmp_path / "out").write_text("old")
    before = files_in(tmp_path)
    result = relinfo(
        "relocate", sensor, "-o", tmp_path / "out", check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert (result.returncode, files_in(tmp_path)) == (1, before)
    assert "File too large" in result.stderr


def test_reader_of_the_old_output_keeps_it_whole(sensor, portable, tmp_path):
    (tmp_path / "out").write_text("old")
    with open(tmp_path / "out") as old:
        relinfo("relocate", sensor, "-o", tmp_path / "out")
        assert (old.read(), (tmp_path / "out").read_bytes()) == ("old", portable)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("", "with -o"),
        ("-o out --view original", "portable or linked"),
        ("-o out --base 1000", "need --view linked"),
        ("-o out --view linked --base 1 --section .text:2", "either"),
        ("-o out --view linked --base zero", "not a hexadecimal address"),
        ("-o out --view linked --section .text", "NAME:ADDRESS"),
        ("-o out --view linked --section .text:1 --section .text:2", "given twice"),
        ("-o out -o other", "--output is given twice"),
        ("-o out -j 0", "--jobs"),
        ("other.ko -o -", "only one file"),
        ("other.ko -o sensor.ko", "not a folder"),
    ],
)
def test_wrong_usage(sensor, arguments, message, tmp_path):
    result = relinfo("relocate", sensor, *arguments.split(), cwd=tmp_path, check=False)
    assert (result.returncode, list(files_in(tmp_path))) == (2, ["sensor.ko"])
    assert message in result.stderr


def test_tree_without_elf_files_is_a_failure(tmp_path):
    result = relinfo("relocate", tmp_path, "-o", tmp_path / "out", check=False)
    assert result.returncode == 1
    assert "holds no ELF file" in result.stderr


def test_info_describes_a_module(module):
    path = module("hexagon").full
    summary = json.loads(relinfo("info", path).stdout)
    place = {"path": str(path), "member": None, "size": path.stat().st_size}
    assert sum(summary.pop("relocations").values()) == Elf.load(path).debug_relocation_count()
    assert summary == {
        "build_id": module("hexagon").build_id, "name": "sensor", "kind": "module",
        "arch": "hexagon", "bits": 32, "endian": "little", "release": RELEASE,
        "debuginfo": {**place, "dwarf": True}, "executable": {**place, "signed": False},
    }


def test_info_prints_what_the_server_does(server, module):
    served = server.api(f"/buildid/{module('hexagon').build_id}")
    served.pop("kernel", None)
    assert json.loads(relinfo("info", module("hexagon").full).stdout) == served


def test_info_tells_kinds_apart_and_goes_on_after_a_bad_file(tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    (tmp_path / "kernel.c").write_text(
        'const char linux_banner[] = "Linux version 6.1.0-7 (a@b)";\n'
        '__attribute__((section(".init.data"))) int early = 1;\n'
        '__attribute__((section(".init.text"))) void _start(void) {}\n'
    )
    builds = {
        "object": "-c a.c", "executable": "a.c", "library": "-shared a.c",
        "kernel": "-nostdlib -static kernel.c",
    }
    for kind, flags in builds.items():
        run("gcc", *flags.split(), "-o", kind, cwd=tmp_path)
    result = relinfo("info", "a.c", *builds, cwd=tmp_path, check=False)
    summaries = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert "a.c: not an ELF file" in result.stderr
    assert [summary["kind"] for summary in summaries] == list(builds)
    assert [summary["release"] for summary in summaries] == [None, None, None, "6.1.0-7"]
