#include "base/array.h"

void *array_grow(void *items, size_t item_size, size_t needed, size_t *capacity, bool *failed)
{
	size_t doubled = 2 * *capacity + 4, larger = needed > doubled ? needed : doubled;
	void *moved = *failed ? NULL : reallocarray(items, larger, item_size);

	*failed = !moved;
	if (!moved)
		return items;
	*capacity = larger;
	return moved;
}
