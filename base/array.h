/*
 * Growing arrays of any one type. A zeroed struct is empty. Running out of memory is sticky, as for
 * a buffer: push freely, then call array_check(). Lowering `count` drops the last items.
 *
 *	AUTO_ARRAY ARRAY(uint64_t) numbers = { 0 };
 *	DEFINE_ARRAY(kernel);	declares struct kernel_array, which can be passed around
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#define ARRAY_FIELDS(type)                                                                         \
	__typeof__(type) *items; /* owned */                                                       \
	size_t count, capacity;                                                                    \
	bool failed

/* clang-format off */
#define ARRAY(type) struct { ARRAY_FIELDS(type); }
#define DEFINE_ARRAY(tag) struct tag##_array { ARRAY_FIELDS(struct tag); }
/* clang-format on */
#define AUTO_ARRAY AUTO_FREE

struct uint32_array {
	ARRAY_FIELDS(uint32_t);
};

struct string_array {
	ARRAY_FIELDS(const char *);
};

/* `item` points to each in turn. The array must not grow meanwhile. */
#define ARRAY_FOREACH(item, array)                                                                 \
	for (__auto_type(item) = (array)->items;                                                   \
	     (item) && (item) < (array)->items + (array)->count; (item)++)

#define ARRAY_ITEM_SIZE(array) sizeof(__typeof__(*(array)->items))

/* Returns the items, which have moved if there was room for `needed`. */
void *array_grow(void *items, size_t item_size, size_t needed, size_t *capacity, bool *failed);

/* Adds `more` items for the caller to fill and gives the first, or NULL. */
#define array_extend(array, more)                                                                  \
	({                                                                                         \
		__auto_type grown_ = (array);                                                      \
		size_t old_ = grown_->count, new_ = old_ + (more);                                 \
		if (new_ >= grown_->capacity)                                                      \
			grown_->items = array_grow(grown_->items, ARRAY_ITEM_SIZE(grown_), new_,   \
						   &grown_->capacity, &grown_->failed);            \
		grown_->failed ? NULL : grown_->items + (grown_->count = new_, old_);              \
	})

#define array_push(array, ...)                                                                     \
	do {                                                                                       \
		__typeof__(*(array)->items) pushed_ = (__VA_ARGS__);                               \
		__auto_type slot_ = array_extend(array, 1);                                        \
		if (slot_)                                                                         \
			*slot_ = pushed_;                                                          \
	} while (0)

/* Pushes and checks. */
#define array_add(array, err, ...)                                                                 \
	({                                                                                         \
		array_push(array, __VA_ARGS__);                                                    \
		array_check(array, err);                                                           \
	})

/* Appends the whole items that `from`, a struct bytes or buffer, holds. */
#define array_append_bytes(array, from)                                                            \
	do {                                                                                       \
		size_t whole_ = (from).size / ARRAY_ITEM_SIZE(array);                              \
		void *room_ = whole_ ? array_extend(array, whole_) : NULL;                         \
		if (room_)                                                                         \
			memcpy(room_, (from).data, whole_ *ARRAY_ITEM_SIZE(array));                \
	} while (0)

#define array_bytes(array) BYTES((array)->items, (array)->count *ARRAY_ITEM_SIZE(array))
#define array_check(array, err) (!(array)->failed || fail_no_memory(err))
#define array_fini(array) (free((array)->items), (void)memset(array, 0, sizeof *(array)))

#define array_sort(array, compare)                                                                 \
	((array)->count ? qsort((array)->items, (array)->count, ARRAY_ITEM_SIZE(array), compare)   \
			: (void)0)

/* In a sorted array, an item that compares equal to *key; or NULL. */
#define array_search(array, key, compare)                                                          \
	((__typeof__((array)->items))((array)->count                                               \
					      ? bsearch(key, (array)->items, (array)->count,       \
							ARRAY_ITEM_SIZE(array), compare)           \
					      : NULL))
