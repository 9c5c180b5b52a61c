#include "inspector/addresses/placement.h"

#include <stdio.h>

#include "base/text.h"
#include "inspector/addresses/request.h"

static int compare_names(const void *left, const void *right)
{
	const struct placed_section *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static bool read_sections(struct placement *placement, const cJSON *json, const char *path,
			  struct error *err)
{
	const cJSON *member;

	if (!cJSON_IsObject(json) || !json->child)
		return fail(err, ERR_BAD_REQUEST,
			    "%s.sections: expected an object such as {\".text\": \"0x1000\"}",
			    path);
	cJSON_ArrayForEach(member, json) {
		struct placed_section section = { member->string };

		if (!request_address(member, &section.address, err))
			return fail_within(err, "%s.sections[\"%.200s\"]", path, section.name);
		array_push(&placement->sections, section);
	}
	if (!array_check(&placement->sections, err))
		return false;

	struct placed_section *all = placement->sections.items;
	size_t count = placement->sections.count;
	array_sort(&placement->sections, compare_names);
	for (size_t i = 1; i < count; i++)
		if (text_equal(all[i - 1].name, all[i].name))
			return fail(err, ERR_BAD_REQUEST, "%s.sections[\"%.200s\"]: given twice",
				    path, all[i].name);
	return true;
}

static bool read_bias(const cJSON *json, uint64_t *bias, struct error *err)
{
	const char *text = cJSON_GetStringValue(json);

	if (!text || *text != '-' || !text_parse_address(text + 1, bias))
		return request_address(json, bias, err);
	*bias = -*bias;
	return true;
}

bool placement_init(struct placement *placement, const cJSON *json, size_t index, struct error *err)
{
	static const char *const keys[] = {
		[PLACED_BY_BASE] = "base",
		[PLACED_BY_BIAS] = "bias",
		[PLACED_BY_SECTIONS] = "sections",
	};
	const cJSON *value = NULL;
	char path[32];

	*placement = (struct placement){ 0 };
	snprintf(path, sizeof path, "modules[%zu]", index);
	if (!request_check_object(json, path, "build_id base bias sections", err))
		return false;

	const char *id = json_get_text(json, "build_id");
	if (!id)
		return fail(err, ERR_BAD_REQUEST, "%s.build_id: expected a string of hexadecimal",
			    path);
	if (!build_id_parse(id, &placement->build_id, err))
		return fail_within(err, "%s.build_id", path);
	for (enum placement_form form = PLACED_BY_BASE; form <= PLACED_BY_SECTIONS; form++) {
		const cJSON *given = json_get(json, keys[form]);

		/* Serializers write null for a field that is not set. */
		if (!given || cJSON_IsNull(given))
			continue;
		if (value)
			return fail(err, ERR_BAD_REQUEST, "%s: give either %s or %s, not both",
				    path, value->string, keys[form]);
		value = given;
		placement->form = form;
	}
	if (placement->form == PLACED_BY_SECTIONS)
		return read_sections(placement, value, path, err);
	return !value ||
	       (placement->form == PLACED_BY_BIAS ? read_bias : request_address)(
		       value, &placement->address, err) ||
	       fail_within(err, "%s.%s", path, value->string);
}

void placement_fini(struct placement *placement)
{
	array_fini(&placement->sections);
}

const struct placed_section *placement_section(const struct placement *placement, const char *name)
{
	return array_search(&placement->sections, &(struct placed_section){ name }, compare_names);
}
