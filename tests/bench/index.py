"""Many packages, many build ids, many files, and how cost grows with input."""

import hashlib
import io
import signal
import tarfile
import tempfile
import time
from pathlib import Path

from tests.bench import debian
from tests.bench.kernel import PARTIES, modules
from tests.bench.results import Results, wall_seconds
from tests.bench.servers import URL, Client, Running, requests_per_second
from tests.support.indexer.index_file import edited
from tests.support.programs import run


def listed(results: Results) -> None:
    """Until no package's files would be a miss; then until one such file has been received."""
    folder = debian.listing_packages()
    packages = sorted(folder.glob("*.deb"), key=lambda path: path.stat().st_size)
    median = packages[len(packages) // 2]
    route = f"/buildid/{run('dpkg-deb', '-f', median, 'Build-Ids').stdout.split()[0]}/debuginfo"
    for who, ours in PARTIES.items():
        with Running(ours, folder) as server:
            if ours:
                while server.metric("relinfod_listed_packages_total") < len(packages):
                    time.sleep(0.002)
            else:
                server.wait_for_scan(interval=0.02)
            seconds = time.perf_counter() - server.started
            results.add("50 packages with Build-Ids: until servable", "s", who, seconds)
            Client().fetch(route)
            seconds = time.perf_counter() - server.started
            results.add("until a file of the median one has come", "s", who, seconds)


def synthetic_id(number: int) -> bytes:
    return hashlib.sha1(str(number).encode()).digest()


def multiply_rows(index: Path, count: int) -> None:
    """Gives the one file of the index `count` more build ids."""
    with edited(index) as db:
        db.create_function("synthetic_id", 1, synthetic_id)
        db.execute("PRAGMA cache_size = -500000")
        for table in ["members", "elves"]:
            changed = {"number": "1 + i", "build_id": "synthetic_id(i)"}
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            columns = [changed.get(name, name) for name in names]
            db.execute(
                f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count}) "
                f"INSERT INTO {table} SELECT {', '.join(columns)} FROM n, "
                f"(SELECT * FROM {table} WHERE number = 1 LIMIT 1)"
            )


def million(results: Results) -> None:
    """Requests for one byte, so that each is a look-up and little else.

    A 304 would be less, but wrk waits for a body if that states a length.
    """
    with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder:
        file = Path(folder, "file")
        file.write_bytes(b"")
        run("gcc", "-g", "-shared", "-Wl,--build-id", "-xc", "-", "-o", file, input="int x;")
        for who, count in [("1,000 ids", 1000), ("ours", 1_000_000)]:
            state = Path(folder, str(count))
            with Running(True, "-F", file, state=state) as server:
                server.wait_for_scan()
            multiply_rows(state / "index", count)
            ids = ",".join(f'"{synthetic_id(1 + i * 7919 % count).hex()}"' for i in range(50_000))
            script = Path(folder, "random.lua")
            script.write_text(
                f"ids = {{{ids}}} i = 0 request = function() i = i % #ids + 1 "
                'return wrk.format("GET", "/buildid/" .. ids[i] .. "/debuginfo", '
                '{["Range"] = "bytes=0-0"}) end'
            )
            with Running(True, "-F", file, state=state) as server:
                Client().fetch(f"/buildid/{synthetic_id(count).hex()}/debuginfo")
                seconds = time.perf_counter() - server.started
                results.add("start-up with a million build ids", "ms", who, seconds * 1e3)
                server.wait_until_idle()
                rate = requests_per_second(URL, "-s", script)
                results.add("look-ups among a million build ids", "/s", who, rate)


def rescan(results: Results) -> None:
    work = "rescan of 50,000 unchanged files"
    with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder:
        for number in range(50_000):
            path = Path(folder, str(number // 100), f"{number}.txt")
            path.parent.mkdir(exist_ok=True)
            path.write_text("text")
        with Running(True, "-F", folder) as server:
            server.wait_for_scan()
            time.sleep(1)
            start = time.perf_counter()
            server.process.send_signal(signal.SIGUSR1)
            while server.metric('thread_work_total{role="traverse"}') < 2:
                time.sleep(0.005)
            results.add(work, "s", "ours", time.perf_counter() - start)
        results.add(work, "s", "`find -size`", wall_seconds("find", folder, "-size", "+9"))


def write_archive(path: Path, members: int, contents: bytes) -> None:
    with tarfile.open(path, "w") as tar:
        for number in range(members):
            entry = tarfile.TarInfo(f"usr/src/{number}")
            entry.size = len(contents)
            tar.addfile(entry, io.BytesIO(contents))


def growth(results: Results) -> None:
    """A ratio near 1 means that cost grows in step with the input."""
    smallest = min(modules(), key=lambda module: module.path.stat().st_size).path.read_bytes()
    shapes = {
        "members": lambda scale: (10_000 * scale, b"text"),
        "modules of one build id": lambda scale: (1000 * scale, smallest),
        "bytes in a member": lambda scale: (1, smallest + bytes(scale * 100 << 20)),
    }
    for name, shape in shapes.items():
        for who, scale, factor in [("10 scans of a tenth", 1, 10), ("ours", 10, 1)]:
            with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder:
                write_archive(Path(folder, "a.tar"), *shape(scale))
                with Running(True, "-Z.tar", folder) as server:
                    seconds = server.wait_for_scan(interval=0.005)
            results.add(f"scan with ten times the {name}", "s", who, seconds * factor)
