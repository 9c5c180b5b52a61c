"""What a request fetches, what is fetched again, and what outlives its repository."""

import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.indexer.images import raw_kernel
from tests.support.indexer.packages import make_ar, make_tar
from tests.support.programs import run
from tests.support.server.openapi import check_answer
from tests.support.server.process import wait_until
from tests.support.service.listed import await_file, await_listing, debuginfo, states
from tests.support.service.relay import Relay
from tests.support.service.repositories import Kernel, filler

UNKNOWN = "/buildid/0123456789abcdef/debuginfo"


def post_fetch(server, query):
    response = server.request("POST", f"/api/v1/kernels/fetch?{query}")
    check_answer("post", "/kernels/fetch", response.json(), response.status)
    return response


def in_blocks(apt, kernel, tmp_path, megabytes=17):
    """A debug package whose module lies amid many small xz blocks, as in a real one."""
    package = apt.add(f"linux-image-{kernel.release}-dbg", {}, Build_Ids=kernel.module.build_id)
    half = filler(megabytes)[:megabytes << 19]
    data = make_tar(tmp_path / "data.tar", {"/a": half, **kernel.files(debug=True), "/z": half})
    packed = run("xz", "-0", "-T2", "--block-size=128K", "-c", data, text=False).stdout
    control = run("ar", "p", package, "control.tar.xz", text=False).stdout
    package.unlink()
    return make_ar(package, {"debian-binary": b"2.0\n", "control.tar.xz": control,
                             "data.tar.xz": packed})


def test_ids_are_learned_from_the_image_newest_first(serve, apt, mirror, workshop):
    kernels = [Kernel(workshop, f"6.1.0-{number}-amd64") for number in (9, 10)]
    (debug, image), (_, newer_image) = (apt.add_kernel(each) for each in kernels)
    apt.add(f"linux-image-{kernels[0].release}-unsigned", kernels[0].files(debug=False))
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))

    assert [each.path for each in mirror.requests("/pool/")] == [
        f"/pool/{newer_image.name}", f"/pool/{image.name}"]
    assert {(item["build_id"], item["state"]) for item in server.api("/kernels")["items"]} == {
        (each.vmlinux.build_id, "listed") for each in kernels}
    assert server.get(UNKNOWN).status == 404

    mirror.forget()
    module = kernels[0].module
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(server.fetch, [debuginfo(module, "")] * 8))
    assert [(each.path, each.size) for each in mirror.requests()] == [
        (f"/pool/{debug.name}", debug.stat().st_size)]
    assert set(answers) == {serve(debug).fetch(debuginfo(module, ""))}
    assert states(server) == {"6.1.0-9-amd64": "ready", "6.1.0-10-amd64": "listed"}
    assert server.fetch(f"/buildid/{module.build_id}/executable")
    assert not list((server.store / "downloads").iterdir())


def test_the_id_of_a_kernel_that_is_no_elf_file_is_learned(serve, apt, mirror, workshop):
    kernel = Kernel(workshop, "6.1.0-9-arm64", cpu="aarch64")
    image = raw_kernel(kernel.release, kernel.vmlinux.build_id)
    apt.add(f"linux-image-{kernel.release}-dbg", kernel.files(debug=True), arch="arm64")
    apt.add(f"linux-image-{kernel.release}", {"/boot/vmlinuz": image}, arch="arm64")
    apt.publish(["arm64"])
    server = serve("--repository", apt.line(mirror.url, "arch=arm64"))
    assert server.fetch(debuginfo(kernel.vmlinux)) == kernel.vmlinux.full.read_bytes()


def test_a_miss_is_503_while_ids_are_being_learned(serve, apt, mirror, kernel):
    apt.add(f"linux-image-{kernel.release}-dbg", kernel.files(debug=True))
    apt.add(f"linux-image-{kernel.release}", {**kernel.files(debug=False), "/z": filler(1)})
    apt.publish()
    with Relay(mirror.port) as relay:
        relay.hold_after(500_000)
        server = await_listing(
            serve("--repository", apt.line(relay.url), "--startup-wait=0", wait=False))
        assert relay.reached.wait(60)
        for path in UNKNOWN, debuginfo(kernel.module):
            response = server.get(path)
            assert response.status == 503 and response.headers["Retry-After"]
        status = server.api("/status")
        assert status["background_jobs"] and status["repositories"]["unlearned"] == 1
        relay.released.set()
        assert await_file(server, debuginfo(kernel.module)) == kernel.module.full.read_bytes()
        assert server.get(UNKNOWN).status == 404


