/*
 * All that one request asks of the upstream relinfod servers' JSON API, and which of them were
 * silent: gave no answer that can be used. federation_inquire() starts one. A zeroed struct has
 * nobody to ask. For one thread.
 */
#pragma once

#include "indexer/index/kernels.h"
#include "service/upstream/api_call.h"

struct upstream_fetcher;

struct respondent {
	struct upstream *server;
	struct path url; /* without credentials */
	bool is_silent;  /* and so not asked again */

	/* For the next inquiry_ask(), which clears them. As in struct api_call; empty asks nothing.
	 */
	struct buffer target;
	bool awaits_fetch;

	/* Owned, and NULL if it has nothing to say. */
	cJSON *answer;  /* to the last inquiry_ask() */
	cJSON *kernels; /* to the last inquiry_list_kernels() */
};

struct inquiry {
	struct upstream_fetcher *fetcher;
	struct relay relay;
	bool is_loop; /* the request has been here before, and has all that we would say */
	ARRAY(struct respondent) respondents; /* in the order in which they were configured */
	cJSON *silent;  /* owned; `url` and `reason` of each, those further upstream too; or NULL */
	cJSON *problem; /* owned; an upstream's 409, with its `candidates`; or NULL */

	bool has_kernels;
	struct kernel kernels_scope;
};

void inquiry_init(struct inquiry *inquiry, struct upstream_fetcher *fetcher,
		  const struct relay *relay, enum relay_verdict verdict);
void inquiry_fini(struct inquiry *inquiry);

/*
 * Asks those that have a target, all at once, and blocks. A silent server is no failure. One that
 * `awaits_fetch` and says 503 gives ERR_BUSY, and any that says 409 gives ERR_CONFLICT.
 */
MUST_CHECK bool inquiry_ask(struct inquiry *inquiry, enum upstream_json expected, bool is_post,
			    struct error *err);

/* Drops the respondent's answer, as one that cannot be used. */
void inquiry_reject(struct inquiry *inquiry, struct respondent *respondent, const char *reason);

/* Empty if none was silent; else a sentence that names the first. */
struct inquiry_warning {
	char text[512];
};
struct inquiry_warning inquiry_warning(const struct inquiry *inquiry);

#define INQUIRY_INCOMPLETE "there may be more, as "

/* If any was silent, adds `silent` and a `warning` to the answer. */
void inquiry_report(const struct inquiry *inquiry, cJSON *answer);

/* If any was silent, makes an ERR_NOT_FOUND into ERR_BUSY, as it is no fact. Returns false. */
bool inquiry_doubt_miss(const struct inquiry *inquiry, struct error *err);

/* The first of a list's `items`, or NULL. `list` may be NULL. */
static inline cJSON *list_first_item(const cJSON *list)
{
	return cJSON_GetArrayItem(json_get(list, "items"), 0);
}

/* These read a field of an answer, and give 0 or an empty value if it is null or missing. */
const char *item_text(const cJSON *item, const char *key);
uint64_t item_number(const cJSON *item, const char *key);
struct build_id item_build_id(const cJSON *item, const char *key);

/* Copies the fields of an item into `to`, and names the `upstream` that it came from, if any. */
void item_copy(const cJSON *item, const struct respondent *source, cJSON *to);
