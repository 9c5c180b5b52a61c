#include "server/tokens.h"

#include <strings.h>

#include "base/checksum.h"
#include "base/file.h"
#include "base/text.h"

#define BLANKS " \t\r"

enum {
	FILE_SIZE_MAX = 1 << 20
};

/* Digests are compared, not tokens, so that not even a token's length shows in the time taken. */
struct token {
	uint8_t digest[SHA256_DIGEST_SIZE];
	enum access access;
};

struct tokens {
	ARRAY_FIELDS(struct token);
};

DEFINE_AUTO_FREE(struct tokens, tokens_free)

static struct token token_of(const char *text, size_t length, enum access access)
{
	struct token token = { .access = access };
	struct hasher hasher = hasher_of_size(SHA256_DIGEST_SIZE);

	hasher_add(&hasher, BYTES(text, length));
	memcpy(token.digest, hasher_finish(&hasher).data, sizeof token.digest);
	return token;
}

static const char *next_word(char **rest)
{
	const char *word = strtok_r(NULL, BLANKS, rest);

	return word && *word != '#' ? word : NULL;
}

/* RFC 6750 allows fewer still. Quotes and odd spaces are what pasting leaves behind. */
static bool is_sendable(const char *token)
{
	for (; *token; token++)
		if (*token <= ' ' || *token > '~' || strchr("\"'", *token))
			return false;
	return true;
}

static bool read_line(struct tokens *tokens, char *line, struct error *err)
{
	const char *right = next_word(&line);

	if (!right)
		return true;

	const char *text = next_word(&line);
	bool writes = strcasecmp(right, "write") == 0;
	if ((!writes && strcasecmp(right, "read") != 0) || !text || next_word(&line))
		return fail(err, ERR_BAD_INPUT, "expected 'read TOKEN' or 'write TOKEN'");
	if (!is_sendable(text))
		return fail(err, ERR_BAD_INPUT, "a token is printable ASCII, without quotes");

	struct token token = token_of(text, strlen(text), writes ? ACCESS_WRITE : ACCESS_READ);
	return array_add(tokens, err, token);
}

static bool read_tokens(struct tokens *tokens, const char *path, struct error *err)
{
	AUTO_BUFFER struct buffer file = { 0 };

	if (!file_read(path, FILE_SIZE_MAX, &file, err))
		return false;

	char *rest = (char *)file.data;
	if (strlen(rest) != file.size)
		return fail(err, ERR_BAD_INPUT, "it holds NUL bytes; save it as UTF-8, not UTF-16");
	rest += text_after_bom(rest) - rest;

	/* With bare CRs as line ends, a comment would otherwise hide the lines after it. */
	const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
	for (unsigned number = 1; rest; number++)
		if (!read_line(tokens, strsep(&rest, line_end), err))
			return fail_within(err, "line %u", number);
	return tokens->count || fail(err, ERR_BAD_INPUT, "it holds no token");
}

bool tokens_new(const char *path, struct tokens **out, struct error *err)
{
	AUTO(tokens_free) struct tokens *tokens = calloc(1, sizeof *tokens);

	if (!tokens)
		return fail_no_memory(err);
	if (!read_tokens(tokens, path, err))
		return fail_within(err, "token file %s", path);
	*out = TAKE(tokens);
	return true;
}

void tokens_free(struct tokens *tokens)
{
	if (tokens)
		array_fini(tokens);
	free(tokens);
}

enum access tokens_check(const struct tokens *tokens, const char *authorization)
{
	static const char scheme[] = "Bearer ";
	enum access best = ACCESS_NONE;

	if (!tokens || !authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
		return ACCESS_NONE;

	const char *text = authorization + strlen(scheme);
	text += strspn(text, BLANKS);

	struct token shown = token_of(text, strcspn(text, BLANKS), ACCESS_NONE);
	ARRAY_FOREACH(known, tokens) {
		volatile uint8_t difference = 0;

		for (size_t j = 0; j < sizeof shown.digest; j++)
			difference |= shown.digest[j] ^ known->digest[j];
		if (!difference && known->access > best)
			best = known->access;
	}
	return best;
}
