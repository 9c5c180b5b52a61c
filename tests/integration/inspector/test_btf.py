"""relinfo btf: BTF made from DWARF agrees with pahole's, and a file's own is used where it fits."""

import functools
import struct

import pytest

from tests.support.inspector.btf_kernels import SOURCES, Kernel, with_sections
from tests.support.inspector.raw_btf import ALL_KINDS, RawBtf
from tests.support.programs import relinfo, run

# The byte order, and the size of a pointer.
CPUS = {"gcc": ("<", 8), "aarch64": ("<", 8), "arm": ("<", 4), "riscv64": ("<", 8),
        "s390x": (">", 8), "powerpc": (">", 4), "mips": (">", 4)}
NO_RESTRICT = "-Drestrict="  # which DWARF 2 lacks


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    @functools.cache
    def build(cpu="x86_64", *flags):
        return Kernel(tmp_path_factory.mktemp(cpu), cpu, *flags)

    return build


def btf_of(*arguments, warning=None):
    result = relinfo("btf", *arguments, "-o", "-", text=False)
    assert warning in result.stderr.decode() if warning else not result.stderr, result.stderr
    return result.stdout


def refusal(*arguments):
    result = relinfo("btf", *arguments, "-o", "-", check=False)
    assert result.returncode and not result.stdout
    return result.stderr


def contents(btf):
    return btf.definitions(*ALL_KINDS)


def compiled(folder, source, *flags, compiler="clang-19"):
    run(compiler, "-g", "-O1", *flags, "-xc", "-c", "-", "-o", folder / "unit.o", input=source)
    return folder / "unit.o"


def member(btf, owner, name):
    [found] = btf.own("struct", owner)
    return next(btf.types[type] for at, type, _ in found.members if btf.text(at) == name)


@pytest.mark.parametrize("cpu", CPUS)
def test_a_kernel_and_its_module_agree_with_pahole(kernels, cpu):
    kernel = kernels(cpu)
    raw = btf_of(kernel.vmlinux)
    ours, theirs = RawBtf(raw), RawBtf(kernel.by_pahole(kernel.vmlinux))
    assert contents(ours) == contents(theirs)
    assert {t.name for t in ours.own("func")} == {"printk", "start_kernel", "schedule"}
    assert len(ours.own("var")) == len(ours.own("datasec")[0].members) == 4
    assert (ours.order, member(ours, "task", "flags").number) == CPUS[cpu]

    module = RawBtf(btf_of(kernel.module, "--with", kernel.vmlinux), ours)
    assert contents(module) == contents(RawBtf(kernel.by_pahole(kernel.module, raw), ours))
    assert [t.name for t in module.own("struct")] == ["driver_state"]
    assert len(module.own("var")) == 2


