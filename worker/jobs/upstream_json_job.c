#include "worker/jobs/upstream_json_job.h"

#include <limits.h>

#include "base/text.h"
#include "inspector/page.h"

/* From here on, cJSON would print a number with an exponent. */
#define NUMBER_END 1e15

enum field_type {
	FIELD_TEXT,
	FIELD_WORD,
	FIELD_BUILD_ID,
	FIELD_NUMBER,
	FIELD_BOOL,
	FIELD_OBJECT,
	FIELD_LIST, /* of objects */
};

enum {
	OPTIONAL = 1 << 0,
	NULLABLE = 1 << 1,
};

struct field {
	const char *name; /* NULL ends a table */
	enum field_type type;
	unsigned flags;
	size_t most; /* bytes of a text, or items of a list */
	const struct field *members;
	const char *words;
};

#define TEXT(name, flags, most) { name, FIELD_TEXT, flags, most }
#define WORD(name, flags, choices) { name, FIELD_WORD, flags, .words = (choices) }
#define NUMBER(name) { name, FIELD_NUMBER }
#define OBJECT(name, flags, fields) { name, FIELD_OBJECT, flags, .members = (fields) }
#define FIELDS(...) ((const struct field[]){ __VA_ARGS__, { 0 } })

#define ARCH TEXT("arch", 0, 23)
#define PLACE(flag)                                                                                \
	FIELDS(TEXT("path", 0, PATH_MAX), TEXT("member", NULLABLE, PATH_MAX), NUMBER("size"),      \
	       { flag, FIELD_BOOL })
#define PAGE(item)                                                                                 \
	{ "items", FIELD_LIST, 0, PAGE_LIMIT_MAX, item }, TEXT("next", NULLABLE, 1024),            \
	{                                                                                          \
		"silent", FIELD_LIST, OPTIONAL, PAGE_LIMIT_MAX, silent_server                      \
	}

static const struct field silent_server[] = {
	TEXT("url", 0, PATH_MAX),
	TEXT("reason", 0, PATH_MAX),
	{ 0 },
};

static const struct field kernel[] = {
	TEXT("release", 0, 127),
	ARCH,
	{ "build_id", FIELD_BUILD_ID, NULLABLE },
	TEXT("path", NULLABLE, PATH_MAX),
	NUMBER("modules"),
	WORD("state", OPTIONAL, "listed fetching ready gone"),
	OBJECT("progress", OPTIONAL, FIELDS(NUMBER("done"), NUMBER("total"))),
	{ 0 },
};

static const struct field file[] = {
	{ "build_id", FIELD_BUILD_ID },
	TEXT("name", NULLABLE, PATH_MAX),
	WORD("kind", 0, "module kernel executable library object"),
	ARCH,
	NUMBER("bits"),
	WORD("endian", 0, "little big"),
	TEXT("release", NULLABLE, 127),
	OBJECT("relocations", 0, FIELDS(NUMBER("resolved"), NUMBER("kept"), NUMBER("unsupported"))),
	OBJECT("debuginfo", NULLABLE, PLACE("dwarf")),
	OBJECT("executable", NULLABLE, PLACE("signed")),
	{ 0 },
};

static const struct field hit[] = {
	WORD("kind", 0, "struct union class enum typedef base function variable member enumerator"),
	TEXT("name", 0, UINT16_MAX),
	WORD("match", 0, "exact prefix substring"),
	{ "build_id", FIELD_BUILD_ID },
	TEXT("file", NULLABLE, PATH_MAX),
	ARCH,
	{ "size", FIELD_NUMBER, OPTIONAL },
	{ "offset", FIELD_NUMBER, OPTIONAL },
	{ "bit_offset", FIELD_NUMBER, OPTIONAL },
	{ "inlined", FIELD_BOOL, OPTIONAL },
	{ "nested", FIELD_BOOL, OPTIONAL },
	TEXT("id", OPTIONAL, 64),
	OBJECT("parent", OPTIONAL,
	       FIELDS(TEXT("kind", 0, 16), TEXT("name", NULLABLE, UINT16_MAX), TEXT("id", 0, 64))),
	TEXT("release", NULLABLE, 127),
	{ 0 },
};