@pytest.mark.parametrize("prefetch", [0, 1])
def test_a_miss_is_503_while_unknown_ids_are_on_their_way(serve, apt, mirror, kernel, prefetch):
    apt.add(f"linux-image-{kernel.release}-dbg", {**kernel.files(debug=True), "/z": filler(1)})
    apt.publish()
    with Relay(mirror.port) as relay:
        relay.hold_after(500_000)
        server = await_listing(serve("--repository", apt.line(relay.url), "--startup-wait=0",
                                     f"--repository-prefetch={prefetch}", wait=False))
        if not prefetch:
            assert server.get(debuginfo(kernel.module)).status == 404
            post_fetch(server, f"release={kernel.release}")
        assert relay.reached.wait(60)
        assert server.get(debuginfo(kernel.module)).status == 503
        relay.released.set()
        assert await_file(server, debuginfo(kernel.module)) == kernel.module.full.read_bytes()
        assert server.get(UNKNOWN).status == 404


@pytest.mark.parametrize("question", ["search", "files", "oops", "oops with an id"])
def test_a_question_by_release_fetches_its_kernel(serve, apt, mirror, kernel, workshop, question):
    for each in kernel, Kernel(workshop, "6.1.0-10-amd64"):
        apt.add(f"linux-image-{each.release}-dbg", each.files(debug=True))
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))

    if question == "search":
        path = f"/search?q=run_queue&release={kernel.release}"
        assert wait_until(lambda: server.api(path)["items"], "hits")[0]["name"] == "run_queue"
    elif question == "files":
        found = server.api(f"/files?name=led&release={kernel.release}")["items"]
        assert [file["build_id"] for file in found] == [kernel.module.build_id]
    else:
        size = run("llvm-nm-19", "-S", kernel.module.full).stdout.split(" T driver_probe")[0][-16:]
        module = "led" + f" {kernel.module.build_id}" * (question != "oops")
        log = (f"CPU: 0 PID: 1 Comm: init Not tainted {kernel.release} #1\n"
               f"RIP: 0010:driver_probe+0x4/{int(size, 16):#x} [{module}]\n")
        assert server.api("/oops", log)["results"][0]["frames"][0]["function"] == "driver_probe"
    assert states(server) == {kernel.release: "ready", "6.1.0-10-amd64": "listed"}


def test_a_package_is_read_as_it_streams_but_served_later(serve, apt, mirror, kernel, tmp_path):
    package = in_blocks(apt, kernel, tmp_path)
    apt.publish()
    with Relay(mirror.port) as relay:
        server = serve("--repository", apt.line(relay.url), "--repository-wait=1", "-c1")
        relay.hold_after(14 << 20)
        assert post_fetch(server, f"release={kernel.release}&arch=amd64").status == 202
        wait_until(lambda: server.api("/status")["store"]["entries"], "the first file")

        (item,) = server.api("/kernels")["items"]
        assert item["state"] == "fetching"
        assert 0 < item["progress"]["done"] < item["progress"]["total"] == package.stat().st_size
        assert server.metrics()["relinfod_repository_pending_bytes"] > 0
        for path in debuginfo(kernel.module), f"/api/v1/search?q=x&release={kernel.release}":
            response = server.get(path)
            assert (response.status, "is being fetched" in response.text) == (503, True)
            assert response.headers["Retry-After"]
        log = f"Linux version {kernel.release} (x) #1\nRIP: 0010:start_kernel+0x0/0x10\n"
        assert server.request("POST", "/api/v1/oops", log).status == 503

        relay.released.set()
        await_file(server, debuginfo(kernel.module, ""))
        assert mirror.bytes_of(package) == package.stat().st_size
        assert f"read {package.name}" in wait_until(
            lambda: "read linux" in server.log and server.log, "the log")


