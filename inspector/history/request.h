/* What a history is asked about, and of which kernels. */
#pragma once

#include "inspector/catalog.h"
#include "inspector/history/release.h"
#include "inspector/search/name_record.h"

/*
 * It borrows from the parameters, and must not be moved. A text that was not given, or is empty, is
 * NULL.
 */
struct history_request {
	unsigned kind; /* an enum type_kind, NAME_FUNCTION or NAME_VARIABLE */
	const char *name;
	const char *member;
	const char *module, *file; /* these choose among things of one name */
	const char *arch, *flavour;
	struct release from, to; /* without numbers if they were not given */
	char stem[512];          /* private */
};

MUST_CHECK bool history_request_init(struct history_request *request, const cJSON *parameters,
				     struct error *err);

/* Whether a kernel passes the filters. */
bool history_request_covers(const struct history_request *request, const char *release,
			    const char *arch);

/* Whether `module` allows for vmlinux, and for any other file. */
bool history_request_wants_vmlinux(const struct history_request *request);
bool history_request_wants_modules(const struct history_request *request);

/* Matches the modules of a kernel that `module` allows for. */
struct file_filter history_request_modules(const struct history_request *request,
					   const char *release, const char *arch);
