/* One page of /files, made of ours and those of the upstream servers. */
#pragma once

#include "indexer/index/file_list.h"
#include "service/upstream/inquiry.h"

/* The most that an upstream server is asked for at once. */
enum {
	UPSTREAM_FILES_MAX = 10000
};

/* Asks each server for its page from `from` on, as inquiry_ask_within() does. */
MUST_CHECK bool inquiry_list_files(struct inquiry *inquiry, const struct file_list_filter *filter,
				   bool is_read_here, const struct file_list_place *from,
				   uint64_t limit, struct error *err);

/*
 * Merges their answers into `list`, the local page for the same arguments. A cursor is a place in
 * the order that all servers share, so the one cursor serves them all.
 */
MUST_CHECK bool files_merge(struct inquiry *inquiry, const struct file_list_filter *filter,
			    const struct file_list_place *from, uint64_t limit, cJSON *list,
			    struct error *err);

/* As much as an item of /files tells: `machine` and `portable_differs` stay 0. */
struct identity identity_of_item(const cJSON *item);
