"""A question from an index, while each processor has one that reads the DWARF of vmlinux."""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from tests.bench import debian
from tests.bench.queries import layout_route, restarted
from tests.bench.results import Results
from tests.bench.servers import Client, Running, cpu_seconds_of


def cold_route() -> str:
    return layout_route("task_struct") + "?exhaustive=1"


def measure_warm(results: Results) -> None:
    client, cores, times = Client(), len(os.sched_getaffinity(0)), []
    client.fetch(layout_route("sk_buff"))
    with ThreadPoolExecutor(cores) as pool:
        cold = [pool.submit(Client().fetch, cold_route()) for _ in range(cores)]
        while not any(each.done() for each in cold):
            time.sleep(0.02)
            times.append(client.fetch(layout_route("sk_buff")))
        assert all(each.result() for each in cold)
    for name, seconds in ("median", statistics.median(times)), ("slowest", max(times)):
        work = f"a warm question beside a cold one on each core, {name}"
        results.add(work, "ms", "ours", seconds * 1e3)
        results.add(work, "ms", "the target", 50)


def measure_hang_ups(results: Results, server: Running) -> None:
    before, clients = cpu_seconds_of(server.process.pid), [Client() for _ in range(12)]
    for client in clients:
        client.connection.request("GET", cold_route())
    time.sleep(0.1)
    for client in clients:
        client.connection.close()
    while any(server.metric(f'relinfod_workers_busy{{lane="{lane}"}}')
              for lane in ["queries", "files"]):
        time.sleep(0.05)
    work = "processor time for 12 cold questions whose clients hang up"
    results.add(work, "s", "ours", cpu_seconds_of(server.process.pid) - before)

    before = cpu_seconds_of(server.process.pid)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: Client().fetch(cold_route()), range(12)))
    results.add(work, "s", "if they wait", cpu_seconds_of(server.process.pid) - before)


def all_cases(results: Results) -> None:
    folder = debian.kernel_as_zstd().parent
    with Running(True, folder) as scanned:
        scanned.wait_for_scan()
        scanned.wait_for_background()
        scanned.process.terminate()
        scanned.process.wait()
        with restarted(scanned.state, folder):
            measure_warm(results)
        with restarted(scanned.state, folder) as server:
            measure_hang_ups(results, server)
