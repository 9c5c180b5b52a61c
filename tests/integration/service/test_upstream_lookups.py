"""Look-ups by release and name, through upstream servers."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.elf.kernels import Workshop, all_pages, debug_files
from tests.support.indexer.packages import make_deb, make_tar
from tests.support.inspector.symbolizer import functions_named, llvm_frames, places
from tests.support.programs import RELINFOD, run
from tests.support.server.nginx import free_port
from tests.support.server.openapi import problem_from
from tests.support.server.process import wait_until
from tests.support.server.reference import ask_reference
from tests.support.service.gate import Gate
from tests.support.service.upstream import PATIENT, Upstream, head, raw

RELEASE = "1.0+deb12"
NAMES = [f"net_{letter}" for letter in "abcdef"]


@pytest.fixture(scope="module")
def site(serve_shared, tmp_path_factory):
    """A team's server before two shards, and `whole`, which scans the packages of all three."""
    shop, top = Workshop(tmp_path_factory.mktemp("shop")), tmp_path_factory.mktemp("site")
    s = SimpleNamespace(
        top=top, vmlinux=shop.vmlinux(RELEASE), own=shop.driver(RELEASE, "net_cc", 2),
        modules=[shop.driver(RELEASE, name) for name in NAMES],
        builds=[shop.vmlinux("2.0", n) for n in (1, 2)],
        disks=[shop.driver("2.0", "disk", n) for n in (1, 2)],
    )
    kernel = debug_files(s.vmlinux, *s.modules)
    packages = {
        "team/own": debug_files(s.own),
        "left/kernel": kernel,
        "left/first": debug_files(s.builds[0], s.disks[0]),
        "right/kernel": kernel,
        "right/second": debug_files(s.builds[1], s.disks[1]),
    }
    for name, files in packages.items():
        (top / name).parent.mkdir(exist_ok=True)
        make_deb(top / f"{name}.deb", files, "gzip")
    s.left, s.right, s.whole = (serve_shared("-v", top / name) for name in ("left", "right", "."))
    s.team = serve_shared(*PATIENT, "--upstream", s.left.url, top / "team",
                          env={"DEBUGINFOD_URLS": s.right.url + "/linked"})
    return s


def placeless(value):
    """Without what depends on which of several copies was chosen."""
    if isinstance(value, list):
        return [placeless(each) for each in value]
    if isinstance(value, dict):
        return {k: placeless(v) for k, v in value.items() if k not in ("path", "upstream")}
    return value


def frame(file, function, module=None):
    [(_, size)] = functions_named(file.full, function)
    return f" {function}+0x1/{size:#x}" + (f" [{module}]" if module else "")


def log_of(release, *frames):
    return "\n".join([f"CPU: 1 PID: 7 Comm: sh Not tainted {release} #1", "Call Trace:", *frames])


def expected_place(file, function):
    [(start, _)] = functions_named(file.full, function)
    return [place[:3] for place in llvm_frames(file.full, [start])[0]]


@pytest.mark.parametrize("limit", [1, 4, 100])
@pytest.mark.parametrize("route, arguments", [
    ("/kernels", {}),
    ("/kernels", {"release": RELEASE, "arch": "amd64"}),
    ("/files", {}),
    ("/files", {"q": "n"}),
    ("/files", {"release": RELEASE, "kind": "module"}),
    ("/files", {"name": "net-b.ko"}),
    ("/search", {"q": "struct queue", "release": RELEASE}),
    ("/search", {"q": "ue", "release": RELEASE, "kind": "function,member,enumerator"}),
])
def test_the_servers_answer_as_one(site, route, arguments, limit):
    expected = placeless(all_pages(site.whole, route, 100, **arguments))
    assert expected
    assert placeless(all_pages(site.team, route, limit, **arguments)) == expected


