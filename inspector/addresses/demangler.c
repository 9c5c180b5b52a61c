#include "inspector/addresses/demangler.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#include "base/text.h"

enum {
	MANGLED_MAX = 4096,
	CPU_MICROSECONDS_MAX = 50000, /* a real name takes a few */
	TIMEOUTS_MAX = 4,
};

enum outcome {
	NOT_MANGLED,
	DEMANGLED,
	TOO_LONG,
	TOO_SLOW,
};

struct output {
	size_t length;
	char text[DEMANGLED_MAX + 1];
};

/* libiberty cannot be told to stop. But with a callback it keeps its state on the stack. */
static _Thread_local sigjmp_buf *escape;

static void on_timeout(int number)
{
	if (escape)
		siglongjmp(*escape, TOO_SLOW);
}

static bool is_ascii(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] & 0x80)
			return false;
	return true;
}

static void append(const char *text, size_t length, void *context)
{
	struct output *out = context;

	if (range_fits(out->length, length, DEMANGLED_MAX))
		memcpy(out->text + out->length, text, length);
	else if (is_ascii(text, length)) /* decoded Punycode is on the heap, and would leak */
		siglongjmp(*escape, TOO_LONG);
	out->length += length;
}

static bool call_libiberty(const char *name, struct output *out)
{
	/* Rust's legacy names are valid C++ names too, so Rust goes first. */
	out->length = 0;
	if (rust_demangle_callback(name, DMGL_PARAMS, append, out))
		return true;
	out->length = 0;
	return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append, out);
}

static void set_timer(suseconds_t microseconds)
{
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_usec = microseconds }, NULL);
}

static enum outcome demangle(const char *name, struct output *out)
{
	/* With SA_NODEFER the jump has no signal mask to restore. */
	const struct sigaction action = { .sa_handler = on_timeout, .sa_flags = SA_NODEFER };
	volatile enum outcome outcome = TOO_LONG;
	sigjmp_buf target;

	sigaction(SIGVTALRM, &action, NULL);
	switch (sigsetjmp(target, false)) {
	case 0:
		escape = &target;
		set_timer(CPU_MICROSECONDS_MAX);
		if (!call_libiberty(name, out))
			outcome = NOT_MANGLED;
		else if (out->length <= DEMANGLED_MAX)
			outcome = DEMANGLED;
		break;
	case TOO_SLOW:
		outcome = TOO_SLOW;
		break;
	default:
		break;
	}
	escape = NULL;
	set_timer(0);
	return outcome;
}

void demangler_write(struct demangler *demangler, struct json_writer *json, const char *key,
		     const char *name)
{
	struct output out;

	if (!name || (!text_starts_with(name, "_Z") && !text_starts_with(name, "_R")) ||
	    strnlen(name, MANGLED_MAX + 1) > MANGLED_MAX || demangler->timeouts == TIMEOUTS_MAX)
		return;

	enum outcome outcome = demangle(name, &out);
	demangler->timeouts += outcome == TOO_SLOW;
	if (outcome != DEMANGLED || !out.length)
		return;
	out.text[out.length] = 0;
	json_write_text(json, key, out.text);
}
