"""Mirrors and networks that fail, and a server that is killed."""

import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.programs import run
from tests.support.server.process import wait_until
from tests.support.service.listed import (await_file, await_listing, debuginfo, list_again, reasons,
                                          repository_of, states)
from tests.support.service.relay import Relay
from tests.support.service.repositories import AptRepository, Kernel, Mirror, filler
from tests.support.service.stalling import signal_all


@pytest.mark.parametrize("megabytes", [4, 17], ids=["small", "streamed"])
@pytest.mark.parametrize("prefix", ["", "/no-ranges"])
def test_a_cut_download_resumes(serve, apt, mirror, kernel, megabytes, prefix):
    debug, _ = apt.add_kernel(kernel, compression="none", extra={"/a": filler(megabytes)})
    apt.publish()
    with Relay(mirror.port) as relay:
        server = serve("--repository", apt.line(relay.url + prefix))
        before = relay.passed
        relay.cut_after(3 << 20)
        assert b"driver_state" in server.fetch(debuginfo(kernel.module, ""))
        assert relay.reached.is_set()
        assert prefix or relay.passed - before < debug.stat().st_size + 100_000


def test_bytes_that_were_hashed_are_not_replaced(serve, apt, mirror, kernel):
    """The worker dies, and by the time another takes over, the start of the file has changed."""
    debug, _ = apt.add_kernel(kernel, compression="none", extra={"/z": filler(8)})
    apt.publish()
    with Relay(mirror.port) as relay:
        server = serve("--repository", apt.line(relay.url), "--repository-wait=0")
        relay.hold_after(6 << 20)
        assert server.get(debuginfo(kernel.module)).status == 503
        wait_until(lambda: server.api("/status")["repositories"]["bytes_done"] > 1 << 20, "bytes")
        assert relay.reached.wait(60)
        changed = debug.read_bytes().replace(b"driver_state", b"driver_stale")
        debug.unlink()
        debug.write_bytes(changed)
        signal_all(server.workers(), signal.SIGKILL)
        assert b"driver_state" in await_file(server, debuginfo(kernel.module, ""))


def test_after_a_kill_nothing_is_downloaded_again(serve, apt, mirror, kernel, workshop):
    other = Kernel(workshop, "6.1.0-10-amd64")
    apt.add_kernel(other)
    debug, _ = apt.add_kernel(kernel, compression="none", extra={"/a": filler(17)})
    apt.publish()
    with Relay(mirror.port) as relay:
        flags = ["--repository", apt.line(relay.url), "--repository-wait=1"]
        server = serve(*flags)
        await_file(server, debuginfo(other.module, ""))
        relay.hold_after(12 << 20)
        assert server.get(debuginfo(kernel.module)).status == 503
        assert relay.reached.wait(60)
        wait_until(lambda: server.api("/status")["repositories"]["bytes_done"] > 5 << 20, "bytes")
        server.kill()
        relay.released.set()
        wait_until(lambda: mirror.bytes_of(debug) > 12 << 20, "the old connection to end")

        mirror.forget()
        server = serve(*flags, state=server.state)
        assert set(states(server).values()) == {"ready"}
        assert {each.path for each in mirror.requests()} == {
            "/dists/stable/InRelease", f"/pool/{debug.name}"}
        assert mirror.bytes_of(debug) < 13 << 20
        assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_a_mirror_in_mid_update_loses_nothing_and_is_tried_again(serve, apt, mirror, kernel,
                                                                 workshop):
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    index = apt.top / "main/binary-amd64/Packages.xz"
    old = index.read_bytes()
    apt.add_kernel(Kernel(workshop, "6.1.0-10-amd64"))
    apt.publish()
    new = index.read_bytes()
    index.write_bytes(old)

    list_again(server)
    assert "middle of an update" in repository_of(server)["error"]
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()
    index.write_bytes(new)
    wait_until(lambda: len(states(server)) == 2, "the retry")
    assert repository_of(server)["error"] is None


def test_by_hash_hides_an_update(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish(by_hash=True)
    (apt.top / "main/binary-amd64/Packages.xz").unlink()
    assert states(serve("--repository", apt.line(mirror.url))) == {kernel.release: "listed"}


def test_a_fetch_goes_on_by_itself_after_a_500(serve, apt, mirror, kernel):
    debug, _ = apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--repository-wait=0")
    with mirror.answering(500):
        assert server.get(debuginfo(kernel.module)).status == 503
        wait_until(lambda: "500" in reasons(server), "the failure")
        for _ in range(50):
            assert server.get(debuginfo(kernel.module)).status == 503
        list_again(server)
        assert "500" in repository_of(server)["error"]
        assert len(mirror.requests(debug.name)) < 10
    wait_until(lambda: states(server) == {kernel.release: "ready"}, "the retry")


def test_retry_after_is_heeded(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url), "--repository-wait=1")
    with mirror.answering(429):
        list_again(server)
    mirror.forget()
    list_again(server)
    response = server.get(debuginfo(kernel.module))
    assert response.status == 503 and "429" in response.text
    assert mirror.requests() == []


