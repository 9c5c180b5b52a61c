"""The README's recipes, typed as they stand. Each output must have the form that is shown there."""

import re
import shlex

import pytest

from tests.support.cli.toy_kernel import RELEASE as DUMPED
from tests.support.docs.reader import FAULT_LINE, OLDER, RUNNING, shell_sessions
from tests.support.elf.modules import build_id_of
from tests.support.programs import TOP

SECTIONS = re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", (TOP / "README.md").read_text(), re.M | re.S)
RECIPES = {title: steps for title, text in SECTIONS if (steps := shell_sessions(text))}
SERVING = "Serve a distribution"


@pytest.fixture
def server(reader, sources_file, serve):
    """The first two steps. Only the port and the path of the sources file are our own."""
    (start, listening), (export, _), *_ = RECIPES[SERVING]
    program, *flags = shlex.split(re.sub(r"/etc/apt/\S+", str(sources_file), start))
    server = serve(*flags)
    name, url = export.removeprefix("export ").split("=")
    assert program == "relinfod" and url == "http://127.0.0.1:8002"
    assert listening.replace(url, server.url) in server.log
    reader.environment[name] = server.url
    return server


@pytest.fixture
def follow(reader, server):
    def steps(title, form, skip=0):
        """What the pattern `form` captures. It must also fit the output in the README."""
        commands, shown = zip(*RECIPES[title][skip:])
        assert re.search(form, "".join(shown), re.M | re.S), "the README shows another form"
        output = "".join(map(reader.type, commands))
        found = re.search(form, output, re.M | re.S)
        assert found, output
        return found.groups()

    return steps


def test_each_recipe_has_a_test():
    assert [title for title in RECIPES
            if "test_" + title.lower().replace(" ", "_") not in globals()] == []


def test_serve_a_distribution(reader, follow):
    reader.type(f"relinfo info {RUNNING}")
    assert follow(SERVING, r"^(\S+) +x86_64 +(\S+) +(\d+) modules? +ready\n"
                           r"(\S+) +x86_64 +\S+ +0 modules  listed$", skip=2) == (
        RUNNING, build_id_of(reader.kernels[RUNNING]), "1", OLDER)


def test_debug_a_module_in_gdb(follow):
    form = r'^Line (\d+) of "\S*?(\w+\.c)" starts at address \w+ <nf_conntrack_in>'
    assert follow("Debug a module in gdb", form) == (str(FAULT_LINE), "nf_conntrack.c")


def test_decode_an_oops(follow):
    form = (r"\ABUG: kernel NULL pointer dereference, address: 0+18\n"
            r"  fatal, in \S+ \(pid \d+\), CPU 0, Linux (\S+), log line \d+\n.*"
            r"^  item was NULL, and item->value was read\.\n\n  In (\w+) at \S+\.c:(\d+)$")
    assert follow("Decode an oops", form) == (RUNNING, "nf_conntrack_in", str(FAULT_LINE))


def test_open_a_dump(reader, follow):
    form = (r"^(\S+) \(pid (\d+)\), crashed on CPU (\d)\n.*^    panic\+0x\w+ +\S+\.c:(\d+)\n"
            r"(?:    …\n)?    \w+\+0x\w+ \[(\w+)\] +\S+\.c:(\d+).*"
            r"^#\d  0x\w+ in panic \(.*?\) at \S+\.c:\4$")
    *task, _, module, line = follow("Open a dump", form)
    assert (task, module, line) == (["culprit", "30", "2"], "demo", str(reader.dumped.call_line))
    assert re.search(rf"^{DUMPED} .* ready$", reader.type("relinfo kernels"), re.M)


def test_find_when_a_member_moved(reader, server, follow):
    for release in OLDER, RUNNING:
        reader.type(f"relinfo info {release}")
    server.wait_for_scans(1)
    span = r"(\S+)[^\n]*: [\w ]+ at (\d+), 4 bytes, in vmlinux\n"
    form = rf"\Astruct sock.sk_mark in \d kernels\n\nx86_64, \S+\n{span}{span}"
    assert follow("Find when a member moved", form) == (OLDER, "16", RUNNING, "24")


def test_get_btf(follow):
    form = r"\Astruct list_head {\n\tstruct list_head \*(\w+);\n\tstruct list_head \*(\w+);\n\Z"
    assert follow("Get BTF", form) == ("next", "prev")
