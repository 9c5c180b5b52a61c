SEEDS = [
    "relinfod/1.0 (via fedcba9876543210 00000000000000aa)",
    "192.0.2.1, 192.0.2.2",
    "ima:ignore http://a.example/linked/ file:///srv ima:enforcing me:pw@b.example",
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_text(seed)
