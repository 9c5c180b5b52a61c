#include "service/search/builder.h"

#include "base/log.h"
#include "indexer/digest.h"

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

		/* The .dwo files that it lacked may have come. */
		if (file->incomplete)
			place = NULL;
		if (shares_types && (!place || (i == 0 && *place != 0)))
			return;
		/* What a skipped file lacked, such as its dwz supplement, may have come. */
		if (place && !planned_files_kept[*place] && (shares_types || !file->skipped))
			kept_files[i] = planned_files_kept[*place] = true;
	}
}

bool search_builder_init(struct search_builder *build, const struct search_context *context,
			 const struct search_index *index, struct error *err)
{
	const struct name_index *last = &index->snapshot.index;
	AUTO_ARRAY struct dwarf_file_array planned = { 0 };
	SCOPED(key_map_fini) struct key_map places = { 0 };

	*build = (struct search_builder){ .builder.shares_types = *index->kernel.release != 0,
					  .deriver = context->deriver };
	if (!search_plan_files(context, &index->kernel, &planned, &build->plan, err))
		return false;

	const struct dwarf_file *files = planned.items;
	size_t count = build->plan.file_count;
	AUTO_FREE bool *kept = calloc((size_t)last->counts.file_count + 1, sizeof *kept);
	AUTO_FREE bool *done = calloc(count + 1, sizeof *done);
	if (!kept || !done)
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++)
		if (!key_map_put(&places, file_key(&files[i].build_id, files[i].digest), i, err))
			return false;
	choose_kept(last, &places, build->builder.shares_types, kept, done);
	for (size_t i = 0; i < count; i++)
		if (!done[i])
			array_push(&build->to_read, files[i]);
	return array_check(&build->to_read, err) &&
	       name_builder_copy(&build->builder, last, kept, err);
}

void search_builder_fini(struct search_builder *build)
{
	array_fini(&build->to_read);
	name_builder_fini(&build->builder);
	deriver_fini(&build->deriver);
}

static bool add_names(struct search_builder *build, struct indexed_file *file, struct error *err)
{
	AUTO_BUFFER struct buffer records = { 0 };
	struct file_pair pair;

	if (!index_find_pair(build->deriver.locator->index, &file->build_id, origin_may_be_current,
			     &pair, err))
		return false;
	if (!pair.has[ROLE_DEBUGINFO])
		return fail(err, ERR_NOT_FOUND, "its package has changed or gone");

	struct identity identity = file_pair_facts(&pair).identity;
	file->arch = identity.arch;
	memcpy(file->name, identity.name, sizeof file->name);
	return deriver_run(&build->deriver, DERIVED_NAMES, &pair.files[ROLE_DEBUGINFO], &records,
			   err) &&
	       name_builder_add(&build->builder, file, buffer_bytes(&records), err);
}

bool search_builder_add(struct search_builder *build, const struct dwarf_file *file,
			struct error *err)
{
	struct indexed_file added = { .digest = file->digest, .build_id = file->build_id };

	if (add_names(build, &added, err))
		return true;
	if (err->kind == ERR_NOT_FOUND || err->kind == ERR_CONFLICT)
		added.digest = DIGEST_OF_MISSING;
	else if (error_is_transient(err))
		return false;
	log_line(err->kind == ERR_CRASHED || err->kind == ERR_TIMED_OUT ? LOG_WARNING : LOG_DETAIL,
		 "search skips %s: %s", build_id_format(&file->build_id).text, err->message);
	added.skipped = true;
	return name_builder_add(&build->builder, &added, NO_BYTES, err);
}

static uint64_t search_builder_pending(const struct search_builder *build)
{
	return build->plan.file_count - build->builder.files.count;
}

bool search_builder_finish(const struct search_builder *build, struct search_snapshot *snapshot,
			   struct error *err)
{
	*snapshot = (struct search_snapshot){ 0 };
	if (!search_builder_pending(build))
		snapshot->key = build->plan.key;
	return name_builder_write(&build->builder, &snapshot->memory, err) &&
	       name_index_init(&snapshot->index, buffer_bytes(&snapshot->memory), err);
}
