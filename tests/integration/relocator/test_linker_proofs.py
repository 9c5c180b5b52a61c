"""For each CPU that has a compiler: our views agree with a real linker, byte for byte."""

import json

import pytest

from tests.support.elf.elf_files import Elf
from tests.support.programs import relinfo
from tests.support.relocator.targets import CLANG, GCC
from tests.support.relocator.toolchains import prove

CASES = [pytest.param(*case, id=f"clang-{name}") for name, case in CLANG.items()] + [
    pytest.param(*case, id=f"gcc-{name}", marks=() if name == "x86_64" else pytest.mark.slow)
    for name, case in GCC.items()
]


@pytest.mark.parametrize("arch, toolchain", CASES)
def test_views_agree_with_the_linker(arch, toolchain, tmp_path):
    module = toolchain.build(tmp_path)
    portable = prove(toolchain, module)

    summary = json.loads(relinfo("info", module).stdout)
    total, kept = (Elf.load(path).debug_relocation_count() for path in (module, portable))
    assert summary["arch"] == arch
    assert summary["relocations"] == {"resolved": total - kept, "kept": kept, "unsupported": 0}
    assert 0 < kept < total
