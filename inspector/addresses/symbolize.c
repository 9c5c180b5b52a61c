#include "inspector/addresses/symbolize.h"

#include <inttypes.h>

#include "inspector/addresses/request.h"
#include "inspector/addresses/space.h"

static bool read_addresses(const cJSON *list, uint64_t limit, struct buffer *addresses,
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
			return fail_within(err, "addresses[%zu]",
					   BUFFER_COUNT(addresses, uint64_t));
		buffer_append(addresses, &address, sizeof address);
	}
	return buffer_check(addresses, err);
}

bool symbolize_query(struct query *query, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	AUTO_BUFFER struct buffer addresses = { 0 };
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

	enum address_use use = cJSON_IsTrue(returns) ? ADDRESS_RETURN : ADDRESS_PC;
	cJSON *results = cJSON_AddArrayToObject(query->answer, "results");
	for (size_t i = 0; i < BUFFER_COUNT(&addresses, uint64_t); i++)
		if (!address_space_describe(&space, BUFFER_ITEMS(&addresses, uint64_t)[i], use,
					    json_append_object(results), err))
			return false;
	return true;
}
