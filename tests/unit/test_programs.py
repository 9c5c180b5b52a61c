"""Runs each cmocka program of this folder."""

from pathlib import Path

import pytest

from tests.support.programs import BUILD, run


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("*.c")))
def test_cmocka(name):
    result = run(BUILD / "tests/unit" / name, check=False)
    assert result.returncode == 0 and "PASSED" in result.stderr, result.stdout + result.stderr
