"""Volatility's tables, and the index of their banners."""

import base64
import json
import shutil
from urllib.request import urlopen

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.indexer.images import bzimage, with_size
from tests.support.inspector.btf_kernels import Kernel
from tests.support.inspector.isf import Table
from tests.support.programs import RELINFOD, relinfo, run
from tests.support.server.nginx import free_port, nginx
from tests.support.server.openapi import problem_from

INDEX = "/isf/banners.json"
KEY = base64.b64encode(b"Linux version 6.1.0-btf (tests) #1\n\0").decode()


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return Kernel(tmp_path_factory.mktemp("kernel"), "gcc")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, kernel):
    served = tmp_path_factory.mktemp("served")
    for path in (kernel.vmlinux, kernel.module):
        shutil.copy(path, served)
    return served


@pytest.fixture(scope="module")
def server(serve_shared, folder):
    return serve_shared("-F", folder)


def route(path):
    return f"/api/v1/buildid/{build_id_of(path)}/isf.json.xz"


def counts(server):
    return {key: count for key, count in server.api(INDEX)["kernels"].items() if count}


def test_the_index_leads_to_the_table_of_its_banner(server, kernel):
    index = server.api(INDEX)
    assert index["linux"] == {KEY: [server.url + route(kernel.vmlinux)]}
    body = server.fetch(route(kernel.vmlinux))
    assert Table(body).symbols["linux_banner"]["constant_data"] == KEY
    for arguments in [(kernel.vmlinux,), ("--server", server.url, "6.1.0-btf")]:
        assert relinfo("isf", *arguments, "-o", "-", text=False).stdout == body
    assert server.metrics()['relinfod_derivations_total{kind="isf"}'] == 1
    problem_from(server, route(kernel.module).removeprefix("/api/v1"), 400)
    problem_from(server, "/buildid/00/isf.json.xz", 404)


def test_banners_come_from_indexes_and_only_once(serve, kernel, tmp_path):
    served = tmp_path / "served"
    served.mkdir()
    rebuilt = Kernel(tmp_path / "rebuilt", "s390x")
    odd = Kernel(tmp_path / "odd", "arm", release="6.2.0 \\xff\\t")
    for i, each in enumerate((kernel, rebuilt, odd)):
        shutil.copy(each.vmlinux, served / f"vmlinux-{i}")
    server = serve("-F", served)
    for _ in range(2):
        banners = server.api(INDEX)["linux"]
        assert server.metrics()['relinfod_index_requests_total{kind="addresses",result="hit"}'] == 3
    assert sorted(banners.pop(KEY)) == sorted(server.url + route(each.vmlinux)
                                              for each in (kernel, rebuilt))
    assert list(map(base64.b64decode, banners)) == [b"Linux version 6.2.0 \xff\t (tests) #1\n\0"]


@pytest.mark.parametrize("flag", ["--disable-search", "--disable-indexes"])
def test_a_kernel_without_an_index_is_counted_and_queued(serve, folder, flag):
    server = serve("-F", folder, flag)
    assert counts(server) == {"pending": 1}
    server.wait_for_scans(1)
    assert list(server.api(INDEX)["linux"]) == [KEY]


def test_a_split_debug_file_is_listed_once_its_boot_image_is_there(serve, kernel, tmp_path):
    served, stripped = tmp_path / "served", tmp_path / "stripped"
    served.mkdir()
    run("objcopy", "--only-keep-debug", kernel.vmlinux, served / "vmlinux-6.1.0-btf")
    server = serve("-F", served)
    assert counts(server) == {"unusable": 1}
    assert "executable" in server.get(route(kernel.vmlinux)).headers["X-Relinfod-Warning"]

    run("strip", kernel.vmlinux, "-o", stripped)
    (served / "vmlinuz-6.1.0-btf").write_bytes(bzimage(with_size(stripped.read_bytes(), "gzip")))
    server.rescan()
    assert counts(server) == {"pending": 1}
    server.wait_for_scans(1)
    assert list(server.api(INDEX)["linux"]) == [KEY]
    table = Table(server.fetch(route(kernel.vmlinux)))
    assert table.symbols["linux_banner"]["constant_data"] == KEY


def test_its_urls_work_behind_a_proxy_with_a_prefix(server, kernel, tmp_path):
    port = free_port()
    settings = f"""server {{ listen 127.0.0.1:{port}; location /debug/ {{
        proxy_pass {server.url}/;
        proxy_set_header X-Forwarded-Host $http_host;
        proxy_set_header X-Forwarded-Proto $scheme;
        proxy_set_header X-Forwarded-Prefix /debug/; }} }}"""
    with nginx(tmp_path, settings, port):
        [url] = json.load(urlopen(f"http://127.0.0.1:{port}/debug/api/v1{INDEX}"))["linux"][KEY]
        assert url == f"http://127.0.0.1:{port}/debug{route(kernel.vmlinux)}"
        assert Table(urlopen(url).read()).types["task"]


@pytest.mark.parametrize("headers, start", [
    ({"Host": "[::1]:8002"}, "http://[::1]:8002"),
    ({"X-Forwarded-Host": "a.example , b", "X-Forwarded-Proto": "HTTPS"}, "https://a.example"),
    *(({"Host": host}, None)
      for host in ("", 'a"b', "a/b", "a@b", "a:", "a:99999", "[::1", "\xff")),
    ({"Host": "a" * 600}, None),
    ({"X-Forwarded-Proto": "file"}, None),
    ({"X-Forwarded-Prefix": "@b.example"}, None),
    ({"X-Forwarded-Prefix": "/a?b"}, None),
], ids=lambda value: ascii(value)[:40])
def test_headers_give_a_url_or_are_refused(server, kernel, headers, start):
    reply = server.get("/api/v1" + INDEX, headers)
    assert reply.status == (200 if start else 400)
    if start:
        assert reply.json()["linux"][KEY] == [start + route(kernel.vmlinux)]
        assert reply.headers["Cache-Control"] == "no-store"


def test_the_public_url_overrides_them(serve, folder, kernel):
    server = serve("-F", folder, "--public-url", "https://a.example/debug/")
    reply = server.get("/api/v1" + INDEX, {"Host": "b.example", "X-Forwarded-Prefix": "/b"})
    assert reply.json()["linux"][KEY] == ["https://a.example/debug" + route(kernel.vmlinux)]
    assert "is not a URL" in run(RELINFOD, "--public-url=a.example", "--help", check=False).stderr