def test_a_local_module_does_not_hide_a_kernel_that_is_to_be_listed(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    with Relay(mirror.port) as relay:
        relay.hold_after(0)
        server = serve("--repository", apt.line(relay.url), "--startup-wait=0", kernel.module.full,
                       wait=False)
        await_file(server, debuginfo(kernel.module))
        path = f"/files?kind=kernel&release={kernel.release}"
        assert server.get(f"/api/v1{path}").status == 503
        relay.released.set()
        assert await_listing(server).api(path)["items"]


def test_fetching_what_is_not_listed(serve, apt, mirror):
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    assert post_fetch(server, "release=1.2.3").status == 404
    assert post_fetch(server, "arch=amd64").status == 400


@pytest.mark.parametrize("prefix", ["", "/no-ranges"])
def test_an_evicted_file_comes_from_its_blocks(serve, apt, mirror, kernel, tmp_path, prefix):
    package = in_blocks(apt, kernel, tmp_path)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url + prefix), "--disable-search")
    first = server.fetch(debuginfo(kernel.module, ""))
    server.delete_store()
    mirror.forget()
    assert server.fetch(debuginfo(kernel.module, "")) == first
    assert (mirror.bytes_of(package) < 0.03 * package.stat().st_size) == (not prefix)
    assert len(mirror.requests()) <= 4


@pytest.mark.parametrize("compression", ["gzip", "zstd", "none"])
def test_an_evicted_file_of_a_package_without_blocks(serve, apt, mirror, kernel, compression):
    apt.add_kernel(kernel, compression=compression, extra={"/a": filler(1)})
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    server.fetch(debuginfo(kernel.module))
    server.delete_store()
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_a_range_that_has_changed_is_not_served(serve, apt, mirror, kernel):
    """The change is to a byte that no other check would notice."""
    debug, _ = apt.add_kernel(kernel, compression="none")
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--disable-search")
    server.fetch(debuginfo(kernel.module))
    server.delete_store()
    sound = debug.read_bytes()
    debug.write_bytes(sound.replace(b"tests@example.org", b"tests@example.com"))
    response = server.get(debuginfo(kernel.module))
    assert response.status == 503 and "not those that it had" in response.text
    debug.write_bytes(sound)
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_sources_come_from_the_same_repository(serve, apt, mirror, kernel, tmp_path):
    text = b"int probe(void) { return 1; }\n"
    (tmp_path / "drivers").mkdir()
    (tmp_path / "drivers/probe.c").write_bytes(text)
    run("clang-19", "-g", "-fdebug-compilation-dir=.", "-c", "drivers/probe.c", cwd=tmp_path)
    run("ld.lld-19", "-r", "--build-id=0x0123456789", "probe.o", "-o", "probe.ko", cwd=tmp_path)
    apt.add_kernel(kernel, extra={"/usr/lib/debug/probe.ko": tmp_path / "probe.ko"},
                   Build_Ids="0123456789")
    packages = []
    for version, contents in ("6.1.1-1", text), ("6.1.2-1", b"another version\n"):
        tree = make_tar(tmp_path / "tree.tar.xz", {"/linux-source-6.1/drivers/probe.c": contents})
        packages.append(apt.add("linux-source-6.1", {"/usr/src/linux-source-6.1.tar.xz": tree},
                                version, "all", Source="linux"))
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))

    assert server.get("/buildid/0123456789/source/etc/passwd").status == 404
    assert mirror.requests("linux-source") == []
    assert server.fetch("/buildid/0123456789/source/drivers/probe.c") == text
    assert [mirror.bytes_of(each) for each in packages] == [packages[0].stat().st_size, 0]


