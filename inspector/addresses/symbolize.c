#include "inspector/addresses/symbolize.h"

#include <inttypes.h>

#include "inspector/addresses/request.h"
#include "inspector/addresses/space.h"

struct address_array {
	ARRAY_FIELDS(uint64_t);
};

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
		uint64_t address;

		if (!request_address(item, &address, err))
			return fail_within(err, "addresses[%zu]", addresses->count);
		array_push(addresses, address);
	}
	return array_check(addresses, err);
}

static bool add_results(const struct address_space *space, const struct address_array *addresses,
			enum address_use use, cJSON *answer, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	struct json_writer out = { &text };

	json_begin_array(&out, NULL);
	ARRAY_FOREACH(address, addresses) {
		json_begin_object(&out, NULL);
		if (!address_space_describe(space, *address, use, &out, err))
			return false;
		json_end_object(&out);
	}
	json_end_array(&out);
	return json_add_written(answer, "results", &text, err);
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
			   query->answer, err);
}
