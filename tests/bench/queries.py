"""The first questions about Debian's kernel after a restart, against the tools that people use."""

import json
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from elftools.elf.elffile import ELFFile

from tests.bench import debian, many_kernels
from tests.bench.kernel import File, modules, vmlinux
from tests.bench.results import Results, wall_seconds
from tests.bench.servers import ALL_RESIDENT, Client, Running, memory_of
from tests.support.elf.modules import build_id_of
from tests.support.programs import run

FIRST = "mptcp_sock"
LATER = ["task_struct", "sk_buff", "page", "inode", "net_device", "mm_struct", "tcp_sock"]
SEARCHES = ["mptcp", "task_struct", "rcu_head", "conntrack", "sk_buff", "lock", "nf_ct"]
OOPS_MODULES = ["xfs", "nf_tables", "kvm"]


def drgn_seconds() -> float:
    script = (
        "import drgn, sys; program = drgn.Program(); program.load_debug_info([sys.argv[1]]);"
        f"print(program.type('struct {FIRST}'))"
    )
    return wall_seconds("/usr/bin/python3", "-c", script, vmlinux().path)


def text_addresses(seed: int, count: int = 10_000, file: File | None = None) -> list[str]:
    with (file or vmlinux()).path.open("rb") as stream:
        text = ELFFile(stream).get_section_by_name(".text")
        start, size = text["sh_addr"], text["sh_size"]
    offsets = random.Random(seed).sample(range(size), min(size, count))
    return [hex(start + offset) for offset in offsets]


def post_seconds(client: Client, route: str, body: str) -> tuple[float, dict]:
    start = time.perf_counter()
    answer = client.read(route, body)
    return time.perf_counter() - start, json.loads(answer)


def symbolize_seconds(client: Client, seed: int, count: int = 10_000) -> float:
    request = {"modules": [{"build_id": vmlinux().build_id}],
               "addresses": text_addresses(seed, count)}
    return post_seconds(client, "/api/v1/symbolize", json.dumps(request))[0]


def layout_route(name: str, build_id: str | None = None) -> str:
    return f"/api/v1/buildid/{build_id or vmlinux().build_id}/types/struct/{name}"


def oops_frames() -> list[tuple[Path, int, str]]:
    """Of each of 30 frames its file, its address, and its line in a log."""
    chosen = [module for module in modules() if module.path.stem in OOPS_MODULES]
    frames = []
    for file, count in [(vmlinux(), 18), *((module, 4) for module in chosen)]:
        rows = [line.split() for line in run("objdump", "-tj.text", file.path).stdout.splitlines()]
        functions = [row for row in rows
                     if len(row) == 6 and row[2] == "F" and int(row[4], 16) > 64]
        uses = Counter(row[5] for row in functions)
        suffix = "" if file == vmlinux() else f" [{file.path.stem}]"
        for row in random.Random(0).sample([row for row in functions if uses[row[5]] == 1], count):
            line = f" {row[5]}+0x20/{int(row[4], 16):#x}{suffix}"
            frames.append((file.path, int(row[0], 16) + 0x20, line))
    return frames


@contextmanager
def restarted(state: Path, *arguments: str | Path) -> Iterator[Running]:
    """With nothing in the store but indexes and the zstd form of each file."""
    for plain in state.rglob("*.raw"):
        if not plain.name.endswith(many_kernels.INDEX_SUFFIX):
            plain.unlink()
    with Running(True, *arguments, state=state) as server:
        server.wait_for_scan()
        yield server
        assert not server.index_requests("miss")


def measure_layouts(results: Results, server: Running) -> None:
    client = Client()
    figures = {
        "the first layout": client.fetch(layout_route(FIRST)),
        "a later layout": statistics.median(client.fetch(layout_route(name)) for name in LATER),
        "a search of the whole kernel": statistics.median(
            client.fetch(f"/api/v1/search?q={q}&release={vmlinux().release}") for q in SEARCHES * 2
        ),
    }
    drgn = drgn_seconds()
    for work, ours in figures.items():
        results.add(work, "ms", "ours", ours * 1e3)
        results.add(work, "ms", "drgn", drgn * 1e3)


