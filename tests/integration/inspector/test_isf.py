"""relinfo isf: a table explains the bytes that the compiler laid out, and agrees with pahole."""

import base64
import functools

import pytest

from tests.support.inspector.isf import Table, build_kernel
from tests.support.inspector.raw_btf import RawBtf
from tests.support.programs import relinfo, run

BANNER = b"Linux version 6.1.0-btf (tests) #1\n\0"
BUILDS = [("gcc",), ("gcc", "-gdwarf-2"), ("aarch64",), ("arm",), ("s390x",),
          ("powerpc", "-gdwarf-4"), ("mips",)]


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    @functools.cache
    def build(cpu="gcc", *flags):
        return build_kernel(tmp_path_factory.mktemp(cpu), cpu, *flags)

    return build


def table_of(*arguments, warning=None):
    result = relinfo("isf", *arguments, "-o", "-", text=False)
    assert warning in result.stderr.decode() if warning else not result.stderr, result.stderr
    return Table(result.stdout)


def refusal(*arguments):
    result = relinfo("isf", *arguments, "-o", "-", check=False)
    assert result.returncode and not result.stdout
    return result.stderr


@pytest.mark.parametrize("build", BUILDS, ids=" ".join)
def test_it_reads_what_the_compiler_wrote(kernels, build):
    vmlinux = kernels(*build).vmlinux
    table = table_of(vmlinux)
    value = functools.partial(table.value, vmlinux)
    siblings = table.symbols["init_task"]["address"] + table.fields("task")["siblings"][0]
    assert value("init_task") == {
        "flags": -2, "nice": 19, "policy": 5, "quota": 0x123456789A, "state": -1, "reach": 1 << 40,
        "comm": list(b"swapper".ljust(16, b"\0")), "pid": 77, "grid": [[1, 2, 3], [4, 5, -6]],
        "low": 1, "high": 200, "idle": 1, "usage": {"counter": 3}, "files": 0, "key": 0,
        "siblings": {"next": siblings, "prev": siblings}, "notify": 0, "load": 0, "stack": [],
    }
    assert value("descriptor") == {"type": 21, "across": 43, "wide": 0x5EADBEEF, "level": 5,
                                   "present": 1, "base": 0x1123456789ABCDEF, "last": 99}
    assert value("home") == {"row": 3, "column": 4}
    assert value("preempt_count") == {"counter": 0x8000}
    assert (value("twin"), value("promoted"), value("promoted.llvm.123")) == (1000, 31, 31)
    assert [value(name) for name in table.symbols if "calls" in name] == [12]
    assert bytes(value("linux_banner")) == BANNER
    assert base64.b64decode(table.symbols["linux_banner"]["constant_data"]) == BANNER


