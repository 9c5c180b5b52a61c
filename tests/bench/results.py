"""Collects figures over the rounds, and prints medians and ratios."""

import resource
import statistics
import time
from collections import defaultdict
from pathlib import Path

from tests.support.programs import run


class Results:
    def __init__(self) -> None:
        self.figures: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(self, work: str, unit: str, who: str, value: float) -> None:
        """`who` is "ours", or what we are compared with. In a unit ending in /s, more is better."""
        self.figures[work, unit][who].append(value)
        print(f"  {work}: {who} {value:.4g} {unit}", flush=True)

    def print(self) -> None:
        print("\n| Work | relinfod | Against | Theirs | Ratio |\n|---|---|---|---|---|")
        for (work, unit), parties in self.figures.items():
            medians = {who: statistics.median(values) for who, values in parties.items()}
            ours = medians.pop("ours")
            for who, theirs in medians.items():
                ratio = ours / theirs if unit.endswith("/s") else theirs / ours
                print(f"| {work} | {show(ours)} {unit} | {who} | {show(theirs)} {unit} "
                      f"| {show(ratio)}x |")


def show(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def wall_seconds(*command: str | Path, **options: object) -> float:
    start = time.perf_counter()
    run(*command, **options)
    return time.perf_counter() - start


def cpu_seconds(*command: str | Path, **options: object) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    run(*command, **options)
    return used() - before
