/*
 * Writes JSON as text, or into a cJSON tree. So what is described in batches, where trees cost
 * several times the memory and the time, needs no second description for where a tree is wanted.
 * Both ways give the same bytes after json_print().
 */
#pragma once

#include "base/json.h"

enum {
	JSON_WRITER_DEPTH_MAX = 4
};

/* It owns nothing. Running out of memory is sticky, as for the buffer or the tree. */
struct json_writer {
	struct buffer *text;                /* NULL for a tree */
	cJSON *open[JSON_WRITER_DEPTH_MAX]; /* of a tree, the outermost first */
	unsigned depth;
};

static inline struct json_writer json_writer_into(cJSON *object)
{
	return (struct json_writer){ .open = { object } };
}

/*
 * A key needs no escapes, and for a tree it is a literal. In an array, and for the outermost text,
 * it is NULL.
 */
void json_begin_object(struct json_writer *out, const char *key);
void json_end_object(struct json_writer *out);
void json_begin_array(struct json_writer *out, const char *key);
void json_end_array(struct json_writer *out);

void json_write_null(struct json_writer *out, const char *key);
void json_write_bool(struct json_writer *out, const char *key, bool value);
void json_write_string(struct json_writer *out, const char *key, const char *text);

/* These are like their json_add_ namesakes. */
void json_write_text(struct json_writer *out, const char *key, const char *text);
void json_write_uint(struct json_writer *out, const char *key, uint64_t value);
void json_write_int(struct json_writer *out, const char *key, int64_t value);
void json_write_address(struct json_writer *out, const char *key, uint64_t address);

/* Writes a copy of `tree`, which may be NULL for want of memory. */
void json_write_tree(struct json_writer *out, const char *key, const cJSON *tree);

/* Adds to a tree the value that was written to `text`, and takes over its memory. */
MUST_CHECK bool json_add_written(cJSON *object, const char *key, struct buffer *text,
				 struct error *err);
