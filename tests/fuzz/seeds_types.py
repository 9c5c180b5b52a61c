"""Each seed has a few types. The target asks about those whose names sort first."""

import tempfile
from pathlib import Path

from tests.fuzz.bare_dwarf import bare, compiled
from tests.support.inspector.handmade_dwarf import RUST, assemble, die

BITS = "struct A { char a : 3; int b : 30; } __attribute__((packed)) a; struct B { int b : 2; } b;"
NESTED = "typedef struct { union { char a; struct { short b; } c[2]; }; long d[]; } A; A a;"
DECLARATORS = "struct B; typedef struct B C; struct A { C *const (*f[2])(int, ...); } a;"
ENUMS = "enum A { X = -1, Y } a; enum __attribute__((packed)) B { Z = 1, W } b;"
SCALARS = """struct A { _Complex float c; float v __attribute__((vector_size(8)));
             _Alignas(32) _Bool b; } a;"""
CODE = "__thread int t; int f(int x) { static struct A { int n; } a; return a.n += x + t; }"
CLASSES = """namespace A { struct e {}; struct b : e { virtual void f(); char c; }; }
             struct Ab : A::b, virtual A::e { char d; int Ab::*m; Ab &r; } *p; void A::b::f() {}"""
TWINS = ("struct A { int a; } a; struct B *p;", "struct A { char a; } b; struct B { int b; } c;")
TEMPLATES = """template <class... T> struct A { int a; }; template <char C> struct B {};
               A<A<>, const int (*)[2], void (B<'b'>::*)(int) const> a;"""
SEEDS = [
    ("clang-19 -xc++ -gsimple-template-names", TEMPLATES),
    ("gcc -gdwarf-2 -gstrict-dwarf", BITS), ("gcc", BITS), ("gcc", NESTED), ("clang-19", NESTED),
    ("gcc -gdwarf-4", DECLARATORS), ("gcc", ENUMS), ("clang-19", SCALARS), ("gcc", CODE),
    ("clang-19", CODE), ("clang-19 -xc++ -fstandalone-debug", CLASSES), ("gcc", *TWINS),
    ("clang-19 -xc++", "enum A : __int128 { X = -1 } a;"),
    ("gcc -xc++ -gdwarf-4 -fdebug-types-section", "struct A { struct B { int b; } a; } a;"),
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_bytes(compiled(*seed))
    (folder / "big-endian").write_bytes(
        compiled("clang-19 --target=powerpc-linux-gnu -gdwarf-3", BITS, keep_elf=True)
    )
    variants = [die("variant", children=[die("member", name, "u8", 0)]) for name in "xy"]
    enum = die("struct", "A", 1, children=[die("variant part", children=variants)])
    with tempfile.TemporaryDirectory() as work:
        rust = assemble(Path(work) / "rust.o", [enum, die("base", "u8", 1, label="u8")], RUST)
        (folder / "rust").write_bytes(bare(rust, True))
