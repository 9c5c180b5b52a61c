#include "server/search/draft.h"

#include "base/log.h"
#include "indexer/digest.h"
#include "indexer/index/file_pair.h"

static uint64_t file_key(const struct build_id *id, uint64_t digest)
{
	return hash_number(content_of_bytes(BYTES(id->data, id->size)).digest, digest);
}

/*
 * Where files share types, each leaves out those of the files before it: so only a run from the
 * start can be kept, and only if vmlinux still comes first.
 */
static void choose_kept(const struct name_index *last, const struct key_map *places,
			bool shares_types, bool *kept_files, bool *planned_files_kept)
{
	for (uint32_t i = 0; i < last->counts.file_count; i++) {
		const struct indexed_file *file = &last->files[i];
		const uint64_t *place =
			key_map_find(places, file_key(&file->build_id, file->digest));

		if (shares_types && (!place || (i == 0 && *place != 0)))
			return;
		/* What a skipped file lacked, such as its dwz supplement, may have come. */
		if (place && !planned_files_kept[*place] && (shares_types || !file->skipped))
			kept_files[i] = planned_files_kept[*place] = true;
	}
}

bool draft_init(struct draft *draft, struct server *server, const struct shelf *shelf,
		struct error *err)
{
	const struct name_index *last = &shelf->edition.index;
	AUTO_ARRAY struct dwarf_file_array planned = { 0 };
	SCOPED(key_map_fini) struct key_map places = { 0 };

	*draft = (struct draft){ .builder.shares_types = *shelf->kernel.release != 0,
				 .reader.server = server };
	if (!shelf_list_files(server, &shelf->kernel, &planned, &draft->plan, err))
		return false;

	const struct dwarf_file *files = planned.items;
	size_t count = draft->plan.file_count;
	AUTO_FREE bool *kept = calloc((size_t)last->counts.file_count + 1, sizeof *kept);
	AUTO_FREE bool *done = calloc(count + 1, sizeof *done);
	if (!kept || !done)
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++)
		if (!key_map_put(&places, file_key(&files[i].build_id, files[i].digest), i, err))
			return false;
	choose_kept(last, &places, draft->builder.shares_types, kept, done);
	for (size_t i = 0; i < count; i++)
		if (!done[i])
			array_push(&draft->to_read, files[i]);
	return array_check(&draft->to_read, err) &&
	       name_builder_copy(&draft->builder, last, kept, err);
}

void draft_fini(struct draft *draft)
{
	array_fini(&draft->to_read);
	name_builder_fini(&draft->builder);
	name_reader_fini(&draft->reader);
}

static bool add_names(struct draft *draft, struct indexed_file *file, struct error *err)
{
	AUTO_BUFFER struct buffer records = { 0 };
	struct file_pair pair;

	if (!index_find_pair(draft->reader.server->index, &file->build_id, &pair, err))
		return false;
	if (!pair.has[ROLE_DEBUGINFO])
		return fail(err, ERR_NOT_FOUND, "its package has changed or gone");

	struct identity identity = file_pair_facts(&pair).identity;
	file->arch = identity.arch;
	memcpy(file->name, identity.name, sizeof file->name);
	return name_reader_read(&draft->reader, &pair.origins[ROLE_DEBUGINFO], &records, err) &&
	       name_builder_add(&draft->builder, file, buffer_bytes(&records), err);
}

bool draft_add(struct draft *draft, const struct dwarf_file *file, struct error *err)
{
	struct indexed_file added = { .digest = file->digest, .build_id = file->build_id };

	if (add_names(draft, &added, err))
		return true;
	if (err->kind == ERR_NOT_FOUND || err->kind == ERR_CONFLICT)
		added.digest = DIGEST_OF_MISSING;
	else if (error_is_transient(err) || err->kind == ERR_NO_MEMORY)
		return false;
	log_line(LOG_DETAIL, "search skips %s: %s", build_id_format(&file->build_id).text,
		 err->message);
	added.skipped = true;
	return name_builder_add(&draft->builder, &added, NO_BYTES, err);
}

static uint64_t draft_pending(const struct draft *draft)
{
	return draft->plan.file_count - draft->builder.files.count;
}

bool draft_finish(const struct draft *draft, struct edition *edition, struct error *err)
{
	*edition = (struct edition){ 0 };
	if (!draft_pending(draft))
		edition->key = draft->plan.key;
	return name_builder_write(&draft->builder, &edition->memory, err) &&
	       name_index_init(&edition->index, buffer_bytes(&edition->memory), err);
}
