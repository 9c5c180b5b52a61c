"""Builds the fixtures, starts the servers, and runs each file of flows in a browser of its own.

`-k compare` runs one file, and FLOW='part of a name' only the flows that are named so.
"""

import json
import os
import re
import shutil

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.aged_kernels import build_aged_kernel
from tests.support.elf.kernels import Workshop, debug_files
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.inspector import names
from tests.support.inspector.changes import build_changes, package_kernels
from tests.support.programs import RELINFOD, TOP, run
from tests.support.server.process import wait_until
from tests.support.service.repositories import AptRepository, Kernel

FIXTURES = TOP / "tests/fixtures/explorer"
MARKUP = {
    b"script_tag_placeholder___": b"<script>alert(1)</script>",
    b"image_tag_placeholder_______": b"<img src=x onerror=alert(1)>",
}
TOKEN = "open-sesame"
PROGRAMS = {"chromium": "chromium-headless-shell", "firefox": "firefox-esr"}
ALSO_IN_FIREFOX = {"everywhere", "compare", "links", "sframe", "type"}
FLOW = os.environ.get("FLOW", "")


def flow_files():
    """Those with a flow that is wanted."""
    wanted = re.compile(rf"^\s*flow\(\s*.*{re.escape(FLOW)}", re.MULTILINE)
    scripts = sorted((TOP / "tests/browser").glob("*.js"))
    files = [script for script in scripts if wanted.search(script.read_text())]
    assert files, f"no flow has {FLOW!r} in its name"
    return files


def runs():
    """Firefox is slower to drive, so the quick tests give it one file."""
    for flows in flow_files():
        yield pytest.param("chromium", flows, id=flows.stem)
        if flows.stem in ALSO_IN_FIREFOX:
            marks = [] if flows.stem == "everywhere" else [pytest.mark.slow]
            yield pytest.param("firefox", flows, id=f"{flows.stem}-firefox", marks=marks)


def link(output, *objects):
    run("ld.lld-19", "-r", "--build-id=sha1", *objects, "-o", output)
    return output


def build_widget(folder, release, *flags):
    run(
        "clang-19", "--target=x86_64-linux-gnu", "-O2", "-g", "-fno-asynchronous-unwind-tables",
        f"-ffile-prefix-map={FIXTURES}=/usr/src/debug/widget", f'-DRELEASE="{release}"', *flags,
        "-c", FIXTURES / "widget.c", "-o", folder / "widget.o", cwd=FIXTURES,
    )
    run("x86_64-linux-gnu-as", "--gsframe", FIXTURES / "frames.s", "-o", folder / "frames.o")
    module = link(folder / f"widget-{release}.ko", folder / "widget.o", folder / "frames.o")
    image = module.read_bytes()
    for placeholder, markup in MARKUP.items():
        assert placeholder in image and len(placeholder) == len(markup)
        image = image.replace(placeholder, markup)
    module.write_bytes(image)
    return module


def build_odd(folder):
    compiled = folder / "odd.o"
    run("clang-19", "--target=x86_64-linux-gnu", "-g", "-c", FIXTURES / "odd.c", "-o", compiled)
    return link(folder / "odd.ko", compiled)


def build_many_functions(folder):
    """The assembler writes DWARF for 50,000 functions far sooner than a compiler.

    Each has a larger frame than the last.
    """
    source = folder / "many.s"
    source.write_text("".join(
        f".type f{n:05},@function\nf{n:05}: .cfi_startproc\nnop\n.cfi_def_cfa_offset {8 + n}\n"
        f"ret\n.cfi_endproc\n.size f{n:05},2\n"
        for n in range(50_000)
    ))
    run("x86_64-linux-gnu-as", "--gdwarf-4", "--gsframe", source, "-o", folder / "many.o")
    return link(folder / "many.ko", folder / "many.o")


def with_lost_kernels(index):
    """A repository's index, and 200 kernels more whose packages it does not have."""
    names = (f"linux-image-3.0.0-{number}-cloud-amd64-dbg" for number in range(200))
    return index + "".join(
        f"Package: {name}\nVersion: 1\nArchitecture: amd64\nFilename: pool/{name}.deb\n"
        f"Size: 1000\nSHA256: {number:064x}\n\n" for number, name in enumerate(names))


def symbol_size(path, name):
    with open(path, "rb") as file:
        return ELFFile(file).get_section_by_name(".symtab").get_symbol_by_name(name)[0]["st_size"]


def serve_compared(serve, workshop, folder):
    served = folder / "compared"
    kernels, changes = package_kernels(workshop, served), build_changes(folder)
    for module in changes:
        shutil.copy(module, served)
    return {
        "url": serve(served).url,
        "changes": [build_id_of(module) for module in changes],
        "kernels": [files["vmlinux"].build_id for files in kernels],
    }


