"""BTF and the Volatility table, made from the DWARF of Debian's vmlinux, against pahole."""

import os
from pathlib import Path

from tests.bench import debian
from tests.bench.kernel import vmlinux
from tests.bench.results import Results
from tests.support.programs import RELINFO, run


def vmlinux_without_btf() -> Path:
    def fill(folder: Path) -> None:
        run("objcopy", "--rename-section", ".BTF=.unused", vmlinux().path, folder / "vmlinux")

    return debian.cached("without-btf", fill) / "vmlinux"


def against_pahole(results: Results, subcommand: str, product: str) -> None:
    path = vmlinux_without_btf()
    output = path.with_name(f"made.{subcommand}")
    # As -J, but it leaves the input as it is.
    pahole = ["pahole", "--btf_gen_floats", f"--btf_encode_detached={output}"]
    cores = len(os.sched_getaffinity(0))
    for who, command in [
        ("ours", [RELINFO, subcommand, path, "-o", output]),
        ("pahole", [*pahole, path]),
        (f"pahole -j{cores}", [*pahole, f"-j{cores}", path]),
    ]:
        output.unlink(missing_ok=True)
        report = run("/usr/bin/time", "-f", "%e %M", *command).stderr
        seconds, kibibytes = map(float, report.split()[-2:])
        results.add(f"{product} made for vmlinux", "s", who, seconds)
        results.add(f"memory for that {product}", "MB", who, kibibytes * 1024 / 1e6)


def made_from_dwarf(results: Results) -> None:
    against_pahole(results, "btf", "BTF")


def volatility_table(results: Results) -> None:
    against_pahole(results, "isf", "Volatility table")
