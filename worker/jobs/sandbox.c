#include "worker/jobs/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/log.h"

#define REFUSED SCMP_ACT_ERRNO(EPERM)

enum {
	DESCRIPTORS_MAX = 16384 /* a question may name 4096 modules, and each takes up to four */
};

/* clang-format off */
/* All that parsing needs, under every name that some CPU has for it. */
static const char *const computing_calls[] = {
	"brk", "mmap", "mmap2", "mremap", "munmap", "mprotect", "madvise",
	"read", "pread64", "write", "writev", "lseek", "_llseek", "close",
	"fstat", "fstat64", "newfstatat", "fstatat64", "statx",
	"recvmsg", "sendmsg", "poll", "ppoll", "ppoll_time64", "restart_syscall",
	"futex", "futex_time64", "rseq", "set_robust_list", "sched_yield", "sched_getaffinity",
	"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigreturn", "getpid", "gettid",
	"setitimer", /* bounds the demangler */
	"clock_gettime", "clock_gettime64", "gettimeofday", "time", "getrandom", "sysinfo",
	"exit", "exit_group", NULL,
};

/* These start a program, reach into another process, or lead out of the filter's sight. */
static const char *const escaping_calls[] = {
	"execve", "execveat", "fork", "vfork",
	"process_vm_readv", "process_vm_writev", "pidfd_getfd", "pidfd_send_signal",
	"tkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo",
	"io_uring_setup", "bpf", "perf_event_open", "userfaultfd",
	"unshare", "setns", "mount", "pivot_root", "chroot", "open_by_handle_at",
	"init_module", "finit_module", "kexec_load", "keyctl", "add_key", "request_key",
	"setrlimit", NULL,
};

static const char *const network_calls[] = {
	"socket", "socketpair", "connect", "bind", "listen", "accept", "accept4", NULL,
};
/* clang-format on */

static bool add_rules(scmp_filter_ctx filter, uint32_t action, const char *const *names)
{
	for (; *names; names++) {
		int number = seccomp_syscall_resolve_name(*names);

		if (number != __NR_SCMP_ERROR && seccomp_rule_add(filter, action, number, 0) != 0)
			return false;
	}
	return true;
}

static bool add_rule_if(scmp_filter_ctx filter, uint32_t action, int call, struct scmp_arg_cmp test)
{
	return seccomp_rule_add_array(filter, action, call, 1, &test) == 0;
}

/* Takes `action` on a clone() whose CLONE_THREAD bit is `thread`. */
static bool add_clone_rules(scmp_filter_ctx filter, uint32_t action, scmp_datum_t thread)
{
	/* s390 takes the first two arguments in the other order. */
	unsigned flags =
		seccomp_arch_native() == SCMP_ARCH_S390X || seccomp_arch_native() == SCMP_ARCH_S390;

	/* clone3's flags are out of a filter's sight; on ENOSYS the C library uses clone. */
	return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0) == 0 &&
	       add_rule_if(filter, action, SCMP_SYS(clone),
			   SCMP_CMP(flags, SCMP_CMP_MASKED_EQ, CLONE_THREAD, thread));
}

/* Leaves memory, threads, abort(), and the descriptors that the server hands over. */
static bool allow_computing(scmp_filter_ctx filter)
{
	const struct scmp_arg_cmp duplicates = SCMP_A1(SCMP_CMP_EQ, F_DUPFD_CLOEXEC);

	return add_rules(filter, SCMP_ACT_ALLOW, computing_calls) &&
	       add_clone_rules(filter, SCMP_ACT_ALLOW, CLONE_THREAD) &&
	       add_rule_if(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), duplicates) &&
	       add_rule_if(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl64), duplicates) &&
	       add_rule_if(filter, SCMP_ACT_ALLOW, SCMP_SYS(tgkill),
			   SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid()));
}

/* For code whose needs cannot be listed: libcurl with the resolver's plug-ins, or a sanitizer. */
static bool refuse_escaping(scmp_filter_ctx filter, bool may_use_network)
{
	const struct scmp_arg_cmp to_another = SCMP_A0(SCMP_CMP_NE, (scmp_datum_t)getpid());

	if (!add_rules(filter, REFUSED, escaping_calls) ||
	    (!may_use_network && !add_rules(filter, REFUSED, network_calls)) ||
	    !add_rule_if(filter, REFUSED, SCMP_SYS(kill), to_another) ||
	    !add_rule_if(filter, REFUSED, SCMP_SYS(tgkill), to_another) ||
	    !add_rule_if(filter, REFUSED, SCMP_SYS(ioctl),
			 SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, TIOCSTI)))
		return false;
	return SANITIZED ||
	       (seccomp_rule_add(filter, REFUSED, SCMP_SYS(ptrace), 0) == 0 &&
		add_rule_if(filter, REFUSED, SCMP_SYS(prlimit64), SCMP_A2(SCMP_CMP_NE, 0)) &&
		add_clone_rules(filter, REFUSED, 0));
}

static bool filter_system_calls(bool may_use_network)
{
	bool is_strict = !may_use_network && !SANITIZED;
	scmp_filter_ctx filter = seccomp_init(is_strict ? REFUSED : SCMP_ACT_ALLOW);
	bool done =
		filter && seccomp_attr_set(filter, SCMP_FLTATR_CTL_TSYNC, 1) == 0 &&
		(is_strict ? allow_computing(filter) : refuse_escaping(filter, may_use_network)) &&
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
	if (!SANITIZED)
		lower_limit(RLIMIT_DATA, setup->memory);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    !filter_system_calls(setup->may_use_network))
		log_line(LOG_WARNING,
			 "the kernel refused a seccomp filter, so this worker runs without one");
}
