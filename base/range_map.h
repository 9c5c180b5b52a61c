/* Maps address ranges to numbers. Add every range, seal the map once, then look addresses up. */
#pragma once

#include "base/buffer.h"

struct mapped_range {
	uint64_t start, end; /* the end is excluded */
	size_t value;
};
DEFINE_ARRAY(mapped_range);

/* A zeroed struct is empty. */
struct range_map {
	struct mapped_range_array ranges; /* once sealed, sorted and disjoint */
};

void range_map_fini(struct range_map *map);

/* An empty range is ignored. Running out of memory is reported by range_map_seal(). */
void range_map_add(struct range_map *map, uint64_t start, uint64_t end, size_t value);

/* Where ranges overlap, the highest value wins. */
MUST_CHECK bool range_map_seal(struct range_map *map, struct error *err);

MUST_CHECK bool range_map_find(const struct range_map *map, uint64_t address, size_t *value);

/* The same, and it lowers *until so that the answer holds from `address` up to there. */
MUST_CHECK bool range_map_find_until(const struct range_map *map, uint64_t address, size_t *value,
				     uint64_t *until);

/* Of `count` sorted items of `size` bytes, each led by a uint64_t, how many are at most `key`. */
static inline size_t count_up_to(uint64_t key, const void *items, size_t count, size_t size)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (*(const uint64_t *)((const char *)items + middle * size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
