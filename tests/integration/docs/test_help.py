"""--help has examples that work, and the man pages and completion agree with it."""

import functools
import re
import shutil

import pytest

from tests.support.docs.reader import RUNNING
from tests.support.inspector.btf import Build, Group
from tests.support.programs import RELINFOD, TOP, relinfo, run

COMMANDS = re.findall(r"^  ([a-z-]+) ", relinfo("--help").stdout, re.M)
MAN_PAGE, SERVERS_MAN_PAGE = (
    (TOP / "docs" / name).read_text().replace("\\-", "-").replace("\\(aq", "'")
    for name in ("relinfo.1", "relinfod.8")
)
COMPLETION = TOP / "deploy/completion.bash"


@functools.cache
def help_of(command):
    return relinfo(command, "--help").stdout


def flags_in_help(text):
    """Each flag with its letter and the name of its value, such as "-o, --output OUT"."""
    return set(re.findall(r"^ +((?:-., )?--[a-z-]+(?: \S+)?)", text, re.M))


def flags_in_man_page(text):
    """The same, each with its paragraph."""
    paragraphs = re.findall(r"^\.TP\n(.*)\n((?:(?!\.TP).*\n)*)", text, re.M)
    return {re.sub(r"\\f[BIR]", "", tag): paragraph for tag, paragraph in paragraphs}


def examples_of(command):
    return [line.strip() for line in help_of(command).partition("\nExamples:\n")[2].splitlines()]


@pytest.fixture(scope="module")
def server(reader, sources_file, serve_shared):
    server = serve_shared(reader.home / "packages/")
    reader.environment["DEBUGINFOD_URLS"] = server.url
    reader.add_program("drgn", 'echo drgn 0.0.31 "$@"')  # the real one needs a real kernel
    return server


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_work(command, reader, server, module, tmp_path):
    shutil.copy(module().full, reader.home)
    shutil.copy(reader.kernels[RUNNING], reader.home)
    if command == "sframe":
        shutil.copyfile(TOP / "tests/fixtures/sframe/v3-x86_64.ko", reader.home / "sensor.ko")
    if command == "btf-ids":
        lists = [Group("list", "ids", ["struct path"])]
        Build(tmp_path, "x86_64").link(reader.home / "vmlinux", lists)

    lines = [line for line in examples_of(command) if not line.startswith("#")]
    assert lines and all(f"relinfo {command}" in line for line in lines)
    for line in lines:
        shown = reader.type(line.replace("/var/lib/relinfod", str(server.state)))
        if output := re.search(r" -o (\S+)", line):
            assert (reader.home / output[1]).stat().st_size, line
        else:
            assert shown.strip() and not re.search("error|no file|is known", shown), line


def test_help_takes_a_command_too():
    assert relinfo("help", "type").stdout == help_of("type")


def test_the_man_page_has_each_command_with_its_operands_flags_and_examples():
    sections = re.findall(r'^\.SS "(([a-z-]+) .*?)"\n(.*?)(?=^\.S[SH] )', MAN_PAGE, re.M | re.S)
    common = re.search(r'^\.SH "COMMON FLAGS"\n(.*?)\n(.*?)^\.SH', MAN_PAGE, re.M | re.S)
    assert sorted(name for _, name, _ in sections) == sorted(COMMANDS)
    for usage, name, text in sections:
        flags = set(flags_in_man_page(text)) | {
            flag for flag, paragraph in flags_in_man_page(common[2]).items()
            if name not in re.findall(r"[a-z-]+", common[1] + paragraph.partition("Not for")[2])
        }
        assert flags == flags_in_help(help_of(name)), name
        assert help_of(name).replace("[FLAG]... ", "").startswith(f"usage: relinfo {usage}\n")
        examples = re.search(r"^\.EX\n(.*?)^\.EE", text, re.M | re.S)[1]
        assert examples.splitlines() == examples_of(name)


def test_the_servers_examples_work(reader, sources_file, serve):
    text = run(RELINFOD, "--help").stdout
    examples = re.findall(r"^  relinfod (.*)", text, re.M)
    ours = {"/etc/apt/sources.list.d/debian.sources": sources_file,
            "/srv/packages": reader.home / "packages"}
    assert examples
    for example in examples:
        server = serve(*(ours.get(word, word) for word in example.split()))
        assert RUNNING in [kernel["release"] for kernel in server.api("/kernels")["items"]]


