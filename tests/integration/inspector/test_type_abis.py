"""What DWARF leaves unsaid about each CPU's types, against that CPU's compiler."""

import re

import pytest

from tests.support.inspector.layouts import ask, object_of
from tests.support.programs import relinfo, run
from tests.support.relocator.targets import CLANG, GCC

EVERYDAY = ["arm", "hexagon", "i386", "mips-o32-big", "ppc-big", "s390x", "sparc", "x86_64"]
COMPILERS = [
    *(pytest.param(CLANG[name][1].compiler, id=f"clang-{name}") for name in EVERYDAY),
    *(pytest.param((*toolchain.compiler, "-fno-pic"), id=f"gcc-{name}", marks=pytest.mark.slow)
      for name, (_, toolchain) in GCC.items()),
]


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_plain_struct_has_the_compilers_alignment(compiler, tmp_path):
    source = """struct s { char a; long long b; char c; long double d; } s;
                struct probe { char a[_Alignof(struct s)]; } probe;"""
    file = object_of(tmp_path / "a.o", source, *compiler, "-xc")
    answer = ask("type", file, "s")
    assert (answer["alignment"], answer["packed"]) == (ask("type", file, "probe")["size"], False)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_header_avoids_the_compilers_macros(compiler, tmp_path):
    defined = run(*compiler, "-dM", "-E", "-xc", "-", input="").stdout
    names = {"linux", *re.findall(r"^#define ([a-zA-Z]\w*) \d", defined, re.M)} - {"WITHOUT_TLS"}
    source = "".join(f"#undef {name}\n" for name in names)
    source += f"struct s {{ int {', '.join(names)}; }} s;"
    file = object_of(tmp_path / "a.o", source, *compiler, "-xc")
    header = relinfo("type", file, "s", "--format=c").stdout
    run(*compiler, "-fsyntax-only", "-xc", "-", input=header)
