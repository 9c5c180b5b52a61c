"""A member's history over 100 indexed kernels, against drgn on each."""

import json
import statistics
import time

from tests.bench import debian, many_kernels
from tests.bench.kernel import vmlinux
from tests.bench.queries import restarted
from tests.bench.results import Results, wall_seconds
from tests.bench.servers import Client, Running

TYPE, MEMBER = "task_struct", "comm"


def drgn_seconds() -> float:
    script = (
        "import drgn, sys; program = drgn.Program(); program.load_debug_info([sys.argv[1]]);"
        f"print(drgn.offsetof(program.type('struct {TYPE}'), '{MEMBER}'))"
    )
    return wall_seconds("/usr/bin/python3", "-c", script, vmlinux().path)


def of_a_member(results: Results) -> None:
    many_kernels.prepare()
    with Running(True, debian.kernel_as_zstd().parent, "--disable-search") as real:
        real.wait_for_scan()
        # A question that misses the indexes has them made.
        while json.loads(Client().read(f"/api/v1/history/struct/{TYPE}"))["kernels"]["pending"]:
            time.sleep(0.5)
        state = many_kernels.with_indexes_of(real.state)

    with restarted(state, *many_kernels.arguments(state)):
        client = Client()
        start = time.perf_counter()
        answer = client.read(f"/api/v1/history/struct/{TYPE}?member={MEMBER}")
        seconds = time.perf_counter() - start
    assert json.loads(answer)["kernels"]["searched"] == many_kernels.COUNT, answer

    work = f"a member's history over {many_kernels.COUNT} kernels"
    results.add(work, "ms", "ours", seconds * 1e3)
    drgn = statistics.median(drgn_seconds() for _ in range(5))
    results.add(work, "ms", "drgn on each", many_kernels.COUNT * drgn * 1e3)
