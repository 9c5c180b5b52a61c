from tests.support.cli.gdbstub import packet

REQUESTS = ["qSupported:xmlRegisters=i386", "?", "Hg2", "g", "m4,8", "qfThreadInfo",
            "qThreadExtraInfo,1", "M0,1:00", "m0* ,1", "D"]


def write(folder):
    for number, request in enumerate(REQUESTS):
        (folder / f"seed-{number}").write_bytes(b"+" + packet(request))
