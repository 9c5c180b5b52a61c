#include "inspector/history/release.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"

#define RPM_CPUS "x86_64 i686 aarch64 armv7hl ppc64 ppc64le s390x riscv64 loongarch64"
/* Debian has flavours that start like a number. */
#define NUMERIC_FLAVOURS "486 586 686 4kc 5kc 4k 16k 64k 64kb"
/* Sets of patches that a release names together with their own version, as in -rt5. */
#define NUMBERED_FLAVOURS "rt arch zen hardened"

static void append_word(char to[128], const char *word, size_t length)
{
	size_t used = strlen(to);

	if (length)
		snprintf(to + used, 128 - used, "%s%.*s", used ? "-" : "", (int)length, word);
}

static const char *parse_numbers(const char *text, struct release *release)
{
	while (release->number_count < RELEASE_NUMBERS &&
	       (release->number_count ? *text == '.' && isdigit((uint8_t)text[1])
				      : isdigit((uint8_t)*text))) {
		char *end;

		release->numbers[release->number_count] =
			strtoull(text + (release->number_count != 0), &end, 10);
		release->number_count++;
		text = end;
	}
	return text;
}

/* Finds a word such as rc3 or rt7, which may follow a number. Returns where its digits start. */
static const char *find_numbered(const char *text, const char *letters)
{
	for (const char *at = text; (at = strstr(at, letters)); at++)
		if ((at == text || !isalpha((uint8_t)at[-1])) &&
		    isdigit((uint8_t)at[strlen(letters)]))
			return at + strlen(letters);
	return NULL;
}

/* What follows the version in 5.14.0-362.8.1.el9_3.x86_64+debug; false if it names no CPU so. */
static bool parse_rpm_rest(const char *text, struct release *release)
{
	for (const char *dot = strchr(text, '.'); dot; dot = strchr(dot + 1, '.')) {
		size_t length = strcspn(dot + 1, ".+");
		const char *end = dot + 1 + length;
		char word[16];

		text_copy(word, sizeof word, dot + 1, length);
		if (!length || !text_lists_word(RPM_CPUS, word))
			continue;
		append_word(release->revision, text, (size_t)(dot - text));
		if (find_numbered(release->revision, "rt") && !text_starts_with(end, "+rt"))
			append_word(release->flavour, "rt", 2);
		if (*end)
			append_word(release->flavour, end + 1, strlen(end + 1));
		return true;
	}
	return false;
}

/* As in 6.8.0-00012-g0123456789ab-dirty. */
static bool describes_commit(const char *word)
{
	return text_equal(word, "dirty") ||
	       (*word == 'g' && strlen(word) > 7 && !word[1 + strspn(word + 1, DIGITS "abcdef")]);
}

static void add_word(const char *word, struct release *release)
{
	size_t letters = strcspn(word, DIGITS);
	char start[16];

	text_copy(start, sizeof start, word, letters);
	if (letters && word[letters] && text_lists_word(NUMBERED_FLAVOURS, start)) {
		append_word(release->flavour, word, letters);
		append_word(release->revision, word + letters, strlen(word + letters));
		return;
	}

	bool is_revision = (!letters && !text_lists_word(NUMERIC_FLAVOURS, word)) ||
			   (word[letters] && text_equal(start, "rc")) || describes_commit(word);
	append_word(is_revision ? release->revision : release->flavour, word, strlen(word));
}

struct release release_parse(const char *text)
{
	struct release release = { .candidate = UINT64_MAX };
	const char *rest = parse_numbers(text, &release);
	char word[128];

	if (!parse_rpm_rest(rest, &release)) {
		size_t attached = strcspn(rest, "-"); /* +deb13, +bpo */

		append_word(release.revision, rest, attached);
		for (rest += attached; text_next_word(&rest, "-", word, sizeof word);)
			add_word(word, &release);
	}

	const char *candidate = find_numbered(release.revision, "rc");
	if (candidate)
		release.candidate = strtoull(candidate, NULL, 10);
	return release;
}

/* Moves *text to the next run of digits, without its leading zeros, or of letters. */
static size_t next_run(const char **text)
{
	size_t length = 0;

	while (**text && !isalnum((uint8_t)**text))
		++*text;
	while (**text == '0' && isdigit((uint8_t)(*text)[1]))
		++*text;
	while (isalpha((uint8_t)(*text)[length]))
		length++;
	return length ?: strspn(*text, DIGITS);
}

/* Run by run, as rpm does: a number is newer than a word. */
static int compare_revisions(const char *a, const char *b, bool b_is_prefix)
{
	for (;;) {
		size_t a_length = next_run(&a), b_length = next_run(&b);

		if (!a_length || !b_length)
			return !b_length && b_is_prefix ? 0 : COMPARE(a_length, b_length);

		bool is_number = isdigit((uint8_t)*a);
		if (is_number != !!isdigit((uint8_t)*b))
			return is_number ? 1 : -1;

		int by_length = COMPARE(a_length, b_length);
		int by_text = strncmp(a, b, by_length < 0 ? a_length : b_length);
		if (by_length || by_text)
			return is_number ? by_length ?: by_text : by_text ?: by_length;
		a += a_length;
		b += b_length;
	}
}

static int compare(const struct release *a, const struct release *b, bool b_is_prefix)
{
	for (unsigned i = 0; i < RELEASE_NUMBERS; i++) {
		if (b_is_prefix && i == b->number_count && !*b->revision)
			return 0;
		if (a->numbers[i] != b->numbers[i])
			return COMPARE(a->numbers[i], b->numbers[i]);
	}
	return COMPARE(a->candidate, b->candidate)
		       ?: compare_revisions(a->revision, b->revision, b_is_prefix);
}

int release_compare(const struct release *a, const struct release *b)
{
	return compare(a, b, false);
}

int release_order_newest_first(const char *a, const char *b)
{
	if (!*a || !*b || text_equal(a, b))
		return !*a - !*b;

	struct release left = release_parse(a), right = release_parse(b);
	return release_compare(&right, &left) ?: strcmp(a, b);
}

bool release_is_up_to(const struct release *release, const struct release *bound)
{
	return compare(release, bound, true) <= 0;
}
