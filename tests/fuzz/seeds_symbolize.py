import json

PLACEMENTS = [
    {},
    {"base": "0x1000"},
    {"bias": "-0x10", "base": None},
    {"sections": {".text": "0x100000\n", ".init": "0xffffffffffffff00", ".none": "0"}},
]


def write(folder):
    for number, placement in enumerate(PLACEMENTS):
        request = {
            "modules": [{"build_id": build_id, **placement} for build_id in ("00", "01AB")],
            "addresses": ["0", "0x140000", "1A2b3c", "0xffffffffffffffff"],
            "return_addresses": number % 2 == 1,
        }
        (folder / f"seed-{number}").write_text(json.dumps(request))
