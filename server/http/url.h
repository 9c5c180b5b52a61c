/* Paths and query arguments. A path is split before it is decoded, so %2F is never a separator. */
#pragma once

#include "base/buffer.h"

/* Both are decoded, and hold no NUL. */
struct parameter {
	char *name, *value;
};
DEFINE_ARRAY(parameter);

/* The array owns the strings. */
void parameters_fini(struct parameter_array *parameters);

/* Adds an argument of a query, in which libmicrohttpd has made each + a space. */
MUST_CHECK bool parameters_add_argument(struct parameter_array *parameters, const char *name,
					const char *value, struct error *err);

/* The value of the first one of that name, or NULL. */
const char *parameters_find(const struct parameter_array *parameters, const char *name);

/* The path in a request's target, which may be a whole URL (RFC 9112, 3.2.2). */
const char *url_path_of_target(const char *target);

/* In a pattern such as "/buildid/{build_id}/source/{path...}", the last takes all the rest. */
bool url_matches(const char *pattern, const char *path);

/* Adds what each {name} stands for in a path that matches. */
MUST_CHECK bool url_capture(const char *pattern, const char *path, struct parameter_array *captures,
			    struct error *err);
