#include "inspector/addresses/named_address.h"

#include "base/text.h"

/* Reads what follows the mark at *at, and moves *at past it. */
static bool read_number(const char **at, uint64_t *value)
{
	char digits[24];
	size_t length = strcspn(++*at, "/ [");

	text_copy(digits, sizeof digits, *at, length);
	*at += length;
	return length < sizeof digits &&
	       (strncasecmp(digits, "0x", 2) == 0 ? text_parse_address(digits, value)
						  : text_parse_decimal(digits, value));
}

static bool read_parts(const char *text, struct named_address *named)
{
	struct printed_symbol *symbol = &named->symbol;
	const char *name = text + strspn(text, "? "), *at = name + strcspn(name, "+ ");

	symbol->is_guess = *text == '?';
	text_copy(symbol->name, sizeof symbol->name, name, (size_t)(at - name));
	if (at == name || *at != '+' || !read_number(&at, &symbol->offset) ||
	    (*at == '/' && !read_number(&at, &symbol->size)))
		return false;
	at += strspn(at, " \t\r\n");
	if (!*at)
		return true;

	size_t length = strcspn(at + 1, " ]");
	text_copy(named->module, sizeof named->module, at + 1, length);
	return *at == '[' && length && text_equal(at + 1 + length, "]");
}

bool named_address_parse(const char *text, enum address_use use, struct named_address *named,
			 struct error *err)
{
	*named = (struct named_address){ .symbol.use = use };
	return read_parts(text, named) ||
	       fail(err, ERR_BAD_REQUEST,
		    "'%.200s' is not like function+0x30, function+0x30/0x70 or function+0x30/0x70 [module]",
		    text);
}

struct candidate {
	struct space_module *module;
	struct code_location location;
};

/* What fits best, in all the modules. */
struct findings {
	struct space_module *module; /* the first that has such a function, or NULL */
	struct function_match match; /* there */
	bool is_settled;
	struct error problem; /* if it is not */
	struct candidate candidates[CANDIDATES_MAX];
	size_t count;
};

static void search_module(struct space_module *module, const struct named_address *named,
			  struct findings *found)
{
	struct function_match match;
	struct error cause;
	bool is_settled = function_match_find(&module->resolver, &named->symbol, &match, &cause);

	if (!match.function || (found->module && match.fit < found->match.fit))
		return;
	if (!found->module || match.fit > found->match.fit) {
		*found = (struct findings){ module, match, is_settled };
		if (!is_settled)
			found->problem = cause;
	} else {
		found->is_settled = false;
		error_set(&found->problem, ERR_CONFLICT,
			  "%.200s is ambiguous: both %s and %s have it; add [MODULE]",
			  named->symbol.name, found->module->resolver.file->identity.name,
			  module->resolver.file->identity.name);
	}
	for (size_t i = 0; i < match.count && found->count < CANDIDATES_MAX; i++)
		found->candidates[found->count++] =
			(struct candidate){ module, match.locations[i] };
}

static void search_modules(const struct address_space *space, const struct named_address *named,
			   struct findings *found)
{
	struct file_filter filter = { 0 };
	struct error cause;

	TEXT_SET(filter.name, named->module);
	error_set(&found->problem, ERR_NOT_FOUND, "no file%s%s has a function %.200s",
		  *filter.name ? " named " : "", filter.name, named->symbol.name);
	for (size_t i = 0; i < space->module_count; i++) {
		struct space_module *module = &space->modules[i];
		const struct debug_file *file = module->resolver.file;

		if (file && !file_filter_matches(&filter, &file->identity))
			continue;
		if (file && resolver_prepare(&module->resolver, &cause))
			search_module(module, named, found);
		else if (!found->module)
			found->problem = file ? cause : module->missing;
	}
}

static bool describe_candidate(struct address_space *space, const struct candidate *candidate,
			       cJSON *result, struct error *err)
{
	const struct code_location *location = &candidate->location;
	uint64_t address;

	address_space_make_room(space);
	if (address_space_place(space, candidate->module, location->address, location->use,
				&address))
		json_add_address(result, "address", address);
	else
		cJSON_AddNullToObject(result, "address");
	return code_location_describe(&candidate->module->resolver, location, result, err);
}

bool named_address_describe(struct address_space *space, const struct named_address *named,
			    cJSON *result, struct error *err)
{
	struct findings found = { 0 };
	struct error doubt;

	search_modules(space, named, &found);
	if (found.is_settled) {
		if (function_match_doubt(&found.module->resolver, &named->symbol, &found.match,
					 &doubt))
			result_warn(result, "%s", doubt.message);
		return describe_candidate(space, found.candidates, result, err);
	}

	cJSON *list = found.count ? cJSON_AddArrayToObject(result, "candidates") : NULL;
	for (size_t i = 0; i < found.count; i++)
		if (!describe_candidate(space, &found.candidates[i], json_append_object(list), err))
			return false;
	cJSON_AddNullToObject(result, "address");
	cJSON_AddNullToObject(result, "build_id");
	return result_set_error(result, &found.problem, err);
}
