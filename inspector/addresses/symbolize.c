#include "inspector/addresses/symbolize.h"

#include <inttypes.h>

#include "inspector/addresses/named_address.h"
#include "inspector/addresses/request.h"

enum {
	SEARCHES_MAX = 1 << 22 /* each name is looked for in each module */
};

struct address {
	uint64_t value;
	const char *name; /* in its place, the request's "function+0x30"; or NULL */
};
DEFINE_ARRAY(address);

static bool read_address(const cJSON *item, struct address *address, struct error *err)
{
	const char *text = cJSON_GetStringValue(item);
	struct named_address named;

	*address = (struct address){ .name = text && strchr(text, '+') ? text : NULL };
	return address->name ? named_address_parse(text, ADDRESS_PC, &named, err)
			     : request_address(item, &address->value, err);
}

static bool read_addresses(const cJSON *list, uint64_t limit, struct address_array *addresses,
			   struct error *err)
{
	const cJSON *item;

	if (!cJSON_IsArray(list))
		return fail(err, ERR_BAD_REQUEST, "addresses: expected an array of strings");
	if ((uint64_t)cJSON_GetArraySize(list) > limit)
		return fail(err, ERR_TOO_LARGE,
			    "addresses: %d are more than the limit of %" PRIu64
			    " in one batch (--max-addresses)",
			    cJSON_GetArraySize(list), limit);
	cJSON_ArrayForEach(item, list) {
		struct address address;

		if (!read_address(item, &address, err))
			return fail_within(err, "addresses[%zu]", addresses->count);
		array_push(addresses, address);
	}
	return array_check(addresses, err);
}

static bool check_limits(uint64_t described, uint64_t limit, uint64_t searches, struct error *err)
{
	if (described > limit)
		return fail(
			err, ERR_TOO_LARGE,
			"addresses: they and their candidates are more than the limit of %" PRIu64
			" in one batch (--max-addresses)",
			limit);
	return searches <= SEARCHES_MAX ||
	       fail(err, ERR_TOO_LARGE,
		    "addresses: the names times the modules are more than the limit of %d",
		    SEARCHES_MAX);
}

static bool write_named(struct address_space *space, const char *text, enum address_use use,
			struct json_writer *out, uint64_t *described, struct error *err)
{
	AUTO_JSON cJSON *result = cJSON_CreateObject();
	struct named_address named;

	json_add_text(result, "text", text);
	if (!named_address_parse(text, use, &named, err) ||
	    !named_address_describe(space, &named, result, err))
		return false;
	*described += (uint64_t)cJSON_GetArraySize(json_get(result, "candidates"));
	json_write_tree(out, NULL, result);
	return true;
}

static bool add_results(struct address_space *space, const struct address_array *addresses,
			enum address_use use, struct query *query, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct json_writer out = { &text };
	uint64_t limit = query->workspace->limits.addresses;
	uint64_t described = addresses->count, searches = 0;

	json_begin_array(&out, NULL);
	ARRAY_FOREACH(address, addresses) {
		json_stream_drain_text(query->stream, "results", &text);
		if (address->name) {
			searches += space->module_count;
			if (!write_named(space, address->name, use, &out, &described, err) ||
			    !check_limits(described, limit, searches, err))
				return false;
			continue;
		}
		address_space_make_room(space);
		json_begin_object(&out, NULL);
		if (!address_space_describe(space, address->value, use, &out, err))
			return false;
		json_end_object(&out);
	}
	json_end_array(&out);
	return json_add_written(query->answer, "results", &text, err);
}

bool query_symbolize(struct query *query, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	AUTO_ARRAY struct address_array addresses = { 0 };
	SCOPED(address_space_fini) struct address_space space = { 0 };

	if (!request_parse(query->body, "modules addresses return_addresses", &request, err))
		return false;

	const cJSON *returns = json_get(request, "return_addresses");
	if (returns && !cJSON_IsBool(returns))
		return fail(err, ERR_BAD_REQUEST, "return_addresses: expected true or false");
	if (!read_addresses(json_get(request, "addresses"), query->workspace->limits.addresses,
			    &addresses, err) ||
	    !address_space_init(&space, query->catalog, json_get(request, "modules"), err))
		return false;

	return add_results(&space, &addresses, cJSON_IsTrue(returns) ? ADDRESS_RETURN : ADDRESS_PC,
			   query, err);
}
