"""The JSON API on Debian's vmlinux, against the tools that people use today."""

import json
import random
import statistics
import time

from elftools.elf.elffile import ELFFile

from tests.bench import debian
from tests.bench.kernel import vmlinux
from tests.bench.results import Results, wall_seconds
from tests.bench.servers import Client, Running, memory_of
from tests.support.programs import run

FIRST = "mptcp_sock"
LATER = ["task_struct", "sk_buff", "page", "inode", "net_device", "mm_struct", "tcp_sock"]
SEARCHES = ["mptcp", "task_struct", "rcu_head", "conntrack", "sk_buff", "lock", "nf_ct"]


def drgn_seconds() -> float:
    script = (
        "import drgn, sys; program = drgn.Program(); program.load_debug_info([sys.argv[1]]);"
        f"print(program.type('struct {FIRST}'))"
    )
    return wall_seconds("/usr/bin/python3", "-c", script, vmlinux().path)


def text_addresses(seed: int, count: int = 10_000) -> list[str]:
    with vmlinux().path.open("rb") as file:
        text = ELFFile(file).get_section_by_name(".text")
        start, size = text["sh_addr"], text["sh_size"]
    return [hex(start + offset) for offset in random.Random(seed).sample(range(size), count)]


def symbolize_seconds(client: Client, seed: int, count: int = 10_000) -> float:
    modules = [{"build_id": vmlinux().build_id}]
    body = json.dumps({"modules": modules, "addresses": text_addresses(seed, count)})
    start = time.perf_counter()
    client.read("/api/v1/symbolize", body)
    return time.perf_counter() - start


def measure_llvm(results: Results) -> None:
    command = ["/usr/bin/time", "-f", "%e %M", "llvm-symbolizer-19", f"--obj={vmlinux().path}"]
    report = run(*command, input="\n".join(text_addresses(0))).stderr
    seconds, kibibytes = map(float, report.split()[-2:])
    for work in ["10,000 addresses, first batch", "10,000 addresses, later batches"]:
        results.add(work, "s", "llvm-symbolizer", seconds)
    results.add("memory for them", "MB", "llvm-symbolizer", kibibytes * 1024 / 1e6)


def types_and_addresses(results: Results) -> None:
    layout = f"/api/v1/buildid/{vmlinux().build_id}/types/struct/"
    release = vmlinux().path.name.removeprefix("vmlinux-")
    package = debian.kernel_as_zstd().parent

    with Running(True, package) as scanned:
        scanned.wait_for_scan()
        client = Client()
        while json.loads(client.read("/api/v1/status"))["background_jobs"]:
            time.sleep(0.2)
        searches = [client.fetch(f"/api/v1/search?q={q}&release={release}") for q in SEARCHES * 2]
        scanned.process.terminate()
        scanned.process.wait()

        # Each first question meets new workers, and a store that has only the zstd form.
        for question in ["layout", "addresses"]:
            for plain in scanned.state.rglob("*.raw"):
                if plain.stat().st_size > vmlinux().path.stat().st_size / 3:
                    plain.unlink()
            with Running(True, package, state=scanned.state) as server:
                server.wait_for_scan()
                client = Client()
                if question == "layout":
                    first = client.fetch(layout + FIRST)
                    later = statistics.median(client.fetch(layout + name) for name in LATER)
                else:
                    batches = [symbolize_seconds(client, seed) for seed in range(6)]
                    # With mapped files, as llvm-symbolizer's figure has them.
                    memory = memory_of(server.process.pid, "Anon|Shmem|File")
                    tenfold = symbolize_seconds(client, 6, 100_000)

    drgn = drgn_seconds()
    for work, ours in [
        ("the first layout", first),
        ("a later layout", later),
        ("a search of the whole kernel", statistics.median(searches)),
    ]:
        results.add(work, "ms", "ours", ours * 1e3)
        results.add(work, "ms", "drgn", drgn * 1e3)
    pahole = wall_seconds("pahole", "-F", "dwarf", "-C", FIRST, vmlinux().path)
    results.add("the first layout", "ms", "pahole", pahole * 1e3)
    results.add("10,000 addresses, first batch", "s", "ours", batches[0])
    results.add("10,000 addresses, later batches", "s", "ours", statistics.median(batches[1:]))
    work = "ten times the addresses"
    results.add(work, "s", "ours", tenfold)
    results.add(work, "s", "10 batches of a tenth", 10 * statistics.median(batches[1:]))
    results.add("memory for them", "MB", "ours", memory / 1e6)
    measure_llvm(results)
