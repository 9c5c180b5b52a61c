/* What the routes that find things share: the arguments release, kernel and arch, and lists. */
#pragma once

#include "server/http/request.h"
#include "service/upstream/upstream_kernels.h"

/* All of these block. */

/* Reads the three arguments. With `kernel`, the release and CPU are those of that vmlinux. */
MUST_CHECK bool scope_read(struct request *request, struct kernel *scope, struct error *err);

/* The one build that a request is about, on this server and upstream. It may be all kernels. */
struct build_scope {
	struct kernel kernel;
	struct kernel local; /* without the build id, if we have only modules for that vmlinux */
	bool is_read_here;
};

/*
 * As scope_read(), but a kernel that we only list is fetched, and a release that fits several
 * builds, here or upstream, is ERR_CONFLICT, with `candidates`.
 */
MUST_CHECK bool scope_read_one_build(struct request *request, struct inquiry *inquiry,
				     struct build_scope *scope, struct error *err);

/* Adds all fields but `state` and `progress`, which only an upstream's kernel brings along. */
MUST_CHECK bool kernel_describe(struct index *index, const struct merged_kernel *kernel,
				cJSON *item, struct error *err);

/* The caller finishes the inquiry. It does not block. */
void request_inquire(const struct request *request, struct inquiry *inquiry);

/* For a request that the inquiry has failed: passes on an upstream's `candidates`. It is false. */
bool request_fail_upstream(struct request *request, struct inquiry *inquiry);

/* The list that a request is answered with. It must not be moved. */
struct list_reply {
	cJSON *list;
	struct page page;
	struct json_stream stream;
	struct list_turn turn;
};

/* Reads `limit`; `cursor` may be NULL. Call list_reply_fini() whether or not this succeeds. */
MUST_CHECK bool list_reply_init(struct list_reply *reply, struct request *request,
				const char *cursor, struct error *err);
void list_reply_fini(struct list_reply *reply);

/* Call it before the page is filled. A long list waits for its turn. */
MUST_CHECK bool list_reply_await_turn(struct list_reply *reply, struct request *request,
				      uint64_t items, struct error *err);

/* The list says what servers were silent, if `inquiry` is not NULL. */
MUST_CHECK bool list_reply_send(struct list_reply *reply, struct request *request,
				const struct inquiry *inquiry, struct error *err);

/*
 * Reads the argument `kind`, a list with commas, and adds to *kinds the bits that `bits_of` gives
 * each word. A word with none is an error, whose message offers `choices`.
 */
MUST_CHECK bool request_kinds(const struct request *request, uint32_t (*bits_of)(const char *word),
			      const char *choices, uint32_t *kinds, struct error *err);
