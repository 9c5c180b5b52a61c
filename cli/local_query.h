/* Runs a query on files from the command line, and prints its answer. */
#pragma once

#include "cli/command.h"
#include "inspector/query.h"

/* The flags that local_query_init() and local_query_print() look at. */
#define QUERY_FLAGS                                                                                \
	{ "json", 0, NULL, "print what the server's API would" },                                  \
	{                                                                                          \
		"with", 0, "FILE", "a companion: vmlinux, a stripped, dwz or .dwo file",           \
			.repeatable = true                                                         \
	}

struct local_query {
	struct catalog catalog;
	const struct invocation *call;
	ARRAY(struct debug_file *) files; /* in the order given */
	struct string_array paths;        /* of each of those; borrowed */
	struct string_array split_paths;  /* those of them that hold split units */
	cJSON *parameters;                /* add to these, as strings */
	struct buffer body;
};

/* Opens every --with FILE. Call local_query_fini() whether or not this succeeds. */
MUST_CHECK bool local_query_init(struct local_query *local, const struct invocation *call,
				 struct error *err);
void local_query_fini(struct local_query *local);

/*
 * Opens a file, which may be a compressed module, and sets the parameter `name`, unless that is
 * NULL, to its build id. A file that has none gets a made-up one of zeros and its number. `out` may
 * be NULL. `path` must outlive the query.
 */
MUST_CHECK bool local_query_open(struct local_query *local, const char *path, const char *name,
				 struct debug_file **out, struct error *err);

/* Sets the parameter `name` from the flag of that name, if it was given. */
void local_query_pass_flag(struct local_query *local, const char *name);

/* Appends a file, or standard input for "-", to the body. */
MUST_CHECK bool local_query_read_body(struct local_query *local, const char *path,
				      struct error *err);

/* Renders an answer for people. Text from files goes through text_append_printable(). */
typedef void answer_printer(const cJSON *answer, struct buffer *out);

/* Runs the query, and prints its answer: with --json as it is, and else through `printer`. */
MUST_CHECK bool local_query_print(struct local_query *local, query_handler *handler,
				  answer_printer *printer, struct error *err);
