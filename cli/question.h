/*
 * One question, put to local files, to a server, or to both. The answer is the same either way.
 *
 * The server is that of --server. Without one, the first of DEBUGINFOD_URLS is asked for what the
 * command line does not give: a FILE that is a name, or any file at all.
 */
#pragma once

#include "cli/client/client.h"
#include "cli/local/local_files.h"
#include "inspector/query.h"

/* The flags that these functions look at. */
#define QUERY_FLAGS                                                                                \
	{ "json", 0, NULL, "print what the server's API would" },                                  \
		{ "with", 0, "FILE", "more to look in: a file, a folder or a package",             \
		  .repeatable = true },                                                            \
		{ "arch", 0, "CPU", "choose among kernels of one release" }, CLIENT_FLAGS

/* It must not be moved. A zeroed struct may be finished. */
struct question {
	/* The local files, and then the server's, which it downloads. */
	struct catalog catalog;
	const struct invocation *call;
	cJSON *parameters; /* add to these, as strings */
	struct buffer body;
	struct local_files local;

	/* The rest is private. */
	struct client client;
	struct build_id_array subjects; /* the files that it is about */
	struct buffer hint;
	size_t companions; /* how many of --with have been added */
};

/* Call question_fini() whether or not this succeeds. */
MUST_CHECK bool question_init(struct question *question, const struct invocation *call,
			      struct error *err);
void question_fini(struct question *question);

/* Appends a file, or standard input for "-", to the body. Do this first: it says what to keep. */
MUST_CHECK bool question_read_body(struct question *question, const char *path, struct error *err);

/*
 * Takes a FILE operand: a file, folder or package; or else a build id, a release or RELEASE/MODULE.
 * It sets `parameter` and *id to the build id. Either may be NULL; if both are, a folder or package
 * need not have one main file.
 */
MUST_CHECK bool question_add_file(struct question *question, const char *operand,
				  const char *parameter, struct build_id *id, struct error *err);

/* Whether question_add_file() would take the operand for a name, and not for a path. */
bool question_takes_as_name(const struct question *question, const char *operand);

/* Sets the parameter `name` from the flag of that name, if it was given. */
void question_pass_flag(struct question *question, const char *name);

/* The server, for a route that only it has, or a file. ERR_BAD_REQUEST if there is none. */
MUST_CHECK bool question_server(struct question *question, const struct client **client,
				struct error *err);

/* Whether a server has been named, or asked: so whether it is in order to ask it for sources. */
static inline bool question_has_server(const struct question *question)
{
	return question->client.url.size;
}

/*
 * With a server: whether it is to be asked about a file. Local DWARF comes first. A stripped file
 * stands for its build id, if the server knows that.
 */
MUST_CHECK bool question_is_for_server(struct question *question, const struct build_id *id,
				       bool *yes, struct error *err);

/* Replaces `answer`. To be put to a server, `handler` needs a row in cli/client/routes.c. */
MUST_CHECK bool question_ask(struct question *question, query_handler *handler,
			     struct answer *answer, struct error *err);

/* question_ask(), and then answer_print(). */
MUST_CHECK bool question_print(struct question *question, query_handler *handler,
			       answer_printer *printer, struct error *err);
