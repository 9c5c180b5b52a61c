/* What the routes that find things share: the arguments release, kernel and arch, and lists. */
#pragma once

#include "server/http/request.h"

/* All of these block. */

/* Reads the three arguments. With `kernel`, the release and CPU are those of that vmlinux. */
MUST_CHECK bool scope_read(struct request *request, struct kernel *scope, struct error *err);

/*
 * As scope_read(), but a kernel that is only listed is fetched, and a release that fits several
 * builds is ERR_CONFLICT, with `candidates`.
 */
MUST_CHECK bool scope_read_one_build(struct request *request, struct kernel *scope,
				     struct error *err);

MUST_CHECK bool kernel_describe(struct index *index, const struct kernel *kernel, cJSON *item,
				struct error *err);

MUST_CHECK static inline bool request_page(const struct request *request, struct page *page,
					   cJSON *list, struct error *err)
{
	return page_init(page, request_argument(request, "limit"),
			 request_argument(request, "cursor"), list, err);
}

/*
 * Reads the argument `kind`, a list with commas, and adds to *kinds the bits that `bits_of` gives
 * each word. A word with none is an error, whose message offers `choices`.
 */
MUST_CHECK bool request_kinds(const struct request *request, uint32_t (*bits_of)(const char *word),
			      const char *choices, uint32_t *kinds, struct error *err);
