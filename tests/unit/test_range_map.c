#include "base/range_map.h"
#include "tests/unit/unit.h"

enum {
	SPACE = 64,
	NONE = 0,
};

/* Against painting each range, cell by cell. */
static void the_highest_value_wins_every_overlap(void **state)
{
	unsigned seed = 1;

	for (unsigned round = 0; round < 2000; round++) {
		SCOPED(range_map_fini) struct range_map map = { 0 };
		size_t painted[SPACE] = { NONE };
		struct error err;

		for (unsigned i = 0; i < round % 24; i++) {
			unsigned start = (unsigned)rand_r(&seed) % SPACE;
			unsigned end = (unsigned)rand_r(&seed) % SPACE;
			size_t value = 1 + (size_t)rand_r(&seed) % 16;

			range_map_add(&map, start, end, value);
			for (unsigned at = start; at < end; at++)
				if (value > painted[at])
					painted[at] = value;
		}
		assert_true(range_map_seal(&map, &err));
		for (unsigned at = 0; at < SPACE; at++) {
			size_t value = NONE;

			assert_int_equal(range_map_find(&map, at, &value), painted[at] != NONE);
			assert_int_equal(value, painted[at]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_highest_value_wins_every_overlap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
