#include "server/routes/kernel_order.h"

#include "base/text.h"
#include "inspector/history/release.h"

struct ranked_kernel {
	struct merged_kernel kernel;
	struct release release;
	size_t position;
	unsigned likeness;
	size_t distance;
};
DEFINE_ARRAY(ranked_kernel);

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_kernel *a = left, *b = right;

	return COMPARE(b->likeness, a->likeness) ?: COMPARE(a->distance, b->distance) ?:
	       release_compare(&b->release, &a->release) ?: COMPARE(a->position, b->position);
}

static unsigned likeness_of(const struct release *a, const struct release *b)
{
	unsigned shared = 0;

	while (shared < RELEASE_NUMBERS && a->numbers[shared] == b->numbers[shared])
		shared++;
	return shared + (text_equal(a->flavour, b->flavour) ? RELEASE_NUMBERS + 1 : 0);
}

/* Numbers the versions of `count` kernels, which lead away from `from` in the direction `step`. */
static void count_versions(struct ranked_kernel *kernels, size_t first, size_t count, int step,
			   const struct release *from)
{
	size_t distance = 0;

	for (size_t i = first; count--; i += (size_t)step) {
		distance += release_compare(&kernels[i].release, from) != 0;
		kernels[i].distance = distance;
		from = &kernels[i].release;
	}
}

/* The kernels are equally like `wanted`, and newest first. */
static void measure_distances(struct ranked_kernel *kernels, size_t count,
			      const struct release *wanted)
{
	size_t newer = 0;

	while (newer < count && release_compare(&kernels[newer].release, wanted) > 0)
		newer++;
	count_versions(kernels, newer, count - newer, 1, wanted);
	count_versions(kernels, newer - 1, newer, -1, wanted);
}

/* `wanted` may be NULL. */
static bool sort(struct merged_kernel_array *kernels, const struct release *wanted,
		 struct error *err)
{
	AUTO_ARRAY struct ranked_kernel_array ranked = { 0 };

	ARRAY_FOREACH(each, kernels) {
		struct ranked_kernel entry = { *each, release_parse(each->kernel.release),
					       ranked.count };

		entry.likeness = wanted ? likeness_of(&entry.release, wanted) : 0;
		if (!array_add(&ranked, err, entry))
			return false;
	}
	array_sort(&ranked, compare_ranked);
	for (size_t start = 0, end = 0; wanted && start < ranked.count; start = end) {
		while (end < ranked.count &&
		       ranked.items[end].likeness == ranked.items[start].likeness)
			end++;
		measure_distances(&ranked.items[start], end - start, wanted);
	}
	if (wanted)
		array_sort(&ranked, compare_ranked);
	for (size_t i = 0; i < ranked.count; i++)
		kernels->items[i] = ranked.items[i].kernel;
	return true;
}

bool kernels_sort_newest(struct merged_kernel_array *kernels, struct error *err)
{
	return sort(kernels, NULL, err);
}

bool kernels_sort_near(struct merged_kernel_array *kernels, const char *release, struct error *err)
{
	struct release wanted = release_parse(release);

	return sort(kernels, &wanted, err);
}
