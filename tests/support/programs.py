"""Where things are, and running programs."""

import os
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RELINFOD_BUILD", TOP / "build/release"))
RELINFOD = BUILD / "relinfod"
RELINFO = BUILD / "relinfo"
IS_SANITIZED = BUILD.name in ("asan", "tsan")

SANITIZER_MARKS = ("Sanitizer:", "runtime error:")
LEAK_CHECKER = {
    "LSAN_OPTIONS": f"print_suppressions=0:suppressions='{TOP}/tests/support/known_leaks.txt'"
}


def run(*command, check=True, env=None, text=True, **options):
    """Runs a program and returns its CompletedProcess. `env` adds to the environment."""
    if text:
        options.setdefault("errors", "surrogateescape")
    result = subprocess.run(
        [os.fspath(word) for word in command],
        capture_output=True,
        env={**os.environ, **(env or {})},
        **options,
    )
    assert not check or result.returncode == 0, (
        f"{command} ended with {result.returncode}:\n{result.stderr}"
    )
    return result


def relinfo(*arguments, **options):
    result = run(RELINFO, *arguments, **options)
    assert result.returncode >= 0, f"relinfo died of signal {-result.returncode}"
    assert not any(mark in str(result.stderr) for mark in SANITIZER_MARKS), result.stderr
    return result
