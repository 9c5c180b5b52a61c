"""Folders and packages in place of files."""

import lzma
import os

import pytest

from tests.support.elf.kernels import Workshop
from tests.support.indexer.packages import Symlink, make_deb, make_rpm, make_tar, staged
from tests.support.programs import RELINFO, relinfo, run


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("workshop"))


@pytest.fixture(scope="module")
def tree(kernel, workshop):
    """The modules that matter come after more than are kept open unasked."""
    modules = f"/usr/lib/debug/lib/modules/{kernel.release}"
    pump = workshop.driver(kernel.release, "pump").full
    return {
        "/usr/share/doc/README": b"text",
        **{f"{modules}/a/pump{number}.ko": pump for number in range(20)},
        f"{modules}/b/my-driver.ko.xz": lzma.compress(kernel.driver.read_bytes()),
        f"/usr/lib/debug/boot/vmlinux-{kernel.release}": kernel.vmlinux,
    }


def decode(kernel, *files, **options):
    result = relinfo("oops", *files, input=kernel.log, **options)
    assert not result.stderr
    return result.stdout


def check_source(kernel, source):
    expected = decode(kernel, kernel.vmlinux, kernel.driver)
    assert "error" not in expected and decode(kernel, source) == expected
    by_id = kernel.log.replace("[my_driver]", f"[my_driver {kernel.driver_id}]")
    assert "error" not in relinfo("oops", source, input=by_id).stdout
    assert relinfo("dwarf", source).stdout == relinfo("dwarf", kernel.vmlinux).stdout
    for name in (f"{kernel.release}/my_driver", kernel.driver_id):
        assert kernel.driver_id in relinfo("dwarf", "--with", source, name).stdout


@pytest.mark.parametrize("make, name", [(make_deb, "a.deb"), (make_rpm, "a.rpm"),
                                        (make_tar, "a.tar.gz")])
def test_a_package(kernel, tree, tmp_path, make, name):
    check_source(kernel, make(tmp_path / name, tree))


def test_a_debug_tree_and_a_folder_of_packages(kernel, tree, tmp_path):
    with staged({**tree, "/loop": Symlink("."), "/dangling": Symlink("absent")}) as root:
        os.mkfifo(root / "fifo")
        check_source(kernel, root)
    check_source(kernel, make_deb(tmp_path / "debs/a.deb", tree).parent)


def test_a_module_is_found_under_another_file_name(workshop):
    pump = workshop.driver("5.1", "pump")
    with staged({"/fixed.ko": pump.full, "/pump.ko": workshop.driver("5.2", "pump").full}) as root:
        assert pump.build_id in relinfo("dwarf", "--with", root, "5.1/pump").stdout


def test_a_thousand_modules_cost_few_descriptors_and_stay_packed(kernel, workshop, tmp_path):
    pump = workshop.driver(kernel.release, "pump").full.read_bytes()
    (tmp_path / "my_driver.ko").write_bytes(kernel.driver.read_bytes())
    for number in range(1000):
        (tmp_path / f"pump{number}.ko").write_bytes(pump)
        # To unpack it would give a warning.
        (tmp_path / f"valve{number}.ko.xz").write_bytes(lzma.compress(b"\x7fELF", preset=0)[:30])
    expected = decode(kernel, kernel.driver)
    for operands in ([tmp_path], sorted(tmp_path.glob("*.ko"), reverse=True)):
        result = run("prlimit", "--nofile=100", RELINFO, "oops", *operands, input=kernel.log)
        assert (result.stdout, result.stderr) == (expected, "")


def test_what_cannot_stand_for_one_file(kernel, workshop, tree, tmp_path):
    def refusal(path):
        result = relinfo("dwarf", path, check=False)
        assert result.returncode == 1
        return result.stderr

    assert "holds no ELF file" in refusal(tmp_path)
    two = {"/a.ko": kernel.driver, "/b.ko": workshop.driver(kernel.release, "pump").full}
    assert "holds 2 files" in refusal(make_tar(tmp_path / "two.tar", two))
    cut = make_deb(tmp_path / "cut.deb", tree)
    cut.write_bytes(cut.read_bytes()[:-100])
    assert "cut.deb: " in refusal(cut)
    one = make_tar(tmp_path / "one.tar", {"/a.ko": kernel.driver})
    assert kernel.driver_id in relinfo("dwarf", one).stdout
