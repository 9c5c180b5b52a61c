/* The search of types, members, functions and variables. */
#include "base/text.h"
#include "inspector/search/name_record.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "server/routes/scope.h"

static uint32_t name_kind_bits(const char *word)
{
	uint32_t bits = 0;

	for (unsigned kind = TYPE_STRUCT; kind < NAME_KIND_COUNT; kind++)
		if (text_equal(word, name_kind_text(kind)) ||
		    (text_equal(word, "type") && name_is_type(kind)))
			bits |= 1U << kind;
	return bits;
}

/* Takes the keyword off a text such as "struct page", and narrows *kinds to it. */
static const char *take_keyword(const char *text, uint32_t *kinds)
{
	size_t length = strcspn(text, " ");
	char word[16];

	text_copy(word, sizeof word, text, length);
	if (!text[length] || type_kind_parse(word) == TYPE_NONE)
		return text;
	*kinds &= name_kind_bits(word);
	return text + length + strspn(text + length, " ");
}

static bool get_search(struct request *request, struct error *err)
{
	const char *given = request_argument(request, "q") ?: "";
	AUTO_FREE char *text = strdup(given + strspn(given, " "));
	AUTO_JSON cJSON *list = cJSON_CreateObject();
	uint32_t kinds = 0;
	struct kernel scope;
	struct page page;

	if (!text)
		return fail_no_memory(err);
	while (text_ends_with(text, " "))
		text[strlen(text) - 1] = 0;
	if (!*text)
		return fail(err, ERR_BAD_REQUEST, "q: a name, or part of one, is required");
	if (!request_page(request, &page, list, err) ||
	    !request_kinds(request, name_kind_bits,
			   "type, struct, union, class, enum, typedef, base, function, variable,"
			   " member, enumerator",
			   &kinds, err) ||
	    !scope_read_one_build(request, &scope, err))
		return false;
	kinds = kinds ?: UINT32_MAX;

	const char *name = take_keyword(text, &kinds);
	return searcher_find(request->server->service.searcher, &scope, name, kinds, &page, err) &&
	       reply_json(request, MHD_HTTP_OK, list, err);
}

const struct route search_routes[] = {
	API_ROUTE("/search", get_search, "q kind release kernel arch limit cursor"),
	{ 0 },
};
