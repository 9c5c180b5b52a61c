#include "base/range_map.h"

#include <sys/param.h>

/* The ranges that have started, with the highest value on top. Some may have ended. */
struct heap {
	struct mapped_range *items;
	size_t count;
};

static void heap_push(struct heap *heap, struct mapped_range range)
{
	size_t at = heap->count++;

	for (; at && heap->items[(at - 1) / 2].value < range.value; at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = range;
}

static void heap_pop(struct heap *heap)
{
	struct mapped_range last = heap->items[--heap->count];
	size_t at = 0;

	for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
		child += child + 1 < heap->count &&
			 heap->items[child + 1].value > heap->items[child].value;
		if (heap->items[child].value <= last.value)
			break;
		heap->items[at] = heap->items[child];
	}
	heap->items[at] = last;
}

static int compare_starts(const void *left, const void *right)
{
	const struct mapped_range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

void range_map_fini(struct range_map *map)
{
	array_fini(&map->ranges);
}

void range_map_add(struct range_map *map, uint64_t start, uint64_t end, size_t value)
{
	if (start < end)
		array_push(&map->ranges, (struct mapped_range){ start, end, value });
}

bool range_map_seal(struct range_map *map, struct error *err)
{
	AUTO_ARRAY struct mapped_range_array given = map->ranges;
	struct mapped_range *all = given.items;
	size_t count = given.count, next = 0;
	/* It never holds more than has been read, so it takes the place of those. */
	struct heap open = { all, 0 };
	uint64_t at = 0;

	map->ranges = (struct mapped_range_array){ .failed = given.failed };
	array_sort(&given, compare_starts);
	while (next < count || open.count) {
		if (!open.count)
			at = all[next].start;
		while (next < count && all[next].start <= at)
			heap_push(&open, all[next++]);

		uint64_t end = MIN(open.items->end, next < count ? all[next].start : UINT64_MAX);
		range_map_add(map, at, end, open.items->value);
		at = end;
		while (open.count && open.items->end <= at)
			heap_pop(&open);
	}
	return array_check(&map->ranges, err);
}

bool range_map_find_until(const struct range_map *map, uint64_t address, size_t *value,
			  uint64_t *until)
{
	const struct mapped_range *all = map->ranges.items;
	size_t started = count_up_to(address, all, map->ranges.count, sizeof *all);

	if (!started || address >= all[started - 1].end) {
		if (started < map->ranges.count)
			*until = MIN(*until, all[started].start);
		return false;
	}
	*value = all[started - 1].value;
	*until = MIN(*until, all[started - 1].end);
	return true;
}

bool range_map_find(const struct range_map *map, uint64_t address, size_t *value)
{
	return range_map_find_until(map, address, value, &(uint64_t){ 0 });
}
