"""Scanning and serving Debian's kernel."""

import functools
import random
import shutil
import signal
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.bench import debian
from tests.bench.results import Results, cpu_seconds, wall_seconds
from tests.bench.servers import PORT, URL, Client, Running, requests_per_second
from tests.support.elf.modules import build_id_of
from tests.support.programs import RELINFO
from tests.support.server.nginx import nginx

PARTIES = {"debuginfod": False, "ours": True}
MISS = f"{URL}/buildid/{'ab' * 20}/debuginfo"


@dataclass(frozen=True)
class File:
    path: Path
    build_id: str

    @property
    def release(self) -> str:
        """Of a vmlinux."""
        return self.path.name.removeprefix("vmlinux-")

    @property
    def route(self) -> str:
        return f"/buildid/{self.build_id}/debuginfo"


@functools.cache
def modules() -> list[File]:
    return [File(path, build_id_of(path)) for path in sorted(debian.kernel_tree().rglob("*.ko"))]


@functools.cache
def vmlinux() -> File:
    path = next(debian.kernel_tree().glob("usr/lib/debug/boot/vmlinux-*"))
    return File(path, build_id_of(path))


def hundred_modules() -> list[File]:
    return random.Random(1).sample(modules(), 100)


def fetch_hundred() -> float:
    client = Client()
    return sum(client.fetch(module.route) for module in hundred_modules())


def serving(results: Results) -> None:
    kernel_route = vmlinux().route
    hot = min(modules(), key=lambda module: abs(module.path.stat().st_size - 3e6))
    for who, ours in PARTIES.items():
        with Running(ours, debian.kernel().parent) as server:
            results.add("scan", "s", who, server.wait_for_scan())
            results.add("peak private memory in the scan", "MB", who, server.peak_memory / 1e6)
            if ours:
                server.wait_for_background()
            seconds = fetch_hundred()
            results.add("first fetch of 100 modules", "s", who, seconds)
            if not ours:
                results.add("the same with `--store-size 64M`", "s", who, seconds)

            client, start = Client(), time.perf_counter()
            results.add("first fetch of vmlinux", "s", who, client.fetch(kernel_route))
            results.add("its first byte", "ms", who, (client.first_byte - start) * 1e3)
            results.add("misses", "/s", who, requests_per_second(MISS, expect_misses=True))
            client.fetch(hot.route)
            rate = requests_per_second(URL + hot.route)
            results.add("a 3 MB module, uncompressed", "/s", who, rate)
            if ours:
                measure_bytes(results, server)
    with Running(True, "--store-size=64M", debian.kernel().parent) as server:
        server.wait_for_scan()
        results.add("the same with `--store-size 64M`", "s", "ours", fetch_hundred())
    results.add("misses", "/s", "nginx", nginx_misses())
    results.add("scan", "s", "`xz -dc`", xz_seconds(debian.kernel()))


def xz_seconds(package: Path) -> float:
    return wall_seconds("sh", "-c", 'ar p "$0" data.tar.xz | xz -dc -T0 >/dev/null', package)


def measure_bytes(results: Results, server: Running) -> None:
    client, sent, files = Client(), 0, [*modules(), vmlinux()]
    for file in files:
        client.fetch(file.route, {"Accept-Encoding": "zstd"})
        sent += client.size
    size = sum(file.path.stat().st_size for file in files) / 1e6
    stored = sum(path.stat().st_size for path in server.state.rglob("*.zst"))
    for work, ours in [("bytes sent for all files, as zstd", sent), ("the store's zstd", stored)]:
        results.add(work, "MB", "ours", ours / 1e6)
        results.add(work, "MB", "the files", size)


def nginx_misses() -> float:
    settings = (
        "log_not_found off; keepalive_requests 10000000;"
        f"server {{ listen 127.0.0.1:{PORT}; root .; }}"
    )
    with tempfile.TemporaryDirectory() as folder, nginx(Path(folder), settings, PORT, "auto"):
        return requests_per_second(MISS, expect_misses=True)


def zstd_package(results: Results) -> None:
    for who, ours in PARTIES.items():
        with Running(ours, debian.kernel_as_zstd().parent) as server:
            server.wait_for_scan()
            results.add("first fetch of 100 modules, zstd package", "s", who, fetch_hundred())


def offline(results: Results) -> None:
    work = "relocating all modules, CPU time"
    tree = next(debian.kernel_tree().glob("usr/lib/debug/lib/modules/*/kernel"))
    strip = [*debian.elfutils("eu-strip"), "--reloc-debug-sections-only"]
    script = 'out=$1; shift; while read -r file; do "$@" -o "$out/${file##*/}" "$file"; done'
    names = "".join(f"{module.path}\n" for module in modules())
    for who in ["eu-strip", "ours", "`cp`"]:
        with tempfile.TemporaryDirectory(dir=debian.CACHE) as out:
            command = {
                "eu-strip": [*strip[:2], "sh", "-ec", script, "sh", out, *strip[2:]],
                "ours": [RELINFO, "relocate", tree, "-o", out],
                "`cp`": ["cp", "-r", "--reflink=never", tree, out],
            }[who]
            results.add(work, "s", who, cpu_seconds(*command, input=names))


def full_kernel(results: Results) -> None:
    package = debian.kernel("amd64")
    for who, ours in PARTIES.items():
        with Running(ours, package.parent) as server:
            results.add("scan of the full kernel", "s", who, server.wait_for_scan())
            results.add("peak private memory in that scan", "MB", who, server.peak_memory / 1e6)
    results.add("scan of the full kernel", "s", "`xz -dc`", xz_seconds(package))


def latency(results: Results) -> None:
    """The second package is the same kernel under another name."""
    work = "99th percentile of fetches during a scan"
    with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder:
        Path(folder, "first.deb").hardlink_to(debian.kernel_as_zstd())
        with Running(True, folder) as server:
            server.wait_for_scan()
            client, routes = Client(), [module.route for module in hundred_modules()]
            idle = statistics.median([client.fetch(route) for route in routes * 3][200:])

            shutil.copy(debian.kernel(), folder)
            server.process.send_signal(signal.SIGUSR1)
            scan, times = server.scan_in_background(2), []
            while scan.is_alive():
                times.append(client.fetch(routes[len(times) % len(routes)]))
                time.sleep(0.01)
    results.add(work, "ms", "ours", statistics.quantiles(times, n=100)[98] * 1e3)
    results.add(work, "ms", "5 idle medians + 20 ms", 5 * idle * 1e3 + 20)
