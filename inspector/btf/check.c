#include "inspector/btf/check.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* The kernel numbers its KF_ flags from bit 0, and is far from this one. */
#define FLAGS_MAX UINT32_C(0xfffff)

struct checker {
	const struct btf_reading *reading;
	const struct btf_group *group;
	cJSON *problems;
	uint64_t count;
};

/* One of a set's symbols. */
struct wish {
	size_t place;
	bool granted;
};

struct oddities {
	size_t ids, flags;
};

/* Counts the words that cannot be right. Few that can be still are with their bytes swapped. */
static struct oddities count_oddities(const struct btf_ids *ids, uint32_t last_id, bool swapped)
{
	struct oddities odd = { 0 };

	ARRAY_FOREACH(group, &ids->groups) {
		if (group->kind != BTF_GROUP_LIST)
			odd.ids += btf_ids_word(ids, group->start, swapped) != group->count;
		for (size_t j = 0; j < group->count; j++)
			odd.ids += btf_ids_word(ids, btf_group_place(group, j), swapped) > last_id;
		for (size_t j = 0; group->kind == BTF_GROUP_SET8 && j <= group->count; j++)
			odd.flags +=
				btf_ids_word(ids, group->start + 2 * j + 1, swapped) > FLAGS_MAX;
	}
	return odd;
}

struct btf_reading btf_reading_choose(const struct btf_ids *ids, const struct btf *types)
{
	struct oddities plain = count_oddities(ids, btf_types_last_id(types), false);
	struct oddities swapped = count_oddities(ids, btf_types_last_id(types), true);

	return (struct btf_reading){ ids, types, swapped.ids < plain.ids,
				     swapped.flags < plain.flags };
}

PRINTF_LIKE(4, 5)
static void report(struct checker *checker, const char *code, size_t place, const char *format, ...)
{
	char detail[3 * sizeof(struct btf_label)];
	va_list arguments;

	checker->count++;
	if (!checker->problems)
		return;
	va_start(arguments, format);
	vsnprintf(detail, sizeof detail, format, arguments);
	va_end(arguments);

	cJSON *problem = json_append_object(checker->problems);
	json_add_text(problem, "code", code);
	json_add_uint(problem, "offset", 4 * place);
	json_add_text(problem, "detail", detail);
}

static uint32_t id_at(const struct checker *checker, size_t place)
{
	return btf_ids_word(checker->reading->ids, place, checker->reading->ids_swapped);
}

static struct btf_label label_of(const struct checker *checker, uint32_t id)
{
	struct btf_type_name type = btf_types_name(checker->reading->types, id);
	struct btf_label label = { "" };

	if (type.kind)
		snprintf(label.text, sizeof label.text, "%s %.512s", type.kind, type.name);
	return label;
}

static void check_byte_order(struct checker *checker)
{
	const struct btf_reading *reading = checker->reading;
	const struct btf_group *group = checker->group;
	bool flags = reading->flags_swapped && group->kind == BTF_GROUP_SET8;

	if (reading->ids_swapped || flags)
		report(checker, "byte_swapped", group->start,
		       "its %s only make sense as %s-endian, which the file is not",
		       !flags                 ? "ids"
		       : reading->ids_swapped ? "ids and flags"
					      : "flags",
		       reading->ids->big_endian ? "little" : "big");
}

static bool check_range(struct checker *checker, size_t place)
{
	uint32_t id = id_at(checker, place), last = btf_types_last_id(checker->reading->types);

	if (id > last)
		report(checker, "out_of_range", place, "id %u is beyond the last %s, %u", id,
		       checker->reading->types ? "type" : "possible one", last);
	return id <= last;
}

