"""Every CPU, class and byte order that Debian 12 has a compiler and a linker for, and the rest."""

from tests.support.relocator.toolchains import Relabelled, clang, gcc

NO_TLS = "-DWITHOUT_TLS"
SPARC_LD, M68K_LD = "sparc64-linux-gnu-ld", "m68k-linux-gnu-ld"
# clang writes TLS offsets as addresses, which lld makes offsets of but GNU ld does not.
SPARC_FLAGS = ("-fintegrated-as", NO_TLS)

# The name of the case, then what `uname -m` says, and the toolchain.
CLANG = {
    "aarch64": ("aarch64", clang("aarch64")),
    "aarch64-big": ("aarch64_be", clang("aarch64_be")),
    "arm": ("arm", clang("arm")),
    "arm-thumb": ("arm", clang("arm", "-mthumb")),
    "arm-big": ("armeb", clang("armebv7-linux-gnueabi")),
    "hexagon": ("hexagon", clang("hexagon")),
    "i386": ("i386", clang("i386")),
    "loongarch32": ("loongarch32", clang("loongarch32")),
    "loongarch64": ("loongarch64", clang("loongarch64")),
    "loongarch64-relax": (
        "loongarch64", clang("loongarch64", "-Xclang", "-target-feature", "-Xclang", "+relax")
    ),
    "m68k": ("m68k", clang("m68k", NO_TLS, linker=(M68K_LD,))),
    "mips-o32-big": ("mips", clang("mips")),
    "mips-o32-little": ("mips", clang("mipsel")),
    "mips-micromips": ("mips", clang("mipsel", "-mmicromips")),
    "mips-n32-big": ("mips", clang("mips64-linux-gnuabin32")),
    "mips-n32-little": ("mips", clang("mips64el-linux-gnuabin32")),
    "mips-n64-big": ("mips64", clang("mips64-linux-gnuabi64")),
    "mips-n64-little": ("mips64", clang("mips64el-linux-gnuabi64")),
    "ppc-big": ("ppc", clang("powerpc")),
    "ppc-little": ("ppcle", clang("powerpcle")),
    "ppc64-elfv2-big": ("ppc64", clang("powerpc64", "-mabi=elfv2")),
    "ppc64-elfv2-little": ("ppc64le", clang("powerpc64le")),
    "riscv32": ("riscv32", clang("riscv32")),
    "riscv64": ("riscv64", clang("riscv64")),
    "s390x": ("s390x", clang("s390x")),
    "sparc": ("sparc", clang("sparc", *SPARC_FLAGS, linker=(SPARC_LD, "-melf32_sparc"))),
    "sparc64": ("sparc64", clang("sparc64", *SPARC_FLAGS, linker=(SPARC_LD,))),
    "x32": ("x86_64", clang("x86_64-linux-gnux32", linker=("ld", "-melf32_x86_64"))),
    "x86_64": ("x86_64", clang("x86_64")),
}

MIPS, POWERPC = "mips64el-linux-gnuabi64", "powerpc64-linux-gnu"
GCC = {
    "aarch64": ("aarch64", gcc("aarch64-linux-gnu")),
    "aarch64-big": ("aarch64_be", gcc("aarch64-linux-gnu", "-mbig-endian", ld=["-EB"])),
    "alpha": ("alpha", gcc("alpha-linux-gnu")),
    "arcv2": ("arc", gcc("arc-linux-gnu")),
    "arcv2-big": ("arceb", gcc("arc-linux-gnu", "-mbig-endian", ld=["-EB"])),
    "arcompact": ("arc", gcc("arc-linux-gnu", "-mcpu=arc700")),
    "arm": ("arm", gcc("arm-linux-gnueabihf")),
    "arm-big": ("armeb", gcc("arm-linux-gnueabihf", "-mbig-endian", ld=["-EB"])),
    "i386": ("i386", gcc("x86_64-linux-gnu", "-m32", ld=["-melf_i386"])),
    "m68k": ("m68k", gcc("m68k-linux-gnu")),
    "mips-o32-big": ("mips", gcc(MIPS, "-mabi=32", "-EB", ld=["-melf32btsmip"])),
    "mips-o32-little": ("mips", gcc(MIPS, "-mabi=32", ld=["-melf32ltsmip"])),
    "mips-micromips": ("mips", gcc(MIPS, "-mabi=32", "-mmicromips", ld=["-melf32ltsmip"])),
    "mips-n32-big": ("mips", gcc(MIPS, "-mabi=n32", "-EB", ld=["-melf32btsmipn32"])),
    "mips-n32-little": ("mips", gcc(MIPS, "-mabi=n32", ld=["-melf32ltsmipn32"])),
    "mips-n64-big": ("mips64", gcc(MIPS, "-EB", ld=["-melf64btsmip"])),
    "mips-n64-little": ("mips64", gcc(MIPS)),
    "mips-n64-sym32": ("mips64", gcc(MIPS, "-msym32", "-mno-abicalls")),
    "openrisc": ("openrisc", gcc("or1k-elf")),
    "parisc": ("parisc", gcc("hppa-linux-gnu")),
    "parisc64": ("parisc64", gcc("hppa64-linux-gnu", NO_TLS)),
    "ppc-big": ("ppc", gcc(POWERPC, "-m32", ld=["-melf32ppclinux"])),
    "ppc64-elfv1": ("ppc64", gcc(POWERPC)),
    "ppc64-elfv2-little": ("ppc64le", gcc(POWERPC, "-mlittle", "-mabi=elfv2", ld=["-melf64lppc"])),
    "riscv32": (
        "riscv32", gcc("riscv64-linux-gnu", "-march=rv32imac", "-mabi=ilp32", ld=["-melf32lriscv"])
    ),
    "riscv64": ("riscv64", gcc("riscv64-linux-gnu")),
    "s390": ("s390", gcc("s390x-linux-gnu", "-m31", ld=["-melf_s390"])),
    "s390x": ("s390x", gcc("s390x-linux-gnu")),
    "sh": ("sh", gcc("sh4-linux-gnu")),
    "sparc": ("sparc", gcc("sparc64-linux-gnu", "-m32", "-mcpu=v8", ld=["-melf32_sparc"])),
    "sparc-v8plus": ("sparc", gcc("sparc64-linux-gnu", "-m32", ld=["-melf32_sparc"])),
    "sparc64": ("sparc64", gcc("sparc64-linux-gnu")),
    "x32": ("x86_64", gcc("x86_64-linux-gnu", "-mx32", ld=["-melf32_x86_64"])),
    "x86_64": ("x86_64", gcc("x86_64-linux-gnu")),
    "xtensa": ("xtensa", gcc("xtensa-lx106-elf")),
}

RELABELLED = {
    "csky": ("csky", Relabelled(252, 1)),
    "csky-old": ("csky", Relabelled(39, 1)),
    "microblaze-big": ("microblaze", Relabelled(189, 1, "powerpc")),
    "microblaze-little": ("microblazeel", Relabelled(189, 1)),
    "microblaze-old": ("microblaze", Relabelled(0xBAAB, 1, "powerpc")),
    "nios2": ("nios2", Relabelled(113, 12)),
    "xtensa-big": ("xtensa", Relabelled(94, 1, "powerpc")),
    "xtensa-old": ("xtensa", Relabelled(0xABC7, 1)),
}
UNKNOWN_TO_ELFUTILS = RELABELLED["nios2"][1]
