"""Misses that are passed on to the servers in DEBUGINFOD_URLS."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.elf.copies import Copies
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.programs import run
from tests.support.relocator.targets import NO_TLS, UNKNOWN_TO_ELFUTILS
from tests.support.relocator.toolchains import strip
from tests.support.server.clients import pahole
from tests.support.server.nginx import free_port
from tests.support.server.process import wait_until
from tests.support.service.gate import Gate
from tests.support.service.upstream import PATIENT, Upstream

UNKNOWN = "/buildid/00aa/debuginfo"


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module("riscv64"), 0)


def path_of(copies, number, prefix=""):
    return f"{prefix}/buildid/{copies.build_id(number)}/debuginfo"


@pytest.fixture
def upstream(copies):
    with Upstream() as server:
        server.answers = {path_of(copies, n): copies.original(n) for n in range(30)}
        yield server


@pytest.fixture
def proxy(serve, upstream):
    def start(*arguments, urls=upstream.url, **options):
        return serve(*PATIENT, *arguments, env={"DEBUGINFOD_URLS": urls}, **options)

    return start


def bytes_under(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_a_proxy_relocates(proxy, copies):
    assert copies.portable(0) != copies.original(0)
    copies.check(proxy(), 0)


def test_pahole_works_through_a_proxy_and_not_without(proxy, upstream, tmp_path):
    module = UNKNOWN_TO_ELFUTILS.build(tmp_path, NO_TLS)
    upstream.answers[f"/buildid/{build_id_of(module)}/debuginfo"] = module.read_bytes()
    assert not pahole(upstream.url, strip(module), "queue")
    assert pahole(proxy().url, strip(module), "queue")


def test_one_download_serves_every_view_even_after_a_restart(proxy, upstream, copies):
    first = proxy()
    copies.check(first, 0)
    first.stop()
    server = proxy(state=first.state)
    copies.check(server, 0)
    assert server.fetch(path_of(copies, 0, "/original")) == copies.original(0)
    assert server.fetch(path_of(copies, 0, "/linked"))[16] == 2  # ET_EXEC
    assert b"sensor_read" in server.fetch(f"/buildid/{copies.build_id(0)}/section/.debug_str")
    assert len(upstream.requests) == 1


def test_an_upstream_file_is_not_stored_under_a_local_key(proxy, serve, copies, tmp_path):
    """Its hash could be forged. An ETag is a key, and ends as the name of its entry does."""
    (tmp_path / "m.ko").write_bytes(copies.original(0))
    servers = proxy(), serve(tmp_path / "m.ko")
    own, local = (each.get(path_of(copies, 0)).headers["ETag"][-33:-1] for each in servers)
    names = " ".join(path.name for path in servers[0].state.rglob("*"))
    assert own in names and local not in names


def test_an_upstream_file_is_open_to_the_json_api(proxy, copies):
    summary = proxy().api(f"/buildid/{copies.build_id(0)}")
    assert (summary["arch"], summary["kind"]) == ("riscv64", "module")


def test_executables_and_the_names_that_upstream_gives_are_passed_on(proxy, upstream, module):
    path = f"/buildid/{module().build_id}/executable"
    upstream.answers[path] = module().stripped.read_bytes()
    upstream.headers = {
        "X-DEBUGINFOD-FILE": "/lib/sensor.ko",
        "X-DEBUGINFOD-ARCHIVE": "/pool/a.rpm",
        "Last-Modified": "Sun, 06 Nov 1994 08:49:37 GMT",
    }
    response = proxy().get(path)
    assert response.body == module().stripped.read_bytes()
    assert {name: response.headers[name] for name in upstream.headers} == upstream.headers


def test_a_source_is_passed_on(proxy, upstream):
    path = "/buildid/00aa/source/usr/src/a%20b.c"
    upstream.answers[path] = b"int a;\n"
    server = proxy()
    assert [server.fetch(path), server.fetch(path)] == [b"int a;\n"] * 2
    assert [asked for asked, _ in upstream.requests] == [path]


@pytest.mark.parametrize("answer, complete", [({"complete": True}, True), ({}, False)])
def test_metadata_includes_upstreams_results(proxy, upstream, answer, complete):
    result = {"buildid": "00aa", "file": "/bin/a b", "type": "executable"}
    body = json.dumps({"results": [result], **answer}).encode()
    upstream.answers["/metadata?key=file&value=%2Fbin%2Fa%20b"] = body
    found = proxy().get("/metadata?key=file&value=/bin/a%20b").json()
    assert (found["results"], found["complete"]) == ([result], complete)


@pytest.mark.parametrize("damage", ["other build id", "not ELF", "empty"])
def test_a_wrong_file_is_refused_and_not_stored(proxy, upstream, copies, damage):
    wrong = {"other build id": copies.original(1), "not ELF": b"<html>", "empty": b""}[damage]
    upstream.answers[path_of(copies, 0)] = wrong
    server = proxy()
    assert server.get(path_of(copies, 0)).status in (404, 503)
    assert bytes_under(server.store) == 0
    upstream.answers[path_of(copies, 0)] = copies.original(0)
    copies.check(server, 0)


@pytest.mark.parametrize("status", [404, 503])
def test_a_failure_is_passed_on_and_not_remembered(proxy, upstream, copies, status):
    upstream.answers[path_of(copies, 0)] = status
    server = proxy()
    assert server.get(path_of(copies, 0)).status == status
    upstream.answers[path_of(copies, 0)] = copies.original(0)
    copies.check(server, 0)


def test_an_upstream_that_is_down_is_503_unless_another_has_the_file(proxy, upstream, copies):
    down = f"http://127.0.0.1:{free_port()}"
    assert proxy(urls=down).get(path_of(copies, 0)).status == 503
    copies.check(proxy(urls=f"{down} {upstream.url}/"), 0)


def test_a_silent_upstream_holds_up_no_local_file(proxy, upstream, copies, tmp_path):
    server = proxy(copies.pack(tmp_path / "a.tar", [99]))
    server.delete_store()
    upstream.speaking.clear()
    with ThreadPoolExecutor(4) as pool:
        misses = [pool.submit(server.get, f"/buildid/0{n}aa/debuginfo") for n in range(4)]
        wait_until(lambda: len(upstream.requests) == 4, "the misses to reach upstream")
        copies.check(server, 99)
        assert not any(miss.done() for miss in misses)
        upstream.speaking.set()
        assert [miss.result().status for miss in misses] == [404] * 4


def test_a_miss_gives_up_on_a_silent_upstream_whose_late_answer_is_kept(proxy, upstream, copies):
    server = proxy("--upstream-timeout=1")
    upstream.speaking.clear()
    response = server.get(path_of(copies, 0))
    assert response.status == 503 and "--upstream-timeout" in response.text
    upstream.speaking.set()
    found = 'relinfod_upstream_requests_total{result="found"}'
    wait_until(lambda: server.metrics()[found], "the late answer")
    copies.check(server, 0)
    assert len(upstream.requests) == 1


def test_identical_requests_share_one_download(proxy, upstream, copies):
    server = proxy()
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda _: copies.check(server, 0), range(20)))
    assert len(upstream.requests) == 1


def test_downloads_stay_within_the_stores_bound(proxy, copies, tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_CACHE_HOME", "DEBUGINFOD_CACHE_PATH"):
        monkeypatch.setenv(variable, str(tmp_path))
    server = proxy("--store-size=64K")
    for number in [*range(12), 0]:
        # As it is stored, so that no plain copy is made while the files are counted.
        copies.check(server, number, "zstd")
        assert bytes_under(server.store) <= 64 << 10
    assert not list(tmp_path.iterdir())


def test_a_file_larger_than_the_store_is_served(proxy, copies):
    server = proxy("--store-size=1K")
    copies.check(server, 0)
    assert server.fetch(path_of(copies, 0, "/original")) == copies.original(0)


def test_a_file_over_the_size_limit_is_refused(proxy, copies):
    response = proxy("--max-member-size=1K").get(path_of(copies, 0))
    assert response.status == 422 and "larger than" in response.text


def test_upstream_may_change_a_file_that_was_evicted(proxy, upstream, copies):
    server = proxy()
    path = path_of(copies, 0, "/original")
    server.fetch(path, {"Accept-Encoding": "zstd"})
    for entry in server.store.rglob("*.zst"):
        entry.unlink()
    upstream.answers[path_of(copies, 0)] += b"signature"
    assert server.get(path).status == 503
    assert server.fetch(path) == copies.original(0) + b"signature"


def test_a_passive_server_federates(serve, proxy, copies):
    copies.check(proxy("--passive", state=serve().state), 0)


def test_upstream_is_asked_during_the_first_scan(proxy, copies, tmp_path):
    gate = Gate(tmp_path / "packages", tmp_path)
    server = proxy(*gate.flags, "--startup-wait=0", tmp_path / "packages", wait=False)
    copies.check(server, 0)
    assert server.get(UNKNOWN).status == 503


@pytest.mark.parametrize("prefix", ["", "/", "/linked"])
def test_a_relinfod_upstream_is_asked_for_the_original(serve, proxy, copies, tmp_path, prefix):
    package = make_deb(tmp_path / "a.deb", {f"/{n}.ko": copies.original(n) for n in range(3)})
    first = serve(package, "-v")
    server = proxy(urls=first.url + prefix)
    for number in range(3):
        assert server.fetch(path_of(copies, number, "/original")) == copies.original(number)
        copies.check(server, number)
    assert first.log.count("GET /original/buildid/") == 3
    assert first.log.count("/debuginfo") == 4


def test_only_our_own_headers_go_upstream(proxy, upstream, tmp_path):
    (tmp_path / "tokens").write_text("read 0123456789abcdef0123\n")
    (tmp_path / "tokens").chmod(0o600)
    server = proxy("--token-file", tmp_path / "tokens")
    headers = {"Authorization": "Bearer 0123456789abcdef0123", "User-Agent": "elfutils/0.188,x"}
    server.get(UNKNOWN, {**headers, "X-Forwarded-For": "192.0.2.1"})
    server.get(UNKNOWN, headers)
    first, second = (sent for _, sent in upstream.requests)
    assert first.get_all("X-Forwarded-For") == ["192.0.2.1, 127.0.0.1"]
    assert second.get_all("X-Forwarded-For") == ["127.0.0.1"]
    assert [agent.split("/")[0] for agent in second.get_all("User-Agent")] == ["relinfod"]
    assert "0123456789abcdef0123" not in f"{first}{second}"


@pytest.mark.parametrize("hops, status", [(1, 200), (2, 404)])
def test_the_hop_limit(proxy, copies, hops, status):
    headers = {"X-Forwarded-For": ", ".join(["192.0.2.1"] * hops)}
    assert proxy("--forwarded-ttl-limit=2").get(path_of(copies, 0), headers).status == status


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("path", [UNKNOWN, "/buildid/00aa/source/a.c"])
def test_a_ring_of_servers_is_gone_round_once(proxy, count, path):
    ports = [free_port() for _ in range(count)]
    ring = [
        proxy("-v", f"-p{port}", urls=f"http://127.0.0.1:{following}")
        for port, following in zip(ports, ports[1:] + ports[:1])
    ]
    assert ring[0].get(path).status == 404
    assert sum(server.log.count(path) for server in ring) == count + 1


@pytest.mark.parametrize("is_up", [True, False])
def test_dwarf_from_upstream_beats_local_symbols(proxy, upstream, module, tmp_path, is_up):
    path, symbols = f"/buildid/{module().build_id}/debuginfo", tmp_path / "symbols"
    run("objcopy", "--only-keep-debug", module().stripped, symbols)
    upstream.answers[path] = module().full.read_bytes() if is_up else 500
    expected = module().full if is_up else symbols
    assert proxy(symbols).fetch(f"/original{path}") == expected.read_bytes()


def test_questions_that_wait_for_upstream_hold_no_worker(proxy, upstream, module):
    server, count = proxy(module().full), min(os.cpu_count() + 2, 30)
    upstream.speaking.clear()
    with ThreadPoolExecutor(count) as pool:
        try:
            paths = [f"/api/v1/buildid/{n:04x}/types/struct/sensor" for n in range(count)]
            waiting = [pool.submit(server.get, path) for path in paths]
            wait_until(lambda: len(upstream.requests) == len(paths), "every question")
            assert server.api(f"/buildid/{module().build_id}/types/struct/sensor")["members"]
        finally:
            upstream.speaking.set()
        assert {answer.result().status for answer in waiting} == {404}
