"""Debian's kernel, served from a signed repository. Bytes are those in nginx's log."""

import hashlib
import json
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.bench import debian, kernel
from tests.bench.results import Results, wall_seconds
from tests.bench.servers import Client, Running, memory_of
from tests.support.programs import run
from tests.support.service.repositories import AptRepository, Mirror, Signer

STORE_BOUND = 500 << 20


@contextmanager
def repository() -> Iterator[tuple[AptRepository, Mirror]]:
    with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder, Signer() as signer:
        with Mirror(Path(folder)).running() as mirror:
            yield AptRepository(mirror.root, signer), mirror


def publish(apt: AptRepository, index: Path) -> None:
    folder = apt.top / "main/binary-amd64"
    folder.mkdir(parents=True)
    shutil.copy(index, folder)
    # apt wants the checksum of the plain file too.
    if index.suffix == ".xz":
        run("xz", "-dk", folder / index.name)
    apt.write_release(fields={"Architectures": "amd64", "Components": "main"})


def await_indexes(and_packages: bool) -> None:
    client = Client()
    while True:
        status = json.loads(client.read("/api/v1/status"))
        if status["scans_completed"] and not (and_packages and status["background_jobs"]):
            return
        time.sleep(0.01)


def listing(results: Results) -> None:
    work = "from the start to a full `/kernels`"
    with repository() as (apt, mirror):
        publish(apt, debian.packages_index())
        with Running(True, "--repository", apt.line(mirror.url)) as server:
            peak, client = 0, Client()
            while not json.loads(client.read("/api/v1/kernels"))["items"]:
                peak = max(peak, memory_of(server.process.pid))
                time.sleep(0.02)
            results.add(work, "s", "ours", time.perf_counter() - server.started)
        assert not mirror.requests("-dbg")
        results.add("its peak private memory", "MB", "ours", peak / 1e6)
        results.add("its peak private memory", "MB", "the target", 150)

        options = debian.private_apt(mirror.folder / "apt", apt.line(mirror.url))
        options += ["-oAcquire::http::Proxy=DIRECT", "--error-on=any"]
        seconds = wall_seconds("apt-get", *options, "update")
        results.add(work, "s", "`apt-get update`", seconds)


def add_evicted(results: Results, server: Running, mirror: Mirror) -> None:
    shares = []
    for module in kernel.hundred_modules()[:25]:
        shutil.rmtree(server.state / "index.store/v1")
        mirror.forget()
        Client().fetch(module.route)
        while server.metric('relinfod_workers_busy{lane="repository"}'):
            time.sleep(0.01)
        shares.append(100 * mirror.bytes_of(debian.kernel()) / debian.kernel().stat().st_size)
    for work, share in ("mean", sum(shares) / len(shares)), ("most", max(shares)):
        results.add(f"an evicted module's share of the package, {work}", "%", "ours", share)
        results.add(f"an evicted module's share of the package, {work}", "%", "the target", 3)


def first_module(results: Results) -> None:
    work, slowly = "the first module of a kernel never seen", "the same at 20 MiB/s"
    package, route = debian.kernel(), kernel.hundred_modules()[0].route
    with Running(True, "--disable-search", package.parent) as server:
        scan = server.wait_for_scan(interval=0.02)
    results.add(work, "s", "the scan on disk", scan)
    download = package.stat().st_size / (20 << 20)
    results.add(slowly, "s", "its size at that rate, plus that scan", download + scan)

    with repository() as (apt, mirror):
        for each in package, debian.kernel_image():
            (apt.pool / each.name).hardlink_to(each)
        apt.publish()
        for name, prefix in (slowly, "/slow"), (work, ""):
            line = apt.line(mirror.url + prefix)
            with Running(True, "--disable-search", "--repository", line) as server:
                await_indexes(and_packages=True)
                mirror.forget()
                results.add(name, "s", "ours", Client().fetch(route))
                assert mirror.bytes_of(package) == package.stat().st_size
                if not prefix:
                    add_evicted(results, server, mirror)


def disk(results: Results) -> None:
    """Three copies of the real package, which differ in their last byte, among made-up entries."""
    chance, paragraphs = random.Random(1), []
    with repository() as (apt, mirror):
        for number in range(200):
            name = f"linux-image-9.0.0-{number}-amd64-dbg"
            contents = (debian.kernel().read_bytes() if number < 3 else b"") + b"%d" % number
            (apt.pool / f"{name}.deb").write_bytes(contents)
            ids = " ".join(chance.randbytes(20).hex() for _ in range(4000))
            paragraphs.append(
                f"Package: {name}\nVersion: 1\nArchitecture: amd64\nFilename: pool/{name}.deb\n"
                f"Size: {len(contents)}\nSHA256: {hashlib.sha256(contents).hexdigest()}\n"
                f"Build-Ids: {ids}\n")
        (mirror.folder / "Packages").write_text("\n".join(paragraphs))
        publish(apt, mirror.folder / "Packages")
        flags = ["--disable-search", f"--store-size={STORE_BOUND}"]
        with Running(True, *flags, "--repository", apt.line(mirror.url)) as server:
            await_indexes(and_packages=False)
            for number in range(3):
                assert Client().post(f"/api/v1/kernels/fetch?release=9.0.0-{number}-amd64") == 202
            await_indexes(and_packages=True)
            assert server.metric('relinfod_repository_fetches_total{result="read"}') == 3
            used = int(run("du", "-sB1", server.state).stdout.split()[0])
            stored = server.metric("relinfod_store_bytes")
    assert stored <= STORE_BOUND
    work = "disk beside the store, for 200 kernels of which 3 are read"
    results.add(work, "MB", "ours", (used - stored) / 1e6)
    results.add(work, "MB", "the target", 100)


def all_cases(results: Results) -> None:
    for case in listing, first_module, disk:
        case(results)
