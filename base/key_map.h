/* A hash table from one number to another, which no choice of keys makes slow. Zeroed, it is empty.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct key_slot {
	uint64_t key, value;
};

struct key_map {
	struct key_slot *slots;
	size_t capacity, count;
};

void key_map_fini(struct key_map *map);

/* The key's value, good until the next key_map_put(); or NULL. No key may be 0. */
uint64_t *key_map_find(const struct key_map *map, uint64_t key);

/* Adds the key, or replaces its value. */
MUST_CHECK bool key_map_put(struct key_map *map, uint64_t key, uint64_t value, struct error *err);

/* These fold a value into a hash. The result is never 0, and is the same on every host. */
uint64_t hash_number(uint64_t hash, uint64_t number);
uint64_t hash_bytes(uint64_t hash, struct bytes bytes);
/* NULL counts as empty. */
uint64_t hash_text(uint64_t hash, const char *text);
