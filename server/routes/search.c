/* The search of types, members, functions and variables. */
#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"
#include "inspector/search/name_record.h"
#include "server/routes/routes.h"
#include "server/routes/scope.h"
#include "service/upstream/upstream_hits.h"

static uint32_t name_kind_bits(const char *word)
{
	uint32_t bits = 0;

	for (unsigned kind = TYPE_STRUCT; kind < NAME_KIND_COUNT; kind++)
		if (text_equal(word, name_kind_text(kind)) ||
		    (text_equal(word, "type") && name_is_type(kind)))
			bits |= 1U << kind;
	return bits;
}

/* Leaves "struct page" of a declaration such as "const struct page *page;". */
static const char *strip_declaration(char *text)
{
	/* In C++, a star may be part of a name. */
	size_t length = strchr(text, '<') || strstr(text, "operator") ? 0 : strcspn(text, "*;");

	if (length)
		text[length] = 0;
	while (text_ends_with(text, " "))
		text[strlen(text) - 1] = 0;
	while (text_starts_with(text, "const ") || text_starts_with(text, "volatile ")) {
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return text;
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

struct local_search {
	struct own_hits hits;
	struct searcher *searcher;
	const struct kernel *scope;
	const char *name;
	uint32_t kinds;
	uint64_t limit;
};

static void local_search_fini(struct local_search *search)
{
	cJSON_Delete(search->hits.page);
}

static bool turn_page(struct own_hits *self, const char *cursor, struct error *err)
{
	const struct local_search *search = (struct local_search *)self;
	AUTO_JSON cJSON *list = cJSON_CreateObject();
	struct page page;

	if (!page_init(&page, NULL, cursor, list, err))
		return false;
	cJSON_Delete(self->page);
	self->page = TAKE(list);
	page.room = search->limit;
	return searcher_find(search->searcher, search->scope, search->name, search->kinds, &page,
			     err);
}

/* A position among the merged hits is none among any server's, so each gives its hits from the top.
 */
static bool search_everywhere(struct request *request, struct inquiry *inquiry,
			      const struct build_scope *scope, const char *name, uint32_t kinds,
			      struct page *page, struct error *err)
{
	AUTO_BUFFER struct buffer target = { 0 };
	SCOPED(local_search_fini)
	struct local_search ours = {
		{ NULL, turn_page }, request->server->service.searcher, &scope->local, name, kinds
	};

	if (page->first >= PAGE_LIMIT_MAX)
		return fail(err, ERR_BAD_REQUEST,
			    "cursor: a search through upstream servers gives no more than %d hits",
			    PAGE_LIMIT_MAX);
	ours.limit = MIN(page->first + page->room + 1, HITS_HELD_MAX);
	buffer_printf(&target, "/search?limit=%" PRIu64, ours.limit);
	url_append_argument(&target, "q", request_argument(request, "q"));
	url_append_argument(&target, "kind", request_argument(request, "kind"));
	if (!inquiry_ask_within(inquiry, &scope->kernel, scope->is_read_here, &target,
				UPSTREAM_HITS, err))
		return request_fail_upstream(request, inquiry);

	bool is_upstream = false;
	ARRAY_FOREACH(each, &inquiry->respondents)
		is_upstream |= each->answer != NULL;
	if (turn_page(&ours.hits, NULL, err))
		return hits_merge(inquiry, name, &ours.hits, page, err);
	if (err->kind == ERR_NOT_FOUND && is_upstream)
		return hits_merge(inquiry, name, NULL, page, err);
	return inquiry_doubt_miss(inquiry, err);
}

static bool get_search(struct request *request, struct error *err)
{
	const char *given = request_argument(request, "q") ?: "";
	AUTO_FREE char *text = strdup(given + strspn(given, " "));
	SCOPED(list_reply_fini) struct list_reply reply;
	struct page *page = &reply.page;
	uint32_t kinds = 0;
	SCOPED(inquiry_fini) struct inquiry inquiry;
	struct build_scope scope;

	request_inquire(request, &inquiry);
	if (!list_reply_init(&reply, request, request_argument(request, "cursor"), err))
		return false;
	if (inquiry.is_loop)
		return fail(err, ERR_NOT_FOUND, "the request has been through this server before");
	if (!text)
		return fail_no_memory(err);

	const char *stripped = strip_declaration(text);
	if (!*stripped)
		return fail(err, ERR_BAD_REQUEST, "q: a name, or part of one, is required");
	if (!request_kinds(request, name_kind_bits,
			   "type, struct, union, class, enum, typedef, base, function, variable,"
			   " member, enumerator",
			   &kinds, err) ||
	    !scope_read_one_build(request, &inquiry, &scope, err) ||
	    /* The hits before the cursor are found again. */
	    !list_reply_await_turn(&reply, request, MIN(page->first, PAGE_LIMIT_MAX) + page->room,
				   err))
		return false;
	kinds = kinds ?: UINT32_MAX;

	const char *name = take_keyword(stripped, &kinds);
	bool found = inquiry.respondents.count || inquiry.silent
			     ? search_everywhere(request, &inquiry, &scope, name, kinds, page, err)
			     : searcher_find(request->server->service.searcher, &scope.local, name,
					     kinds, page, err);
	return found && list_reply_send(&reply, request, &inquiry, err);
}

const struct route search_routes[] = {
	API_ROUTE("/search", get_search, "q kind release kernel arch limit cursor"),
	{ 0 },
};
