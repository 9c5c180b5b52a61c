"""./run bench: relinfod beside its peers, in turn. docs/performance.md has the method."""

import argparse
import os
import sys

from tests.bench import (btf, debian, fair_share, history, index, indexing, kernel, queries,
                         repository, vmcore)
from tests.bench.results import Results
from tests.support.programs import run

CASES = {
    "serving": kernel.serving,
    "zstd": kernel.zstd_package,
    "offline": kernel.offline,
    "latency": kernel.latency,
    "listed": index.listed,
    "million": index.million,
    "rescan": index.rescan,
    "growth": index.growth,
    "history": history.of_a_member,
    "btf": btf.made_from_dwarf,
    "isf": btf.volatility_table,
    "queries": queries.cold_questions,
    "fair": fair_share.all_cases,
    "indexing": indexing.build_and_compare,
    "repository": repository.all_cases,
    "vmcore": vmcore.every_backtrace,
    "full": kernel.full_kernel,
}


def prepare(cases: list[str]) -> None:
    debian.elfutils("debuginfod")
    debian.kernel_tree()
    debian.kernel_as_zstd()
    if "listed" in cases:
        debian.listing_packages()
    if "repository" in cases:
        debian.kernel_image()
        debian.packages_index()
    if "queries" in cases:
        debian.older_vmlinux()
    if "vmcore" in cases:
        vmcore.prepare()
    if "full" in cases:
        debian.kernel("amd64")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {' '.join(CASES)}")
    parser.add_argument("--rounds", type=int, default=3, help="0 only gets the inputs")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    cases = options.cases or list(CASES)
    if unknown := set(cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}")

    if not options.isolated:
        prepare(cases)
        os.environ.pop("DEBUGINFOD_URLS", None)
        # The peer listens on every address, so it must have none but loopback.
        again = [sys.executable, "-m", "tests.bench", "--isolated", *sys.argv[1:]]
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", *again])
    run("ip", "link", "set", "lo", "up")

    results = Results()
    for number in range(options.rounds):
        for case in cases:
            print(f"round {number + 1}: {case}", flush=True)
            CASES[case](results)
    results.print()


main()
