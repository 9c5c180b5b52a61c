"""Crashes a Debian kernel in QEMU, and dumps it.

The guest has two CPUs, KASLR and no network. It loads some of the kernel's modules and
fixtures/crasher, notes what it sees of itself, and dereferences NULL in a thread or a timer.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CRASHER = Path(__file__).parents[2] / "fixtures/crasher/crasher.c"
# qemu_fw_cfg tells QEMU where VMCOREINFO is. pktgen's threads sleep in a module's code.
MODULES = ["qemu_fw_cfg", "pktgen", "nf_conntrack", "xfs", "dummy"]
MACHINES = {
    "amd64": {
        "qemu": "qemu-system-x86_64 -machine q35",
        "make": "",
        "strip": "strip",
        "console": "ttyS0",
        "second_port": "isa-serial",
        "second_tty": "ttyS1",
    },
    "arm64": {
        "qemu": "qemu-system-aarch64 -machine virt,gic-version=3 -cpu max,pauth-impdef=on,sve=off",
        "make": "ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-",
        "strip": "aarch64-linux-gnu-strip",
        "console": "ttyAMA0",
        "second_port": "pci-serial",
        "second_tty": "ttyS0",
    },
}
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
[ ! -e /vmlinuz ] || /load_crash_kernel "console=ttyS0 nr_cpus=1 reset_devices irqpoll"
for module in {modules}; do insmod /$module; done
insmod /crasher.ko in_timer={in_timer}
sleep 2
echo t >/proc/sysrq-trigger
stty -F /dev/{tty} -opost
{{
    cat /proc/version /proc/modules
    grep -w -e _text -e _stext /proc/kallsyms
    find /sys/module/*/sections -type f | xargs grep .
    for task in /proc/[0-9]*; do
        echo "task ${{task#/proc/}} $(cat $task/comm)"
        cat $task/stack
    done
}} >/dev/{tty} 2>/dev/null
echo 1 >/sys/module/crasher/parameters/go
while :; do sleep 1000; done
"""
SAVER = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc; mount -t devtmpfs dev /dev
until [ -e /dev/nvme0n1 ]; do sleep 1; done
dd if=/proc/vmcore of=/dev/nvme0n1 bs=1M oflag=direct conv=sync
echo "saved $(stat -c %s /proc/vmcore) bytes of vmcore"
sleep 1000
"""


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def unpack(packages, root):
    """Takes the kernel's image, headers and kbuild, and busybox-static. Returns the release."""
    (root / "usr/lib").mkdir(parents=True)
    (root / "lib").symlink_to("usr/lib")
    for package in packages:
        archive = output("dpkg-deb", "--fsys-tarfile", package)
        output("tar", "-x", "--keep-directory-symlink", "-C", root, input=archive)
    release = next(root.glob("boot/vmlinuz-*")).name.removeprefix("vmlinuz-")
    makefile = root / f"usr/src/linux-headers-{release}/Makefile"
    makefile.write_text(makefile.read_text().replace("/usr/src/", f"{root}/usr/src/"))
    output("/sbin/depmod", "-b", root, release)
    return release


def build_crasher(root, release, machine, out):
    source = out / "src"
    source.mkdir(parents=True, exist_ok=True)
    shutil.copy(CRASHER, source)
    (source / "Kbuild").write_text("obj-m := crasher.o\n")
    headers = root / f"usr/src/linux-headers-{release}"
    flags = [f"M={source}", f"KCFLAGS=-g -fdebug-prefix-map={root}=", *machine["make"].split()]
    output("make", "-s", "-C", headers, *flags, "modules")
    shutil.copy(source / "crasher.ko", out)


def pack(root, folder, script):
    """An initramfs of that folder, busybox and a script."""
    for name in ("bin", "dev", "proc", "sys"):
        (folder / name).mkdir(parents=True)
    shutil.copy(root / "bin/busybox", folder / "bin")
    (folder / "init").write_text(script)
    (folder / "init").chmod(0o755)
    names = output("find", ".", cwd=folder)
    return output("cpio", "--quiet", "-o", "-H", "newc", "-R", "0:0", cwd=folder, input=names)


