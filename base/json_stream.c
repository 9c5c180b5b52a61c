#include "base/json_stream.h"

enum {
	BATCH_ITEMS = 128,
	BATCH_BYTES = 64 << 10,
};

struct json_stream json_stream_in(const struct scratch *scratch)
{
	struct json_stream stream = { spool_in(scratch) };

	stream.text.memory_max = JSON_STREAM_MEMORY_MAX;
	return stream;
}

void json_stream_fini(struct json_stream *stream)
{
	spool_fini(&stream->text);
}

static void append(struct json_stream *stream, struct bytes bytes)
{
	if (stream->failure.kind == ERR_NONE &&
	    writer_write(&stream->text.writer, bytes, &stream->failure))
		stream->failure.kind = ERR_NONE;
}

/* Appends what lies between the brackets of an array or an object, after a comma if it `follows`.
 */
static void append_inside(struct json_stream *stream, const cJSON *json, bool follows)
{
	AUTO_BUFFER struct buffer printed = { 0 };
	struct error cause;

	if (!json_print(json, &printed, &cause)) {
		stream->failure = cause;
	} else if (printed.size > strlen("[]\n")) {
		printed.data[0] = ',';
		append(stream,
		       BYTES(printed.data + !follows, printed.size - !follows - strlen("]\n")));
	}
}

/* The text starts as if the array were the object's first member, which it mostly is. */
static void append_items(struct json_stream *stream, const char *key, const cJSON *array)
{
	bool follows = stream->key != NULL;

	if (!follows) {
		append(stream, BYTES_LITERAL("{\""));
		append(stream, BYTES_OF_TEXT(key));
		append(stream, BYTES_LITERAL("\":["));
	}
	stream->key = key;
	append_inside(stream, array, follows);
}

void json_stream_drain(struct json_stream *stream, const char *key, cJSON *array)
{
	if (!stream || !array || !array->child || ++stream->undrained < BATCH_ITEMS)
		return;
	append_items(stream, key, array);
	cJSON_Delete(TAKE(array->child));
	stream->undrained = 0;
}

void json_stream_drain_text(struct json_stream *stream, const char *key, struct buffer *text)
{
	if (!stream || text->size < BATCH_BYTES)
		return;
	buffer_append_text(text, "]");
	if (text->failed)
		return;
	append_items(stream, key, &(cJSON){ .type = cJSON_Raw, .valuestring = (char *)text->data });
	buffer_truncate(text, strlen("["));
}

static void append_member(struct json_stream *stream, const cJSON *member, bool follows)
{
	cJSON alone = *member;

	alone.next = NULL;
	append_inside(stream, &(cJSON){ .type = cJSON_Object, .child = &alone }, follows);
}

/* Writes the text anew, with the members from `first` up to `array` in front. */
static bool prepend_members(struct json_stream *stream, const cJSON *first, const cJSON *array,
			    struct error *err)
{
	SCOPED(spool_fini) struct spool drained = stream->text;
	struct region_reader file =
		region_reader_over((struct region){ drained.fd, 1, drained.size - 1 });

	stream->text = json_stream_in(drained.scratch).text;
	append(stream, BYTES_LITERAL("{"));
	for (const cJSON *member = first; member != array; member = member->next)
		append_member(stream, member, member != first);
	append(stream, BYTES_LITERAL(","));
	if (drained.fd >= 0)
		return reader_copy(&file.reader, UINT64_MAX, &stream->text.writer, err);
	append(stream, BYTES(drained.memory.data + 1, drained.size - 1));
	return true;
}

bool json_stream_finish(struct json_stream *stream, const cJSON *object, struct error *err)
{
	const cJSON *array = stream->key ? json_get(object, stream->key) : NULL;

	if (!stream->key) {
		if (!json_print(object, &stream->text.memory, err))
			return false;
		stream->text.size = stream->text.memory.size;
		return true;
	}
	if (!array)
		return fail_no_memory(err);
	if (array != object->child && stream->failure.kind == ERR_NONE &&
	    !prepend_members(stream, object->child, array, err))
		return false;
	append_inside(stream, array, true);
	append(stream, BYTES_LITERAL("]"));
	for (const cJSON *member = array->next; member; member = member->next)
		append_member(stream, member, true);
	append(stream, BYTES_LITERAL("}\n"));
	if (stream->failure.kind == ERR_NONE)
		return true;
	*err = stream->failure;
	return fail_within(err, "a long answer");
}
