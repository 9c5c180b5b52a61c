#include "service/upstream/upstream_kernels.h"

#include "base/text.h"
#include "inspector/page.h"

static struct kernel kernel_of_item(const cJSON *item)
{
	struct kernel kernel = { .build_id = item_build_id(item, "build_id") };

	TEXT_SET(kernel.release, item_text(item, "release"));
	TEXT_SET(kernel.arch.text, item_text(item, "arch"));
	return kernel;
}

struct kernel kernel_of_filter(const struct file_filter *filter)
{
	struct kernel kernel = { 0 };

	TEXT_SET(kernel.release, filter->release);
	TEXT_SET(kernel.arch.text, filter->arch);
	return kernel;
}

static bool is_item_unread(const cJSON *item)
{
	const char *state = item_text(item, "state");

	return text_equal(state, "listed") || text_equal(state, "fetching");
}

static void append_scope(struct buffer *target, const struct kernel *scope)
{
	url_append_argument(target, "release", scope->release);
	url_append_argument(target, "arch", scope->arch.text);
	url_append_argument(target, "kernel", build_id_format(&scope->build_id).text);
}

static void take_kernels(struct inquiry *inquiry, struct respondent *respondent)
{
	if (json_get_text(respondent->answer, "next"))
		inquiry_reject(inquiry, respondent, "it has more kernels than fit one page");
	cJSON_Delete(respondent->kernels);
	respondent->kernels = TAKE(respondent->answer);
}

bool inquiry_list_kernels(struct inquiry *inquiry, const struct kernel *scope, struct error *err)
{
	if (inquiry->has_kernels && kernel_matches(scope, &inquiry->kernels_scope) &&
	    kernel_matches(&inquiry->kernels_scope, scope))
		return true;
	inquiry->has_kernels = false;
	ARRAY_FOREACH(each, &inquiry->respondents) {
		buffer_printf(&each->target, "/kernels?limit=%d", PAGE_LIMIT_MAX);
		append_scope(&each->target, scope);
	}
	if (!inquiry_ask(inquiry, UPSTREAM_KERNELS, false, err))
		return false;
	ARRAY_FOREACH(each, &inquiry->respondents)
		take_kernels(inquiry, each);
	inquiry->kernels_scope = *scope;
	inquiry->has_kernels = true;
	return true;
}

static int compare_places(const struct kernel *a, const struct kernel *b)
{
	return strcmp(a->release, b->release) ?: strcmp(a->arch.text, b->arch.text);
}

/* Of the copies of one build, the one to keep comes first. */
static int compare_kernels(const void *left, const void *right)
{
	const struct merged_kernel *a = left, *b = right;

	return compare_places(&a->kernel, &b->kernel) ?:
	       strcmp(build_id_format(&a->kernel.build_id).text, build_id_format(&b->kernel.build_id).text) ?:
	       !a->local - !b->local ?:
	       (a->local ? 0 : a->is_unread - b->is_unread) ?:
	       COMPARE(a->order, b->order);
}

static bool has_only_modules(const struct merged_kernel *kernel)
{
	return !kernel->kernel.build_id.size && !kernel->is_unread;
}

/* The kernel that stands for those of its release and CPU on other servers that have no id. */
static const struct merged_kernel *choose_leader(const struct merged_kernel *group, size_t count)
{
	const struct merged_kernel *leader = group;

	for (size_t i = 0; i < count && !leader->kernel.build_id.size; i++)
		if (group[i].kernel.build_id.size ||
		    (has_only_modules(leader) && group[i].is_unread))
			leader = &group[i];
	return leader;
}

static bool merge_group(const struct merged_kernel *group, size_t count, struct index *index,
			struct merged_kernel_array *merged, struct error *err)
{
	const struct merged_kernel *leader = choose_leader(group, count);
	size_t first = merged->count;
	uint64_t more_modules = 0;

	for (const struct merged_kernel *each = group; each < group + count; each++) {
		const struct build_id *id = &each->kernel.build_id;
		bool is_elsewhere = each->source != leader->source;

		if (is_elsewhere && has_only_modules(each)) {
			uint64_t modules = item_number(each->item, "modules");

			if (each->local &&
			    !index_count_modules(index, &each->kernel, &modules, err))
				return false;
			more_modules += modules;
		} else if (each->local ||
			   !(id->size
				     ? each > group && build_id_equal(id, &each[-1].kernel.build_id)
				     : is_elsewhere)) {
			array_push(merged, *each);
		}
	}
	for (size_t i = first; i < merged->count; i++)
		merged->items[i].more_modules = more_modules;
	return true;
}

bool kernels_merge(const struct inquiry *inquiry, const struct kernel *filter, struct index *index,
		   const struct kernel_status_array *local, struct merged_kernel_array *merged,
		   struct error *err)
{
	AUTO_ARRAY struct merged_kernel_array all = { 0 };

