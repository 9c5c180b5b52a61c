import json

from tests.fuzz import small_kernels
from tests.support.elf.modules import build_id_of

PLACEMENTS = [
    {},
    {"base": "0x1000"},
    {"bias": "-0x10", "base": None},
    {"sections": {".text": "0x1000\n", ".init.text": "0xffffffffffffff00", ".none": "0"}},
]


def write(folder):
    for path in small_kernels.build(folder):
        for number, placement in enumerate(PLACEMENTS):
            request = {
                "modules": [{"build_id": build_id_of(path), **placement}, {"build_id": "01AB"}],
                "addresses": ["10", "0x1020", "0xffffffff81000010", "same_size+1",
                              "? reset_device+0x20/0x20 [my_driver]"],
                "return_addresses": number % 2 == 1,
            }
            (folder / f"seed-{path.name}-{number}").write_text(json.dumps(request))
