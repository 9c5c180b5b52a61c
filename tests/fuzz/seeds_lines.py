import tempfile
from pathlib import Path

from tests.fuzz.bare_dwarf import compiled
from tests.support.inspector.symbolizer import clang, compile_objects

INLINED = """extern volatile int v;
static inline void a(void) { if (__builtin_expect(v, 0)) v = 1; }
static inline void b(void) { a(); v = 2; }
void c(void) { b(); }
void d(void) { v = 3; }
"""
PLAIN = "int e(int x) { return x + 1; }"
METHOD = "struct s { static int f(int *p) { return *p; } }; int g(int *p) { return s::f(p); }"
SEEDS = [
    ("gcc -gdwarf-2", INLINED), ("gcc -gdwarf-4 -ffunction-sections", INLINED), ("gcc", INLINED),
    ("clang-19 -ffunction-sections", INLINED), ("clang-19 -xc++", METHOD), ("gcc", PLAIN, INLINED),
    ("clang-19 -gdwarf64", PLAIN, INLINED), ("clang-19 -xassembler", "nop\nnop\nret\n"),
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_bytes(compiled(*seed))
    thumb = compiled("clang-19 --target=armv7-linux-gnueabi -mthumb", PLAIN, keep_elf=True)
    (folder / "thumb").write_bytes(thumb)
    with tempfile.TemporaryDirectory() as name:
        source = Path(name) / "plain.c"
        source.write_text(PLAIN)
        (built,) = compile_objects(Path(name), compiler=clang("powerpc64"), sources=[source])
        (folder / "descriptors").write_bytes(built.read_bytes())
