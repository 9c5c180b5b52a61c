"""In each kind of work, the Nth allocation, write or open fails, or a worker is killed at its Nth
message: that one alone, or all from it on.
"""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.support.elf.kernels import Workshop
from tests.support.indexer.packages import make_deb
from tests.support.programs import TOP, relinfo
from tests.support.server.faults import (KINDS, Ask, Scenario, build_shim, run_with_fault,
                                         run_without_fault)
from tests.support.server.process import Server
from tests.support.service.repositories import AptRepository, Kernel, Mirror, Signer
from tests.support.service.upstream import PATIENT, Upstream

RELEASE = "6.1.0-9-amd64"
WORK = ["scan", "upload", "extraction", "upstream", "question", "derivation", "repository"]
# Most of a trial is spent waiting for a retry.
TRIALS_AT_ONCE = 8


def scanned_state(folder, *flags):
    server = Server(folder, flags)
    try:
        server.wait_until_listening()
        server.wait_for_scans(1)
    finally:
        server.stop()
    return server


def questions(kernel):
    module, vmlinux = kernel.module.build_id, kernel.vmlinux.build_id
    batch = {"modules": [{"build_id": module}], "addresses": ["driver_probe+0x4"]}
    log = f"CPU: 0 PID: 1 Comm: sh Not tainted {RELEASE} #1\nCall Trace:\n queue_work+0x4/0xc\n"
    source = TOP / "tests/fixtures/finder/driver.c"
    return [
        Ask("/api/v1/symbolize", b"driver.c", json.dumps(batch).encode(), "POST"),
        Ask("/api/v1/oops", b"kernel.c", log.encode(), "POST"),
        Ask(f"/api/v1/buildid/{module}/types/struct/driver_state", b'"slots"'),
        Ask(f"/api/v1/buildid/{module}/btf", b"driver_state\0"),
        Ask(f"/api/v1/buildid/{vmlinux}/isf.json.xz", b"7zXZ"),
        Ask(f"/buildid/{module}/source{source}", source.read_bytes()),
    ]


def questions_for_indexes():
    def lacks_kernels(response):
        counts = response.json()["kernels"]
        return counts["pending"] or not any(counts.values())

    def lacks_kernels_or_modules(response):
        return lacks_kernels(response) or not all(
            span["modules_searched"] for span in response.json()["items"])

    return [
        Ask("/api/v1/search?q=driver_state", b'"led"',
            is_unfinished=lambda response: not response.json()["complete"]),
        Ask("/api/v1/isf/banners.json", b"isf.json.xz", is_unfinished=lacks_kernels),
        Ask("/api/v1/history/struct/driver_state", RELEASE.encode(),
            is_unfinished=lacks_kernels_or_modules),
    ]


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    top = tmp_path_factory.mktemp("scenarios")
    kernel = Kernel(Workshop(top / "workshop"), RELEASE)
    package = make_deb(top / "packages/kernel.deb", kernel.files(debug=True))
    path, original = f"/buildid/{kernel.module.build_id}", kernel.module.full.read_bytes()
    relinfo("relocate", kernel.module.full, "-o", top / "portable")
    portable = Ask(f"/portable{path}/debuginfo", (top / "portable").read_bytes())
    kernel_file = Ask(f"/original/buildid/{kernel.vmlinux.build_id}/debuginfo",
                      kernel.vmlinux.full.read_bytes())
    miss = Ask("/buildid/00aa/debuginfo", status=404)
    (top / "tokens").write_text("write w\n")

    plain = ["--disable-search", package.parent]
    stored, evicted = scanned_state(top / "stored", *plain), scanned_state(top / "evicted", *plain)
    evicted.delete_store()
    with ExitStack() as stack:
        upstream = stack.enter_context(Upstream())
        upstream.answers[f"{path}/debuginfo"] = original
        mirror = stack.enter_context(Mirror(top / "mirror").running())
        apt = AptRepository(mirror.root, stack.enter_context(Signer()))
        apt.add_kernel(kernel, Build_Ids=f"{kernel.vmlinux.build_id} {kernel.module.build_id}")
        apt.publish()
        yield {
            "scan": Scenario(plain, [portable, kernel_file, miss]),
            "upload": Scenario(
                ["--disable-search", "--upload-dir=STATE/uploads", "--token-file", top / "tokens"],
                [Ask("/api/v1/packages/kernel.deb", kernel.module.build_id.encode(),
                     package.read_bytes(), "PUT")], scanned_state(top / "empty").state),
            "extraction": Scenario(plain, [
                portable, Ask(f"/linked{path}/debuginfo", b"driver_state"),
                Ask(f"{path}/section/.debug_str", b"driver_state")], evicted.state),
            "upstream": Scenario([*PATIENT, "--upstream", upstream.url], [portable], top / "empty"),
            "question": Scenario([*plain, "--source-root", TOP / "tests/fixtures/finder"],
                                 questions(kernel), stored.state),
            "derivation": Scenario([package.parent], questions_for_indexes()),
            "repository": Scenario(["--disable-search", "--repository-wait=1", "--repository",
                                    apt.line(mirror.url)], [portable, kernel_file]),
        }


@pytest.fixture(scope="module")
def shim(tmp_path_factory):
    return build_shim(tmp_path_factory.mktemp("shim"))


def inject(shim, scenario, folder, kind, choose):
    """`choose` is given the number of calls, and picks (N, whether all later ones fail too)."""
    right, count = run_without_fault(shim, scenario, folder / kind, kind)
    assert count

    def attempt(fault):
        try:
            run_with_fault(shim, scenario, folder / f"{kind}-{fault[0]}-{fault[1]}", kind, *fault,
                           right)
        except AssertionError as error:
            return f"{kind} {fault[0]} of {count}{' and on' * fault[1]}: {error}"

    with ThreadPoolExecutor(TRIALS_AT_ONCE) as pool:
        return list(filter(None, pool.map(attempt, choose(count))))


@pytest.mark.parametrize("work", WORK)
def test_a_few_faults(shim, scenarios, tmp_path, work):
    def sample(kind):
        chance = random.Random(work + kind)
        return inject(shim, scenarios[work], tmp_path, kind,
                      lambda count: [(chance.randint(1, count), lasts) for lasts in (False, True)])

    with ThreadPoolExecutor(len(KINDS)) as pool:
        failures = sum(pool.map(sample, KINDS), [])
    assert not failures, "\n".join(failures)


@pytest.mark.slow
@pytest.mark.timeout(7200)
@pytest.mark.parametrize("lasts", [False, True], ids=["once", "lasting"])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("work", WORK)
def test_every_fault(shim, scenarios, tmp_path, work, kind, lasts):
    failures = inject(shim, scenarios[work], tmp_path, kind,
                      lambda count: [(number, lasts) for number in range(1, count + 1)])
    assert not failures, "\n".join(failures)
