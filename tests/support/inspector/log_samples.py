"""Kernel logs, written from the format strings in each part of Linux that prints one."""

from typing import NamedTuple

TASK = "CPU: 1 PID: 7 Comm: sh Not tainted 6.1.0 #1"


class Dump(NamedTuple):
    log: str  # each line that is a result ends with " | " and pc, call, or a bare address
    fault: int | None
    registers: dict
    code: str = ""  # the trapping bytes, as they are printed


DUMPS = {
    "x86_64": Dump(
        f"""
        BUG: unable to handle page fault for address: ffff888000000018
        Oops: 0002 [#1] SMP
        {TASK}
        RIP: 0010:f+0x10/0x40 | pc
        Code: 90 90 <8b> 47 18 c3
        RSP: 0018:ffffa0b040013e08 EFLAGS: 00010246
        RBP: 0000000000000005 R08: 0000000000000008 R09: 0000000000000009
        FS:  00007f0000000740(0000) GS:ffff888007c00000(0000) knlGS:0000000000000000
        Call Trace:
         g+0x20/0x40 | call
        RIP: 0033:0x7f3c8a2e4719
        Code: 0f 05 <48> 3d 00 f0 ff ff
        RAX: ffffffffffffffda RBX: 0000000000000001 RCX: 0000000000000002""",
        0xffff888000000018,
        {"rsp": 0xffffa0b040013e08, "r8": 8, "gs": 0xffff888007c00000, "rax": None}, "8b 47 18"),
    "x86_64 of 3.10": Dump(
        f"""
        BUG: unable to handle kernel NULL pointer dereference at 0000000000000018
        IP: [<ffffffff81000010>] f+0x10/0x40 | pc
        Oops: 0000 [#1] SMP
        {TASK}
        task: ffff880036c3af10 ti: ffff880036d30000 task.ti: ffff880036d30000
        RIP: 0010:[<ffffffff81000010>]  [<ffffffff81000010>] f+0x10/0x40 | pc
        RAX: 0000000000000001 RBX: 0000000000000002 RCX: 0000000000000003
        Stack:
         ffff880036d33e68 ffffffff81000020 0000000000000002 0000000000000001
        Call Trace:
         <IRQ>  [<ffffffff81000120>] g+0x20/0x40 | call
        RIP: 0033:0x452a09
        RSP: 002b:00007ffd3c8a2e48 EFLAGS: 00000246
        Code: 90 90 <8b> 47 18 c3
        RIP  [<ffffffff81000010>] f+0x10/0x40 | pc""",
        0x18, {"rcx": 3, "task": None}, "8b 47 18"),
    "i386": Dump(
        f"""
        BUG: kernel NULL pointer dereference, address: 00000018
        Oops: 0000 [#1] SMP
        {TASK}
        EIP: f+0x10/0x40 | pc
        Code: 90 <8b> 40 18 c3
        ESI: 00000001 EDI: 00000002 EBP: c1a3be80 ESP: c1a3be78
        DS: 007b ES: 007b FS: 00d8 GS: 0000 SS: 0068 EFLAGS: 00010246""",
        0x18, {"esp": 0xc1a3be78, "eflags": 0x10246}, "8b 40 18"),
    "arm64": Dump(
        f"""
        Unable to handle kernel NULL pointer dereference at virtual address 0000000000000018
        Mem abort info:
          ESR = 0x0000000096000004
        Internal error: Oops: 0000000096000004 [#1] PREEMPT SMP
        {TASK}
        pstate: 60400005 (nZCv daif +PAN -UAO -TCO -DIT -SSBS BTYPE=--)
        pc : f+0x10/0x40 | pc
        lr : g+0x20/0x40 | call
        sp : ffff80000a3abd40
        x29: ffff80000a3abd40 x28: 000000000000001c x27: 000000000000001b
        x2 : 0000000000000002 x1 : 0000000000000001 x0 : 0000000000000000
        Call trace:
         f+0x10/0x40 | pc
         el1_dbg+0x30/0x50 | call
         el1h_64_sync_handler+0x90/0xd0 | call
         el1h_64_sync+0x64/0x68 | call
         g+0x20/0x40 | pc
         g+0x20/0x40 | call
        Code: ???????? d503201f d503201f d503201f (b9401800)""",
        0x18, {"x28": 28, "x1": 1, "sp": 0xffff80000a3abd40}, "b9401800"),
    "arm": Dump(
        f"""
        8<--- cut here ---
        Unable to handle kernel NULL pointer dereference at virtual address 00000018 when read
        [00000018] *pgd=00000000
        Internal error: Oops: 5 [#1] SMP ARM
        {TASK}
        PC is at f+0x10/0x40 | pc
        LR is at g+0x20/0x40 | call
        pc : [<c0100010>]    lr : [<c0100120>]    psr: 60000013
        r10: 0000000a  r9 : 00000009  r8 : 00000008
        r7 : 00000007  r6 : 00000006  r5 : 00000005  r4 : 00000004
        Stack: (0xe0a01f20 to 0xe0a02000)
        1f20: 00000000 00000001 00000002 00000003
         f from g+0x20/0x40 | call
         r7:c0000077 r6:c0000066
         __dabt_svc from h+0x8/0x40 | pc
        Code: e1a00000 e1a00000 e1a00000 e1a00000 (e5900018)""",
        0x18, {"pc": 0xc0100010, "r9": 9, "r7": 7}, "e5900018"),
    "arm without names": Dump(
        f"""
        Internal error: Oops - undefined instruction: 0 [#1] SMP THUMB2
        {TASK}
        PC is at 0xc0100010 | pc c0100010
        LR is at 0xc0100121 | call c0100121
        pc : [<c0100010>]    lr : [<c0100121>]    psr: 60000033
        Function entered at [<c0100010>] from [<c0100121>] | call c0100121
        Code: bf00 bf00 bf00 bf00 (6980) 4770""", None, {"lr": 0xc0100121}, "6980"),
    "powerpc": Dump(
        f"""
        BUG: Kernel NULL pointer dereference on read at 0x00000018
        Faulting instruction address: 0xc000000000100010
        Oops: Kernel access of bad area, sig: 11 [#1]
        {TASK}
        NIP:  c000000000100010 LR: c000000000100120 CTR: 0000000000000000
        MSR:  8000000000009033 <SF,EE,ME,IR,DR,RI,LE>  CR: 28002222  XER: 00000000
        GPR00: 0000000000000000 0000000000000001 0000000000000002 0000000000000003
        GPR28: 000000000000001c 000000000000001d 000000000000001e 000000000000001f
        NIP [c000000000100010] f+0x10/0x40 | pc
        LR [c000000000100120] g+0x20/0x40 | call
        Call Trace:
        [c00000000a1b3c40] [c000000000100120] g+0x20/0x40 | call
        --- interrupt: c00 at 0x7fff8a2e4719
        NIP:  00007fff8a2e4719 LR: 00007fff8a2e0000 CTR: 0000000000000000
        GPR00: 00000000000000ff 00000000000000ff 00000000000000ff 00000000000000ff
        NIP [00007fff8a2e4719] 0x7fff8a2e4719
        Instruction dump:
        XXXXXXXX XXXXXXXX 60000000 60000000 60000000 60000000 60000000 60000000
        60000000 60000000 60000000 60000000 <80630018> 4e800020 XXXXXXXX XXXXXXXX""",
        0x18, {"r3": 3, "r31": 31, "nip": 0xc000000000100010, "xer": 0}, "80630018"),
    "s390": Dump(
        f"""
        Unable to handle kernel pointer dereference in virtual kernel address space
        Failing address: 0000000000001000 TEID: 0000000000001483
        Oops: 0038 ilc:2 [#1] SMP
        {TASK}
        Krnl PSW : 0704c00180000000 0000000000100010 (f+0x10/0x40) | pc
                   R:0 T:1 IO:1 EX:1 Key:0 M:1 W:0 P:0 AS:3 CC:0 PM:0 RI:0 EA:3
        Krnl GPRS: 0000000000000000 0000000000000001 0000000000000002 0000000000000003
                   0000000000000004 0000000000000005 0000000000000006 0000000000000007
        Krnl Code: 0000000000100008: b9040012\t\tlgr\t%r1,%r2
                  #000000000010000c: a7290000\t\tlghi\t%r2,0
                  >0000000000100010: 58201018\t\tl\t%r2,24(%r1)
                   0000000000100014: 07fe\t\tbcr\t15,%r14
        Call Trace:
         [<0000000000100010>] f+0x10/0x40 | pc
         [<0000000000100220>] io_int_handler+0xd6/0x110 | call
         [<0000000000100120>] g+0x20/0x40 | pc""",
        0x1000, {"pc": 0x100010, "r3": 3, "r7": 7}, "58 20 10 18"),
    "riscv": Dump(
        f"""
        Unable to handle kernel NULL pointer dereference at virtual address 0000000000000018
        Oops [#1]
        {TASK}
        epc : f+0x10/0x40 | pc
         ra : g+0x20/0x40 | call
        epc : ffffffff80000010 ra : ffffffff80000120 sp : ff20000000123c40
         s8 : 0000000000000008 s9 : 0000000000000009 s10: 000000000000000a
        [<ffffffff80000010>] f+0x10/0x40 | pc
        Code: 0001 0001 (4d08) 8082""", 0x18, {"s10": 10, "ra": 0xffffffff80000120}, "4d08"),
    "mips": Dump(
        f"""
        CPU 1 Unable to handle kernel paging request at virtual address 00000018, epc == 80100010
        Oops[#1]:
        {TASK}
        $ 4   : 00000004 00000005 00000006 00000007
        $24   : 00000018 00000019
        Hi    : 00000000
        epc   : 80100010 f+0x10/0x40 | pc
        ra    : 80100120 g+0x20/0x40 | call
        Stack : 00000000 80100120 00000002 00000003
        Call Trace:
        [<80100010>] f+0x10/0x40 | pc
        Code: 00000000  00000000  00000000 <8c820018> 03e00008  00000000""",
        0x18, {"r5": 5, "r25": 25, "r26": None, "epc": 0x80100010}, "8c820018"),
    "loongarch": Dump(
        f"""
        CPU 1 Unable to handle kernel paging request at virtual address 0000000000000018, era == 0
        Oops[#1]:
        {TASK}
        pc 9000000000200010 ra 9000000000200120 tp 9000000100000000 sp 9000000100003d00
        a0 0000000000000004 a1 0000000000000005 a2 0000000000000006 a3 0000000000000007
           ra: 9000000000200120 g+0x20/0x40 | call
          ERA: 9000000000200010 f+0x10/0x40 | pc
        Code: 03400000  03400000  03400000 <28806084> 4c000020""",
        0x18, {"a3": 7, "era": 0x9000000000200010}, "28806084"),
    "sparc64": Dump(
        f"""
        Unable to handle kernel paging request at virtual address 0000000000002000
        sh(7): Oops [#1]
        {TASK}
        TSTATE: 0000004411001600 TPC: 0000000000400010 TNPC: 0000000000400014 Y: 00000000
        TPC: <f+0x10/0x40> | pc
        o4: 0000000000000004 o5: 0000000000000005 sp: fff0000000003c41 ret_pc: 0000000000400120
        RPC: <g+0x20/0x40> | call
        Instruction DUMP: 01000000  01000000  01000000 <d0022018> 81c3e008""",
        0x2000, {"o5": 5, "tpc": 0x400010}, "d0022018"),
    "sparc": Dump(
        f"""
        sh(7): Kernel bad trap [#1]
        {TASK}
        PSR: 404010c4 PC: f0000010 NPC: f0000014 Y: 00000000    Not tainted
        PC: <f+0x10/0x40> | pc
        %O: 00000000 00000001  00000002 00000003  00000004 00000005  00000006 00000007
        Caller[f0000120]: g+0x20/0x40 | call""", None, {"o7": 7, "npc": 0xf0000014}),
    "alpha": Dump(
        """
        Unable to handle kernel paging request at virtual address 0000000000000018
        sh(7): Oops 0
        pc = [<fffffc0000300010>]  ra = [<fffffc0000300120>]  ps = 0000    Not tainted
        pc is at f+0x10/0x40 | pc
        ra is at g+0x20/0x40 | call
        t8 = 0000000000000008  t9 = 0000000000000009  t10= 000000000000000a
        Trace:
        [<fffffc0000300120>] g+0x20/0x40 | call
        Code: 47ff041f  47ff041f <a0100018> 6bfa8001""",
        0x18, {"t10": 10, "pc": 0xfffffc0000300010}, "a0100018"),
    "parisc": Dump(
        f"""
        Kernel Fault: Code=15 (Data TLB miss fault) at addr 00000018
        {TASK}
             YZrvWESTHLNXBCVMcbcbcbcbOGFRQPDI
        r04-07  00000004 00000005 00000006 00000007
         IAOQ[0]: f+0x10/0x40 | pc
         IAOQ[1]: f+0x14/0x40 | pc
         RP(r2): g+0x20/0x40 | call
        Backtrace:
         [<10100120>] g+0x20/0x40 | call""", 0x18, {"r4": 4, "r7": 7}),
    "m68k": Dump(
        """
        Unable to handle kernel NULL pointer dereference at virtual address 00000018
        Oops: 00000000
        PC: [<00002010>] f+0x10/0x40 | pc
        SR: 2000  SP: 00a1be80  a2: 00000002
        d4: 00000004    d5: 00000005    a0: 00000000    a1: 00000001
        Process sh (pid: 7, task=00a10000)
        Call Trace: [<00002120>] g+0x20/0x40 | call
        Code: 4e71 4e71 <2028> 0018 4e75""", 0x18, {"a2": 2, "d5": 5}, "2028 0018"),
    "sh": Dump(
        f"""
        BUG: unable to handle kernel NULL pointer dereference at 00000018
        Oops: 0000 [#1]
        {TASK}
        PC is at f+0x10/0x40 | pc
        PR is at g+0x20/0x40 | call
        R12 : 0000000c R13 : 0000000d R14 : 0000000e""", 0x18, {"r13": 13}),
    "arc": Dump(
        f"""
        Oops
        {TASK}
        Invalid Read @ 0x00000018 by insn @ f+0x10/0x40 | pc
        ECR: 0x00050100 EFA: 0x00000018 ERET: 0x80100010
         SP: 0xbf03be80  FP: 0x00000000 BLK: g+0x20/0x40 | call
        r00: 0x00000000\tr01: 0x00000001\tr02: 0x00000002
        Stack Trace:
          f+0x10/0x40 | pc""", 0x18, {"r2": 2, "eret": 0x80100010}),
    "csky": Dump(
        f"""
        Oops [#1]
        {TASK}
        PC: 0x80100010 (f+0x10/0x40) | pc
        LR: 0x80100120 (g+0x20/0x40) | call
         a0: 0x00000000   a1: 0x00000001   a2: 0x00000002   a3: 0x00000003""",
        None, {"a3": 3, "pc": 0x80100010}),
    "hexagon": Dump(
        f"""
        Oops: Oops[#1]:
        {TASK}
        restart_r0: \t0x00000000   syscall_nr: -1
        r4:  \t0x00000004 00000005 00000006 00000007
        elr: \t0xc0100010   cause: 0x00000022   user_mode: 0 | pc c0100010
        CPU#1, sh/7, Call Trace:
        [c1a3be80] 0xc0100120: g + 0x20 | call c0100120""", None, {"r6": 6}),
    "microblaze": Dump(
        f"""
        Oops: kernel access of bad area, sig: 11
        {TASK}
         Registers dump: mode=1
         r29=0000001D, r30=0000001E, r31=0000001F, rPC=C0100010 | pc c0100010""",
        None, {"r30": 30}),
    "nios2": Dump(
        f"""
        Oops: Exception in kernel mode, sig: 11
        {TASK}
        r1: 00000001 r2: 00000002 r3: 00000003 r4: 00000004
        ea: c0100010 estatus: 00000001 | pc c0100010
        Call Trace:
         [<c0100120>] | call c0100120""", None, {"r4": 4}),
    "openrisc": Dump(
        """
        Unable to handle kernel NULL pointer dereference at virtual address 0x00000018
        Oops#: 0000
        CPU #: 1
           PC: c0100010    SR: 0000827f    SP: c1a3be80 | pc c0100010
        GPR04: 00000004 GPR05: 00000005 GPR06: 00000006 GPR07: 00000007
        Process sh (pid: 7, stackpage=c1a3a000)
        Code:
         c010000c:\t15000000
        (c0100010:)\t85630018
         c0100014:\t44004800""", 0x18, {"r5": 5}, "85 63 00 18"),
    "xtensa": Dump(
        f"""
        Oops: sig: 11 [#1] PREEMPT
        {TASK}
        a08: 00000008 00000009 0000000a 0000000b 0000000c 0000000d 0000000e 0000000f
        pc: d0100010, ps: 00060f10, depc: 00000000, excvaddr: 00000018 | pc d0100010
        Call Trace:
         [<d0100120>] g+0x20/0x40 | call""", None, {"a15": 15, "excvaddr": 0x18}),
}


