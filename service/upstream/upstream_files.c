#include "service/upstream/upstream_files.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/key_map.h"
#include "base/text.h"
#include "service/upstream/upstream_kernels.h"

bool inquiry_list_files(struct inquiry *inquiry, const struct file_list_filter *filter,
			bool is_read_here, const struct file_list_place *from, uint64_t limit,
			struct error *err)
{
	AUTO_BUFFER struct buffer target = { 0 }, kinds = { 0 };

	for (enum file_kind kind = 0; kind < KIND_COUNT; kind++)
		if (filter->kinds & 1U << kind)
			buffer_printf(&kinds, "%s%s", kinds.size ? "," : "", file_kind_name(kind));
	buffer_printf(&target, "/files?limit=%" PRIu64, MIN(limit, UPSTREAM_FILES_MAX));
	url_append_argument(&target, "name", filter->name);
	url_append_argument(&target, "q", filter->part);
	url_append_argument(&target, "kind", buffer_text(&kinds));
	if (from->build_id.size)
		url_append_argument(&target, "cursor", file_list_cursor(from).text);
	return buffer_check(&kinds, err) &&
	       inquiry_ask_within(inquiry, &filter->scope, is_read_here, &target, UPSTREAM_FILES,
				  err);
}

struct listed_file {
	struct file_list_place place;
	const cJSON *item;
	const struct respondent *source; /* NULL for ours */
	size_t order;
};

struct merger {
	const struct file_list_filter *filter;
	struct file_list_place from;
	struct file_list_place end; /* the first of all the pages' `next`, if it has a build id */
	ARRAY(struct listed_file) files;
};

static int compare_places(const struct file_list_place *a, const struct file_list_place *b)
{
	return a->rank - b->rank ?:
	       strcmp(a->name, b->name) ?:
	       strcmp(build_id_format(&a->build_id).text, build_id_format(&b->build_id).text);
}

static int compare_files(const void *left, const void *right)
{
	const struct listed_file *a = left, *b = right;

	return compare_places(&a->place, &b->place) ?: COMPARE(a->order, b->order);
}

/* False if the page's `next` leads nowhere, or not onward. */
static bool add_page(struct merger *merger, const cJSON *page, const struct respondent *source)
{
	const char *cursor = json_get_text(page, "next");
	struct file_list_place last = merger->from, next = { 0 };

	if (cursor && (!file_list_parse_cursor(cursor, &next) || compare_places(&next, &last) <= 0))
		return false;
	if (cursor && (!merger->end.build_id.size || compare_places(&next, &merger->end) < 0))
		merger->end = next;
	for (const cJSON *item = list_first_item(page); item; item = item->next) {
		struct build_id id = item_build_id(item, "build_id");
		struct file_list_place place =
			file_list_place_of(merger->filter, item_text(item, "name"), &id);

		/* A file with several names may be listed under another than it shows. */
		if (compare_places(&place, &last) > 0 &&
		    (!cursor || compare_places(&place, &next) < 0))
			last = place;
		array_push(&merger->files,
			   (struct listed_file){ last, item, source, merger->files.count });
	}
	return true;
}

static int place_grade(const cJSON *place)
{
	return cJSON_IsObject(place) + cJSON_IsTrue(json_get(place, "dwarf"));
}

/* One server may have the debuginfo, and another the executable. */
static void add_missing_roles(cJSON *item, const cJSON *twin)
{
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE; role++) {
		const char *key = role_name(role);

		if (place_grade(json_get(twin, key)) <= place_grade(json_get(item, key)))
			continue;
		cJSON_DeleteItemFromObjectCaseSensitive(item, key);
		item_copy(json_get(twin, key), NULL, cJSON_AddObjectToObject(item, key));
	}
}

static bool fill_page(struct merger *merger, uint64_t limit, cJSON *items, struct error *err)
{
	SCOPED(key_map_fini) struct key_map taken = { 0 };
	AUTO_ARRAY ARRAY(cJSON *) copies = { 0 };

	ARRAY_FOREACH(file, &merger->files) {
		uint64_t key = hash_text(0, item_text(file->item, "build_id"));
		const uint64_t *twin = key_map_find(&taken, key);

		if (merger->end.build_id.size && compare_places(&file->place, &merger->end) >= 0)
			break;
		if (twin && copies.items) {
			add_missing_roles(copies.items[*twin], file->item);
			continue;
		}
		if (copies.count == limit) {
			if (compare_places(&file->place, &merger->from) > 0)
				merger->end = file->place;
			break;
		}
		if (!key_map_put(&taken, key, copies.count, err) ||
		    !array_add(&copies, err, json_append_object(items)))
			return false;
		item_copy(file->item, file->source, copies.items[copies.count - 1]);
	}
	return true;
}

bool files_merge(struct inquiry *inquiry, const struct file_list_filter *filter,
		 const struct file_list_place *from, uint64_t limit, cJSON *list, struct error *err)
{
	struct merger merger = { filter, *from };

	if (!inquiry->respondents.count)
		return true;
	add_page(&merger, list, NULL);
	ARRAY_FOREACH(each, &inquiry->respondents)
		if (!add_page(&merger, each->answer, each))
			inquiry_reject(inquiry, each, "its answer has no valid `next`");
	array_sort(&merger.files, compare_files);

	AUTO_JSON cJSON *ours = cJSON_DetachItemFromObjectCaseSensitive(list, "items");
	bool done = array_check(&merger.files, err) &&
		    fill_page(&merger, limit, cJSON_AddArrayToObject(list, "items"), err);

	cJSON_DeleteItemFromObjectCaseSensitive(list, "next");
	json_add_text(list, "next",
		      merger.end.build_id.size ? file_list_cursor(&merger.end).text : NULL);
	array_fini(&merger.files);
	return done;
}

struct identity identity_of_item(const cJSON *item)
{
	const cJSON *debuginfo = json_get(item, "debuginfo"),
		    *executable = json_get(item, "executable");
	struct identity identity = {
		.build_id = item_build_id(item, "build_id"),
		.bits = (uint8_t)item_number(item, "bits"),
		.big_endian = text_equal(item_text(item, "endian"), "big"),
	};

	for (enum file_kind kind = 0; kind < KIND_COUNT; kind++)
		if (text_equal(item_text(item, "kind"), file_kind_name(kind)))
			identity.kind = (uint8_t)kind;
	identity.relocatable = identity.kind == KIND_MODULE || identity.kind == KIND_OBJECT;
	if (cJSON_IsObject(debuginfo))
		identity.debug_grade =
			cJSON_IsTrue(json_get(debuginfo, "dwarf")) ? DEBUG_FULL : DEBUG_SYMBOLS;
	if (cJSON_IsObject(executable))
		identity.code_grade =
			cJSON_IsTrue(json_get(executable, "signed")) ? CODE_SIGNED : CODE_STRIPPED;
	TEXT_SET(identity.arch.text, item_text(item, "arch"));
	TEXT_SET(identity.name, item_text(item, "name"));
	TEXT_SET(identity.release, item_text(item, "release"));
	return identity;
}
