"""Real debuginfod clients, each with nothing but a URL and an empty cache."""

import re
import tempfile

from tests.support.programs import run


def run_client(url, *command, **options):
    with tempfile.TemporaryDirectory() as cache:
        environment = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": cache}
        return run(*command, env=environment, **options)


def gdb(*commands, file=None, url="", **options):
    words = [word for command in commands for word in ("-ex", command)]
    settings = ["-iex", "set debuginfod enabled on", "-iex", "set debuginfod verbose 0"]
    files = [file] if file else []
    return run_client(url, "gdb-multiarch", "-nx", "-batch", *settings, *words, *files, **options)


def pahole(url, file, struct):
    """The struct's layout, or "" if pahole cannot read the file. 1.30 fails whenever given -C."""
    result = run_client(url, "pahole", "-F", "dwarf", file, check=False)
    found = re.search(rf"(?ms)^struct {struct} {{.*?^}}", result.stdout)
    return found[0] if found and not result.returncode and not result.stderr else ""


def debian_release_of_clients():
    """12 or 13, by the version of the gdb on PATH."""
    return 12 if int(gdb("output $_gdb_major").stdout) < 16 else 13


def dwarf_dump(path):
    """LLVM's reading of a file's DWARF, which it relocates itself."""
    sections = ["info", "line", "loclists", "rnglists", "frame"]
    output = run("llvm-dwarfdump-19", *(f"--debug-{name}" for name in sections), path).stdout
    # LLVM 19 dumps DW_OP_implicit_pointer raw, unrelocated. The first line names the file.
    return [line.partition("<decoding error>")[0] for line in output.splitlines()[1:]]
