"""Archives whose names do not say so: the layers of container images, and all under -Z=cat."""

import base64
import gzip
import hashlib

import pytest

from tests.support.elf.samples import small_program, write_files
from tests.support.indexer.images import oci_layout
from tests.support.indexer.packages import make_deb, make_rpm, make_tar
from tests.support.indexer.serving import assert_served_both_ways, listed_problems
from tests.support.programs import relinfo


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    program = small_program(tmp_path_factory.mktemp("program"))
    return [program.twin(number) for number in range(5)]


def by_build_id(twins):
    return {twin.build_id: twin.bytes for twin in twins}


@pytest.fixture(scope="module")
def blobs(twins, tmp_path_factory):
    """Layers of each compression, one that holds an rpm, and an artifact that is no archive."""
    folder = tmp_path_factory.mktemp("layers")
    rpm = make_rpm(folder / "inner.rpm", {"/usr/bin/d": twins[3].bytes})
    layers = [
        make_tar(folder / "a.tar", {"/usr/bin/a": twins[0].bytes}),
        make_tar(folder / "b.tar.gz", {"/usr/bin/b": twins[1].bytes, "/usr/bin/.wh.a": b""}),
        make_tar(folder / "c.tar.zst", {"/usr/bin/c": twins[2].bytes}),
        make_tar(folder / "d.tar.gz", {"/packages/inner.rpm": rpm}),
    ]
    return [layer.read_bytes() for layer in layers] + [gzip.compress(twins[4].bytes)]


@pytest.mark.parametrize("name", ["folder", "image.tar", "image.tar.gz"])
def test_an_oci_layout(serve, twins, blobs, tmp_path, name):
    (write_files if name == "folder" else make_tar)(tmp_path / name, oci_layout(*blobs))
    assert_served_both_ways(serve, "debuginfo", by_build_id(twins), tmp_path)


def test_docker_save_before_version_25(serve, twins, blobs, tmp_path):
    files = {f"/{hashlib.sha256(blob).hexdigest()}/layer.tar": blob for blob in blobs[:4]}
    make_tar(tmp_path / "saved.tar", {**files, "/manifest.json": b"[]"})
    assert_served_both_ways(serve, "debuginfo", by_build_id(twins[:4]), tmp_path)


def test_an_export_of_a_layout(twins, blobs, tmp_path):
    write_files(tmp_path / "image", oci_layout(*blobs))
    relinfo("export", tmp_path / "image", "-o", tmp_path / "tree")
    assert {path.parent.name: path.read_bytes()
            for path in tmp_path.glob("tree/buildid/*/debuginfo")} == by_build_id(twins)


@pytest.mark.parametrize("make", [write_files, make_tar])
def test_a_damaged_layer_spoils_only_itself(serve, twins, blobs, tmp_path, make):
    damaged = [blobs[1][:-9], blobs[2][:20]]
    make(tmp_path / "image.tar", oci_layout(blobs[0], *damaged))
    server = serve(tmp_path)
    listed = listed_problems(server)
    assert listed.keys() == {hashlib.sha256(blob).hexdigest() for blob in damaged}
    assert all("truncated" in reason for reason in listed.values())
    assert server.fetch(f"/buildid/{twins[0].build_id}/debuginfo") == twins[0].bytes


def test_every_name_ends_in_the_empty_suffix(serve, twins, blobs, tmp_path):
    make_deb(tmp_path / "download", {"/usr/bin/c": twins[2].bytes})
    write_files(tmp_path, {
        "blob": blobs[0], "layer": blobs[1], "program": twins[3].bytes, "program.gz": blobs[4],
        "README": b"text", "empty": b"", "changelog.gz": gzip.compress(b"text"),
        "libempty.a": b"!<arch>\n",
    })
    assert_served_both_ways(serve, "debuginfo", by_build_id(twins), "-Z=cat", tmp_path)


def test_a_command_for_every_name_yields_to_a_suffix(serve, twins, blobs, tmp_path):
    write_files(tmp_path, {"encoded": base64.b64encode(blobs[1]), "plain.tar": blobs[0]})
    assert_served_both_ways(serve, "debuginfo", by_build_id(twins[:2]), "-Z.tar", "-Z=base64 -d",
                            tmp_path)


def test_a_name_that_promises_a_package_is_held_to_it(serve, tmp_path):
    write_files(tmp_path, {"lost.deb": b"<html>404</html>" * 100})
    assert "Unrecognized archive format" in listed_problems(serve("-Z=cat", tmp_path))["lost.deb"]