def test_sources_come_from_a_deb_src_line(serve, apt, mirror, tmp_path):
    tree = tmp_path / "hello-1.0"
    (tree / "debian/source").mkdir(parents=True)
    (tree / "hello.c").write_text("int hello(void) { return 1; }\n")
    run("tar", "-czf", "hello_1.0.orig.tar.gz", tree.name, cwd=tmp_path)
    (tree / "hello.c").write_text("int hello(void) { return 2; }\n")
    (tree / "debian/source/format").write_text("3.0 (quilt)\n")
    (tree / "debian/control").write_text(
        "Source: hello\nMaintainer: Tests <tests@example.org>\n\n"
        "Package: hello\nArchitecture: any\n")
    (tree / "debian/changelog").write_text(
        "hello (1.0-1) stable; urgency=low\n\n  * First.\n\n"
        " -- Tests <tests@example.org>  Sat, 01 Jan 2000 00:00:00 +0000\n")
    run("dpkg-source", "--auto-commit", "-b", tree.name, cwd=tmp_path)
    for part in tmp_path.glob("hello_*"):
        shutil.move(part, apt.pool)
    run("clang-19", "-g", "-fdebug-compilation-dir=.", "-c", "hello.c", cwd=tree)
    run("ld.lld-19", "-shared", "--build-id=0x0123456789", "hello.o", "-o", "hello", cwd=tree)
    apt.add("hello-dbgsym", {"/usr/lib/debug/hello": tree / "hello"}, "1.0-1", Source="hello",
            Build_Ids="0123456789")
    apt.write_indexes()
    (apt.top / "main/source").mkdir()
    (apt.top / "main/source/Sources").write_text(
        run("apt-ftparchive", "sources", "pool", cwd=apt.root).stdout)
    apt.write_release()
    line = apt.line(mirror.url)
    server = serve("--repository", line, "--repository", line.replace("deb ", "deb-src ", 1),
                   "--repository-packages=*-dbgsym")
    for _ in "from the download", "again":
        assert server.fetch("/buildid/0123456789/source/hello.c") == (tree / "hello.c").read_bytes()
        server.delete_store()


def test_prefetching_takes_the_newest_of_each_flavour(serve, apt, mirror, workshop):
    releases = ["6.1.0-9-amd64", "6.1.0-10-amd64", "6.1.0-9-cloud-amd64"]
    for release in releases:
        apt.add_kernel(Kernel(workshop, release))
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--repository-prefetch=1")
    assert states(server) == dict(zip(releases, ["listed", "ready", "ready"]))
    assert len(mirror.requests("/pool/")) == 5


def test_two_builds_of_one_release(serve, apt, mirror, workshop):
    builds = [Kernel(workshop, "6.1.0-9-amd64", build) for build in (1, 2)]
    for number, build in enumerate(builds):
        apt.add_kernel(build, version=f"6.1.1-{number}")
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    server.fetch(debuginfo(builds[0].module))
    assert {item["build_id"]: item["state"] for item in server.api("/kernels")["items"]} == {
        builds[0].vmlinux.build_id: "ready", builds[1].vmlinux.build_id: "listed"}
    assert server.get("/api/v1/search?q=x&release=6.1.0-9-amd64").status == 409


def test_a_local_copy_saves_the_download(serve, apt, mirror, kernel):
    debug, _ = apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), debug)
    assert server.api(f"/files?release={kernel.release}")["items"]
    assert [item["state"] for item in server.api("/kernels")["items"]] == ["ready"]
    assert mirror.bytes_of(debug) == 0


def test_a_package_that_moves_is_not_read_again(serve, apt, mirror, kernel):
    debug, _ = apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--disable-search")
    server.fetch(debuginfo(kernel.module))
    debug.rename(debug.with_name("moved_1_amd64.deb"))
    apt.publish()
    server.rescan()
    assert (states(server), mirror.requests("moved")) == ({kernel.release: "ready"}, [])
    server.delete_store()
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def drop_all(apt, server):
    shutil.rmtree(apt.pool)
    apt.pool.mkdir()
    apt.publish()
    server.rescan()


def test_a_dropped_kernel_is_served_while_the_store_has_it(serve, apt, mirror, kernel, workshop):
    apt.add_kernel(kernel)
    apt.add_kernel(Kernel(workshop, "6.1.0-10-amd64"))
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    served = server.fetch(debuginfo(kernel.module, ""))
    drop_all(apt, server)
    assert states(server) == {kernel.release: "gone"}
    assert server.fetch(debuginfo(kernel.module, "")) == served
    server.delete_store()
    response = server.get(debuginfo(kernel.module, ""))
    assert response.status == 404 and "--keep-dir" in response.text


