/* The keys that may sign for a repository. */
#pragma once

#include "service/repository/listing_client.h"

/* A zeroed struct is empty. */
struct signing_keys {
	struct buffer keyring;      /* as gpgv reads it */
	struct buffer fingerprints; /* space-separated, in capitals; if empty, any of the keyring */
};

void signing_keys_fini(struct signing_keys *keys);

/* Reads those that the operator named, or else the system's. It blocks. */
MUST_CHECK bool signing_keys_load(struct signing_keys *keys, struct remote *remote,
				  const struct repository_spec *spec, struct error *err);
