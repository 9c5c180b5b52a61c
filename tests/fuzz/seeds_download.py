SEEDS = [
    "bytes 42-1233/1234",
    "bytes */1234",
    "x-debuginfod-size:1\nX-DEBUGINFOD-FILE:/a\n",
    "https://me:secret@[::1]:8002/@group?a#b",
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_text(seed)
