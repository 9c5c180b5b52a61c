"""Requests about Debian's kernel, each with a check against the package, lld, pahole or LLVM."""

import json
import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import quote

from tests.bench import kernel, queries
from tests.support.elf.elf_files import Elf
from tests.support.elf.modules import section_of
from tests.support.inspector.layouts import layout_of, pahole
from tests.support.inspector.symbolizer import llvm_frames, places
from tests.support.relocator.toolchains import clang, scatter, view_of

MODULES = 40
# The views make the build folders in these absolute, as no linker does.
WITH_FOLDERS = [".debug_info", ".debug_line", ".debug_line_str"]
KERNEL_STRUCTS = ["task_struct", "page", "inode", "mm_struct", "file", "device", "module"]


@dataclass
class Request:
    path: str
    is_right: Callable  # of the response, once its status is known to be this one:
    status: int = 200
    body: str | None = None
    headers: dict = field(default_factory=dict)

    @property
    def method(self):
        return "POST" if self.body else "GET"


def llvm_places(path, addresses):
    return [[frame[:3] for frame in frames] for frames in llvm_frames(path, addresses)]


class Module:
    def __init__(self, file, folder):
        copy, toolchain = folder / file.path.name, clang("x86_64")
        shutil.copy(file.path, copy)
        self.build_id, self.original, self.btf = file.build_id, copy, section_of(copy, ".BTF")
        self.addresses = scatter(copy)
        self.linked = {name: data for name, data in toolchain.link(copy, self.addresses).items()
                       if name not in WITH_FOLDERS}
        # No other program makes this view. So it is relinfo's, once it links as the original does.
        self.portable = view_of(copy)
        relinked = Elf.load(view_of(self.portable, "linked", self.addresses)).debug_sections()
        assert self.linked.items() <= relinked.items()
        self.layouts = {name: layouts for name, layouts in pahole(copy).items()
                        if len(layouts) == 1}


class KernelRequests:
    """Each method of KINDS takes a random.Random, and makes a Request."""

    KINDS = {"download": 25, "linked_section": 8, "range": 10, "range_of_vmlinux": 1, "layout": 20,
             "symbolize": 10, "oops": 8, "search": 8, "btf": 5, "miss": 5}

    def __init__(self, folder):
        self.vmlinux = kernel.vmlinux()
        files = random.Random(1).sample(kernel.modules(), MODULES)
        self.modules = [Module(file, folder) for file in files]
        self.kernel_btf = section_of(self.vmlinux.path, ".BTF")
        self.kernel_layouts = {name: layouts for each in self.modules
                               for name, layouts in each.layouts.items() if name in KERNEL_STRUCTS}

        frames = queries.oops_frames()
        addresses = [int(each, 16) for each in queries.text_addresses(1, 5000)]
        wanted = {path: [] for path, _, _ in frames}
        wanted[self.vmlinux.path] += addresses
        for path, address, _ in frames:
            wanted[path].append(address - 1)
        known = {path: dict(zip(each, llvm_places(path, each))) for path, each in wanted.items()}
        # LLVM names no function in assembly.
        self.places = {address: found for address in addresses
                       if (found := known[self.vmlinux.path][address])[-1][0]}
        self.frames = [(line, found) for path, address, line in frames
                       if (found := known[path][address - 1])[-1][0]]

    def choose(self, chance):
        [kind] = chance.choices(list(self.KINDS), self.KINDS.values())
        return kind, getattr(self, kind)(chance)

    def download(self, chance):
        module, view = chance.choice(self.modules), chance.choice(["portable", "original"])
        return Request(f"/{view}/buildid/{module.build_id}/debuginfo",
                       lambda response: response.decoded == getattr(module, view).read_bytes(),
                       headers={"Accept-Encoding": chance.choice(["zstd", "identity"])})

    def linked_section(self, chance):
        module = chance.choice(self.modules)
        section = chance.choice(list(module.linked))
        layout = "&".join(f"section={quote(name)}:{address:#x}"
                          for name, address in module.addresses.items())
        return Request(f"/linked/buildid/{module.build_id}/section/{section}?{layout}",
                       lambda response: response.body == module.linked[section])

    def _range(self, chance, view, build_id, path):
        start, size = chance.randrange(path.stat().st_size), chance.randrange(1, 1 << 20)
        with path.open("rb") as file:
            file.seek(start)
            part = file.read(size)
        return Request(f"/{view}/buildid/{build_id}/debuginfo",
                       lambda response: response.body == part, 206,
                       headers={"Range": f"bytes={start}-{start + size - 1}"})

    def range(self, chance):
        module = chance.choice(self.modules)
        return self._range(chance, "portable", module.build_id, module.portable)

    def range_of_vmlinux(self, chance):
        return self._range(chance, "original", self.vmlinux.build_id, self.vmlinux.path)

    def layout(self, chance):
        module = chance.choice(self.modules)
        build_id, layouts = chance.choice([(module.build_id, module.layouts),
                                           (self.vmlinux.build_id, self.kernel_layouts)])
        name = chance.choice(list(layouts))
        return Request(f"/api/v1/buildid/{build_id}/types/struct/{name}",
                       lambda response: layout_of(response.json()) in layouts[name])

    def symbolize(self, chance):
        addresses = chance.sample(list(self.places), chance.choice([1, 30, 1000]))
        body = {"modules": [{"build_id": self.vmlinux.build_id}],
                "addresses": list(map(hex, addresses))}
        return self._frames("/api/v1/symbolize", json.dumps(body),
                            [self.places[each] for each in addresses])

    def oops(self, chance):
        lines, expected = zip(*chance.sample(self.frames, 12))
        return self._frames(f"/api/v1/oops?release={self.vmlinux.release}",
                            "\n".join(["Call Trace:", *lines]), list(expected))

    def _frames(self, path, body, expected):
        def is_right(response):
            return [places(each) for each in response.json()["results"]] == expected

        return Request(path, is_right, body=body)

    def search(self, chance):
        """An answer may lack the struct only if it says that it is not complete."""
        name = chance.choice(list(self.kernel_layouts))
        [layout] = self.kernel_layouts[name]

        def is_right(response):
            answer = response.json()
            sizes = [item["size"] for item in answer["items"] if item["name"] == name]
            return layout.size in sizes or not answer["complete"]

        return Request(f"/api/v1/search?release={self.vmlinux.release}&kind=struct&q={name}",
                       is_right)

    def btf(self, chance):
        module = chance.choice(self.modules)
        build_id, expected = chance.choice([(module.build_id, module.btf),
                                            (self.vmlinux.build_id, self.kernel_btf)])
        return Request(f"/api/v1/buildid/{build_id}/btf",
                       lambda response: response.body == expected)

    def miss(self, chance):
        return Request(f"/buildid/{chance.randbytes(20).hex()}/debuginfo", bool, 404)