def test_a_search_of_all_kernels_has_each_hit_once(site):
    def hits(server):
        return [(hit["name"], hit["release"], hit["build_id"])
                for hit in all_pages(server, "/search", 3, q="driver", kind="function,variable")]

    merged, whole = hits(site.team), hits(site.whole)
    assert [hit[:2] for hit in merged] == [hit[:2] for hit in whole]
    assert sorted(merged) == sorted(whole)
    assert site.team.api("/search?q=driver")["complete"]


def test_an_item_names_its_server_and_a_local_copy_comes_first(site, serve):
    sources = {item["name"]: item.get("upstream") for item in site.team.api("/files")["items"]}
    assert (sources["net_b"], sources["net_cc"]) == (site.left.url, None)
    mirror = serve(*PATIENT, "--upstream", site.left.url, site.top / "right")
    [item] = mirror.api("/files?name=net_b")["items"]
    assert item["debuginfo"]["path"] == str(site.top / "right/kernel.deb")

    # Its own build of 2.0 has a module of that name too, but the question is about the other.
    log = log_of("2.0", frame(site.disks[0], "driver_probe", "disk"))
    [result] = mirror.api(f"/oops?kernel={site.builds[0].build_id}", log)["results"]
    assert result["build_id"] == site.disks[0].build_id


def test_builds_on_two_shards_make_a_release_ambiguous(site):
    candidates = problem_from(site.team, "/files?release=2.0", 409)["candidates"]
    assert {each["build_id"] for each in candidates} == {each.build_id for each in site.builds}
    for build, disk in zip(site.builds, site.disks):
        listed = site.team.api(f"/files?kernel={build.build_id}")["items"]
        assert [item["build_id"] for item in listed] == [disk.build_id, build.build_id]
        assert site.team.api(f"/buildid/{disk.build_id}")["kernel"] == build.build_id
    hits = site.team.api(f"/search?q=driver_probe&kernel={site.vmlinux.build_id}")["items"]
    assert sorted(hit["file"] for hit in hits) == sorted([*NAMES, "net_cc"])


def test_a_log_is_decoded_with_the_files_of_both_in_a_few_requests(site):
    rows = [(site.own, "driver_probe", "net_cc"), (site.vmlinux, "queue_work", None),
            *((file, "driver_probe", name) for file, name in zip(site.modules, NAMES))]
    unknown = [f" probe+0x1/0x10 [absent_{number}]" for number in range(100)]
    before = site.left.log.count("/api/v1/")
    answer = site.team.api("/oops", log_of(RELEASE, *[frame(*row) for row in rows] * 50, *unknown))

    results = answer["results"]
    assert [each["build_id"] for each in results[:400]] == [row[0].build_id for row in rows] * 50
    for result, (file, function, _) in zip(results, rows):
        assert places(result) == expected_place(file, function)
    assert all("no module absent" in each["error"] for each in results[400:])
    assert 0 < site.left.log.count("/api/v1/") - before < 30


def test_a_module_finds_its_vmlinux_upstream(site):
    assert site.team.api(f"/buildid/{site.own.build_id}")["kernel"] == site.vmlinux.build_id
    path = f"/buildid/{site.own.build_id}/types/struct/only_declared"
    assert "its vmlinux does not define it" in problem_from(site.team, path, 404)["detail"]


def test_what_no_server_has_is_not_found(site):
    problem_from(site.team, "/search?q=queue&release=9.9", 404)
    assert site.team.request("POST", "/api/v1/kernels/fetch?release=9.9").status == 404
    assert site.team.api("/kernels?release=9.9") == {"items": [], "next": None}


def test_answers_name_a_silent_server_further_up_and_deny_nothing(site, serve):
    dead = f"http://127.0.0.1:{free_port()}"
    middle = serve(*PATIENT, "--upstream", dead.replace("//", "//me:secret@"),
                   "--upstream", site.left.url)
    front = serve(*PATIENT, "--upstream", middle.url)
    for path in "/kernels", f"/files?release={RELEASE}", "/search?q=queue":
        answer = front.api(path)
        assert answer["items"] and [each["url"] for each in answer["silent"]] == [dead]
        assert answer["warning"].count(dead) == 1 and "secret" not in json.dumps(answer)
    assert not answer["complete"]
    assert dead in problem_from(front, "/search?q=queue&release=9.9", 503)["detail"]
    assert front.request("POST", "/api/v1/kernels/fetch?release=9.9").status == 503

    answer = front.api("/oops", log_of(RELEASE, frame(site.vmlinux, "queue_work"),
                                       frame(site.own, "driver_probe", "net_cc")))
    assert dead in answer["warning"] and dead in answer["results"][1]["error"]
    assert answer["results"][0]["frames"]


