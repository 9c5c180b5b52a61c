#include "inspector/btf/query.h"

#include "inspector/btf/check.h"
#include "inspector/debug_pair.h"

/* The types that a file's ids refer to. */
struct names {
	struct btf *types;
	struct btf *own_base, *own_types; /* owned */
	const char *base;                 /* as the API spells it */
	struct build_id kernel;
};

static void names_fini(struct names *names)
{
	btf_types_free(names->own_types);
	btf_types_free(names->own_base);
}

static struct bytes contents_of(const struct debug_file *holder, const char *section)
{
	return elf_section_bytes(elf_find_section(&holder->image, section));
}

static bool whole_types_init(void *attachment, struct debug_file *file, struct catalog *catalog,
			     struct error *err)
{
	return btf_types_new(contents_of(file, ".BTF"), NULL, attachment, err);
}

static void whole_types_fini(void *attachment)
{
	btf_types_free(*(struct btf **)attachment);
}

/* A kernel's BTF is megabytes, and all of its modules need it. */
static bool whole_types(struct debug_file *holder, struct btf **out, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct btf *), whole_types_init,
						     whole_types_fini };
	struct btf **types;

	if (!debug_file_attachment(holder, &type, NULL, (void **)&types, err))
		return fail_within(err, "%s", holder->identity.name);
	*out = *types;
	return true;
}

static bool kernel_types(const struct query *query, const struct identity *module,
			 struct build_id *id, struct btf **out, struct error *err)
{
	struct identity found;
	struct debug_file *holder;
	struct debug_pair kernel;

	if (!id->size) {
		if (!catalog_find_kernel(query->catalog, module, &found, err))
			return false;
		*id = found.build_id;
	}
	return debug_pair_open(query->catalog, id, &kernel, err) &&
	       debug_pair_require(&kernel, ".BTF", &holder, err) && whole_types(holder, out, err);
}

static bool find_names(const struct query *query, const struct debug_pair *file,
		       struct names *names, struct error *err)
{
	struct debug_file *holder, *base_holder = debug_pair_holder(file, ".BTF.base");
	struct btf *base;

	if (!debug_pair_require(file, ".BTF", &holder, err))
		return false;

	struct bytes bytes = contents_of(holder, ".BTF");
	if (base_holder) {
		if (!btf_types_new(contents_of(base_holder, ".BTF.base"), NULL, &names->own_base,
				   err))
			return fail_within(err, ".BTF.base");
		base = names->own_base;
		names->base = "embedded";
	} else if (btf_types_are_split(bytes)) {
		if (!kernel_types(query, &holder->identity, &names->kernel, &base, err))
			return fail_within(err, "its BTF builds on its kernel's");
		names->base = "kernel";
	} else {
		names->base = "none";
		return whole_types(holder, &names->types, err);
	}
	if (!btf_types_new(bytes, base, &names->own_types, err))
		return false;
	names->types = names->own_types;
	return true;
}

static void add_flags(cJSON *object, const struct btf_reading *reading,
		      const struct btf_group *group, size_t place)
{
	if (group->kind == BTF_GROUP_SET8)
		json_add_uint(object, "flags",
			      btf_ids_word(reading->ids, place + 1, reading->flags_swapped));
	else
		cJSON_AddNullToObject(object, "flags");
}

static void describe_group(const struct btf_reading *reading, const struct btf_group *group,
			   cJSON *item)
{
	static const char *const kinds[] = { "list", "set", "set8" };

	json_add_text(item, "name", group->name);
	json_add_text(item, "kind", kinds[group->kind]);
	json_add_uint(item, "offset", 4 * group->start);
	add_flags(item, reading, group, group->start);

	cJSON *entries = cJSON_AddArrayToObject(item, "entries");
	for (size_t i = 0; i < group->count; i++) {
		size_t place = btf_group_place(group, i);
		uint32_t id = btf_ids_word(reading->ids, place, reading->ids_swapped);
		struct btf_type_name type = btf_types_name(reading->types, id);
		struct btf_label wanted = btf_ids_wanted(reading->ids, place);
		cJSON *entry = json_append_object(entries);

		json_add_uint(entry, "id", id);
		json_add_text(entry, "kind", type.kind);
		json_add_text(entry, "name", type.name);
		add_flags(entry, reading, group, place);
		json_add_text(entry, "symbol", group->kind == BTF_GROUP_LIST ? wanted.text : NULL);
	}
}

static bool describe_section(struct query *query, struct page *page, const struct btf_ids *ids,
			     const struct btf *types, struct error *err)
{
	struct btf_reading reading = btf_reading_choose(ids, types);
	uint64_t id_count = 0, problem_count = 0;

	for (size_t i = 0; i < ids->groups.count; i++) {
		const struct btf_group *group = &ids->groups.items[i];
		cJSON *item = page_add(page, i), *problems = NULL;

		if (item) {
			describe_group(&reading, group, item);
			problems = cJSON_AddArrayToObject(item, "problems");
		}
		if (!btf_group_check(&reading, group, problems, &problem_count, err))
			return false;
		id_count += group->count;
	}
	json_add_text(query->answer, "endian", ids->big_endian ? "big" : "little");
	cJSON_AddBoolToObject(query->answer, "byte_swapped",
			      reading.ids_swapped || reading.flags_swapped);
	json_add_uint(query->answer, "id_count", id_count);
	json_add_uint(query->answer, "problem_count", problem_count);
	return true;
}

/* A `kernel` that was asked for must exist, or a slip would pass for missing names. */
static bool take_kernel(const struct query *query, struct names *names, struct error *err)
{
	struct debug_file *kernel;

	if (!query_parameter(query, "kernel"))
		return true;
	if (!query_open(query, "kernel", ROLE_EXECUTABLE, &kernel, err))
		return false;
	names->kernel = kernel->identity.build_id;
	return true;
}

bool query_btf_ids(struct query *query, struct error *err)
{
	SCOPED(btf_ids_fini) struct btf_ids ids = { 0 };
	SCOPED(names_fini) struct names names = { 0 };
	struct debug_file *holder;
	struct debug_pair file;
	struct error why;
	struct page page;

	if (!debug_pair_open_query(query, &file, err) ||
	    !debug_pair_require(&file, BTF_IDS_SECTION, &holder, err) ||
	    !btf_ids_init(&ids, &holder->image, &debug_pair_best(&file)->image, err) ||
	    !take_kernel(query, &names, err))
		return false;

	bool named = find_names(query, &file, &names, &why);
	if (!named && error_is_transient(&why))
		return fail_with(err, &why);
	if (!query_page(query, &page, err) ||
	    !describe_section(query, &page, &ids, named ? names.types : NULL, err))
		return false;
	if (!named || !names.own_types || names.own_base)
		names.kernel.size = 0;
	json_add_text(query->answer, "base", named ? names.base : NULL);
	json_add_build_id(query->answer, "kernel", &names.kernel);
	json_add_text(query->answer, "names_missing", named ? NULL : why.message);
	return true;
}
