#include "inspector/oops/banner_check.h"

#include <ctype.h>

#include "base/text.h"

/* A banner is "Linux version RELEASE (USER@HOST) (COMPILER) #1 SMP DATE". */
struct line_copy {
	char text[512];
};

/* Whether a logger, a pager or the time of the next message takes over here. */
static bool is_end(const char *text)
{
	return !*text || strchr("\n\"\\>", *text) ||
	       (*text == '[' && (text[1] == ' ' || isdigit((uint8_t)text[1])));
}

/* With single spaces. */
static struct line_copy copy_words(const char *text)
{
	struct line_copy copy = { "" };
	size_t length = 0;

	for (; !is_end(text) && length + 1 < sizeof copy.text; text++)
		if (*text != ' ' || (length && copy.text[length - 1] != ' '))
			copy.text[length++] = *text;
	if (length && copy.text[length - 1] == ' ')
		copy.text[length - 1] = 0;
	return copy;
}

/* A log's line may be cut short, and may go on after the banner. */
static bool agree(const char *a, const char *b)
{
	return text_starts_with(a, b) || text_starts_with(b, a);
}

/* People and mail archives blank out the builder's address. */
static bool builders_differ(const char *own, const char *logged)
{
	char a[128], b[128];

	text_copy(a, sizeof a, own, strcspn(own, ")"));
	text_copy(b, sizeof b, logged, strcspn(logged, ")"));
	return strchr(b, '@') && !strpbrk(b, " *<") && !strcasestr(b, "xxx") && !strstr(b, "..") &&
	       !agree(a, b);
}

static bool banners_differ(const char *own, const char *logged)
{
	const char *own_rest = strchr(own, ')'), *logged_rest = strchr(logged, ')');

	return own_rest && logged_rest &&
	       (!agree(own_rest, logged_rest) ||
		builders_differ(own + strcspn(own, "("), logged + strcspn(logged, "(")));
}

/* The two lines spell the preemption model differently, and only one has the build id. */
static bool next_word(const char **rest, char *word, size_t capacity)
{
	while (text_next_word(rest, " ", word, capacity))
		if (!text_starts_with(word, "PREEMPT") && strlen(word) != 40)
			return true;
	return false;
}

/*
 * The "CPU:" line has the first word of the version, "#1". Some kernels go on with "SMP DATE" or
 * "Debian 6.1.176-1": from a word that the banner has too, they must agree.
 */
static bool versions_differ(const char *own, const char *logged)
{
	char a[64], b[64];
	bool aligned = false;

	if (!next_word(&own, a, sizeof a) || !next_word(&logged, b, sizeof b))
		return false;
	if (!text_equal(a, b))
		return true;
	while (!aligned && next_word(&logged, b, sizeof b))
		for (const char *rest = own; !aligned && next_word(&rest, a, sizeof a);)
			if ((aligned = isalpha((uint8_t)*a) && text_equal(a, b)))
				own = rest;
	while (next_word(&logged, b, sizeof b) && next_word(&own, a, sizeof a))
		if (!text_equal(a, b))
			return true;
	return false;
}

bool banner_check(const char *banner, const struct logged_kernel *kernel, struct error *err)
{
	struct line_copy own = copy_words(banner);
	struct line_copy logged = copy_words(kernel->banner.length ? kernel->banner.start : "");
	const char *version = strchr(own.text, '#');

	if (banners_differ(own.text, logged.text))
		return fail(err, ERR_CONFLICT,
			    "the log's banner is that of another build: this vmlinux has \"%s\"",
			    own.text);

	/* The span is the first word; the line goes on after it. */
	logged = copy_words(kernel->version.length ? kernel->version.start : "");
	if (version && *logged.text == '#' && versions_differ(version, logged.text))
		return fail(err, ERR_CONFLICT,
			    "the log is of another build, \"%.200s\": this vmlinux is \"%.200s\"",
			    logged.text, version);
	return true;
}
