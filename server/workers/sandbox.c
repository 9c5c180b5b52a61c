#include "server/workers/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/log.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
/* Sanitizers reserve terabytes, and the leak checker traces us from a process of its own. */
static const bool sanitized = true;
#else
static const bool sanitized = false;
#endif

enum {
	DESCRIPTORS_MAX = 1024
};

static const char *const program_calls[] = {
	"execve",
	"execveat",
	"fork",
	"vfork",
	"process_vm_readv",
	"process_vm_writev",
	"pidfd_getfd",
	"pidfd_send_signal",
	"tkill",
	"rt_sigqueueinfo",
	"rt_tgsigqueueinfo",
	"io_uring_setup",
	"bpf",
	"perf_event_open",
	"userfaultfd",
	"unshare",
	"setns",
	"mount",
	"pivot_root",
	"chroot",
	"open_by_handle_at",
	"init_module",
	"finit_module",
	"kexec_load",
	"keyctl",
	"add_key",
	"request_key",
	"setrlimit",
};

static const char *const network_calls[] = { "socket", "socketpair", "connect", "bind",
					     "listen", "accept",     "accept4" };

static int refuse(scmp_filter_ctx filter, const char *const *names, size_t count)
{
	int status = 0;

	for (size_t i = 0; i < count && !status; i++) {
		int number = seccomp_syscall_resolve_name(names[i]);

		if (number != __NR_SCMP_ERROR)
			status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), number, 0);
	}
	return status;
}

/* Threads are allowed, and so are signals to ourselves and reading our limits. */
static int refuse_reaching_others(scmp_filter_ctx filter)
{
	const uint32_t denied = SCMP_ACT_ERRNO(EPERM);
	/* s390 takes clone's first two arguments in the other order. */
	unsigned flags =
		seccomp_arch_native() == SCMP_ARCH_S390X || seccomp_arch_native() == SCMP_ARCH_S390;
	int status = seccomp_rule_add(filter, denied, SCMP_SYS(kill), 1,
				      SCMP_A0(SCMP_CMP_NE, (scmp_datum_t)getpid())) |
		     seccomp_rule_add(filter, denied, SCMP_SYS(tgkill), 1,
				      SCMP_A0(SCMP_CMP_NE, (scmp_datum_t)getpid())) |
		     seccomp_rule_add(filter, denied, SCMP_SYS(ioctl), 1,
				      SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCSTI));

	if (sanitized)
		return status;
	/* clone3's flags are out of a filter's sight; on ENOSYS the C library uses clone. */
	return status | seccomp_rule_add(filter, denied, SCMP_SYS(ptrace), 0) |
	       seccomp_rule_add(filter, denied, SCMP_SYS(prlimit64), 1, SCMP_A2(SCMP_CMP_NE, 0)) |
	       seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) |
	       seccomp_rule_add(filter, denied, SCMP_SYS(clone), 1,
				SCMP_CMP(flags, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0));
}

static bool filter_system_calls(bool may_use_network)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	bool done =
		filter && seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0 &&
		refuse(filter, program_calls, COUNT_OF(program_calls)) == 0 &&
		refuse_reaching_others(filter) == 0 &&
		(may_use_network || refuse(filter, network_calls, COUNT_OF(network_calls)) == 0) &&
		seccomp_load(filter) == 0;

	seccomp_release(filter);
	return done;
}

static void lower_limit(__rlimit_resource_t resource, rlim_t value)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit) == 0 && value < limit.rlim_max)
		setrlimit(resource, &(struct rlimit){ value, value });
}

void sandbox_enter(const struct worker_setup *setup)
{
	setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + setup->niceness);
	lower_limit(RLIMIT_CORE, 0);
	lower_limit(RLIMIT_NOFILE, DESCRIPTORS_MAX);
	/* Unlike RLIMIT_AS, this leaves out mapped files, whose pages the kernel can take back. */
	if (!sanitized)
		lower_limit(RLIMIT_DATA, setup->memory);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    !filter_system_calls(setup->may_use_network))
		log_line(LOG_WARNING,
			 "the kernel refused a seccomp filter, so this worker runs without one");
}