def test_a_long_gone_kernel_is_kept_for_its_indexes(serve, apt, mirror, kernel):
    """The index is edited, as that takes 30 days."""
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--disable-search")
    route = f"/buildid/{kernel.module.build_id}/types"
    types = server.api(route)
    wait_until(lambda: not server.api("/status")["background_jobs"], "the indexes")
    drop_all(apt, server)
    with closing(sqlite3.connect(server.index, timeout=60)) as index, index:
        index.execute("UPDATE remote_packages SET dropped_at = 1")

    def groomed():
        return sum(count for name, count in server.metrics().items() if "groomed_total" in name)

    def groom():
        before = groomed()
        server.process.send_signal(signal.SIGUSR2)
        wait_until(lambda: groomed() > before, "the grooming")

    for entry in list(server.store.rglob("*.*")):
        if not entry.name.endswith("1d1d1d1d.raw"):
            entry.unlink()
    groom()
    assert server.api(route) == types
    server.delete_store()
    groom()
    assert server.get(f"/api/v1/buildid/{kernel.module.build_id}").status == 404


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_kept_kernel_is_served_for_good(serve, apt, mirror, kernel, tmp_path, from_the_start):
    debug, _ = apt.add_kernel(kernel)
    contents = debug.read_bytes()
    apt.publish()
    flags = ["--repository", apt.line(mirror.url), f"--keep-dir={tmp_path}/kept"]
    server = serve(*(flags if from_the_start else flags[:2]))
    server.fetch(debuginfo(kernel.module))
    server.stop()
    server = serve(*flags, state=server.state)
    assert [each.read_bytes() for each in tmp_path.glob(f"kept/*/{debug.name}")] == [contents]

    drop_all(apt, server)
    server.delete_store()
    assert server.api("/status")["counts"]["packages"] == 1
    for each in server, serve(flags[2]):
        assert states(each) == {kernel.release: "ready"}
        assert each.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_other_bytes_under_the_same_name(serve, apt, mirror, workshop, tmp_path):
    builds = [Kernel(workshop, "6.1.0-9-amd64", build) for build in (1, 2)]
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), f"--keep-dir={tmp_path}/kept")
    for build in builds:
        apt.add_kernel(build)
        apt.publish()
        server.rescan()
        server.fetch(debuginfo(build.module))
    server.delete_store()
    for build in builds:
        assert server.fetch(debuginfo(build.module)) == build.module.full.read_bytes()


def test_a_passive_server_gets_ranges_but_fetches_no_package(serve, apt, mirror, kernel, tmp_path):
    apt.add_kernel(kernel)
    apt.publish()
    writer = serve("--repository", apt.line(mirror.url))
    replica = serve("--passive", "-d", writer.index, f"--store={tmp_path}/store")
    assert replica.get(debuginfo(kernel.module)).status == 503
    writer.fetch(debuginfo(kernel.module))
    assert replica.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_a_package_is_scanned_again_within_higher_limits(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--max-member-size=100")
    post_fetch(server, f"release={kernel.release}")
    server.wait_for_scans(1)
    assert server.get(debuginfo(kernel.module)).status == 404
    server.stop()
    server = serve("--repository", apt.line(mirror.url), state=server.state)
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_requests_cannot_download_without_bound(serve, apt, mirror, workshop):
    kernels = [Kernel(workshop, f"6.1.0-{number}-amd64") for number in (9, 10)]
    packages = [apt.add_kernel(each)[0] for each in kernels]
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--max-download-rate=100")
    server.fetch(debuginfo(kernels[0].module, ""))
    for response in server.get(debuginfo(kernels[1].module)), post_fetch(
            server, f"release={kernels[1].release}"):
        assert response.status == 503 and "--max-download-rate" in response.text
    assert mirror.bytes_of(packages[1]) == 0


def test_only_so_many_packages_are_downloaded_at_once(serve, apt, mirror, workshop):
    releases = ["6.1.0-9-amd64", "6.1.0-10-amd64"]
    for release in releases:
        apt.add(f"linux-image-{release}-dbg", Kernel(workshop, release).files(debug=True))
    apt.publish()
    with Relay(mirror.port) as relay:
        server = serve("--repository", apt.line(relay.url), "--max-downloads=1",
                       "--repository-wait=1")
        relay.hold_after(0)
        post_fetch(server, f"release={releases[0]}")
        assert relay.reached.wait(60)
        assert server.get(f"/api/v1/files?release={releases[1]}").status == 503
        assert mirror.requests(releases[1]) == []
        relay.released.set()
        server.wait_for_scans(1)
        assert set(states(server).values()) == {"ready"}
