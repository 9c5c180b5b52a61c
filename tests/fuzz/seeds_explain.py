from tests.fuzz.bare_dwarf import compiled

SOURCE = """enum e { A, B };
struct s { union { int a; short b[2]; }; int c[2][2], d : 3, e : 9; struct { int f; } g; int h[]; };
extern volatile int v;
static inline int get(struct s *p) { return p->g.f; }
int f(struct s *p, enum e k) { v = k; v = get(p) * k; return p->h[k] + p->a; }
"""


def write(folder):
    for number, command in enumerate(["gcc", "gcc -gdwarf-4", "clang-19", "clang-19 -gdwarf-4"]):
        (folder / f"seed-{number}").write_bytes(compiled(command, SOURCE, keep_elf=True))
