#include "inspector/oops/line_formats.h"

/* After the format strings of Linux 2.6 to 6.19. A "*" comes first where a subsystem's tag may. */
static const struct line_format formats[] = {
	{ "---[ end ", LINE_END },
	{ "------------[ cut here ]", LINE_CUT_HERE },
	{ "8<--- cut here ---", LINE_CUT_HERE },
	{ "====================", LINE_RULE },
	{ "Kernel Offset: disabled", LINE_KERNEL_OFFSET },
	{ "Kernel Offset: %a", LINE_KERNEL_OFFSET },
	{ "Kernel relocated by %a", LINE_KERNEL_OFFSET },
	{ "Panic#%d Part%p$", LINE_PSTORE_PART },
	{ "Oops#%d Part%p$", LINE_PSTORE_PART },

	/* kernel/panic.c, lib/bug.c, kernel/cfi.c */
	{ "*Kernel panic - not syncing:", LINE_HEADING, REPORT_PANIC },
	{ "*WARNING: CPU: %c PID: %p at ", LINE_HEADING, REPORT_WARNING },
	{ "WARNING: *, CPU#%c: %n/%p$", LINE_HEADING, REPORT_WARNING },
	{ "WARNING: at ", LINE_HEADING, REPORT_WARNING },
	{ "WARNING: kernel stack * has bad ", LINE_HEADING, REPORT_WARNING },
	{ "Badness at ", LINE_HEADING, REPORT_WARNING },
	{ "unchecked MSR access error: ", LINE_HEADING, REPORT_WARNING },
	{ "kernel BUG at ", LINE_FATAL_FAULT, REPORT_BUG },
	{ "Kernel BUG at ", LINE_FATAL_FAULT, REPORT_BUG },
	{ "Kernel bug at ", LINE_FATAL_FAULT, REPORT_BUG },
	{ "BUG: failure at ", LINE_FATAL_FAULT, REPORT_BUG },
	{ "CFI failure at ", LINE_FAULT, REPORT_BUG },
	{ "*Missing ENDBR: ", LINE_FAULT, REPORT_BUG },

	/* Each CPU's mm/fault.c */
	{ "BUG: kernel NULL pointer dereference, address: %a", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: unable to handle page fault for address: %a", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: unable to handle * at %a$", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: unable to handle ", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: *stack guard page was hit", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: Kernel NULL pointer dereference *at %a$", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: Unable to handle * at %a$", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "BUG: Unable to handle ", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "CPU %c Unable to handle kernel * address %a", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "Unable to handle kernel * virtual address %a", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "Unable to handle kernel * at address %a", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "Unable to handle kernel *(address %a)", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "Unable to handle kernel ", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "Unhandled fault: * at %a$", LINE_FAULT, REPORT_OOPS },
	{ "Insufficient stack space to handle exception", LINE_FATAL_FAULT, REPORT_OOPS },
	{ "SError Interrupt on CPU%c,", LINE_FAULT, REPORT_OOPS },
	{ "\\*\\*\\* * FORMAT=", LINE_FAULT, REPORT_OOPS },

	/* Each CPU's die() */
	{ "*general protection fault, * address %a: %x [#%d]", LINE_DIE, REPORT_OOPS },
	{ "*: %x [#%d]", LINE_DIE, REPORT_OOPS },
	{ "*: %x ilc:%d [#%d]", LINE_DIE, REPORT_OOPS },
	{ "* sig: %d [#%d]", LINE_DIE, REPORT_OOPS },
	{ "*[#%d]:$", LINE_DIE, REPORT_OOPS },
	{ "Oops*[#%d]", LINE_DIE, REPORT_OOPS },
	{ "Kernel BUG [#%d]", LINE_DIE, REPORT_OOPS },
	{ "Oops: %x$", LINE_DIE, REPORT_OOPS },
	{ "Oops: *, sig: %d", LINE_DIE, REPORT_OOPS },
	{ "Oops#: %x", LINE_DIE, REPORT_OOPS },
	{ "Oops$", LINE_DIE, REPORT_OOPS },
	{ "BAD KERNEL TRAP: ", LINE_DIE, REPORT_OOPS },
	{ "%n(%p): * [#%d]$", LINE_DIE, REPORT_OOPS },
	{ "%n(%p): Oops %d", LINE_DIE, REPORT_OOPS },
	{ "%n(%p): Kernel Bug %d", LINE_DIE, REPORT_OOPS },
	{ "%n (pid %p): * (code %d)", LINE_DIE, REPORT_OOPS },
	{ "*: Code=%d (*) at addr %a", LINE_DIE, REPORT_OOPS },

	/* Sanitizers */
	{ "BUG: KASAN: ", LINE_HEADING, REPORT_KASAN },
	{ "BUG: KFENCE: ", LINE_HEADING, REPORT_KFENCE },
	{ "BUG: KCSAN: ", LINE_HEADING, REPORT_KCSAN },
	{ "BUG: KMSAN: ", LINE_HEADING, REPORT_KMSAN },
	{ "UBSAN: * in ", LINE_HEADING, REPORT_UBSAN },
	{ "unreferenced object %x (size ", LINE_HEADING, REPORT_KMEMLEAK },
	{ "Read *at addr %a by task %n/%p$", LINE_DETAIL },
	{ "Write *at addr %a by task %n/%p$", LINE_DETAIL },
	{ "Free of addr %a by task %n/%p$", LINE_DETAIL },
	{ "Memory access of size %d starts at %a", LINE_DETAIL },
	{ "comm \"%n\", pid %p,", LINE_DETAIL },
	{ "Out-of-bounds * at %a", LINE_FAULT_STACK },
	{ "Use-after-free * at %a", LINE_FAULT_STACK },
	{ "Corrupted memory at %a", LINE_FAULT_STACK },
	{ "Invalid free of %a", LINE_FAULT_STACK },
	{ "Invalid * at %a:$", LINE_FAULT_STACK },
	{ "* to %a of %d bytes by task %p on cpu %c:", LINE_FAULT_STACK },
	{ "* to %a of %d bytes by interrupt on cpu %c:", LINE_FAULT_STACK },
	{ "Allocated by task %p", LINE_SAVED_STACK },
	{ "Freed by task %p", LINE_SAVED_STACK },
	{ "allocated by task %p on cpu %c", LINE_SAVED_STACK },
	{ "kfence-#* allocated by task %p:", LINE_SAVED_STACK },
	{ "freed by task %p:", LINE_SAVED_STACK },
	{ "freed by task %p on cpu %c", LINE_SAVED_STACK },
	{ "Allocated in * cpu=%c pid=%p", LINE_SAVED_STACK },
	{ "Freed in * cpu=%c pid=%p", LINE_SAVED_STACK },
	{ "Last potentially related work creation:", LINE_SAVED_STACK },
	{ "Second to last potentially related work creation:", LINE_SAVED_STACK },
	{ "page last allocated via ", LINE_SAVED_STACK },
	{ "page last free ", LINE_SAVED_STACK },
	{ "backtrace*:$", LINE_SAVED_STACK },
	{ "The buggy address belongs to the variable:", LINE_SAVED_STACK },
	{ "The buggy address ", LINE_AFTER_STACK },

	/* kernel/locking/lockdep.c */
	{ "WARNING: possible * detected", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: * lock order detected", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: inconsistent lock state", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: bad unlock balance detected", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: bad contention detected", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: held lock freed", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: Nested lock was not taken", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: chain_key collision", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: %n/%p still has locks held", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: lock held when returning to user space", LINE_HEADING, REPORT_LOCKDEP },
	{ "WARNING: suspicious RCU usage", LINE_HEADING, REPORT_LOCKDEP },
	{ "[ INFO: * ]$", LINE_HEADING, REPORT_LOCKDEP },
	{ "[ BUG: * ]$", LINE_HEADING, REPORT_LOCKDEP },
	{ "INFO: trying to register non-static key", LINE_HEADING, REPORT_LOCKDEP },
	{ "BUG: MAX_* too low!", LINE_HEADING, REPORT_LOCKDEP },
	{ "BUG: looking up invalid subclass", LINE_HEADING, REPORT_LOCKDEP },
	{ "-> #%d ", LINE_SAVED_STACK },
	{ "other info that might help us debug this:", LINE_AFTER_STACK },
	{ "Showing all locks held in the system:", LINE_AFTER_STACK },

	/* Watchdogs, and lists of tasks and CPUs */
	{ "INFO: task %n:%p blocked *for more than ", LINE_HEADING, REPORT_HUNG_TASK },
	{ "INFO: task %n:%p can't die for more than ", LINE_HEADING, REPORT_HUNG_TASK },
	{ "*INFO: rcu*detected *stall", LINE_HEADING, REPORT_RCU_STALL },
	{ "*BUG: soft lockup - CPU#%c stuck for %ds! [%n:%p]", LINE_HEADING, REPORT_LOCKUP },
	{ "*Watchdog detected hard LOCKUP on cpu %c", LINE_HEADING, REPORT_LOCKUP },
	{ "*CPU %c self-detected hard LOCKUP", LINE_HEADING, REPORT_LOCKUP },
	{ "BUG: workqueue lockup", LINE_HEADING, REPORT_LOCKUP },
	{ "%n invoked oom-killer:", LINE_HEADING, REPORT_OUT_OF_MEMORY },
	{ "%n: page allocation failure", LINE_HEADING, REPORT_OUT_OF_MEMORY },
	{ "sysrq: CPU%c:", LINE_LISTED_CPU },
	{ "sysrq: ", LINE_HEADING, REPORT_SYSRQ },
	{ "SysRq : ", LINE_HEADING, REPORT_SYSRQ },
	{ "Sending NMI from CPU ", LINE_ASKS_CPUS },
	{ "NMI backtrace for cpu %c", LINE_LISTED_CPU },
	{ "Task dump for CPU %c:", LINE_LISTED_CPU },
	{ "CPU%c: stopping", LINE_LISTED_CPU },
	{ "task:%n state:* pid:%p", LINE_LISTED_TASK },
	{ "%n %S *%d %p %d 0x%x$", LINE_LISTED_TASK },

	{ "BUG: scheduling while atomic: %n/%p/0x", LINE_HEADING, REPORT_BUG },
	{ "BUG: ", LINE_HEADING, REPORT_BUG },
	{ "BUG * (*): ", LINE_HEADING, REPORT_BUG },

	/* lib/dump_stack.c, and what each CPU printed before there was that */
	{ "*CPU: %c *PID: %p Comm: %n Kdump: ", LINE_CURRENT_TASK },
	{ "*CPU: %c *PID: %p Comm: %n Not tainted", LINE_CURRENT_TASK },
	{ "*CPU: %c *PID: %p Comm: %n Tainted:", LINE_CURRENT_TASK },
	{ "CPU: %c *PID: %p Comm: %n$", LINE_CURRENT_TASK },
	{ "Pid: %p, comm: %n Not tainted", LINE_CURRENT_TASK },
	{ "Pid: %p, comm: %n Tainted:", LINE_CURRENT_TASK },
	{ "Process %n (pid: %p,", LINE_DETAIL },
	{ "Process: %n (pid: %p,", LINE_DETAIL },
	{ "CPU #: %c$", LINE_DETAIL },
	{ "Failing address: %a", LINE_DETAIL },
	{ "*Invalid * @ %a by insn @ ", LINE_DETAIL },
	{ "RIP: 0033:", LINE_USER_DUMP },
	{ "RIP: 0023:", LINE_USER_DUMP },
	{ "RIP: e033:", LINE_USER_DUMP },
	{ "EIP: 0073:", LINE_USER_DUMP },
	{ "User PSW", LINE_USER_DUMP },
	{ "*Call Trace:", LINE_CALL_TRACE },
	{ "*Call trace:", LINE_CALL_TRACE },
	{ "Backtrace:", LINE_CALL_TRACE },
	{ "Stack Trace:", LINE_CALL_TRACE },
	{ "Trace:", LINE_CALL_TRACE },
	{ "Last Breaking-Event-Address:", LINE_LAST_BRANCH },
	{ "Modules linked in:", LINE_AFTER_STACK },
	{ "* at:$", LINE_SAVED_STACK },
};

const struct line_format *line_format_find(const struct line_head *head, struct line_fields *fields)
{
	static const struct line_format other = { "", LINE_OTHER };

	*fields = (struct line_fields){ UNKNOWN_TASK };
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (line_matches(head, formats[i].pattern, fields))
			return &formats[i];
	return &other;
}

bool panic_blames(const char *message, enum report_kind kind)
{
	static const struct {
		const char *words;
		enum report_kind kind;
	} causes[] = {
		{ "panic_on_warn set", REPORT_WARNING },
		{ "warned too often", REPORT_WARNING },
		{ "KASAN: ", REPORT_KASAN },
		{ "kasan.fault=panic", REPORT_KASAN },
		{ "panic_on_warn set", REPORT_KASAN },
		{ "KFENCE: ", REPORT_KFENCE },
		{ "KCSAN: ", REPORT_KCSAN },
		{ "kmsan.panic", REPORT_KMSAN },
		{ "UBSAN: ", REPORT_UBSAN },
		{ "scheduling while atomic", REPORT_BUG },
		{ "BUG!", REPORT_BUG },
		{ "hung_task: ", REPORT_HUNG_TASK },
		{ "RCU Stall", REPORT_RCU_STALL },
		{ "softlockup: ", REPORT_LOCKUP },
		{ "Hard LOCKUP", REPORT_LOCKUP },
		{ "Out of memory", REPORT_OUT_OF_MEMORY },
		{ "deadlocked on memory", REPORT_OUT_OF_MEMORY },
		{ "Attempted to kill ", REPORT_OOPS },
		{ "Aiee, killing interrupt handler", REPORT_OOPS },
		{ "kernel stack overflow", REPORT_OOPS },
		{ "Kernel stack overflow", REPORT_OOPS },
		{ "Asynchronous SError Interrupt", REPORT_OOPS },
		{ "Kernel Fault", REPORT_OOPS },
	};

	for (size_t i = 0; i < COUNT_OF(causes); i++)
		if (causes[i].kind == kind && strstr(message, causes[i].words))
			return true;
	return false;
}
