#include "inspector/history/facts.h"

#include "inspector/types/definitions.h"
#include "inspector/types/describe.h"
#include "inspector/types/spell.h"

static bool describe_function(const char *name, struct candidate *function, struct error *err)
{
	Dwarf_Die die = function->die;

	describe_number(function->summary, "size", SIZE_UNKNOWN);
	if (die_is_void(&die)) {
		cJSON_AddNullToObject(function->summary, "signature");
		return true;
	}
	return function_origin(&die, name, err) &&
	       spell_to_json(function->index, die, name, function->summary, "signature", err);
}

bool candidate_describe(struct query *query, const struct history_request *request,
			struct candidate *candidate, struct dead_end *end,
			struct type_index **holder, struct error *err)
{
	struct found_type found = { candidate->index, candidate->die };
	bool names_a_type = request->kind == NAME_VARIABLE || request->kind == TYPE_TYPEDEF;
	cJSON *facts = candidate->summary;
	uint64_t size;

	end->rest = NULL;
	if (request->kind == NAME_FUNCTION)
		return describe_function(request->name, candidate, err);
	if (die_is_void(&found.die))
		return true;
	if (names_a_type && !request->member &&
	    (!die_type(&found.die, &found.die, err) ||
	     !spell_to_json(found.index, found.die, NULL, facts, "type", err)))
		return false;
	if (!type_lookup_resolved(query, &found, err))
		return false;
	*holder = found.index;
	if (request->member)
		return member_describe(&found, request->member, facts, end, err);
	if (!type_size(found.index, found.die, &size, err))
		return false;
	describe_number(facts, "size", size);
	return true;
}