@pytest.fixture(scope="module")
def world(serve_shared, tmp_path_factory):
    """What harness.js describes as `world`."""
    serve, tmp_path = serve_shared, tmp_path_factory.mktemp("world")
    old, new = build_widget(tmp_path, "1.0-old"), build_widget(tmp_path, "2.0-new", "-DNEXT")
    many, odd = build_many_functions(tmp_path), build_odd(tmp_path)
    workshop = Workshop(tmp_path / "workshop")
    rebuilt = [workshop.vmlinux("3.0-rebuilt", build) for build in (1, 2)]
    driver = workshop.driver("3.0-rebuilt", "driver")
    served, later, tokens = tmp_path / "served", tmp_path / "later", tmp_path / "tokens"
    package = make_deb(served / "widget-dbg.deb", {
        "/usr/lib/debug/lib/modules/1.0-old/widget.ko": old,
        "/usr/lib/debug/lib/modules/2.0-new/widget.ko": new,
        "/usr/src/debug/widget/widget.c": FIXTURES / "widget.c",
    })
    run("x86_64-linux-gnu-as", FIXTURES / "frames.s", "-o", tmp_path / "bare.o")
    stripped = link(tmp_path / "bare.ko", tmp_path / "bare.o")
    for file in many, odd, stripped:
        shutil.copy(file, served)
    for number, file in enumerate([*rebuilt, driver]):
        make_deb(served / f"rebuilt-{number}.deb", debug_files(file))
    (served / "<b>cut.deb").write_bytes(package.read_bytes()[:900])
    later.mkdir()
    tokens.write_text(f"read {TOKEN}\n")

    apt = AptRepository(tmp_path / "repository", signer=None)
    for release in "4.0.0-8-amd64", "4.0.0-9-amd64", "4.0.0-10-amd64":
        apt.add_kernel(Kernel(workshop, release))
    apt.publish(signature=None, edit=with_lost_kernels)

    ages = {"6.1.0-9-amd64": 1, "6.1.0-10-amd64": 1, "6.2.0-1-amd64": 3, "6.1.0-9-cloud-amd64": 1}
    for release, age in ages.items():
        build_aged_kernel(tmp_path / "aged" / release, release, age)
    aged, tenth = serve("-F", tmp_path / "aged"), tmp_path / "aged/6.1.0-10-amd64/vmlinux"

    server, empty = serve(served), serve(later)
    listing = serve("--repository", f"deb [arch=amd64 trusted=yes] file:{apt.root} stable main")
    guarded = serve("--require-token", "--token-file", tokens, package, wait=False)
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    wait_until(lambda: guarded.get("/api/v1/status", bearer).json()["scans_completed"], "a scan")
    wait_until(lambda: server.api("/search?q=widget")["complete"], "the search index")
    names_package, names_id = names.build_package(tmp_path / "names")
    second_start = symbol_size(tmp_path / "names/second.c.o", "start")
    return {
        "url": server.url,
        "names": {
            "url": serve(names_package).url, "id": names_id, "secondStartSize": hex(second_start),
        },
        "empty": {"url": empty.url, "pid": empty.process.pid, "folder": str(later)},
        "listing": listing.url,
        "aged": {"url": aged.url, "tenth": build_id_of(tenth),
                 "startSize": symbol_size(tenth, "start_kernel")},
        "guarded": {"url": guarded.url, "token": TOKEN},
        "compared": serve_compared(serve, workshop, tmp_path),
        "command": [
            str(word)
            for word in (RELINFOD, "--listen-address=127.0.0.1", "-d", tmp_path / "index", package)
        ],
        "package": str(package),
        "oldFile": str(old),
        "old": build_id_of(old),
        "new": build_id_of(new),
        "many": build_id_of(many),
        "stripped": build_id_of(stripped),
        "odd": build_id_of(odd),
        "rebuilt": [kernel.build_id for kernel in rebuilt],
        "driver": driver.build_id,
        "pokeSize": symbol_size(old, "widget_poke"),
    }


@pytest.mark.timeout(900)
@pytest.mark.parametrize("browser, flows", runs())
def test_flows(world, browser, flows):
    program = shutil.which(PROGRAMS[browser])
    assert program, f"{PROGRAMS[browser]} is not on PATH"
    settings = {**world, "browser": {"name": browser, "program": program}}
    result = run(
        "node", "--test-reporter=spec", flows, check=False,
        env={"EXPLORER_WORLD": json.dumps(settings)},
    )
    print(result.stdout, result.stderr)
    assert result.returncode == 0
