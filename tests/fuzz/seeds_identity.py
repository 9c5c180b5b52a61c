from tests.support.programs import run

MODULE = '__attribute__((section(".modinfo"))) char info[] = "name=a\\0vermagic=6.1 SMP";'
KERNEL = """
const char linux_banner[] = "Linux version 6.1 (a@b)";
__attribute__((section(".init.text"))) void _start(void) {}
"""


def write(folder):
    for name, source, flag in [("module", MODULE, "-r"), ("kernel", KERNEL, "-static")]:
        for bits in ("32", "64"):
            run(
                "gcc", f"-m{bits}", flag, "-g", "-nostdlib", "-Wl,--build-id,-N", "-xc", "-",
                "-o", folder / f"seed-{name}-{bits}", input=source,
            )