def test_a_stalled_server_is_waited_for_once_and_comes_back(site, serve):
    shard = serve(site.top / "team")
    front = serve("--upstream-timeout=1", "--upstream", shard.url)
    shard.process.send_signal(signal.SIGSTOP)
    try:
        reasons = [front.api("/kernels")["silent"][0]["reason"] for _ in range(3)]
    finally:
        shard.process.send_signal(signal.SIGCONT)
    assert ["not waited for" in reason for reason in reasons] == [False, True, True]
    wait_until(lambda: front.api("/kernels")["items"], "the shard to be asked again")


def test_a_ring_of_servers_ends(site, serve):
    port = free_port()
    first = serve(*PATIENT, "--upstream", f"http://127.0.0.1:{port}", site.top / "team")
    second = serve(*PATIENT, "-p", str(port), "--upstream", first.url,
                   "--upstream", f"http://127.0.0.1:{port}", site.top / "left")
    for server in first, second:
        [kernel] = server.api(f"/kernels?release={RELEASE}")["items"]
        assert kernel["modules"] == len(NAMES) + 1
        for path in "/files?kind=module&", "/search?q=driver_probe&":
            answer = server.api(f"{path}kernel={site.vmlinux.build_id}")
            assert len(answer["items"]) == len(NAMES) + 1 and "silent" not in answer


