#include "inspector/addresses/symbolize.h"

#include <inttypes.h>

#include "inspector/addresses/request.h"
#include "inspector/addresses/space.h"

struct wanted {
	uint64_t address;
	size_t position; /* in the request */
};
DEFINE_ARRAY(wanted);

static bool read_addresses(const cJSON *list, uint64_t limit, struct wanted_array *addresses,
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
		struct wanted wanted = { .position = addresses->count };

		if (!request_address(item, &wanted.address, err))
			return fail_within(err, "addresses[%zu]", wanted.position);
		array_push(addresses, wanted);
	}
	return array_check(addresses, err);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct wanted *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* As text: the trees of a whole batch would cost several times the memory, and the time. */
static bool describe_as_text(const struct address_space *space, uint64_t address,
			     enum address_use use, char **text, struct error *err)
{
	AUTO_JSON cJSON *result = cJSON_CreateObject();

	if (!address_space_describe(space, address, use, result, err))
		return false;
	*text = cJSON_PrintBuffered(result, 1000, false);
	return *text || fail_no_memory(err);
}

/* Works in the order of the addresses, so that each unit's tables are fetched from memory once. */
static bool add_results(const struct address_space *space, struct wanted_array *addresses,
			enum address_use use, cJSON *results, struct error *err)
{
	struct wanted *all = addresses->items;
	size_t count = addresses->count;
	AUTO_FREE cJSON **items = (cJSON **)calloc(count + 1, sizeof(cJSON *));
	bool done = items || fail_no_memory(err);

	array_sort(addresses, compare_addresses);
	for (size_t i = 0; done && i < count; i++) {
		AUTO_FREE char *text = NULL;

		done = describe_as_text(space, all[i].address, use, &text, err);
		items[all[i].position] = done ? cJSON_CreateRaw(text) : NULL;
	}
	for (size_t i = 0; items && i < count; i++)
		if (!cJSON_AddItemToArray(results, items[i]))
			cJSON_Delete(items[i]);
	return done;
}

bool query_symbolize(struct query *query, struct error *err)
{
	AUTO_JSON cJSON *request = NULL;
	AUTO_ARRAY struct wanted_array addresses = { 0 };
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
			   cJSON_AddArrayToObject(query->answer, "results"), err);
}
