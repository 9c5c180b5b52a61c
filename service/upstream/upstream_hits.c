#include "service/upstream/upstream_hits.h"

#include <strings.h>

#include "base/key_map.h"
#include "base/text.h"
#include "inspector/history/release.h"
#include "inspector/warning.h"

struct hit_source {
	const cJSON *page, *next_hit;
	const struct respondent *respondent; /* NULL for ours */
	bool is_cut; /* all that it gave is used, and it will not be asked for more */
};
DEFINE_ARRAY(hit_source);

static int match_rank(const cJSON *hit, const char *name)
{
	const char *match = item_text(hit, "match");

	return text_equal(match, "exact")    ? !text_equal(item_text(hit, "name"), name)
	       : text_equal(match, "prefix") ? 2
					     : 3;
}

static bool is_in_vmlinux(const cJSON *hit)
{
	return text_equal(item_text(hit, "file"), "vmlinux");
}

/* The order of one server's hits, as far as their fields show it. */
static int compare_hits(const cJSON *a, const cJSON *b, const char *name)
{
	const char *a_name = item_text(a, "name"), *b_name = item_text(b, "name");
	const char *a_release = item_text(a, "release"), *b_release = item_text(b, "release");

	return match_rank(a, name) - match_rank(b, name) ?:
	       !json_get(b, "parent") - !json_get(a, "parent") ?:
	       strcasecmp(a_name, b_name) ?:
	       strcmp(a_name, b_name) ?:
	       release_order_newest_first(a_release, b_release) ?:
	       strcmp(item_text(a, "arch"), item_text(b, "arch")) ?:
	       is_in_vmlinux(b) - is_in_vmlinux(a);
}

static struct hit_source *best_source(const struct hit_source_array *sources, const char *name)
{
	struct hit_source *best = NULL;

	ARRAY_FOREACH(each, sources)
		if (each->next_hit &&
		    (!best || compare_hits(each->next_hit, best->next_hit, name) < 0))
			best = each;
	return best;
}

/*
 * A hit is new unless another server gave it: for the same file or, as a type is listed once for
 * each kernel, for any file of that kernel. Of a type's layout only the size can be compared.
 * `seen` maps both keys to the first source.
 */
static bool check_new(struct key_map *seen, const cJSON *hit, uint64_t source, bool *is_new,
		      struct error *err)
{
	static const char *const fields[] = { "kind", "name", "release", "arch" };
	const cJSON *parent = json_get(hit, "parent");
	bool is_shared = (parent || json_get(hit, "id")) && *item_text(hit, "release") &&
			 !is_in_vmlinux(hit);
	uint64_t in_kernel = hash_text(item_number(hit, "size"), item_text(parent, "name"));

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		in_kernel = hash_text(in_kernel, item_text(hit, fields[i]));

	uint64_t in_file = hash_text(in_kernel, item_text(hit, "build_id"));
	const uint64_t *first = key_map_find(seen, is_shared ? in_kernel : in_file);

	*is_new = !first || *first == source;
	return !*is_new || (key_map_put(seen, in_kernel, source, err) &&
			    key_map_put(seen, in_file, source, err));
}

static void add_coverage(const struct inquiry *inquiry, const struct hit_source_array *sources,
			 cJSON *list)
{
	static const char *const counts[] = { "indexed", "pending", "skipped" };
	bool complete = !inquiry->silent;

	ARRAY_FOREACH(each, sources) {
		const char *warning = json_get_text(each->page, "warning");

		complete &= cJSON_IsTrue(json_get(each->page, "complete")) && !each->is_cut;
		if (each->is_cut)
			result_warn(list, "only the first %d hits of upstream %.200s are listed",
				    HITS_HELD_MAX, each->respondent->url.text);
		/* One about silent servers is made anew from the whole list of them. */
		if (warning && !text_starts_with(warning, INQUIRY_INCOMPLETE))
			result_warn(list, "%s", warning);
	}
	cJSON_AddBoolToObject(list, "complete", complete);

	cJSON *files = cJSON_AddObjectToObject(list, "files");
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		uint64_t sum = 0;

		ARRAY_FOREACH(each, sources)
			sum += item_number(json_get(each->page, "files"), counts[i]);
		json_add_uint(files, counts[i], sum);
	}
}

bool hits_merge(const struct inquiry *inquiry, const char *name, struct own_hits *ours,
		struct page *page, struct error *err)
{
	AUTO_ARRAY struct hit_source_array sources = { 0 };
	SCOPED(key_map_fini) struct key_map seen = { 0 };
	uint64_t position = 0;

	if (ours)
		array_push(&sources,
			   (struct hit_source){ ours->page, list_first_item(ours->page) });
	ARRAY_FOREACH(each, &inquiry->respondents)
		if (each->answer)
			array_push(&sources,
				   (struct hit_source){ each->answer, list_first_item(each->answer),
							each });
	for (struct hit_source *best; !page->full && (best = best_source(&sources, name));) {
		const cJSON *hit = best->next_hit;
		bool is_new;

		best->next_hit = hit->next;
		if (!check_new(&seen, hit, (uint64_t)(best - sources.items), &is_new, err))
			return false;

		cJSON *item = is_new ? page_add(page, position++) : NULL;
		if (item)
			item_copy(hit, best->respondent, item);
		if (best->next_hit || page->full || !json_get_text(best->page, "next"))
			continue;
		if (best->respondent) {
			best->is_cut =
				cJSON_GetArraySize(json_get(best->page, "items")) >= HITS_HELD_MAX;
		} else if (ours && ours->turn(ours, json_get_text(best->page, "next"), err)) {
			*best = (struct hit_source){ ours->page, list_first_item(ours->page) };
		} else {
			return false;
		}
	}
	/* The page is not full, yet a server has more: the next one asks each for more. */
	ARRAY_FOREACH(each, &sources)
		if (!page->full && !each->is_cut && json_get_text(each->page, "next") &&
		    position > page->first) {
			page->room = 0;
			page_add(page, position);
		}
	add_coverage(inquiry, &sources, page->list);
	return array_check(&sources, err);
}
