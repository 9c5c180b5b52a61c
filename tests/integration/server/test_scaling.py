"""Replicas behind the shipped nginx configuration, and shards behind a federating front."""

import http.client
import itertools
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from tests.support.elf.copies import Copies
from tests.support.programs import TOP, relinfo, run
from tests.support.server.nginx import free_port, nginx
from tests.support.server.process import Response, Server, wait_until
from tests.support.service.upstream import PATIENT, Upstream

OLD_CLIENT = {"User-Agent": "elfutils/0.188,Linux/x86_64,debian/12"}


@dataclass
class Cluster:
    scanner: Server
    replicas: list
    port: int
    trust: ssl.SSLContext

    def get(self, path, headers=None):
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.trust)
        try:
            connection.request("GET", path, headers=headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())
        finally:
            connection.close()


@pytest.fixture
def copies(module):
    return Copies(module("hexagon"), 30)


def publish(scanner, folder):
    for number in range(3):
        relinfo("snapshot", scanner.index, "-o", folder / f"snapshot-{number}")


@pytest.fixture
def upstream():
    """It has nothing, unless a test says otherwise."""
    with Upstream() as server:
        yield server


@pytest.fixture
def cluster(serve, copies, upstream, tmp_path):
    copies.pack(tmp_path / "packages/a.tar.xz", range(20))
    scanner = serve(tmp_path / "packages")
    publish(scanner, tmp_path)
    replicas = [
        serve(*PATIENT, "--passive", "--disable-search", "-d", tmp_path / f"snapshot-{number}",
              env={"DEBUGINFOD_URLS": upstream.url})
        for number in range(3)
    ]

    port, certificate, key = free_port(), tmp_path / "certificate", tmp_path / "key"
    run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
    local = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/certs/relinfod.pem": certificate,
        "/etc/ssl/private/relinfod.key": key,
        "/var/cache/nginx-relinfod": tmp_path / "cache",
        **{f"replica{n + 1}.example.org:8002": f"127.0.0.1:{replicas[n].port}" for n in range(3)},
    }
    settings = (TOP / "deploy/nginx.conf").read_text()
    for shipped, ours in local.items():
        assert shipped in settings
        settings = settings.replace(shipped, str(ours))
    with nginx(tmp_path, settings, port):
        yield Cluster(scanner, replicas, port, ssl.create_default_context(cafile=certificate))


def test_the_cache_keeps_views_and_codings_apart(cluster, copies):
    path = f"/buildid/{copies.build_id(0)}/debuginfo"
    linked = cluster.scanner.fetch("/linked" + path)
    for cache_status in ["MISS", "HIT"]:
        plain = cluster.get(path)
        packed = cluster.get(path, {"Accept-Encoding": "zstd"})
        old = cluster.get(path, OLD_CLIENT)
        assert plain.body == copies.portable(0) and old.body == linked
        assert packed.headers["Content-Encoding"] == "zstd" and copies.is_right(packed, 0)
        assert {each.headers["X-Cache"] for each in (plain, packed, old)} == {cache_status}

    part = cluster.get(path, {"Accept-Encoding": "zstd", "Range": "bytes=10-19"})
    assert (part.status, part.body) == (206, copies.portable(0)[10:20])
    assert cluster.get(path, {"X-DEBUGINFOD-MAXSIZE": "10"}).status == 406


def test_replicas_pick_up_a_new_snapshot_without_a_restart(cluster, copies, tmp_path):
    path = f"/buildid/{copies.build_id(25)}/debuginfo"
    copies.pack(tmp_path / "packages/b.tar.zst", range(20, 30))
    cluster.scanner.rescan()
    assert cluster.get(path).status == 404
    publish(cluster.scanner, tmp_path)
    wait_until(lambda: cluster.get(path).status == 200, "the new snapshot")
    assert cluster.get(path).body == copies.portable(25)


def test_stopping_a_replica_under_load_fails_no_request(cluster, copies):
    numbers, stopping = itertools.count(), threading.Event()

    def keep_asking():
        """Each query string is new, so that the cache answers none of them."""
        after_stop = 0
        while after_stop < 40:
            after_stop += stopping.is_set()
            number = next(numbers)
            response = cluster.get(f"/buildid/{copies.build_id(number % 20)}/debuginfo?n={number}")
            assert response.status == 200 and copies.is_right(response, number % 20)

    def served(replica):
        return replica.metrics()['http_requests_total{type="debuginfo"}']

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(keep_asking) for _ in range(4)]
        try:
            wait_until(lambda: sum(map(served, cluster.replicas)) > 60, "load")
            max(cluster.replicas, key=served).stop()
        finally:
            stopping.set()
        for client in clients:
            client.result()


def test_a_503_for_one_file_takes_no_replica_out_of_service(cluster, copies, upstream):
    failing = f"/buildid/{copies.build_id(25)}/debuginfo"
    upstream.answers[failing] = 503
    assert [cluster.get(failing).status for _ in range(5)] == [503] * 5
    assert cluster.get(f"/buildid/{copies.build_id(0)}/debuginfo").status == 200


def test_a_snapshot_cannot_replace_a_live_index(serve, module):
    server = serve(module().full)
    result = relinfo("snapshot", server.index, "-o", server.index, check=False)
    assert result.returncode == 2 and "an index that a server writes" in result.stderr


def test_a_front_joins_shards_and_relocates_the_same(serve, copies, tmp_path):
    shards = [serve(copies.pack(tmp_path / f"{n}.tar", range(n, 6, 2))) for n in range(2)]
    front = serve(*PATIENT, env={"DEBUGINFOD_URLS": " ".join(shard.url for shard in shards)})
    for number in range(6):
        file = f"/buildid/{copies.build_id(number)}"
        for path in [f"{file}/debuginfo", f"/linked{file}/debuginfo?base=0x4000",
                     f"/original{file}/debuginfo", f"{file}/executable", f"{file}/section/.text"]:
            assert front.fetch(path) == shards[number % 2].fetch(path), path