static void check_list(struct checker *checker)
{
	for (size_t i = 0; i < checker->group->count; i++) {
		size_t place = btf_group_place(checker->group, i);
		uint32_t id = id_at(checker, place);
		struct btf_label wanted = btf_ids_wanted(checker->reading->ids, place);
		struct btf_label found = label_of(checker, id);

		/* BTF_ID_UNUSED leaves a 0 with no symbol, which is no fault. */
		if (!check_range(checker, place) || !*wanted.text)
			continue;
		if (!id)
			report(checker, "zero_id", place, "%s was never resolved", wanted.text);
		else if (*found.text && !text_equal(found.text, wanted.text))
			report(checker, "wrong_type", place, "id %u is %s, not %s", id, found.text,
			       wanted.text);
	}
}

static int compare_wishes(const void *left, const void *right, void *ids)
{
	const struct wish *a = left, *b = right;

	return strcmp(btf_ids_wanted(ids, a->place).text, btf_ids_wanted(ids, b->place).text);
}

static bool grant(const struct btf_ids *ids, struct wish *wishes, size_t count, const char *label)
{
	for (size_t low = 0, high = count; low < high;) {
		size_t middle = low + (high - low) / 2;
		int order = strcmp(label, btf_ids_wanted(ids, wishes[middle].place).text);

		if (!order)
			return wishes[middle].granted = true;
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return false;
}

/* Sorting moved the ids away from their symbols, so the two can only be compared as wholes. */
static void check_members(struct checker *checker, struct wish *wishes)
{
	const struct btf_ids *ids = checker->reading->ids;
	const struct btf_group *set = checker->group;
	size_t count = 0, unmet = 0;

	for (size_t i = 0; i < set->count; i++)
		if (ids->wanted[btf_group_place(set, i)])
			wishes[count++].place = btf_group_place(set, i);
	qsort_r(wishes, count, sizeof *wishes, compare_wishes, (void *)ids);
	for (size_t i = 0; i < set->count; i++) {
		size_t place = btf_group_place(set, i);
		struct btf_label found = label_of(checker, id_at(checker, place));

		if (check_range(checker, place) && *found.text && count &&
		    !grant(ids, wishes, count, found.text))
			report(checker, "wrong_type", place,
			       "id %u is %s, which none of the set's symbols names",
			       id_at(checker, place), found.text);
	}

	/* Each slot that has no symbol is a BTF_ID_UNUSED, and accounts for one 0. */
	size_t unused = set->count - count;
	for (size_t i = 0; i < set->count; i++) {
		if (id_at(checker, btf_group_place(set, i)))
			continue;
		if (unused) {
			unused--;
			continue;
		}
		while (unmet < count && wishes[unmet].granted)
			unmet++;

		struct btf_label wanted = { "a member" };
		if (checker->reading->types && unmet < count)
			wanted = btf_ids_wanted(ids, wishes[unmet++].place);
		report(checker, "zero_id", btf_group_place(set, i), "%s was never resolved",
		       wanted.text);
	}
}

static bool check_set(struct checker *checker, struct error *err)
{
	const struct btf_group *set = checker->group;
	AUTO_FREE struct wish *wishes = calloc(set->count + 1, sizeof *wishes);

	if (!wishes)
		return fail_no_memory(err);
	if (id_at(checker, set->start) != set->count)
		report(checker, "miscounted", set->start, "its count is %u, but it holds %zu",
		       id_at(checker, set->start), set->count);
	for (size_t i = 1; i < set->count; i++) {
		size_t place = btf_group_place(set, i);
		uint32_t before = id_at(checker, place - set->stride), id = id_at(checker, place);

		if (id < before) {
			report(checker, "unsorted", place,
			       "id %u follows %u, so the kernel's binary search can miss members",
			       id, before);
			break;
		}
	}
	check_members(checker, wishes);
	return true;
}

bool btf_group_check(const struct btf_reading *reading, const struct btf_group *group,
		     cJSON *problems, uint64_t *count, struct error *err)
{
	struct checker checker = { reading, group, problems };

	check_byte_order(&checker);
	if (group->kind == BTF_GROUP_LIST)
		check_list(&checker);
	else if (!check_set(&checker, err))
		return false;
	*count += checker.count;
	return true;
}
