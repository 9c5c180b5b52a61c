/* The look-ups by name that one question made in vain, while the first scan was under way. */
#pragma once

#include "service/lookup/locate.h"

/* A zeroed struct has noted nothing. */
struct early_misses {
	const struct file_locator *locator;
	ARRAY(struct file_filter) filters;
};

void early_misses_fini(struct early_misses *misses);

/* For a filter that has matched nothing. If that proves nothing yet, notes it and is ERR_BUSY. */
MUST_CHECK bool early_misses_check(struct early_misses *misses, const struct file_locator *locator,
				   const struct file_filter *filter,
				   struct identity_array *identities, struct error *err);

/*
 * Unless the question is to run *again anyway, waits until the scan has ended or found one of them,
 * and sets that. After --startup-wait it is ERR_BUSY.
 */
MUST_CHECK bool early_misses_await(struct early_misses *misses, bool *again, struct error *err);