@pytest.mark.parametrize("build", [("gcc",), ("arm",), ("s390x",), ("mips",)], ids=" ".join)
def test_structs_agree_with_pahole_and_symbols_with_nm(kernels, build):
    kernel = kernels(*build)
    table, btf = table_of(kernel.vmlinux), RawBtf(kernel.by_pahole(kernel.vmlinux))
    ours = {(name.partition("#")[0], type["size"],
             *((key, field["offset"]) for key, field in type["fields"].items()
               if field["type"]["kind"] != "bitfield" and "anonymous" not in field))
            for name, type in table.types.items()}
    theirs = {(type.name, type.number,
               *((btf.text(name), at // 8) for name, _, at in type.members
                 if name and at < 1 << 24))
              for type in btf.own("struct") if type.name}
    assert len(theirs) == 10 and theirs <= ours

    listed = {(name, int(address, 16)) for address, _, name
              in map(str.split, run("llvm-nm-19", kernel.vmlinux).stdout.splitlines())}
    assert set(table.symbols) == {name for name, _ in listed} | {"promoted"}
    assert all((name, symbol["address"]) in listed
               for name, symbol in table.symbols.items() if name != "promoted")


def test_names_are_those_that_plugins_expect(kernels):
    vmlinux = kernels().vmlinux
    table = table_of(vmlinux)
    fields = {name: type for name, (_, type) in table.fields("task").items()}
    assert fields["usage"] == {"kind": "struct", "name": "atomic_t"}
    assert fields["state"] == {"kind": "enum", "name": "state"}
    assert fields["notify"] == {"kind": "pointer", "subtype": {"kind": "function"}}
    assert fields["key"]["subtype"] == {"kind": "union", "name": "key"} and "key" not in table.types
    assert table.types["queue_t"] == table.types["list_head"]
    assert table.enums["state"]["constants"] == {"DEAD": -1, "RUNNING": 0, "STOPPED": 4}
    assert {"PID_MAX": 0x8000} in [enum["constants"] for enum in table.enums.values()]
    assert [table.bases[name]["kind"] for name in ("char", "_Bool", "double", "unsigned long")] == [
        "char", "bool", "float", "int"]

    types = {name: symbol["type"] for name, symbol in table.symbols.items()}
    assert types["jiffies"] == {"kind": "base", "name": "long unsigned int"}
    assert types["untyped"] == {"kind": "base", "name": "void"}
    assert types["schedule"] == {"kind": "function"}
    assert table.value(vmlinux, "table") == [7, 8, 9]


def test_each_of_several_types_of_one_name_is_kept(kernels):
    table = table_of(kernels().vmlinux)

    def cursor_of(owner):
        return list(table.fields(table.fields(owner)["cursor"][1]["subtype"]["name"]))

    assert {name for name in table.types if "#" in name} == {"cursor#2", "cursor#3"}
    assert list(table.fields("cursor")) == ["row", "column"]
    assert (cursor_of("console"), cursor_of("run_queue")) == (["line"], ["name", "position"])


def test_a_struct_is_one_whatever_its_pointers_lead_to(tmp_path):
    sources = [tmp_path / "first.c", tmp_path / "second.c"]
    for source, type in zip(sources, ("char", "long")):
        source.write_text(f"struct private {{ {type} data; }};"
                          f"struct device {{ struct private *private; }} {source.stem};")
    table = table_of(build_kernel(tmp_path, "gcc", more=sources).vmlinux)
    assert table.symbols["first"]["type"] == table.symbols["second"]["type"] == {
        "kind": "struct", "name": "device"}


def test_other_languages_are_left_out_and_odd_names_stay_text(tmp_path):
    glue = tmp_path / "glue.cc"
    glue.write_text("struct task { virtual void run(); }; void task::run() {} char glue;")
    vmlinux = build_kernel(tmp_path, "x86_64", "-fno-rtti", more=[glue]).vmlinux
    vmlinux.write_bytes(vmlinux.read_bytes().replace(b"run_queue\0", b'r"\\\n!#\xffue\0'))
    table = table_of(vmlinux, warning="1 unit is left out, as a Volatility table cannot hold C++")
    assert "task#2" not in table.types and table.symbols["glue"]["type"]["name"] == "void"
    assert table.symbols["runqueues"]["type"]["name"] == "r#22#5C#0A#21#23\ufffdue"


def test_a_split_debug_file_takes_its_banner_from_the_executable(kernels, tmp_path):
    vmlinux, debug, stripped = kernels().vmlinux, tmp_path / "vmlinux.debug", tmp_path / "vmlinux"
    run("objcopy", "--only-keep-debug", vmlinux, debug)
    run("strip", vmlinux, "-o", stripped)
    alone = table_of(debug, warning="the banner is only in its executable")
    assert "constant_data" not in alone.symbols["linux_banner"]
    assert table_of(debug, "--with", stripped).symbols == table_of(vmlinux).symbols
    assert "has no DWARF" in refusal(stripped)
    assert "driver is not a kernel" in refusal(kernels().module)