	ARRAY_FOREACH(each, local)
		array_push(&all,
			   (struct merged_kernel){ each->kernel, each,
						   .is_unread = each->state == KERNEL_LISTED ||
								each->state == KERNEL_FETCHING,
						   .order = all.count });
	ARRAY_FOREACH(source, &inquiry->respondents)
		for (const cJSON *item = list_first_item(source->kernels); item;
		     item = item->next) {
			struct kernel kernel = kernel_of_item(item);

			if (kernel_matches(filter, &kernel))
				array_push(&all, (struct merged_kernel){ kernel, NULL, source, item,
									 is_item_unread(item),
									 .order = all.count });
		}
	array_sort(&all, compare_kernels);
	for (size_t start = 0, end = 0; start < all.count; start = end) {
		while (end < all.count &&
		       !compare_places(&all.items[start].kernel, &all.items[end].kernel))
			end++;
		if (!merge_group(&all.items[start], end - start, index, merged, err))
			return false;
	}
	return array_check(&all, err) && array_check(merged, err);
}

/* What a server has of the kernels in a scope. */
struct holding {
	bool named, other; /* the build that the scope names, and another */
	bool read, unread;
};

static struct holding holding_of(const struct respondent *respondent, const struct kernel *scope)
{
	struct holding holding = { 0 };

	for (const cJSON *item = list_first_item(respondent->kernels); item; item = item->next) {
		struct build_id id = item_build_id(item, "build_id");

		if (id.size && scope->build_id.size) {
			bool is_named = build_id_equal(&id, &scope->build_id);

			*(is_named ? &holding.named : &holding.other) = true;
			if (!is_named)
				continue;
		}
		holding.unread |= is_item_unread(item);
		holding.read |= id.size && !is_item_unread(item);
	}
	return holding;
}

static bool keep_only(struct build_id_array *builds, const struct build_id *wanted)
{
	ARRAY_FOREACH(id, builds)
		if (build_id_equal(id, wanted)) {
			*builds->items = *wanted;
			builds->count = 1;
			return true;
		}
	return false;
}

bool inquiry_find_builds(struct inquiry *inquiry, const struct file_filter *filter,
			 struct build_id_array *builds, struct error *err)
{
	AUTO_ARRAY struct merged_kernel_array kernels = { 0 };
	struct kernel scope = kernel_of_filter(filter);

	if (!inquiry_list_kernels(inquiry, &scope, err) ||
	    !kernels_merge(inquiry, &scope, NULL, &(struct kernel_status_array){ 0 }, &kernels,
			   err))
		return false;
	ARRAY_FOREACH(each, &kernels)
		if (each->kernel.build_id.size && !array_add(builds, err, each->kernel.build_id))
			return false;
	if (builds->count < 2 || !filter->near.size || keep_only(builds, &filter->near))
		return true;

	ARRAY_FOREACH(each, &inquiry->respondents) {
		each->awaits_fetch = holding_of(each, &scope).unread;
		if (list_first_item(each->kernels))
			buffer_printf(&each->target, "/buildid/%s",
				      build_id_format(&filter->near).text);
	}
	if (!inquiry_ask(inquiry, UPSTREAM_SUMMARY, false, err))
		return false;
	ARRAY_FOREACH(each, &inquiry->respondents) {
		struct build_id kernel = item_build_id(each->answer, "kernel");

		if (keep_only(builds, &kernel))
			break;
	}
	return true;
}

bool inquiry_ask_within(struct inquiry *inquiry, const struct kernel *scope, bool is_read_here,
			const struct buffer *target, enum upstream_json expected, struct error *err)
{
	struct kernel release = *scope;
	bool is_read = is_read_here;

	release.build_id.size = 0;
	if (!buffer_check(target, err) ||
	    (*scope->release && !inquiry_list_kernels(inquiry, &release, err)))
		return false;
	ARRAY_FOREACH(each, &inquiry->respondents)
		is_read |= holding_of(each, scope).read;
	ARRAY_FOREACH(each, &inquiry->respondents) {
		struct holding holding =
			*scope->release ? holding_of(each, scope) : (struct holding){ 0 };

		if ((holding.other && !holding.named) ||
		    (holding.unread && !holding.read && is_read))
			continue;
		buffer_append_text(&each->target, buffer_text(target));
		/* A server with modules alone does not know the id of their vmlinux. */
		append_scope(&each->target, holding.named ? scope : &release);
		/* If nobody has the kernel, one that is still scanning may come to. */
		each->awaits_fetch = holding.unread || (*scope->release && !is_read);
	}
	return inquiry_ask(inquiry, expected, false, err);
}

bool inquiry_fetch_kernels(struct inquiry *inquiry, const struct kernel *scope,
			   const struct merged_kernel_array *kernels, struct error *err)
{
	ARRAY_FOREACH(each, kernels) {
		if (each->local || !each->is_unread || each->source->target.size)
			continue;
		buffer_append_text(&each->source->target, "/kernels/fetch");
		append_scope(&each->source->target, scope);
		each->source->awaits_fetch = true;
	}
	if (!inquiry_ask(inquiry, UPSTREAM_KERNELS, true, err))
		return false;
	ARRAY_FOREACH(each, &inquiry->respondents)
		if (each->answer)
			take_kernels(inquiry, each);
	return true;
}
