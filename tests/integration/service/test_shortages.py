"""What is remembered against a file or a question, and what passes. See test_fault_injection.py."""

import json
import signal

import pytest

from tests.support.elf.copies import Copies
from tests.support.elf.kernels import Workshop
from tests.support.indexer.index_file import edited
from tests.support.indexer.packages import make_tar
from tests.support.programs import relinfo, run
from tests.support.server.faults import KINDS, NEVER, build_shim, shared_plan
from tests.support.server.openapi import problem_from
from tests.support.server.process import wait_until
from tests.support.service.gate import Gate
from tests.support.service.listed import await_file, reasons

# Under AddressSanitizer, which cannot live with RLIMIT_DATA, this is what caps a worker.
SMALL_HEAP = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=30"}


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return build_shim(tmp_path_factory.mktemp("shim"))


@pytest.fixture
def doomed(serve, shim, tmp_path):
    """Starts a server whose workers get a signal in every job, for as long as plan.kind is set."""

    def start(number, *flags, **options):
        plan, env = shared_plan(shim, tmp_path)
        plan.kind, plan.last, plan.signal = KINDS["kill"], NEVER, number
        return serve("--startup-wait=0", *flags, env=env, **options), plan

    return start


def scanned(serve, *flags):
    server = serve("--disable-search", *flags)
    server.stop()
    return server


def symbolize(server, *ids):
    bases = [hex(number << 20) for number in range(1, len(ids) + 1)]
    batch = {"modules": [{"build_id": each, "base": base} for each, base in zip(ids, bases)],
             "addresses": bases}
    return server.request("POST", "/api/v1/symbolize", json.dumps(batch))


def is_put_off(response, reason):
    return response.status == 503 and response.headers["Retry-After"] and reason in response.text


def test_a_package_whose_workers_are_killed_is_listed_and_comes_by_itself(doomed, module):
    path = f"/original/buildid/{module().build_id}/debuginfo"
    server, plan = doomed(signal.SIGKILL, module().full)
    assert "died of signal 9" in reasons(server) and server.get(path).status == 503
    plan.kind = 0
    assert await_file(server, path) == module().full.read_bytes()
    wait_until(lambda: server.get("/buildid/00aa/debuginfo").status == 404, "a miss")
    assert not reasons(server) and server.api("/status")["scans_completed"] == 1


def test_a_held_up_scan_gives_no_poorer_copy_and_replicas_no_miss(serve, doomed, module, tmp_path):
    folder, path = tmp_path / "packages", f"/original/buildid/{module().build_id}/debuginfo"
    folder.mkdir()
    run("objcopy", "--only-keep-debug", "-R.debug_*", module().full, folder / "symbols.ko")
    server, plan = doomed(signal.SIGKILL, "--disable-search", "--disable-indexes", folder,
                          state=scanned(serve, folder).state)
    passive = serve("--passive", "--disable-search", "-d", server.index)
    assert passive.fetch(path) == server.fetch(path) == (folder / "symbols.ko").read_bytes()

    make_tar(folder / "a.tar", {"/a.ko": module().full})
    server.rescan()
    relinfo("snapshot", server.index, "-o", tmp_path / "snapshot")
    replica = serve("--passive", "--disable-search", "-d", tmp_path / "snapshot")
    questions = [f"/api/v1/buildid/{module().build_id}{rest}" for rest in ("", "/btf")]
    for each in server, passive, replica:
        for route in path, *questions, "/buildid/00aa/debuginfo", "/api/v1/files?name=other":
            assert is_put_off(each.get(route), "scan"), route
    assert is_put_off(passive.get(f"{questions[0]}/types"), "scan")

    plan.kind = 0
    wait_until(lambda: server.get("/buildid/00aa/debuginfo").status == 404, "the retry")
    relinfo("snapshot", server.index, "-o", tmp_path / "snapshot")
    for each in server, passive, replica:
        assert await_file(each, path) == module().full.read_bytes()
        assert each.get("/buildid/00aa/debuginfo").status == 404


def test_a_package_that_crashes_its_workers_is_recorded_and_not_retried(doomed, module):
    server, plan = doomed(signal.SIGABRT, "-v", module().full)
    assert "died of signal 6" in reasons(server)
    plan.kind = 0
    server.rescan()
    assert "0 read (0 B), 1 unchanged" in server.log
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 404


def test_too_little_memory_names_its_flag_and_is_no_miss(serve, module, tmp_path):
    """The dictionary fits within the limit, but not beside all else that a worker needs."""
    compressor = "xz --lzma2=dict=32MiB,mf=hc3"
    package = make_tar(tmp_path / "a.tar.xz", {"/a.ko": module().full}, compressor)
    server = serve("--max-job-memory=33M", "--startup-wait=0", package, env=SMALL_HEAP)
    assert "--max-job-memory" in reasons(server) and "--max-job-memory" in server.log
    assert server.get(f"/portable/buildid/{module().build_id}/debuginfo").status == 503


def test_a_killed_unpacking_command_is_tried_again(serve, module, tmp_path):
    package = make_tar(tmp_path / "a.tar", {"/a.ko": module().full}).rename(tmp_path / "a.x")
    once = f"mkdir {tmp_path}/once 2>/dev/null && kill -9 $$; cat"
    server = serve("--startup-wait=0", f"-Z.x={once}", package)
    assert await_file(server, f"/buildid/{module().build_id}/debuginfo")
    assert "killed by signal 9" in server.log


