#include "inspector/page.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

bool page_init(struct page *page, const char *limit, const char *cursor, cJSON *list,
	       struct error *err)
{
	*page = (struct page){ .list = list, .room = PAGE_LIMIT_DEFAULT };
	if (limit &&
	    (!text_parse_decimal(limit, &page->room) || !page->room || page->room > PAGE_LIMIT_MAX))
		return fail(err, ERR_BAD_REQUEST, "limit: '%.100s' is not a number from 1 to %d",
			    limit, PAGE_LIMIT_MAX);
	if (cursor && !text_parse_decimal(cursor, &page->first))
		return fail(err, ERR_BAD_REQUEST,
			    "cursor: '%.100s' is not the `next` of an earlier page", cursor);
	page->items = cJSON_AddArrayToObject(list, "items");
	cJSON_AddNullToObject(list, "next");
	return true;
}

cJSON *page_add(struct page *page, uint64_t position)
{
	char cursor[24];

	if (position < page->first || page->full)
		return NULL;
	if (page->room) {
		page->room--;
		json_stream_drain(page->stream, "items", page->items);
		return json_append_object(page->items);
	}
	page->full = true;
	snprintf(cursor, sizeof cursor, "%" PRIu64, position);
	page_set_next(page, cursor);
	return NULL;
}

void page_set_next(struct page *page, const char *cursor)
{
	cJSON_DeleteItemFromObjectCaseSensitive(page->list, "next");
	json_add_text(page->list, "next", cursor);
}
