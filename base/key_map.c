#include "base/key_map.h"

#include <sys/auxv.h>
#include <xxhash.h>

/* Multiplying by it spreads numbers that are close over all 64 bits. */
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Files choose the keys. If they could foresee the slots, they could make them all the same. */
static uint64_t secret;

__attribute__((constructor)) static void choose_secret(void)
{
	enum {
		AT_RANDOM_SIZE = 16
	};

	secret = XXH3_64bits((const void *)getauxval(AT_RANDOM), AT_RANDOM_SIZE);
}

void key_map_fini(struct key_map *map)
{
	free(map->slots);
	*map = (struct key_map){ 0 };
}

static struct key_slot *slot_for(const struct key_map *map, uint64_t key)
{
	uint64_t mixed = (key ^ secret) * GOLDEN_RATIO;
	size_t mask = map->capacity - 1, i = ((mixed ^ mixed >> 32) * (secret | 1)) >> 32 & mask;

	while (map->slots[i].key && map->slots[i].key != key)
		i = (i + 1) & mask;
	return &map->slots[i];
}

uint64_t *key_map_find(const struct key_map *map, uint64_t key)
{
	struct key_slot *slot = map->count ? slot_for(map, key) : NULL;

	return slot && slot->key ? &slot->value : NULL;
}

static bool grow(struct key_map *map, struct error *err)
{
	struct key_map larger = { NULL, map->capacity ? 2 * map->capacity : 64, map->count };

	larger.slots = calloc(larger.capacity, sizeof *larger.slots);
	if (!larger.slots)
		return fail_no_memory(err);
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].key)
			*slot_for(&larger, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = larger;
	return true;
}

bool key_map_put(struct key_map *map, uint64_t key, uint64_t value, struct error *err)
{
	if (map->count >= map->capacity / 2 && !grow(map, err))
		return false;

	struct key_slot *slot = slot_for(map, key);
	map->count += !slot->key;
	*slot = (struct key_slot){ key, value };
	return true;
}

uint64_t hash_bytes(uint64_t hash, struct bytes bytes)
{
	/* XXH3 only xors its seed into up to 3 bytes, so near seeds would make up for other bytes.
	 */
	return XXH3_64bits_withSeed(bytes.data, bytes.size, hash * GOLDEN_RATIO) ?: 1;
}

uint64_t hash_number(uint64_t hash, uint64_t number)
{
	uint64_t bytes = htole64(number);

	return hash_bytes(hash, BYTES_OF(bytes));
}

uint64_t hash_text(uint64_t hash, const char *text)
{
	return hash_bytes(hash, BYTES(text, text ? strlen(text) : 0));
}