class Kind(NamedTuple):
    kind: str
    log: str  # the title is the first line that is no rule
    task: tuple = ("sh", 7, 1)
    stacks: list = [(None, 7, 1)]  # title, pid, number of frames
    fault: int | None = None
    fatal: bool = False


TRACE = "Call Trace:\n<TASK>\ng+0x20/0x40\n</TASK>"
SLEEPER = "task:a b/0:1 state:D stack:0     pid:9     tgid:9     ppid:2      flags:0x00004000"
OLD_SLEEPER = "a b/0:1         D ffff88003fc13680     0     9      2 0x00000080"

KINDS = {
    "warning of 6.19": Kind(
        "warning", f"""
        ------------[ cut here ]------------
        WARNING: a.c:3 at f+0x10/0x40, CPU#1: sh/7
        {TRACE}"""),
    "bug": Kind(
        "bug", f"""
        ------------[ cut here ]------------
        kernel BUG at mm/slub.c:42!
        Oops: invalid opcode: 0000 [#1] SMP
        {TASK}
        {TRACE}""", fatal=True),
    "sleeping": Kind(
        "bug", f"""
        BUG: sleeping function called from invalid context at mm/slab.h:7
        {TASK}
        {TRACE}"""),
    "protection fault": Kind(
        "oops", f"""
        general protection fault, probably for non-canonical address 0xdffffc0000000003: 0000 [#1]
        KASAN: null-ptr-deref in range [0x0000000000000018-0x000000000000001f]
        {TASK}
        {TRACE}""", fault=0xdffffc0000000003, fatal=True),
    "panic": Kind(
        "panic", f"""
        Kernel panic - not syncing: VFS: Unable to mount root fs on unknown-block(0,0)
        CPU: 1 UID: 0 PID: 7 Comm: Web Content Kdump: loaded Tainted: G   W  6.1.0 #1
        {TRACE}
        ---[ end Kernel panic - not syncing: VFS: Unable to mount root fs ]---""",
        ("Web Content", 7, 1), fatal=True),
    "kasan": Kind(
        "kasan", f"""
        ==================================================================
        BUG: KASAN: slab-use-after-free in f+0x10/0x40
        Read of size 8 at addr ffff888003a4c018 by task sh/7
        {TASK}
        {TRACE}
        Allocated by task 3:
         g+0x20/0x40
         h+0x20/0x40
        Freed by task 4:
         g+0x20/0x40
        The buggy address belongs to the object at ffff888003a4c000
        ffff888003a4c000: fa fb fb fb fc fc fc fc
        ==================================================================""",
        stacks=[(None, 7, 1), ("Allocated by task 3:", 3, 2), ("Freed by task 4:", 4, 1)],
        fault=0xffff888003a4c018),
    "kfence": Kind(
        "kfence", f"""
        BUG: KFENCE: use-after-free read in f+0x10/0x40
        Use-after-free read at 0xffff8c3f2e33ffe0 (in kfence-#7):
         f+0x10/0x40
        freed by task 4 on cpu 0 at 8.1s:
         g+0x20/0x40
        {TASK}""",
        stacks=[("Use-after-free read at 0xffff8c3f2e33ffe0 (in kfence-#7):", None, 1),
                ("freed by task 4 on cpu 0 at 8.1s:", 4, 1)], fault=0xffff8c3f2e33ffe0),
    "kcsan": Kind(
        "kcsan", f"""
        BUG: KCSAN: data-race in f / g
        write to 0xffff888000000018 of 4 bytes by task 3 on cpu 0:
         f+0x10/0x40
        read to 0xffff888000000018 of 4 bytes by interrupt on cpu 1:
         g+0x20/0x40
        {TASK}""",
        stacks=[("write to 0xffff888000000018 of 4 bytes by task 3 on cpu 0:", 3, 1),
                ("read to 0xffff888000000018 of 4 bytes by interrupt on cpu 1:", None, 1)],
        fault=0xffff888000000018),
    "kmsan": Kind(
        "kmsan", f"""
        BUG: KMSAN: uninit-value in f+0x10/0x40
         f+0x10/0x40
        Uninit was created at:
         g+0x20/0x40
        {TASK}""", stacks=[(None, 7, 1), ("Uninit was created at:", None, 1)]),
    "ubsan": Kind(
        "ubsan", f"""
        UBSAN: shift-out-of-bounds in a.c:3:9
        {TASK}
        {TRACE}"""),
    "kmemleak": Kind(
        "kmemleak", """
        unreferenced object 0xffff888003a4c000 (size 32):
          comm "sh", pid 7, jiffies 4294894238
          backtrace (crc 0):
            [<0000000012345678>] g+0x20/0x40""",
        ("sh", 7, None), [("backtrace (crc 0):", None, 1)]),
    "lockdep": Kind(
        "lockdep", f"""
        ======================================================
        WARNING: possible circular locking dependency detected
        6.1.0 #1 Not tainted
        ------------------------------------------------------
        ffff888003a4c018 (&a){{+.+.}}-{{3:3}}, at: f+0x10/0x40
        -> #1 (&b){{+.+.}}-{{3:3}}:
               g+0x20/0x40
        other info that might help us debug this:
         #0: ffff888003a4c040 (&b){{+.+.}}-{{3:3}}, at: h+0x10/0x40
        stack backtrace:
        {TASK}
        {TRACE}""", stacks=[("-> #1 (&b){+.+.}-{3:3}:", None, 1), (None, 7, 1)]),
    "hung task": Kind(
        "hung_task", f"""
        INFO: task a b/0:1:9 blocked for more than 120 seconds.
              Not tainted 6.1.0 #1
        "echo 0 > /proc/sys/kernel/hung_task_timeout_secs" disables this message.
        {SLEEPER}
        {TRACE}
        NMI backtrace for cpu 1
        {TASK}
        {TRACE}""", ("a b/0:1", 9, None), [(SLEEPER, 9, 1), ("NMI backtrace for cpu 1", 7, 1)]),
    "rcu stall": Kind(
        "rcu_stall", f"""
        rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:
        Sending NMI from CPU 0 to CPUs 1:
        NMI backtrace for cpu 1
        {TASK}
        {TRACE}
        rcu: RCU grace-period kthread stack dump:
        {SLEEPER}
        {TRACE}""", stacks=[("NMI backtrace for cpu 1", 7, 1), (SLEEPER, 9, 1)]),
    "soft lockup": Kind(
        "lockup", f"""
        watchdog: BUG: soft lockup - CPU#1 stuck for 22s! [sh:7]
        {TRACE}"""),
    "out of memory": Kind(
        "out_of_memory", f"""
        sh invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0
        {TASK}
        {TRACE}"""),
    "sysrq of 3.10": Kind(
        "sysrq", f"""
        SysRq : Show Blocked State
        {OLD_SLEEPER}
        {TRACE}
        sh              R  running task        0     7      1 0x00000008""",
        (None, None, None),
        [(OLD_SLEEPER, 9, 1),
         ("sh              R  running task        0     7      1 0x00000008", 7, 0)]),
    "dump_stack": Kind("trace", f"{TASK}\n{TRACE}"),
}


def lines_of(log):
    """Without the indentation, and without what a line is said to mean."""
    return [line.partition(" | ")[0].strip() for line in log.strip().splitlines()]