def add_crash_kernel(root, release, folder, disk):
    """It copies /proc/vmcore to `disk`. Returns QEMU's flags. Only for the host's own CPU."""
    output("gcc", "-static", CRASHER.with_name("load_crash_kernel.c"),
           "-o", folder / "load_crash_kernel")
    shutil.copy(root / f"boot/vmlinuz-{release}", folder / "vmlinuz")
    (folder / "initramfs").write_bytes(pack(root, folder.with_name("saver"), SAVER))
    disk.touch()
    os.truncate(disk, 1 << 32)
    return ["-drive", f"if=none,id=disk,format=raw,cache=unsafe,file={disk}",
            "-device", "nvme,serial=1,drive=disk"]


def make_initramfs(root, release, machine, crasher, in_timer, folder):
    output(machine["strip"], "--strip-debug", "-o", folder / "crasher.ko", crasher)
    modprobe = ["/sbin/modprobe", "-C", "/dev/null", "-d", root, "-S", release]
    lines = output(*modprobe, "--show-depends", "-a", *MODULES, text=True).splitlines()
    paths = [line.split()[1] for line in lines if line.startswith("insmod")]
    modules = {Path(path).name.removesuffix(".xz"): path for path in paths}
    for name, path in modules.items():
        (folder / name).write_bytes(output("xz", "-dcf", path))
    script = INIT.format(
        modules=" ".join(modules), in_timer=int(in_timer), tty=machine["second_tty"]
    )
    return pack(root, folder, script)


def await_words(qemu, console, pattern):
    deadline = time.monotonic() + 900
    while not (found := console.exists() and re.search(pattern, console.read_bytes())):
        assert qemu.poll() is None and time.monotonic() < deadline, f"no {pattern} in {console}"
        time.sleep(1)
    assert b"NULL pointer dereference" in console.read_bytes(), f"another panic in {console}"
    return found


def filter_dump(out):
    """As kdump-tools does."""
    command = ["makedumpfile", "--message-level=4", "-d31"]
    (out / "vmcore.flat").write_bytes(output(*command, "-F", "-c", out / "vmcore.elf"))
    output(*command, "-l", out / "vmcore.elf", out / "vmcore.kdump")


def dump_guest(monitor, out):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(monitor))
        stream = connection.makefile("rw")

        def ask(command, **arguments):
            request = {"execute": command, "arguments": arguments}
            print(json.dumps(request), file=stream, flush=True)
            reply = next(r for r in map(json.loads, stream) if {"return", "error"} & r.keys())
            assert "return" in reply, reply

        ask("qmp_capabilities")
        ask("stop")
        for name, form in (("vmcore.elf", "elf"), ("vmcore.flat", "kdump-zlib")):
            ask("dump-guest-memory", paging=False, protocol=f"file:{out / name}", format=form)
    with (out / "vmcore.flat").open("rb") as flat:
        output("makedumpfile", "-R", out / "vmcore.kdump", stdin=flat)


def crash(packages, arch, out, in_timer=False, memory=256, by_kexec=False):
    """Leaves vmcore.{elf,kdump,flat}, crasher.ko, console.log and truth.txt in `out`."""
    machine = MACHINES[arch]
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        root = work / "root"
        release = unpack(packages, root)
        build_crasher(root, release, machine, out)
        guest, dump = work / "guest", out / "vmcore.elf"
        guest.mkdir()
        devices = add_crash_kernel(root, release, guest, dump) if by_kexec else []
        (work / "initramfs").write_bytes(
            make_initramfs(root, release, machine, out / "crasher.ko", in_timer, guest)
        )
        options = "ignore_loglevel log_buf_len=1M oops=panic panic=0"
        options += " crashkernel=160M" * by_kexec
        command = [
            *machine["qemu"].split(),
            *f"-accel tcg -smp 2 -m {memory} -nodefaults -nic none -display none".split(),
            *("-no-reboot", "-device", "vmcoreinfo", "-initrd", work / "initramfs"),
            *("-kernel", root / f"boot/vmlinuz-{release}"),
            *("-append", f"console={machine['console']} {options}"),
            *("-serial", f"file:{out / 'console.log'}"),
            *("-chardev", f"file,id=truth,path={out / 'truth.txt'}"),
            *("-device", f"{machine['second_port']},chardev=truth"),
            *("-qmp", f"unix:{work / 'qmp'},server=on,wait=off"),
            *devices,
        ]
        with subprocess.Popen(command) as qemu:
            try:
                if by_kexec:
                    saved = await_words(qemu, out / "console.log", rb"saved (\d+) bytes of vmcore")
                    os.truncate(dump, int(saved[1]))
                    filter_dump(out)
                else:
                    await_words(qemu, out / "console.log", b"end Kernel panic")
                    dump_guest(work / "qmp", out)
            finally:
                qemu.kill()
