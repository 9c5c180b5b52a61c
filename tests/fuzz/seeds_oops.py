LOG = f"""\
[    0.000000] Linux version 6.12.0-demo (builder@example.org) #1 SMP
------------[ cut here ]------------
\x1b[32m[ 812.3]\x1b[0m WARNING: CPU: 1 PID: 7 at a.c:1 oops_query+0x10/0x40 [sensor]\r
CPU: 1 PID: 7 Comm: sh Tainted: G        W  6.12.0-demo #1 {"2a" * 20}
RIP: 0010:mention_find+0x20/0x400 [sensor {"4b" * 16:0<40}]
>  ? compare_names+0x1/0x2
> [sensor]
pc : main+0x0/0x30
 el1h_64_irq+0x64/0x68 (P)
[<c0112345>] (a+0x0/0x10) from [<bf012345>] (.b+0x4/0x8 [c]) (unreliable)
Last Breaking-Event-Address:
([<0000000000112345>] log_lines_split+0x8/0x20)
---[ end trace 0000000000000000 ]---
"""


def write(folder):
    for encoding in "utf-8", "utf-16":
        (folder / f"seed-{encoding}").write_bytes(LOG.encode(encoding))
