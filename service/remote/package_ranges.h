/*
 * Gets those parts of a package again that a worker asks for, with Range. No byte reaches the
 * worker unless it has the digest that it had when the whole package was read and checked.
 */
#pragma once

#include "service/remote/remote.h"
#include "worker/pool/file_client.h"

/* The caller owns both. The supplier borrows the descriptor of `contents`, an empty file. */
MUST_CHECK bool package_ranges_new(struct remote *remote, const struct remote_package *package,
				   struct region *contents, struct byte_supplier **supplier,
				   struct error *err);
