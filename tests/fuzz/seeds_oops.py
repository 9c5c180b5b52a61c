import json

from tests.fuzz import small_kernels
from tests.integration.inspector.test_kernel_log import FORMS, OOPS
from tests.integration.inspector.test_oops import PASTES, STYLES, heading, mention
from tests.support.elf.modules import build_id_of
from tests.support.inspector.log_samples import DUMPS, KINDS, lines_of


def write(folder):
    """Short logs, as each address in one costs more than all of its parsing."""
    kernel, module, arm = small_kernels.build(folder)
    at, head = mention(kernel), heading("6.12.0")
    lines = [line.partition(" | ")[0] for line in "".join(STYLES.values()).splitlines()]
    logs = [
        *("\n".join([head, *lines[i:i + 3]]).format(at=at) for i in range(0, len(lines), 3)),
        f"{head} {build_id_of(kernel)}\n{mention(kernel, 'same_size', 0)}",
        f"{at}\n> {at} [my_driver\n> {build_id_of(module)}]",
        f"WARNING: CPU: 1 at a.c:1 reset_device+0x9/0x20 [my_driver {build_id_of(arm)}]",
        f"Linux version 6.13.0\n---[ cut here ]---\n{at}\nNot tainted\n6.12.0 #1\n[ end trace 0 ]",
    ]
    logs += [
        f"Linux version 6.12.0 (builder@example.org) #1 SMP\n{head} SMP Mon\n? {at} [my_driver]",
        f"{head}\nRIP: 0010:{mention(kernel, 'same_size', 0)}\nCode: 90 e8 <89> 3d 00 00 20 00 c3",
        f"{heading('6.12.0-2')}\nRIP: poll_device+0x90/0x1000 [my_driver]\nCode: 66 90 <c3>",
    ]
    logs += ["\n".join(lines_of(sample.log)) for sample in [*DUMPS.values(), *KINDS.values()]]
    logs += [form(OOPS[:6]) for form in FORMS.values()]
    logs.append(f"{head}\n[<ffffffff81000010>]\nKernel panic - not syncing: x\nKernel Offset: 0x10")
    logs += [log.replace(" ", "  ") for log in logs]
    seeds = [b"\0" + log.encode() for log in logs]
    seeds += [b"\0" + paste([head, f"RIP: {at}"]) for paste in PASTES.values()]
    for parameters in {"release": "6.13.0", "arch": "amd64"}, {"kernel": build_id_of(kernel)}:
        seeds.append(f"{json.dumps(parameters)}\0{at} [my_driver]".encode())
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