def measure_oops(results: Results, server: Running) -> None:
    frames = oops_frames()
    log = "\n".join(["Call Trace:", *(line for _, _, line in frames)])
    seconds, answer = post_seconds(Client(), f"/api/v1/oops?release={vmlinux().release}", log)
    assert sum("frames" in result for result in answer["results"]) == 30
    work = "the first oops of 30 frames"
    results.add(work, "ms", "ours", seconds * 1e3)
    lines = "".join(f"{path} {address - 1:#x}\n" for path, address, _ in frames)
    seconds = wall_seconds("llvm-symbolizer-19", input=lines)
    results.add(work, "ms", "llvm-symbolizer", seconds * 1e3)


def measure_addresses(results: Results, server: Running) -> None:
    client = Client()
    first = symbolize_seconds(client, 0)
    # With mapped files, as llvm-symbolizer's figure has them.
    memory = memory_of(server.process.pid, ALL_RESIDENT)
    later = statistics.median(symbolize_seconds(client, seed) for seed in range(1, 6))
    work = "the first 10,000 addresses"
    results.add(work, "s", "ours", first)
    results.add("resident memory for them", "MB", "ours", memory / 1e6)
    results.add("ten times the addresses", "s", "ours", symbolize_seconds(client, 6, 100_000))
    results.add("ten times the addresses", "s", "10 later batches", 10 * later)

    addresses = text_addresses(0)
    command = ["/usr/bin/time", "-f", "%e %M", "llvm-symbolizer-19", f"--obj={vmlinux().path}"]
    seconds, kibibytes = map(float, run(*command, input="\n".join(addresses)).stderr.split()[-2:])
    results.add(work, "s", "llvm-symbolizer", seconds)
    results.add("resident memory for them", "MB", "llvm-symbolizer", kibibytes * 1024 / 1e6)

    def convert(folder: Path) -> None:
        run("llvm-gsymutil-19", "--convert", vmlinux().path, "--quiet", "-o", folder / "vmlinux")

    gsym = debian.cached("gsym", convert) / "vmlinux"
    lines = "".join(f"{address} {gsym}\n" for address in addresses)
    seconds = wall_seconds("llvm-gsymutil-19", "--addresses-from-stdin", input=lines)
    results.add(work, "s", "llvm-gsymutil, on a ready file", seconds)


def measure_diff(results: Results, server: Running) -> None:
    older, work = debian.older_vmlinux(), "which types differ between two kernels"
    route = f"/api/v1/diff?from={build_id_of(older)}&to={vmlinux().build_id}&limit=10000"
    results.add(work, "s", "ours", Client().fetch(route))
    script = 'pahole -F dwarf "$0" >old; pahole -F dwarf "$1" >new; ! diff old new'
    with tempfile.TemporaryDirectory(dir=debian.CACHE) as folder:
        seconds = wall_seconds("sh", "-c", script, older, vmlinux().path, cwd=folder)
    results.add(work, "s", "pahole and `diff`", seconds)


def measure_many_kernels(results: Results, indexed: Path) -> None:
    state, work = many_kernels.with_indexes_of(indexed), "one layout each of 30 kernels"
    for who, numbers in [("the same of one kernel", [0] * 30), ("ours", range(30))]:
        with restarted(state, *many_kernels.arguments(state)) as server:
            client = Client()
            routes = [layout_route(name, many_kernels.build_id(number))
                      for number, name in zip(numbers, LATER * 5)]
            results.add(work, "ms", who, sum(map(client.fetch, routes)) * 1e3)
            memory = memory_of(server.process.pid, ALL_RESIDENT)
    results.add("resident memory for those", "MB", "ours", memory / 1e6)
    results.add("resident memory for those", "MB", "the limit", 500)


def cold_questions(results: Results) -> None:
    paths = [debian.kernel_as_zstd().parent, "-F", debian.older_vmlinux().parent]
    with Running(True, *paths) as scanned:
        scanned.wait_for_scan()
        scanned.wait_for_background()
        scanned.process.terminate()
        scanned.process.wait()
        for measure in [measure_layouts, measure_oops, measure_addresses, measure_diff]:
            with restarted(scanned.state, *paths) as server:
                measure(results, server)
        measure_many_kernels(results, scanned.state)

        for index in scanned.state.rglob("*.raw"):
            index.unlink()
        with Running(True, "--disable-search", *paths, state=scanned.state) as server:
            server.wait_for_scan()
            work = "the first layout, with no index yet"
            results.add(work, "ms", "ours", Client().fetch(layout_route(FIRST)) * 1e3)
        results.add(work, "ms", "drgn", drgn_seconds() * 1e3)
