#include "cli/client/credentials.h"

#include <strings.h>

#include "base/text.h"
#include "cli/input_file.h"
#include "service/upstream/client_config.h"

#define BLANKS " \t"
#define AUTHORIZATION "Authorization:"

enum {
	TOKEN_FILE_MAX = 64 << 10
};

/* People also paste a whole header, or a line of the server's --token-file. */
static bool is_label(const char *word)
{
	static const char *const labels[] = { AUTHORIZATION, "Bearer", "read", "write" };

	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (strcasecmp(word, labels[i]) == 0)
			return true;
	return false;
}

/* Changes `text`. */
static bool add_token(char *text, struct buffer *lines, struct error *err)
{
	const char *token = NULL;

	text += text_after_bom(text) - text;
	for (char *line; (line = strsep(&text, "\r\n"));)
		for (const char *word; (word = strtok_r(NULL, BLANKS, &line)) && *word != '#';) {
			if (token)
				return fail(err, ERR_BAD_INPUT, "expected one token, and no more");
			token = is_label(word) ? NULL : word;
		}
	if (!token)
		return fail(err, ERR_BAD_INPUT, "it holds no token");
	for (const char *c = token; *c; c++)
		if (*c <= ' ' || *c > '~' || strchr("\"'", *c))
			return fail(err, ERR_BAD_INPUT,
				    "a token is printable ASCII, without quotes");
	buffer_printf(lines, AUTHORIZATION " Bearer %s\n", token);
	return true;
}

static bool add_given_token(const char *token, struct buffer *lines, struct error *err)
{
	AUTO_FREE char *copy = strdup(token);

	return copy ? add_token(copy, lines, err) : fail_no_memory(err);
}

static bool add_token_file(const char *path, struct buffer *lines, struct error *err)
{
	AUTO_BUFFER struct buffer file = { 0 };

	if (!input_read_all(path, TOKEN_FILE_MAX, &file, err))
		return false;
	if (strlen(buffer_text(&file)) != file.size)
		return fail(err, ERR_BAD_INPUT, "it holds NUL bytes; save it as UTF-8, not UTF-16");
	return add_given_token(buffer_text(&file), lines, err);
}

bool credentials_read(const char *token, const char *token_path, struct buffer *lines,
		      struct error *err)
{
	struct client_config config = client_config_from_environment(0);
	const char *variable = getenv("RELINFO_TOKEN");
	AUTO_BUFFER struct buffer headers = { 0 };

	if (token && token_path)
		return fail(err, ERR_BAD_REQUEST, "give either --token or --token-file, not both");
	if (token && !add_given_token(token, lines, err))
		return fail_within(err, "--token");
	if (token_path && !add_token_file(token_path, lines, err))
		return fail_within(err, "--token-file");
	if (!token && !token_path && variable && *variable &&
	    !add_given_token(variable, lines, err))
		return fail_within(err, "RELINFO_TOKEN");

	bool has_token = lines->size;
	client_config_read_headers(&config, &headers);
	for (char *rest = (char *)headers.data, *line; (line = strsep(&rest, "\n")) && *line;)
		if (!has_token || strncasecmp(line, AUTHORIZATION, strlen(AUTHORIZATION)) != 0)
			buffer_printf(lines, "%s\n", text_after_bom(line));
	return buffer_check(&headers, err) && buffer_check(lines, err);
}
