"""Writes the fixtures that hold later versions to a release.

    RELINFOD_BUILD=DIR /usr/bin/python3 -m tests.release.record NAME

DIR has the programs of that release. The result is tests/fixtures/release/NAME: what they offer,
and site.tar.xz, with packages and all that the programs wrote about them.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from tests.release import observe
from tests.support.elf.kernels import Workshop, debug_files
from tests.support.indexer.packages import make_deb, make_tar
from tests.support.programs import BUILD, TOP, relinfo, run
from tests.support.server.process import Server
from tests.support.service.upstream import Upstream

SITE = Path(observe.SITE)
RELEASE = "6.1.0-9-example"


def make_packages(workshop: Workshop) -> None:
    kernel, driver = workshop.vmlinux(RELEASE), workshop.driver(RELEASE, "fan")
    make_deb(SITE / "packages/kernel-dbg.deb", debug_files(kernel, driver), name="linux")
    make_tar(SITE / "packages/image.tar.gz", {"/lib/fan.ko": driver.stripped})
    shutil.copy(workshop.driver(RELEASE, "led", cpu="riscv64").full, SITE / "packages")


def serve_site(workshop: Workshop) -> dict[str, object]:
    uploaded, remote = workshop.driver(RELEASE, "pump"), workshop.driver(RELEASE, "valve")
    package = make_deb(workshop.folder / "pump.deb", debug_files(uploaded))
    (SITE / "tokens").write_text(f"write {observe.TOKEN}\n")
    shutil.copy(remote.full, SITE / "upstream.ko")
    with Upstream() as upstream:
        path = f"/buildid/{remote.build_id}/debuginfo"
        upstream.answers[path] = remote.full.read_bytes()
        server = Server(workshop.folder, observe.SITE_FLAGS, {"DEBUGINFOD_URLS": upstream.url})
        server.wait_until_listening()
        server.wait_for_scans(1)
        headers = {"Authorization": f"Bearer {observe.TOKEN}"}
        response = server.request("PUT", "/api/v1/packages/pump.deb", package.read_bytes(), headers)
        assert response.status == 201
        server.fetch(path)
        server.wait_for_scans(1)
        seen = {
            "openapi": server.api("/openapi.json"),
            "metrics": observe.metric_names(server),
            "answers": observe.answers(server),
        }
        server.stop()
    return seen


def record(output: Path) -> None:
    workshop = Workshop(SITE / "workshop")
    make_packages(workshop)
    seen = {**serve_site(workshop), "flags": observe.command_lines()}
    relinfo("export", "-o", SITE / "tree", SITE / "packages")
    shutil.rmtree(workshop.folder)

    output.mkdir(parents=True)
    for name, value in seen.items():
        (output / f"{name}.json").write_text(json.dumps(value, separators=(",", ":")) + "\n")
    # The POSIX format keeps times to the nanosecond, as the index does.
    run("tar", "--format=posix", "--numeric-owner", "-cJf", output / "site.tar.xz", "-C", SITE, ".")


def main() -> None:
    if TOP == Path("/mnt"):
        record(observe.FIXTURES / sys.argv[1])
        return
    # Built and served under neutral paths, which the DWARF and the index will name.
    script = f'mount --bind "$0" /mnt && mount -t tmpfs none {SITE} && cd /mnt && exec "$@"'
    os.environ["RELINFOD_BUILD"] = str(BUILD.resolve())
    again = [sys.executable, "-m", "tests.release.record", *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "-rm", "sh", "-c", script, TOP, *again])


main()