@pytest.mark.parametrize("cpu", ["gcc", "s390x"])
def test_bpftool_reads_it_and_relocates_a_program_against_it(kernels, tmp_path, cpu):
    kernel = kernels(cpu)
    whole, split, least = (tmp_path / f"{name}.btf" for name in ("whole", "split", "least"))
    relinfo("btf", kernel.vmlinux, "-o", whole)
    relinfo("btf", kernel.module, "-k", kernel.vmlinux, "-o", split)
    header = run("/usr/sbin/bpftool", "-B", whole, "btf", "dump", "file", split, "format", "c")
    assert "struct driver_state {\n\tstruct task *worker;" in header.stdout

    # bpftool reads a program only in the host's byte order, and the kernel's BTF in either.
    run("clang-19", "--target=bpf", "-O2", "-g", "-c", SOURCES / "probe.bpf.c", cwd=tmp_path)
    run("/usr/sbin/bpftool", "gen", "min_core_btf", whole, least, tmp_path / "probe.bpf.o")
    found = RawBtf(least.read_bytes())
    [task] = found.own("struct", "task")
    assert {found.text(name): at // 8 for name, _, at in task.members} == {"flags": 0, "pid": 48}


def test_a_pointer_leads_to_its_own_units_struct_of_a_name(kernels):
    btf = RawBtf(btf_of(kernels().vmlinux))
    sizes = [btf.types[member(btf, s, "cursor").number].number for s in ("console", "run_queue")]
    assert sizes == [4, 16]
    assert btf.types[member(btf, "task", "files").number].kind == "struct"
    assert [(t.name, t.flag) for t in btf.own("fwd")] == [("key", True)]


def test_structs_that_differ_only_behind_pointers_stay_apart(tmp_path):
    source = """struct leaf {{ {0} value; }}; struct branch {{ struct leaf *leaf; }};
                struct root {{ struct branch *branch; struct root *next; }};
                long {1}(struct root *root) {{ return root->branch->leaf->value; }}"""
    units = [compiled(tmp_path, source.format(*pair)).rename(tmp_path / f"{pair[1]}.o")
             for pair in [("char", "a"), ("long", "b"), ("char", "c"), ("long", "d")]]
    run("ld.lld-19", "-e0", *units, "-o", tmp_path / "all")
    btf = RawBtf(btf_of(tmp_path / "all"))

    def leaf_size(type):
        while type.name != "leaf":
            type = btf.types[type.members[0][1] if type.members else type.number]
        return type.number

    assert {f.name: leaf_size(f) for f in btf.own("func")} == {"a": 1, "b": 8, "c": 1, "d": 8}
    assert len(btf.own("struct", "root")) == 2


def test_a_function_has_the_prototype_of_its_symbol_not_of_an_inlined_namesake(tmp_path):
    first = compiled(tmp_path, "static void poll(char *c) { *c = 0; } void f(char *c) { poll(c); }")
    first = first.rename(tmp_path / "first.o")
    second = compiled(tmp_path, "long poll(long timeout) { return timeout; }")
    run("ld.lld-19", "-r", first, second, "-o", tmp_path / "both.o")
    btf = RawBtf(btf_of(tmp_path / "both.o"))
    [poll] = btf.own("func", "poll")
    assert [btf.text(name) for name, _ in btf.types[poll.number].members] == ["timeout"]


@pytest.mark.parametrize(
    "flags", ["-gdwarf-2", "-gdwarf-4 -fdebug-types-section", "-gz", "-gsplit-dwarf", "dwz"]
)
def test_every_form_of_dwarf_gives_the_same(kernels, tmp_path, flags):
    kernel = Kernel(tmp_path, "gcc", NO_RESTRICT, *flags.replace("dwz", "").split())
    others = []
    if flags == "dwz":
        run("dwz", "-m", "common", "vmlinux", kernel.link("twin", "sched.o"), cwd=tmp_path)
        others = ["--with", tmp_path / "common"]
    expected = RawBtf(btf_of(kernels("gcc", NO_RESTRICT).vmlinux))
    assert contents(RawBtf(btf_of(kernel.vmlinux, *others))) == contents(expected)


def test_clangs_tags_agree_with_pahole(kernels, tmp_path):
    unit = compiled(tmp_path, """
        #define TYPE(x) __attribute__((btf_type_tag(#x)))
        #define DECL(x) __attribute__((btf_decl_tag(#x)))
        struct file { int a; char TYPE(user) TYPE(rcu) *name DECL(field); } DECL(whole);
        DECL(kfunc) int get(int first, struct file *file DECL(trusted)) { return file->a; }""")
    linked = kernels().link("tags", unit)
    ours = RawBtf(btf_of(linked))
    assert len(ours.own("decl_tag")) == 4 and len(ours.own("type_tag")) == 2
    assert contents(ours) - {t for t in contents(ours) if t.startswith("int long")} == contents(
        RawBtf(kernels().by_pahole(linked)))


def test_what_btf_has_no_form_for_keeps_its_size(tmp_path):
    unit = compiled(tmp_path, """
        struct odd { _Complex double z; _Atomic int n; } odd;
        struct huge { char bytes[1 << 22]; int flag : 1; } *huge;""")
    btf = RawBtf(btf_of(unit, warning="members of 1 of its types (such as huge)"))
    assert btf.types[member(btf, "odd", "z").number].words[2] == 16
    assert member(btf, "odd", "n").name == "int"
    assert [(t.number, t.members) for t in btf.own("struct", "huge")] == [((1 << 22) + 4, ())]


def test_a_file_without_long_still_tells_the_size_of_a_pointer(tmp_path):
    btf = RawBtf(btf_of(compiled(tmp_path, "char *p;", "--target=armv7-linux-gnueabi")))
    assert [t.number for t in btf.own("int", "long int")] == [4]


def test_units_in_other_languages_are_left_out_and_told(kernels, tmp_path):
    kernel = kernels()
    (tmp_path / "glue.cc").write_text("class Glue { int &r; } *glue; void bind(Glue &) {}")
    run("clang-19", "-g", "-fstandalone-debug", "-c", "glue.cc", cwd=tmp_path)
    mixed = kernel.link("mixed", "kernel.o", "sched.o", tmp_path / "glue.o")
    btf = btf_of(mixed, warning="1 unit is left out, as BTF cannot hold C++ (glue.cc)")
    assert contents(RawBtf(btf)) == contents(RawBtf(btf_of(kernel.vmlinux)))
    assert "no unit in C" in refusal(tmp_path / "glue.o")


def test_a_module_writes_scalars_as_its_kernels_own_btf_does(kernels, tmp_path):
    kernel = kernels()
    old = kernel.by_pahole(kernel.vmlinux, flags=["--skip_encoding_btf_enum64"])
    assert not RawBtf(old).own("enum64") and not RawBtf(old).own("float")
    vmlinux = with_sections(kernel.vmlinux, tmp_path / "vmlinux", BTF=old)
    assert btf_of(vmlinux) == old
    module = RawBtf(btf_of(kernel.module, "-k", vmlinux), RawBtf(old))
    assert [t.name for t in module.own("struct")] == ["driver_state"]


def test_a_modules_own_btf_is_used_only_on_the_btf_that_it_was_made_for(kernels, tmp_path):
    kernel, other = kernels(), kernels("x86_64", "-DPADDED")
    base = kernel.by_pahole(kernel.vmlinux)
    own = kernel.by_pahole(kernel.module, base)
    module = with_sections(kernel.module, tmp_path / "driver.ko", BTF=own)
    assert btf_of(module, "-k", with_sections(kernel.vmlinux, tmp_path / "a", BTF=base)) == own
    assert btf_of(module, warning="is not at hand") == own
    # The first type is of a kind that libbpf does not know.
    newer = with_sections(kernel.vmlinux, tmp_path / "c", BTF=base[:31] + b"\x1f" + base[32:])
    assert btf_of(module, "-k", newer, warning="libbpf cannot read") == own

    made = btf_of(module, "-k", kernel.vmlinux, warning="own .BTF, which is missing")
    assert made == btf_of(kernel.module, "-k", kernel.vmlinux)

    another = with_sections(other.vmlinux, tmp_path / "b", BTF=other.by_pahole(other.vmlinux))
    made = btf_of(module, "-k", another, warning="does not fit the BTF of kernel")
    assert made == btf_of(kernel.module, "-k", another)
    run("llvm-strip-19", "--strip-debug", module)
    assert "no DWARF to make it from" in refusal(module, "-k", another)


def test_a_module_without_its_kernel_gets_whole_btf(kernels):
    btf = RawBtf(btf_of(kernels().module, warning="it is whole BTF"))
    assert btf.own("struct", "task") and btf.own("func", "driver_probe")


def distilled(order, list_size):
    """A .BTF.base, and a .BTF on it: struct queue { struct list_head all; struct task *t; }."""

    def btf(words, strings):
        types = struct.pack(f"{order}{len(words)}I", *words)
        sizes = (0, len(types), len(types), len(strings))
        return struct.pack(order + "HBB5I", 0xEB9F, 1, 0, 24, *sizes) + types + strings

    base = btf([1, 4 << 24, list_size, 11, 4 << 24, 1], b"\0list_head\0task\0")
    own = btf([0, 2 << 24, 2, 16, 4 << 24 | 2, 24, 22, 1, 0, 26, 3, 128], b"queue\0all\0t\0")
    return {"BTF_base": base, "BTF": own}


@pytest.mark.parametrize("cpu", ["aarch64", "s390x"])
def test_btf_on_a_distilled_base_is_moved_onto_the_kernels(kernels, tmp_path, cpu):
    kernel, order = kernels(cpu), CPUS[cpu][0]
    base = RawBtf(btf_of(kernel.vmlinux))
    module = with_sections(kernel.module, tmp_path / "a.ko", **distilled(order, 16))
    btf = RawBtf(btf_of(module, "-k", kernel.vmlinux), base)
    assert member(btf, "queue", "all") == base.own("struct", "list_head")[0]
    assert btf.types[member(btf, "queue", "t").number] == base.own("struct", "task")[0]

    module = with_sections(kernel.module, tmp_path / "b.ko", **distilled(order, 24))
    btf = RawBtf(btf_of(module, "-k", kernel.vmlinux, warning="has no struct list_head"), base)
    assert btf.own("struct", "driver_state")


def test_refusals_name_their_causes(kernels, tmp_path):
    kernel = kernels()
    assert "byte order" in refusal(kernel.module, "-k", kernels("s390x").vmlinux)
    assert "pointer size" in refusal(kernel.module, "-k", kernels("arm").vmlinux)
    assert "is not a kernel" in refusal(kernel.module, "-k", kernels("aarch64").module)
    damaged = with_sections(kernel.vmlinux, tmp_path / "vmlinux", BTF=b"\x9f\xeb\x01")
    assert btf_of(damaged, warning="cut short") == btf_of(kernel.vmlinux)
    assert "overwritten" in relinfo("btf", damaged, "-o", damaged, check=False).stderr
    assert "-o" in relinfo("btf", damaged, check=False).stderr
