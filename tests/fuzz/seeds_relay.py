SEEDS = [
    "relinfod/1.0 (via fedcba9876543210 00000000000000aa)",
    "192.0.2.1, 192.0.2.2",
    "ima:enforcing http://a.example/linked/ file:///srv",
    "http://a.example/buildid/00/debuginfo\0x-debuginfod-size: 1\nX-DEBUGINFOD-FILE: /a\r\n",
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_text(seed)