static const struct field *const documents[UPSTREAM_JSON_COUNT] = {
	[UPSTREAM_KERNELS] = FIELDS(PAGE(kernel)),
	[UPSTREAM_FILES] = FIELDS(PAGE(file)),
	[UPSTREAM_HITS] =
		FIELDS(PAGE(hit), { "complete", FIELD_BOOL }, TEXT("warning", OPTIONAL, PATH_MAX),
		       OBJECT("files", 0,
			      FIELDS(NUMBER("indexed"), NUMBER("pending"), NUMBER("skipped")))),
	[UPSTREAM_SUMMARY] = FIELDS({ "kernel", FIELD_BUILD_ID, OPTIONAL | NULLABLE }),
	[UPSTREAM_PROBLEM] = FIELDS(TEXT("detail", 0, PATH_MAX),
				    { "candidates", FIELD_LIST, OPTIONAL, 1000, kernel }),
};

static bool has_type(const struct field *field, const cJSON *value)
{
	const char *text = cJSON_GetStringValue(value);
	double number = cJSON_GetNumberValue(value);
	struct build_id id;
	struct error ignored;

	switch (field->type) {
	case FIELD_TEXT:
		return text && strlen(text) <= field->most;
	case FIELD_WORD:
		return text && *text && !strchr(text, ' ') && text_lists_word(field->words, text);
	case FIELD_BUILD_ID:
		return text && !strpbrk(text, "ABCDEF") && build_id_parse(text, &id, &ignored);
	case FIELD_NUMBER:
		return number >= 0 && number < NUMBER_END && number == (double)(uint64_t)number;
	case FIELD_BOOL:
		return cJSON_IsBool(value);
	case FIELD_OBJECT:
		return cJSON_IsObject(value);
	default:
		return cJSON_IsArray(value) && (size_t)cJSON_GetArraySize(value) <= field->most;
	}
}

/* It recurses only as deep as the tables are. */
static bool copy_fields(const struct field *fields, const cJSON *from, cJSON *to, struct error *err)
{
	for (const struct field *field = fields; field->name; field++) {
		const cJSON *value = json_get(from, field->name);

		if (!value && field->flags & OPTIONAL)
			continue;
		if (cJSON_IsNull(value) ? !(field->flags & NULLABLE) : !has_type(field, value))
			return fail(err, ERR_BAD_INPUT, "its answer has no valid `%s`",
				    field->name);

		cJSON *copy = cJSON_Duplicate(value, false);
		if (!cJSON_AddItemToObject(to, field->name, copy)) {
			cJSON_Delete(copy);
			return fail_no_memory(err);
		}
		if (cJSON_IsObject(value) && !copy_fields(field->members, value, copy, err))
			return false;
		for (const cJSON *item = field->type == FIELD_LIST ? cJSON_GetArrayItem(value, 0)
								   : NULL;
		     item; item = item->next)
			if (!copy_fields(field->members, item, json_append_object(copy), err))
				return false;
	}
	return true;
}

bool upstream_json_read(enum upstream_json kind, struct bytes text, cJSON **out, struct error *err)
{
	AUTO_JSON cJSON *given = NULL;
	AUTO_JSON cJSON *copy = cJSON_CreateObject();

	if (!json_parse(text, &given, err)) {
		err->kind = error_is_transient(err) ? err->kind : ERR_BAD_INPUT;
		return false;
	}
	if (!copy_fields(documents[kind], given, copy, err))
		return false;
	*out = TAKE(copy);
	return true;
}

bool run_upstream_json_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(mapping_fini) struct mapping text = { 0 };
	AUTO_JSON cJSON *document = NULL;
	struct upstream_json_job head;

	return message_head(job, &head, sizeof head, err) &&
	       mapping_init(&text, job->fd, head.size, false, err) &&
	       upstream_json_read((enum upstream_json)head.kind,
				  text.size ? BYTES(text.data, text.size) : BYTES("", 0), &document,
				  err) &&
	       json_print(document, &worker->result, err);
}