def test_a_search_is_incomplete_while_its_worker_is_killed(serve, doomed, module):
    server, plan = doomed(signal.SIGKILL, module().full, wait=False,
                          state=scanned(serve, module().full).state)
    wait_until(lambda: "must wait: the worker died of signal 9" in server.log, "the failure")
    assert not server.api("/search?q=history")["complete"]
    plan.kind = 0
    wait_until(lambda: server.api("/search?q=history")["complete"], "the retry")
    assert "history" in [item["name"] for item in server.api("/search?q=history")["items"]]


@pytest.mark.parametrize("route", ["types/struct/history", "btf"])
@pytest.mark.parametrize("cause, number, flags", [
    ("crash", signal.SIGABRT, []), ("timeout", signal.SIGSTOP, ["--max-job-time=2"]),
])
def test_a_fatal_question_is_remembered(serve, doomed, module, cause, number, flags, route):
    server, plan = doomed(number, *flags, "--disable-search", "--disable-indexes", module().full,
                          state=scanned(serve, module().full).state)
    path = f"/buildid/{module().build_id}"
    first = problem_from(server, f"{path}/{route}", 422)["detail"]
    assert ("--max-job-time" if flags else "died of signal 6") in first
    plan.kind = 0
    assert first in problem_from(server, f"{path}/{route}", 422)["detail"]
    assert server.log.count("a question is refused for a while") == 1
    metrics = server.metrics()
    for each in cause, "remembered":
        assert metrics[f'relinfod_fatal_questions_total{{cause="{each}"}}'] == 1
    assert server.api(f"{path}/sections")["items"]


def test_a_question_whose_worker_is_killed_is_not_remembered(serve, doomed, module):
    server, plan = doomed(signal.SIGKILL, "--disable-search", module().full,
                          state=scanned(serve, module().full).state)
    assert is_put_off(symbolize(server, module().build_id), "died of signal 9")
    plan.kind = 0
    assert symbolize(server, module().build_id).json()["results"][0]["frames"]


def test_a_banner_whose_worker_crashed_is_not_lost_for_good(serve, doomed, tmp_path):
    vmlinux = Workshop(tmp_path).vmlinux("6.1.0").full
    server, _ = doomed(signal.SIGABRT, "--disable-search", vmlinux,
                       state=scanned(serve, vmlinux).state)
    wait_until(lambda: server.api("/isf/banners.json")["kernels"]["unusable"], "the failure")
    server.stop()
    server = serve("--disable-search", vmlinux, state=server.state)
    wait_until(lambda: server.api("/isf/banners.json")["linux"], "the banner")


def test_a_batch_that_the_first_scan_may_yet_answer_is_put_off(serve, module, tmp_path):
    gate = Gate(tmp_path / "packages", tmp_path)
    make_tar(tmp_path / "packages/a.tar", {"/a.ko": module().full})
    server = serve(*gate.flags, "--startup-wait=0", tmp_path / "packages", wait=False)
    gate.wait_until_reached()
    assert is_put_off(symbolize(server, module().build_id), "not all files have been scanned")
    gate.open()
    server.wait_for_scans(1)
    known, unknown = symbolize(server, module().build_id, "00aa").json()["results"]
    assert known["frames"] and "00aa" in unknown["error"]


def test_a_batch_with_more_files_than_descriptors_is_put_off(serve, module, tmp_path):
    copies = Copies(module(), 150)
    ids = [copies.build_id(number) for number in range(copies.count)]
    server = serve("--disable-search", "--disable-indexes", "--max-connections=16",
                   copies.pack(tmp_path / "a.tar"), wrapper=["prlimit", "--nofile=128"])
    assert is_put_off(symbolize(server, *ids), "ulimit -n")
    # What a worker keeps open from one batch must not cost the next its answer.
    for start in 0, 60, 0:
        results = symbolize(server, *ids[start:start + 90]).json()["results"]
        assert len(results) == 90 and all(result["frames"] for result in results)


@pytest.mark.parametrize("loose", [False, True])
def test_what_an_earlier_version_recorded_of_a_shortage_heals(serve, module, tmp_path, loose):
    copies = Copies(module(), 1)
    gate = Gate(tmp_path / "gated", tmp_path)
    package = tmp_path / "a.ko" if loose else copies.pack(tmp_path / "a.tar")
    if loose:
        package.write_bytes(copies.original(0))
    first = scanned(serve, package)
    first.delete_store()
    with edited(first.index) as index:
        index.execute("UPDATE elves SET portable_differs = 0")
        index.execute("UPDATE packages SET recipe = 1")
        index.execute("INSERT INTO problems SELECT NULL, id, iif(loose, '', '/m0.ko'),"
                      " 'cannot relocate: out of memory' FROM packages")

    server = serve(*gate.flags, tmp_path / "gated", package, state=first.state, wait=False)
    gate.wait_until_reached()
    assert "out of memory" in reasons(server)
    copies.check(server, 0)
    gate.open()
    server.wait_for_scans(1)
    assert not reasons(server)
