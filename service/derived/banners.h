/*
 * The banner of each kernel. It is a small entry of its own in the store, so that listing them all
 * opens neither the kernels nor their indexes. An empty entry says that there is none.
 */
#pragma once

#include "service/derived/deriver.h"
#include "service/lookup/queries.h"

struct kernel_banner {
	struct build_id id;
	char *text; /* owned */
};

/* A zeroed struct is empty. Each kernel is listed or else counted once. */
struct banner_list {
	ARRAY(struct kernel_banner) known;
	uint64_t pending;   /* their banners are being read in the background */
	uint64_t unfetched; /* a repository has them, and reading them would take a download */
	uint64_t unusable;  /* they lack DWARF or a banner */
};

void banner_list_fini(struct banner_list *list);

/* It blocks, but reads at most an address index of each kernel, and that only once. */
MUST_CHECK bool banners_list(const struct query_runner *runner, struct banner_list *list,
			     struct error *err);

/* Reads a kernel's banner from its files, if that is pending. It does nothing for other files. */
MUST_CHECK bool banners_derive(struct deriver *deriver, const struct build_id *id,
			       struct error *err);
