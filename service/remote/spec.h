/* The repositories that the operator has named, whatever the notation was. */
#pragma once

#include "elf/arch.h"
#include "indexer/listing.h"
#include "service/remote/logins.h"

enum repository_format {
	REPOSITORY_APT,
	REPOSITORY_RPM,
};

enum repository_trust {
	TRUST_SIGNED_INDEX,
	TRUST_SIGNED_INDEX_OR_PACKAGES, /* dnf's gpgcheck without repo_gpgcheck */
	TRUST_UNSIGNED,
};

struct repository_spec {
	enum repository_format format;
	enum repository_trust trust;
	bool ignores_expiry;
	bool lists_mirrors; /* the URL is that of a metalink or a list of mirrors */
	char suite[256];    /* for apt; that of a flat repository ends in a slash */
	struct listing_choice choice;
	/* These two are owned. */
	char *urls; /* space-separated alternatives, with no credentials and no slash at the end */
	char *keys; /* paths, URLs or fingerprints, or an armored key; empty for the system's */
};

struct repository_specs {
	ARRAY(struct repository_spec) list;
	struct login_array logins;
};

void repository_specs_fini(struct repository_specs *specs);

/* Adds a repository unless it is there. `spec` has all but its two strings, which are copied. */
MUST_CHECK bool repository_specs_add(struct repository_specs *specs, struct repository_spec spec,
				     const char *urls, const char *keys, struct error *err);

/* Appends all that makes it this repository and no other, its trust too. */
void repository_spec_name(const struct repository_spec *spec, struct buffer *name);

/* This machine's CPU. */
struct arch_name spec_own_arch(void);

/* Takes the words that apt and dnf take for yes and no. Empty leaves *value alone. */
MUST_CHECK bool spec_read_flag(const char *name, const char *text, bool *value, struct error *err);
