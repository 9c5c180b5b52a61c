"""Builds a small program with gcc, and splits it the way that distributions do."""

from dataclasses import dataclass
from pathlib import Path

from tests.support.elf.modules import build_id_of
from tests.support.programs import TOP, run

FIXTURES = TOP / "tests/fixtures/compat"


@dataclass(frozen=True)
class Program:
    full: Path
    stripped: Path
    debug: Path
    build_id: str
    source_dir: str  # as its DWARF has it; no such folder exists

    @property
    def debug_name(self):
        return f"/usr/lib/debug/.build-id/{self.build_id[:2]}/{self.build_id[2:]}.debug"

    @property
    def sources(self):
        return {f"{self.source_dir}/{path.name}": path for path in FIXTURES.glob("greeter.*")}

    def url(self, rest="debuginfo"):
        return f"/buildid/{self.build_id}/{rest}"


def build_program(folder, name="greeter", flags=()):
    """Programs with different names have different build ids."""
    full, stripped, debug = (folder / f"{name}{end}" for end in (".full", "", ".debug"))
    source_dir = f"/usr/src/debug/{name}-1"
    run(
        "gcc", "-g", "-O1", "-Wl,--build-id", f"-fdebug-prefix-map={FIXTURES}={source_dir}",
        *flags, "greeter.c", "-o", full, cwd=FIXTURES,
    )
    run("eu-strip", "-o", stripped, "-f", debug, full)
    return Program(full, stripped, debug, build_id_of(full), source_dir)
