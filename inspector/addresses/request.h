/* Checked reading of a JSON request. Each fault is ERR_BAD_REQUEST, and names the field. */
#pragma once

#include "base/json.h"

/* Parses a body that must be an object, in any encoding that pasted_decode() takes. */
MUST_CHECK bool request_parse(struct bytes body, const char *fields, cJSON **out,
			      struct error *err);

/*
 * Whether `json` is an object whose members are among the space-separated `fields`, once each.
 * `path` leads up to their names in a message, as "modules[0]" does; it may be empty.
 */
MUST_CHECK bool request_check_object(const cJSON *json, const char *path, const char *fields,
				     struct error *err);

/* Reads a string of hexadecimal. The caller puts the field's name before the message. */
MUST_CHECK bool request_address(const cJSON *json, uint64_t *address, struct error *err);
