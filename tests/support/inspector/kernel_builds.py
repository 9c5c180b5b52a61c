"""Tiny kernels and modules from a source in the test, and what a kernel would print of them."""

import json

from elftools.elf.elffile import ELFFile

from tests.support.inspector.symbolizer import KERNEL_START, clang, link, llvm_frames
from tests.support.programs import relinfo, run

RELEASE = "6.6.0-1-demo"
VERSION = "#1 SMP Mon Jan  6 10:00:00 UTC 2025"

# Without optimisation, `send` returns to the first instruction of the line after its call.
DRIVER = """\
void send(void);
int total = 1;
void probe(int *port)
{
\tsend(); /* call */
\t*port = 1; /* store */
\tport[1] = total;
}
void detach(int *port)
{
\t*port = 9; /* detach */
}
"""


def line_of(source, mark):
    return next(n for n, text in enumerate(source.splitlines(), 1) if f"/* {mark} */" in text)


def banner(version=VERSION, release=RELEASE):
    return f"Linux version {release} (builder@example.org) (clang 19) {version}"


def cpu_line(version="#1", release=RELEASE):
    return f"CPU: 0 PID: 7 Comm: sh Not tainted {release} {version}"


def _compile(folder, sources, cpu, flags):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_text(text)
    run(*clang(cpu), "-g", "-fno-pic", "-fno-asynchronous-unwind-tables", *flags, "-c", *sources,
        cwd=folder)
    return [(folder / name).with_suffix(".o") for name in sources]


def _finish(output, objects, *flags):
    link(output, objects, *flags)
    for path in objects:
        path.unlink()
    return output


def make_kernel(folder, source=DRIVER, version=VERSION, release=RELEASE, cpu="x86_64", flags=(),
                start=KERNEL_START, more=None):
    core = f"""const char linux_banner[] = "{banner(version, release)}\\n";
        void send(void) {{}}
        __attribute__((section(".init.text"))) void start_kernel(void) {{}}
        __attribute__((section(".init.data"))) int early = 1;"""
    flags = (*flags, "-mcmodel=kernel") if cpu == "x86_64" else flags
    objects = _compile(folder, {"driver.c": source, **(more or {}), "core.c": core}, cpu, flags)
    return _finish(folder / "vmlinux", objects, "-e", "start_kernel", f"--image-base={start:#x}")


def make_module(folder, source=DRIVER, release=RELEASE, cpu="x86_64", flags=(), in_tree=False,
                build_id="sha1"):
    info = f"name=demo\\0vermagic={release} SMP" + "\\0intree=Y" * in_tree
    source += f'__attribute__((section(".modinfo"), used)) static const char info[] = "{info}";\n'
    objects = _compile(folder, {"driver.c": source}, cpu, flags)
    return _finish(folder / "demo.ko", objects, "-r", f"--build-id={build_id}")


def text_of(path):
    """The address and the bytes of .text."""
    with open(path, "rb") as file:
        section = ELFFile(file).get_section_by_name(".text")
        return section["sh_addr"], section.data()


class Function:
    """A function of .text, as llvm-nm and llvm-symbolizer see it."""

    def __init__(self, path, name="probe"):
        rows = [line.split() for line in run("llvm-nm-19", "-nS", path).stdout.splitlines()]
        rows = [(int(row[0], 16), int(row[1], 16), row[3]) for row in rows
                if len(row) == 4 and row[2] in "tT"]
        self.path, self.name = path, name
        self.start, self.length = next(row[:2] for row in rows if row[2] == name)
        self.size = next((row[0] - self.start for row in rows if row[0] > self.start), self.length)
        frames = llvm_frames(path, range(self.start, self.start + self.length))
        self.lines = [frame[0][2] for frame in frames]

    def address(self, line):
        return self.start + self.lines.index(line)

    def at(self, line, name=None):
        return f"{name or self.name}+{self.lines.index(line):#x}/{self.size:#x}"

    def code(self, line, text=None, before=42, after=22):
        """x86's line, for `text` as it is in memory. Other code surrounds the section."""
        start, own = text_of(self.path)
        memory = b"\x5a" * before + (text or own) + b"\x5a" * after
        offset = self.address(line) - start
        words = [f"{byte:02x}" for byte in memory[offset:offset + before + after]]
        words[before] = f"<{words[before]}>"
        return "Code: " + " ".join(words)

    def words(self, line, text=None, order="little"):
        """The same for a CPU that prints the last five instructions."""
        start, own = text_of(self.path)
        end = self.address(line) - start
        words = [f"{int.from_bytes((text or own)[at:at + 4], order):08x}"
                 for at in range(end - 16, end + 4, 4)]
        return f"Code: {' '.join(words[:4])} ({words[4]})"


def decode(files, *lines, flags=()):
    output = relinfo("oops", "--json", *flags, *files, input="\n".join(lines) + "\n").stdout
    return json.loads(output)["results"]


def place(result):
    """The innermost function and line of a result that has no warning."""
    assert "frames" in result and "warning" not in result, result
    return doubted_place(result)


def doubted_place(result):
    return result["frames"][0]["function"], result["frames"][0]["line"]