def answer_with(status, body, content_type="application/json"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return raw(head(status, Content_Type=content_type, Content_Length=len(body),
                    Connection="close"), body)


class Always(dict):
    def get(self, path, default):
        return self["answer"]


def test_elfutils_is_not_silent_and_is_asked_once(site, serve):
    [real] = ask_reference(["-U", site.top / "team"], ["/api/v1/kernels"]).values()
    with Upstream() as upstream:
        upstream.answers = Always(
            answer=answer_with(real.status, real.body, real.headers["Content-Type"]))
        front = serve(*PATIENT, "--upstream", upstream.url, "--upstream=file:///nowhere")
        for path in "/kernels", "/files", "/kernels?release=1.0":
            assert front.api(path) == {"items": [], "next": None}
        problem_from(front, "/search?q=queue&release=1.0", 404)
        assert len(upstream.requests) == 1


def test_a_bad_answer_makes_its_server_silent(site, serve):
    [good] = site.left.api("/files?name=net_a")["items"]
    bad = {
        "status 502": answer_with(502, b"<html>", "text/html"),
        "status 401": answer_with(401, b"who?", "text/plain"),
        "malformed JSON": answer_with(200, b"[" * 100000),
        "`items`": answer_with(200, {"items": 3, "next": None}),
        "`build_id`": answer_with(200, {"items": [{**good, "build_id": "../x"}], "next": None}),
        "`bits`": answer_with(200, {"items": [{**good, "bits": -1}], "next": None}),
        "`next`": answer_with(200, {"items": [], "next": "zz"}),
        "32": raw(head(200, Content_Type="application/json", Content_Length=1 << 30)),
        "a token": answer_with(401, {"detail": "a token"}, "application/problem+json"),
    }
    with Upstream() as upstream:
        upstream.answers = Always()
        front = serve(*PATIENT, "--upstream", upstream.url, site.top / "team")

        def is_told(reason):
            answer = front.api("/files")
            assert [item["name"] for item in answer["items"]] == ["net_cc"]
            return reason in answer["silent"][0]["reason"]

        for reason, upstream.answers["answer"] in bad.items():
            wait_until(lambda: is_told(reason), reason, 30)
        upstream.answers["answer"] = answer_with(200, {"items": [{**good, "odd": 1}], "next": None})
        answer = wait_until(lambda: (each := front.api("/files")).get("silent") is None and each,
                            "a good answer")
        assert answer["items"][0] == {**good, "upstream": upstream.url}


def test_a_file_has_its_roles_from_whichever_server_has_them(site, serve):
    [whole] = site.left.api("/files?name=net_a")["items"]
    with Upstream() as upstream:
        upstream.answers = Always(
            answer=answer_with(200, {"items": [{**whole, "debuginfo": None}], "next": None}))
        front = serve(*PATIENT, "--upstream", upstream.url, "--upstream", site.left.url)
        assert front.api("/files?name=net_a")["items"] == [{**whole, "upstream": upstream.url}]


@pytest.mark.parametrize("flag", ["--ups", "--upstrea", "--upstream", "--upstream-t"])
def test_the_abbreviations_of_the_timeout_still_work(flag):
    assert run(RELINFOD, flag, "5", "--version").stdout
    refused = run(RELINFOD, flag, "0", "--version", check=False)
    assert "not a number from 1" in refused.stderr


def test_a_listed_kernel_is_awaited_while_upstream_unpacks_it(site, serve, tmp_path):
    (tmp_path / "packages").mkdir()
    make_tar(tmp_path / "kernel.tar", debug_files(site.vmlinux), "cat").rename(
        tmp_path / "packages/kernel.slow")
    unpack, slow = tmp_path / "unpack", tmp_path / "slow"
    unpack.write_text(f'#!/bin/sh\n! rm {slow} 2>/dev/null || sleep 4\ncat "$1"\n')
    unpack.chmod(0o755)
    upstream = serve("--disable-search", "--disable-indexes", f"-Z.slow={unpack}",
                     tmp_path / "packages")
    upstream.delete_store()
    slow.touch()
    front = serve("--upstream-timeout=3", "--upstream", upstream.url)
    [result] = front.api("/oops", log_of(RELEASE, frame(site.vmlinux, "queue_work")))["results"]
    assert result["frames"] and not slow.exists()


@pytest.fixture
def scanning(site, serve, tmp_path):
    """Starts a server whose first scan is held before it reaches the kernel."""
    gate = Gate(tmp_path / "packages", tmp_path)
    make_deb(tmp_path / "packages/kernel.deb", debug_files(site.vmlinux, site.modules[0]), "gzip")

    def start(*flags):
        server = serve(*gate.flags, *flags, tmp_path / "packages", wait=False)
        gate.wait_until_reached()
        return server

    log = log_of(RELEASE, frame(site.vmlinux, "queue_work"))
    return SimpleNamespace(start=start, gate=gate, log=log)


def test_a_log_waits_for_the_first_scan(scanning):
    server = scanning.start("--startup-wait=1000")
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(server.api, "/oops", scanning.log)
        assert server.api("/status")["scanning"] and not answer.done()
        scanning.gate.open()
        assert answer.result()["results"][0]["frames"]


def test_a_kernel_that_a_first_scan_may_yet_find_gives_503(scanning, serve):
    server = scanning.start("--startup-wait=0")
    front = serve(*PATIENT, "--upstream", server.url)
    for each in server, front:
        for response in (each.request("POST", "/api/v1/oops", scanning.log.encode()),
                         each.get(f"/api/v1/files?release={RELEASE}&name=vmlinux")):
            assert response.status == 503 and response.headers["Retry-After"]
    response = server.request("POST", "/api/v1/oops", log_of(RELEASE, " f+0x1/0x10 [gone]"))
    assert response.status == 503 and "not all files have been scanned" in response.text
    scanning.gate.open()
    server.wait_for_scans(1)
    assert front.api("/oops", scanning.log)["results"][0]["frames"]
    assert "no vmlinux" in front.api("/oops", log_of("9.9", " f+0x1/0x10"))["results"][0]["error"]