def test_the_servers_man_page_has_the_defaults_of_its_help():
    text = run(RELINFOD, "--help").stdout
    paragraphs = {re.search(r"--[a-z-]+|$", tag)[0]: paragraph
                  for tag, paragraph in flags_in_man_page(SERVERS_MAN_PAGE).items()}
    defaults = re.findall(r"(--[a-z-]+) .*\((\d+[KMGT]?)\b.*\)$", text, re.M)
    assert len(defaults) > 20
    assert [flag for flag, value in defaults
            if not re.search(rf"\({value}\b|\b{value} by default|by default {value}\b",
                             paragraphs[flag])] == []
    assert set(re.findall(r"(--[a-z-]+) .*\(repeatable\)$", text, re.M)) == {
        flag for flag, paragraph in paragraphs.items() if "May be repeated" in paragraph
    }


def test_the_servers_man_page_has_each_metric(server):
    server.fetch(f"/api/v1/buildid/{server.api('/kernels')['items'][0]['build_id']}/btf")
    served = set(re.findall(r"^relinfod_\w+", "\n".join(server.metrics()), re.M))
    assert len(served) > 15 and served <= set(re.findall(r"relinfod_\w+", SERVERS_MAN_PAGE))


def test_the_manual_types_only_commands_and_flags_that_exist():
    pages = "".join(page.read_text() for page in [TOP / "README.md", *TOP.glob("docs/*.md")])
    code = re.findall(r"^```\w*\n(.*?)^```|`([^`]+)`", pages, re.M | re.S)
    typed = re.findall(r"(?:^|\$ |\| |sudo )relinfo(?:d | ([a-z][a-z-]+))([^|#\n]*)",
                       "\n".join(map("".join, code)), re.M)
    helps = {"": run(RELINFOD, "--help").stdout, **{name: help_of(name) for name in COMMANDS}}
    assert len(typed) > 50
    for command, words in typed:
        ours = re.sub(r'\$\(.*?\)|\'.*?\'| -- .*', "", words)
        offered = re.findall(r"-[\w-]+", " ".join(flags_in_help(helps[command])))
        assert set(re.findall(r"(?<!\S)-[\w-]+", ours)) <= set(offered), (command, words)


def complete(reader, line):
    """What a Tab offers at the end of `line`."""
    words = " ".join(f"'{word}'" for word in line.split(" "))
    return reader.type(
        f"source '{COMPLETION}'; set -- {words}; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1));"
        '_relinfo "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
    ).split()


def test_bash_completes_every_command_and_flag(reader):
    def names(text):
        return sorted({"--help", *re.findall(r"--[a-z-]+", " ".join(flags_in_help(text)))})

    assert complete(reader, "relinfo ") == complete(reader, "relinfo help ") == COMMANDS
    assert complete(reader, "relinfo --") == ["--help", "--version"]
    assert sorted(complete(reader, "relinfod --")) == names(run(RELINFOD, "--help").stdout)
    for command in COMMANDS:
        assert sorted(complete(reader, f"relinfo {command} --")) == names(help_of(command))


@pytest.mark.parametrize("start, rest", [
    ("relocate --view", "nf_conntrack.ko -o out"),
    ("export --view", "nf_conntrack.ko -o $(mktemp -dp .)"),
    ("debug --with", "--server= console.log"),
    ("type --format", "vmlinux sock"),
    ("diff --status", "vmlinux vmlinux"),
    ("diff --kind", "vmlinux vmlinux"),
    ("dwarf --kind", "vmlinux types"),
    ("sframe --sort", TOP / "tests/fixtures/sframe/v3-x86_64.ko"),
    ("search --kind", "sock"),
    ("files --kind", ""),
    ("history", "sock"),
])
def test_bash_completes_only_values_that_are_taken(reader, server, start, rest):
    def is_usage_error(value):
        return reader.type(f"relinfo {start} {value} {rest} >/dev/null; echo $?") == "2\n"

    values = complete(reader, f"relinfo {start} ")
    assert values and [*filter(is_usage_error, [*values, "nonsense"])] == ["nonsense"]
