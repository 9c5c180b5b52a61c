#include "inspector/history/coverage.h"

#include <inttypes.h>

#include "inspector/warning.h"

static const char *const reasons[OMISSION_COUNT] = {
	[OMISSION_UNINDEXED] = "not indexed yet",
	[OMISSION_NAMES_PENDING] = "the names of the modules are not indexed yet",
	[OMISSION_LISTED] = "listed by a repository, and not read yet",
	[OMISSION_EVICTED] = "the store has no index, and making one would take a download",
	[OMISSION_NO_DWARF] = "there is no debuginfo to look in",
	[OMISSION_NO_SEARCH] = "vmlinux lacks the name; with --disable-search, name a `module`",
	[OMISSION_TOO_MANY_MODULES] = "too many modules have the name, so a `module` must be named",
	[OMISSION_TOO_MUCH_DWARF] = "without indexes only a few are read; use `from` and `to`",
	[OMISSION_UNREADABLE] = "the debuginfo cannot be read",
	[OMISSION_NEEDLESS] = "the modules were not searched",
};

static bool is_pending(enum omission omission)
{
	return omission < OMISSION_NO_DWARF;
}

void coverage_fini(struct coverage *coverage)
{
	cJSON_Delete(coverage->left_out);
}

void coverage_add(struct coverage *coverage, const struct history_kernel *kernel,
		  enum omission omission, const char *reason)
{
	coverage->counts[omission]++;
	if (!omission)
		return;
	coverage->left_out = coverage->left_out ?: cJSON_CreateArray();

	cJSON *item = json_append_object(coverage->left_out);
	json_add_text(item, "release", kernel->release);
	json_add_text(item, "arch", kernel->arch.text);
	json_add_build_id(item, "build_id", &kernel->build_id);
	json_add_text(item, "state", is_pending(omission) ? "pending" : "skipped");
	json_add_text(item, "reason", reason ?: reasons[omission]);
}

void coverage_describe(struct coverage *coverage, const struct history_plan *plan, cJSON *answer)
{
	cJSON *kernels = cJSON_AddObjectToObject(answer, "kernels");
	uint64_t pending = 0, skipped = 0;

	for (enum omission i = OMISSION_NONE + 1; i < OMISSION_COUNT; i++) {
		uint64_t count = coverage->counts[i];

		*(is_pending(i) ? &pending : &skipped) += count;
		if (count)
			result_warn(answer, "%" PRIu64 " %s %s (%s)", count,
				    count == 1 ? "kernel is" : "kernels are",
				    is_pending(i) ? "pending" : "skipped", reasons[i]);
	}
	json_add_uint(kernels, "searched", coverage->counts[OMISSION_NONE]);
	json_add_uint(kernels, "pending", pending);
	json_add_uint(kernels, "skipped", skipped);
	if (!coverage->left_out)
		cJSON_AddArrayToObject(kernels, "left_out");
	else if (cJSON_AddItemToObject(kernels, "left_out", coverage->left_out))
		coverage->left_out = NULL;
	if (plan->is_scanning)
		result_warn(answer, "a scan is running, which may find more kernels");
	if (plan->has_upstream)
		result_warn(answer, "the kernels of upstream servers are left out");
}
