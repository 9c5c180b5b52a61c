from tests.support.elf.elf_files import ALLOC, STT_TLS, TLS, Relocation
from tests.support.programs import run
from tests.support.relocator.abis import ABIS

SOURCE = b"#define ONE 1\n__thread int count; int next(void) { return count += ONE; }\n"
KERNEL = b"""
__attribute__((section(".init.data"))) int early = 1;
__attribute__((section(".init.text"))) int start(void) { return early; }
"""
RELATIVE = {
    "module-4": "gcc -c -gdwarf-4 -fdebug-prefix-map=/=.",
    "module-5": "gcc -c -gdwarf-5 -fdebug-prefix-map=/=a/b",
    "kernel": "gcc -gdwarf-5 -nostdlib -static -Wl,-N,-e0 -fdebug-prefix-map=/=a/b",
    "crel": "clang-19 -c -g -fdebug-compilation-dir=a/b -Wa,--crel,--allow-experimental-crel",
}
BUILDS = {
    "groups": "-c -g3 -undef",
    "zlib": "-c -g -gz=zlib",
    "zdebug": "-c -g -gz=zlib-gnu",
    "zstd": "-c -g -Wa,--compress-debug-sections=zstd",
    "linked": "-g -nostdlib -static -Wl,--emit-relocs,-N,-e0",
}


def write(folder):
    for name, abi in ABIS.items():
        builder = abi.builder()
        symbols = [
            builder.symbol(builder.section(".text", bytes(8), flags=ALLOC)),
            builder.symbol(builder.section(".tdata", bytes(8), flags=ALLOC | TLS), type=STT_TLS),
            builder.symbol(builder.section(".debug_str", bytes(8))),
        ]
        entries = [Relocation(8 * i, t.number, symbols[i % 3]) for i, t in enumerate(abi.types)]
        builder.relocate(builder.section(".debug_info", bytes(8 * len(entries))), entries)
        builder.save(folder / f"seed-{name}")
    for name, flags in BUILDS.items():
        output = folder / f"seed-{name}"
        run("gcc", *flags.split(), "-xc", "-", "-o", output, input=SOURCE, text=False)
    for name, command in RELATIVE.items():
        output = folder.resolve() / f"seed-{name}"
        run(*command.split(), "-xc", "-", "-o", output, input=KERNEL, text=False, cwd="/")
