"""Links and runs fuzz targets, for ./run fuzz. Their corpora stay in build/fuzz."""

import importlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.programs import LEAK_CHECKER, TOP, run

HERE = Path(__file__).parent
BUILD = TOP / "build/fuzz"


def prepare_corpus(name: str) -> Path:
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    if (HERE / f"seeds_{name}.py").exists():
        importlib.import_module(f"tests.fuzz.seeds_{name}").write(corpus)
    return corpus


def fuzz(name: str, seconds: str, *flags: str) -> bool:
    run("make", "-s", "-C", BUILD, f"fuzz_{name}")
    corpora = [prepare_corpus(name), *HERE.glob(f"seeds/{name}")]
    result = subprocess.run(
        [BUILD / f"fuzz_{name}", f"-max_total_time={seconds}", "-timeout=20",
         f"-artifact_prefix={BUILD}/{name}-", "-print_final_stats=1", *flags, *corpora],
        capture_output=True, text=True, errors="replace", env={**os.environ, **LEAK_CHECKER},
    )
    if result.returncode:
        print(f"{name}: FAILED\n" + re.sub(r"(?m)^#\d+\t.*\n", "", result.stderr))
        return False
    inputs = re.findall(r"number_of_executed_units: (\d+)", result.stderr)[-1]
    edges = re.findall(r"cov: (\d+)", result.stderr)[-1]
    print(f"{name}: {inputs} inputs in {seconds} s, {edges} edges, no finding", flush=True)
    return True


def main() -> int:
    known = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
    if len(sys.argv) < 3 or sys.argv[1] not in (*known, "all"):
        sys.exit(f"usage: ./run fuzz NAME SECONDS [FLAG]...; NAME is all or: {' '.join(known)}")
    names = known if sys.argv[1] == "all" else [sys.argv[1]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda name: fuzz(name, *sys.argv[2:]), names))) else 1


sys.exit(main())
