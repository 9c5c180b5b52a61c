"""relinfo export: a static tree that debuginfod clients can use as a server."""

import re

import pytest

from tests.support.indexer.packages import make_deb, make_tar
from tests.support.programs import relinfo
from tests.support.server.clients import gdb, pahole
from tests.support.server.nginx import free_port, nginx


@pytest.fixture
def packages(module, tmp_path):
    folder = tmp_path / "packages"
    make_deb(folder / "dbg.deb", {f"/{cpu}.ko": module(cpu).full for cpu in ["hexagon", "riscv64"]})
    make_tar(folder / "image.tar.gz", {"/sensor.ko": module("hexagon").stripped})
    return folder


def finds_the_line(url, module):
    result = gdb("info line sensor_init", file=module.stripped, url=url)
    return result.stderr == "" and re.search(r'Line \d+ of ".*sensor\.c"', result.stdout)


def test_gdb_reads_the_tree_through_a_file_url(packages, module, tmp_path):
    relinfo("export", "-o", tmp_path / "tree", packages)
    assert finds_the_line(f"file://{tmp_path}/tree", module("riscv64"))


def test_gdb_and_pahole_read_the_linked_tree_through_nginx(packages, module, tmp_path):
    relinfo("export", "--view=linked", "-o", tmp_path / "tree", packages)
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with nginx(tmp_path, f"server {{ listen 127.0.0.1:{port}; root tree; }}", port):
        assert finds_the_line(url, module("hexagon"))
        assert "calibrated:1" in pahole(url, module("hexagon").stripped, "sensor")


@pytest.mark.parametrize("view", ["portable", "linked", "original"])
def test_the_tree_has_the_servers_bytes(serve, packages, module, tmp_path, view):
    relinfo("export", "--view", view, "-o", tmp_path / view, packages)
    server = serve(packages)
    files = list((tmp_path / view).glob("buildid/*/*"))
    assert len(files) == 4
    for file in files:
        assert file.read_bytes() == server.fetch(f"/{file.relative_to(tmp_path)}")


def test_a_second_run_writes_only_what_is_new(packages, module, tmp_path):
    def inodes():
        return {file: file.stat().st_ino for file in tmp_path.glob("tree/buildid/*/*")}

    relinfo("export", "-o", tmp_path / "tree", packages)
    before = inodes()
    make_tar(packages / "more.tar", {"/a.ko": module().full, "/b.ko": module("hexagon").full})
    result = relinfo("export", "-o", tmp_path / "tree", packages)
    assert "1 read, 2 unchanged; files written: 2" in result.stderr
    assert before.items() < inodes().items()


def test_a_newer_relocator_replaces_what_it_makes_differently(packages, module, tmp_path):
    tree = tmp_path / "tree"
    relinfo("export", "-o", tree, packages)
    file = tree / f"buildid/{module('riscv64').build_id}/debuginfo"
    right, record = file.read_bytes(), tree / ".relinfo-export"
    # As if version 0 had made the tree, and had not known this CPU.
    file.write_bytes(module("riscv64").full.read_bytes())
    record.write_text(re.sub(r"(?m)^\d+ ", "0 ", record.read_text()))
    for summary in "2 read, 0 unchanged; files written: 1", "0 read, 2 unchanged; files written: 0":
        assert summary in relinfo("export", "-o", tree, packages).stderr
        assert file.read_bytes() == right


def test_views_are_never_mixed_in_one_tree(packages, tmp_path):
    relinfo("export", "-o", tmp_path / "tree", packages)
    result = relinfo("export", "--view=linked", "-o", tmp_path / "tree", packages, check=False)
    assert result.returncode == 2 and "holds the portable view" in result.stderr


def test_a_bad_package_fails_the_run_but_not_the_others(packages, module, tmp_path):
    (packages / "cut.deb").write_bytes((packages / "dbg.deb").read_bytes()[:-50])
    for _ in range(2):
        result = relinfo("export", "-o", tmp_path / "tree", packages, check=False)
        assert result.returncode == 1 and "cut.deb: truncated" in result.stderr
    assert (tmp_path / f"tree/buildid/{module('riscv64').build_id}/debuginfo").exists()