def test_a_dead_network(serve, signer, kernel, tmp_path):
    mirror = Mirror(tmp_path / "mirror")
    apt = AptRepository(mirror.root, signer)
    apt.add_kernel(kernel)
    apt.publish()
    flags = ["--repository", apt.line(mirror.url), "--startup-wait=0", "--repository-wait=1"]
    server = await_listing(serve(*flags, wait=False))
    assert repository_of(server)["error"] and repository_of(server)["last_read"] is None
    assert server.get(debuginfo(kernel.module)).status == 503
    assert server.get(f"/api/v1/files?release={kernel.release}").status == 503
    with mirror.running():
        served = await_file(server, debuginfo(kernel.module, ""))
    server.stop()

    server = await_listing(serve(*flags, state=server.state, wait=False))
    assert states(server) == {kernel.release: "ready"}
    assert server.fetch(debuginfo(kernel.module, "")) == served
    server.delete_store()
    assert server.get(debuginfo(kernel.module, "")).status == 503


def test_an_image_that_the_mirror_lacks_holds_up_no_other(serve, apt, mirror, kernel, workshop):
    apt.add_kernel(kernel)
    _, image = apt.add_kernel(Kernel(workshop, "6.1.0-10-amd64"))
    apt.publish()
    image.unlink()
    server = serve("--repository", apt.line(mirror.url))
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()
    assert server.get("/buildid/0123456789/debuginfo").status == 404
    assert [item["path"] for item in server.api("/problems")["items"]] == [
        f"{mirror.url}/pool/{image.name}"]


def test_a_package_is_not_gone_until_a_changed_line_has_been_read(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    served = server.fetch(debuginfo(kernel.module))
    server.delete_store()
    server.stop()
    with mirror.answering(500):
        line = apt.line(mirror.url, "arch=amd64,arm64")
        server = await_listing(serve("--repository", line, state=server.state, wait=False))
        assert server.get(debuginfo(kernel.module)).status == 503
    assert await_file(server, debuginfo(kernel.module)) == served


def test_a_mirror_is_used_again_soon_after_many_failures(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))
    with mirror.answering(500):
        for _ in range(12):
            list_again(server)
    assert await_file(server, debuginfo(kernel.module)) == kernel.module.full.read_bytes()


def test_an_image_that_reaches_the_mirror_late_is_still_learned(serve, apt, mirror, kernel):
    _, image = apt.add_kernel(kernel)
    apt.publish()
    contents = image.read_bytes()
    image.unlink()
    server = serve("--repository", apt.line(mirror.url))
    assert server.get(debuginfo(kernel.module)).status == 404
    image.write_bytes(contents)
    wait_until(lambda: not reasons(server), "the retry")
    assert server.fetch(debuginfo(kernel.module)) == kernel.module.full.read_bytes()


@pytest.mark.parametrize("failures, is_tried", [(10, True), (16, False)])
def test_prefetching_a_bad_package_slows_down(serve, apt, mirror, workshop, failures, is_tried):
    """The index is edited, as so many failures would take hours."""
    kernels = [Kernel(workshop, f"6.1.0-9-{flavour}") for flavour in ("amd64", "cloud-amd64")]
    packages = [apt.add(f"linux-image-{each.release}-dbg", each.files(debug=True))
                for each in kernels]
    apt.publish()
    for each in packages:
        each.write_bytes(each.read_bytes()[::-1])
    server = serve("--repository", apt.line(mirror.url), "--repository-prefetch=1")

    def edit(statement):
        with closing(sqlite3.connect(server.index, timeout=60)) as index, index:
            return index.execute(f"UPDATE remote_packages SET {statement}").rowcount

    def put_off():
        """A try that is under way ends by setting a delay of its own."""
        return (not server.api("/status")["repositories"]["fetching"]
                and not edit("retry_at = 1 << 40 WHERE retry_at < 1 << 40"))

    wait_until(lambda: put_off() and put_off(), "the last try")
    mirror.forget()
    edit(f"retry_at = unixepoch(), failures = iif(flavour = 'amd64', {failures}, 0)")
    wait_until(lambda: len(mirror.requests(packages[1].name)) > 1, "two tries of the other")
    assert bool(mirror.requests(packages[0].name)) == is_tried


def test_a_kernel_answers_by_release_while_its_image_is_held_up(serve, apt, mirror, kernel):
    apt.add(f"linux-image-{kernel.release}-dbg", kernel.files(debug=True),
            Build_Ids=kernel.module.build_id)
    apt.add(f"linux-image-{kernel.release}", {**kernel.files(debug=False), "/z": filler(1)})
    apt.publish()
    with Relay(mirror.port) as relay:
        server = serve("--repository", apt.line(relay.url), "--repository-wait=1",
                       "--max-downloads=1")
        relay.hold_after(500_000)
        server.get(f"/api/v1/files?release={kernel.release}")
        assert relay.reached.wait(60)
        assert server.api(f"/files?name=led&release={kernel.release}")["items"]


def test_a_source_is_no_404_until_the_indexes_have_been_read(serve, apt, mirror, tmp_path):
    (tmp_path / "probe.c").write_text("int probe(void) { return 1; }\n")
    run("clang-19", "-g", "-fdebug-compilation-dir=/src", "-c", "probe.c", cwd=tmp_path)
    run("ld.lld-19", "-r", "--build-id=0x0123456789", "probe.o", "-o", "probe.ko", cwd=tmp_path)
    (tmp_path / "probe.c").unlink()
    apt.publish()
    path = "/buildid/0123456789/source/src/probe.c"
    with mirror.answering(500):
        server = serve("--repository", apt.line(mirror.url), "--startup-wait=0", "-F",
                       tmp_path / "probe.ko")
        assert server.fetch("/buildid/0123456789/debuginfo")
        assert server.get(path).status == 503
    list_again(server)
    assert server.get(path).status == 404
