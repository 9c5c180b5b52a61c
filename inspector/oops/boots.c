#include "inspector/oops/boots.h"

#include <ctype.h>

#include "base/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Mainline's are capitals. RHEL adds dashes, with small letters among them: "OE ----- -t -". */
static const char *past_taint_letters(const char *text)
{
	for (;;) {
		text += strspn(text, " (");

		size_t length = strspn(text, CAPITALS "abcdefghijklmnopqrstuvwxyz-");
		if (!length ||
		    (length > 2 && strspn(text, CAPITALS) < length && !memchr(text, '-', length)))
			return text;
		text += length;
	}
}

/* Reads a word such as 6.1.0-50-amd64, and returns its end or NULL. */
static const char *read_release(const char *text, struct logged_kernel *kernel)
{
	size_t major = strspn(text, DIGITS);

	if (!major || text[major] != '.' || !isdigit((uint8_t)text[major + 1]))
		return NULL;

	size_t length = strcspn(text, " )\",\\");
	text_copy(kernel->release, sizeof kernel->release, text, length);
	return text + length;
}

/* After the release: "#1 PREEMPT(full)  Debian 6.1.176-1", and vmlinux's id if it is so configured.
 */
static void read_build(const char *text, struct logged_kernel *kernel)
{
	const char *package = strstr(text, " Debian ");

	if (text_starts_with(text, " #"))
		kernel->version = (struct span){ text + 1, strcspn(text + 1, " \"[") };
	if (package && isdigit((uint8_t)package[8]))
		kernel->package = (struct span){ package + 1, 7 + strcspn(package + 8, " \"[") };
	for (; (text = strchr(text, ' ')); text++)
		if (strspn(text + 1, "0123456789abcdef") == 40 &&
		    printed_build_id(text + 1, &kernel->build_id))
			return;
}

static const char *past(const char *line, const char *words)
{
	const char *found = strstr(line, words);

	return found ? found + strlen(words) : NULL;
}

static bool read_banner(const char *line, const char *next_line, struct logged_kernel *kernel)
{
	const char *text = past(line, "Linux version");

	if (!text ||
	    !read_release(*text ? text + strspn(text, " ") : line_unquoted(next_line), kernel))
		return false;
	if (*text)
		kernel->banner.start = text - strlen("Linux version");
	kernel->banner.length = *text ? strlen(kernel->banner.start) : 0;
	return true;
}

static bool read_report_line(const char *line, const char *message, const char *next_line,
			     struct logged_kernel *kernel)
{
	const char *taint = past(line, "Not tainted") ?: past(line, "Tainted:");
	const char *scheduler = past(message, "Sched Debug Version: v0.11, ");

	if (!taint && !scheduler)
		return false;

	/* lockdep puts the release first. */
	const char *rest = read_release(scheduler ?: message, kernel);
	if (taint && (!rest || !text_starts_with(rest, " #"))) {
		taint = past_taint_letters(taint);
		rest = read_release(*taint ? taint : past_taint_letters(line_unquoted(next_line)),
				    kernel);
	}
	if (rest)
		read_build(rest, kernel);
	return rest;
}

static bool spans_conflict(struct span a, struct span b)
{
	return a.length && b.length && !span_equal(a, b);
}

static bool is_other_kernel(const struct logged_kernel *boot, const struct logged_kernel *named)
{
	return !text_equal(boot->release, named->release) ||
	       spans_conflict(boot->version, named->version) ||
	       spans_conflict(boot->package, named->package) ||
	       (boot->build_id.size && named->build_id.size &&
		!build_id_equal(&boot->build_id, &named->build_id));
}

/* Within one boot, some lines give less than others. */
static void add_to_boot(struct logged_kernel *boot, const struct logged_kernel *named)
{
	memcpy(boot->release, named->release, sizeof boot->release);
	if (named->build_id.size)
		boot->build_id = named->build_id;
	if (named->banner.length)
		boot->banner = named->banner;
	if (!boot->package.length && named->version.length) {
		boot->version = named->version;
		boot->package = named->package;
	}
}

enum kernel_line boots_read_line(struct logged_kernel_array *boots, const char *line,
				 const char *message, const char *next_line)
{
	struct logged_kernel named = { 0 }, *boot = boots_current(boots);
	bool is_banner = read_banner(line, next_line, &named);

	if (!is_banner && !read_report_line(line, message, next_line, &named))
		return NAMES_NO_KERNEL;

	/* People put /proc/version below a trace too, so the first name also counts for what is
	 * above. */
	bool is_new = is_banner || (*boot->release && is_other_kernel(boot, &named));
	if (!is_new || !*boot->release)
		add_to_boot(boot, &named);
	if (is_new)
		array_push(boots, named);
	return is_banner ? NAMES_BOOT : NAMES_KERNEL;
}

void boots_restart(struct logged_kernel_array *boots)
{
	struct logged_kernel next = { 0 };

	memcpy(next.release, boots_current(boots)->release, sizeof next.release);
	array_push(boots, next);
}
