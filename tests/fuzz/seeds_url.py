SEEDS = [
    "/buildid/0123abCD/source/usr/src/a%20b+c/../d.c",
    "/api/v1/buildid/00ff/types/struct/std%3A%3Avector",
    ".init.text:0xffffffffc0000000",
    "bytes=10-99",
    "Sun, 06 Nov 1994 08:49:37 GMT",
    "gzip;q=0.5, zstd, *;q=0",
    'W/"tag", "other"',
    "elfutils/0.188,Linux/x86_64,debian/12",
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_text(seed)
