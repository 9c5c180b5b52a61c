"""GET /api/v1/buildid/ID/btf, as the first of the derived files that a request waits for."""

import gzip
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.btf_kernels import Kernel, with_sections
from tests.support.inspector.raw_btf import RawBtf
from tests.support.programs import relinfo, run


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return Kernel(tmp_path_factory.mktemp("kernel"), "s390x")


def route(path):
    return f"/api/v1/buildid/{build_id_of(path)}/btf"


def made(server):
    return server.metrics().get('relinfod_derivations_total{kind="btf"}', 0)


def local(*arguments):
    return relinfo("btf", *arguments, "-o", "-", text=False).stdout


def test_it_is_made_once_and_served_as_a_file(serve, kernel, tmp_path):
    for path in (kernel.vmlinux, kernel.module):
        shutil.copy(path, tmp_path)
    server = serve("-F", tmp_path)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(server.get, [route(kernel.module), route(kernel.vmlinux)] * 4))
    split, whole = replies[:2]
    assert [reply.body for reply in replies] == [
        local(kernel.module, "-k", kernel.vmlinux), local(kernel.vmlinux)
    ] * 4
    assert made(server) == 2
    assert split.headers["X-Relinfod-Source"] == "dwarf"
    assert split.headers["X-Relinfod-Base"] == build_id_of(kernel.vmlinux)
    assert "X-Relinfod-Base" not in whole.headers and "X-Relinfod-Warning" not in split.headers

    path, tag = route(kernel.vmlinux), whole.headers["ETag"]
    head = server.request("HEAD", path)
    assert (head.headers["ETag"], int(head.headers["Content-Length"])) == (tag, len(whole.body))
    assert server.get(path, {"If-None-Match": tag}).status == 304
    assert server.get(path, {"If-Match": split.headers["ETag"]}).status == 412
    assert server.get(path, {"Range": "bytes=-9"}).body == whole.body[-9:]
    assert gzip.decompress(server.fetch(path, {"Accept-Encoding": "gzip"})) == whole.body

    for name, reply in [("6.1.0-btf", whole), ("6.1.0-btf/driver", split)]:
        assert local("--server", server.url, name) == reply.body
    assert local("--server", server.url, kernel.module) == split.body

    assert server.get("/api/v1/buildid/00/btf").status == 404
    for wrong, status in [("zz", 400), ("00", 404), (build_id_of(kernel.module), 400)]:
        assert server.get(f"{route(kernel.module)}?kernel={wrong}").status == status

    server.stop()
    again = serve("-F", tmp_path, state=server.state)
    assert again.fetch(route(kernel.module)) == split.body and made(again) == 0
    again.delete_store()
    assert again.get(path).headers["ETag"] == tag


def test_it_follows_the_files_that_arrive(serve, kernel, tmp_path):
    folder = tmp_path / "served"
    folder.mkdir()
    shutil.copy(kernel.module, folder)
    server = serve("-F", folder)
    alone = server.get(route(kernel.module))
    assert "whole BTF" in alone.headers["X-Relinfod-Warning"]
    told = relinfo("btf", "--server", server.url, build_id_of(kernel.module), "-o", "/dev/null")
    assert alone.headers["X-Relinfod-Warning"] in told.stderr

    own = kernel.by_pahole(kernel.vmlinux)
    full = with_sections(kernel.vmlinux, tmp_path / "vmlinux", BTF=own)
    run("llvm-objcopy-19", "--set-section-flags=.BTF=alloc,contents", full)
    run("llvm-objcopy-19", "--only-keep-debug", full, folder / "vmlinux-6.1.0-btf")
    server.rescan()
    base = server.get(route(kernel.vmlinux))
    assert "only in its executable" in base.headers["X-Relinfod-Warning"]
    on_dwarf = server.get(route(kernel.module))
    assert RawBtf(on_dwarf.body, RawBtf(base.body)).own("struct", "driver_state")

    run("llvm-strip-19", "--strip-debug", full, "-o", folder / "vmlinux")
    server.rescan()
    on_own = server.get(route(kernel.module))
    assert on_own.body == local(kernel.module, "-k", full) != on_dwarf.body
    assert len({reply.headers["ETag"] for reply in (alone, on_dwarf, on_own)}) == 3
    base = server.get(route(kernel.vmlinux))
    assert (base.body, base.headers["X-Relinfod-Source"]) == (own, "btf")
