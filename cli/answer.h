/* What a question gives, here or on a server, and how it is printed. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

/* A zeroed struct is empty. */
struct answer {
	struct buffer text; /* as the API sends it */
	cJSON *json;        /* `text`, parsed: an object. NULL if that is plain text */
};

void answer_fini(struct answer *answer);

/* Fills an empty answer with what a client would get of `json`: real numbers and valid UTF-8. */
MUST_CHECK bool answer_set(struct answer *answer, const cJSON *json, struct error *err);

/* Makes `text` agree with `json`, after a change to that. Integers are exact only below 10^15. */
MUST_CHECK bool answer_update_text(struct answer *answer, struct error *err);

/* Renders an answer for people. It may lack any field, and its text is untrusted. */
typedef void answer_printer(const cJSON *answer, struct buffer *out);

/* To standard output: with --json, or with no printer, as it is; and else through `printer`. */
MUST_CHECK bool answer_print(const struct answer *answer, const struct invocation *call,
			     answer_printer *printer, struct error *err);
