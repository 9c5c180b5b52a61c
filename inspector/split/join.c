#include "inspector/split/join.h"

#include <inttypes.h>

#include "inspector/split/unit_copier.h"

struct joiner {
	const struct split_join *join;
	struct joined_sections sections;
	struct key_map types; /* the signatures of the type units that were copied */
	bool *tried;          /* for each skeleton, whether a file had its id */
};

static void joiner_fini(struct joiner *joiner)
{
	joined_sections_fini(&joiner->sections);
	key_map_fini(&joiner->types);
	free(joiner->tried);
}

/* Makes `err` the skeleton's problem, unless the next attempt might not meet it. */
static bool note_problem(const struct split_join *join, struct skeleton *skeleton,
			 struct error *err)
{
	Dwarf_Die root;

	if (err->kind == ERR_TIMED_OUT || err->kind == ERR_CRASHED || error_is_transient(err))
		return false;
	if (err->kind == ERR_NOT_FOUND || !dwarf_offdie(join->dwarf, skeleton->root, &root))
		return true;
	error_prefix(err, "%.300s (DWO id 0x%016" PRIx64 ") cannot be read",
		     skeleton_dwo_name(&root) ?: "an unnamed .dwo file", skeleton->dwo_id);

	char *problem = strdup(err->message);
	if (!problem)
		return fail_no_memory(err);
	free(skeleton->problem);
	skeleton->problem = problem;
	return true;
}

/* Copies those in copier->signatures, and those that they refer to in turn. */
static bool copy_type_units(struct joiner *joiner, struct unit_copier *copier, struct error *err)
{
	for (size_t i = 0; i < copier->signatures.count; i++) {
		uint64_t signature = copier->signatures.items[i], key = hash_number(0, signature);
		const struct split_unit *unit = split_file_find(copier->from, true, signature);

		if (unit && !key_map_find(&joiner->types, key) &&
		    (!unit_copier_copy(copier, unit, NULL, err) ||
		     !key_map_put(&joiner->types, key, 0, err)))
			return fail_within(err, "type unit 0x%016" PRIx64, signature);
	}
	return true;
}

static bool join_unit(struct joiner *joiner, struct unit_copier *copier, struct skeleton *skeleton,
		      const struct split_unit *unit, struct error *err)
{
	const struct split_file *file = copier->from;
	struct buffer *info = &joiner->sections.contents[JOINED_INFO];
	size_t start = info->size;
	Dwarf_Die root;

	/* A package may serve other programs too, so only a .dwo's types all belong to its unit. */
	copier->signatures.count = 0;
	if (file->compile_units == 1)
		ARRAY_FOREACH(each, &file->units)
			if (each->is_type)
				array_push(&copier->signatures, each->id);
	if (!dwarf_offdie(joiner->join->dwarf, skeleton->root, &root))
		return fail(err, ERR_BAD_INPUT, "its skeleton is malformed");
	if (!array_check(&copier->signatures, err) || !unit_copier_copy(copier, unit, &root, err))
		return false;
	if (!copy_type_units(joiner, copier, err)) {
		/* Later units must bring those types again, which is harmless where some remain. */
		buffer_truncate(info, start);
		key_map_fini(&joiner->types);
		return false;
	}
	free(TAKE(skeleton->problem));
	skeleton->joined = true;
	joiner->join->skeletons->unread--;
	return true;
}

/* Joins the skeleton at `first`, and each later one whose unit is in the same package. */
static bool join_file(struct joiner *joiner, size_t first, struct bytes bytes, struct error *err)
{
	const struct split_join *join = joiner->join;
	struct skeletons *skeletons = join->skeletons;
	SCOPED(split_file_fini) struct split_file file;
	SCOPED(unit_copier_fini)
	struct unit_copier copier = { &joiner->sections, &file, &join->workspace->limits };

	if (!split_file_init(&file, bytes, join->workspace, err))
		return false;
	if (!joiner->sections.image)
		joined_sections_init(&joiner->sections, join->image);
	for (size_t i = first; i < (file.compile_units > 1 ? skeletons->count : first + 1); i++) {
		struct skeleton *skeleton = &skeletons->items[i];
		const struct split_unit *unit = split_file_find(&file, false, skeleton->dwo_id);

		if (!unit || joiner->tried[i])
			continue;
		joiner->tried[i] = true;
		if (!join_unit(joiner, &copier, skeleton, unit, err) &&
		    !note_problem(join, skeleton, err))
			return false;
	}
	return true;
}

static bool join_skeleton(struct joiner *joiner, size_t position, struct error *err)
{
	const struct split_join *join = joiner->join;
	const struct skeleton *skeleton = &join->skeletons->items[position];
	struct split_request request = { skeleton->dwo_id, &join->identity->build_id };
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	AUTO_CLOSE int fd = -1;
	uint64_t size;
	Dwarf_Die root;

	if (dwarf_offdie(join->dwarf, skeleton->root, &root)) {
		request.name = skeleton_dwo_name(&root);
		request.folder = die_text(&root, DW_AT_comp_dir);
	}
	return join->catalog->open_split(join->catalog, &request, &fd, &size, err) &&
	       mapping_init(&mapped, fd, size, false, err) &&
	       join_file(joiner, position, BYTES(mapped.data, mapped.size), err);
}

/* Whatever followed a malformed unit would be lost, or read as a part of it. */
static bool has_whole_units(struct cursor c)
{
	while (cursor_remaining(&c)) {
		struct cursor unit = c;

		cursor_enter_unit(&unit, &(uint8_t){ 0 });
		if (cursor_u16(&unit) - 2U > 3)
			return false;
		cursor_seek(&c, unit.bytes.size);
	}
	return true;
}

bool split_join_run(const struct split_join *join, struct writer *out, struct error *err)
{
	struct skeletons *skeletons = join->skeletons;
	bool is_whole = has_whole_units(debug_sections_of(join->image).info);
	SCOPED(joiner_fini)
	struct joiner joiner = { join, .tried = calloc(skeletons->count + 1, sizeof(bool)) };

	if (!joiner.tried)
		return fail_no_memory(err);
	for (size_t i = 0; i < skeletons->count; i++) {
		bool done = joiner.tried[i] ||
			    (is_whole ? join_skeleton(&joiner, i, err)
				      : fail(err, ERR_BAD_INPUT, "its skeleton's file is damaged"));

		if (!done && !note_problem(join, &skeletons->items[i], err))
			return false;
	}
	return skeletons->unread == skeletons->count ||
	       (joined_sections_check(&joiner.sections, UINT64_MAX, err) &&
		joined_sections_write(&joiner.sections, out, err));
}
