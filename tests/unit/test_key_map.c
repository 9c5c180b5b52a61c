#include <sys/wait.h>

#include "base/key_map.h"
#include "base/text.h"
#include "tests/unit/unit.h"

enum {
	KEY_COUNT = 1000
};

/* Stands for where the keys 1 to KEY_COUNT lie. */
static uint64_t hash_of_slots(void)
{
	SCOPED(key_map_fini) struct key_map map = { 0 };
	struct error err;

	for (uint64_t key = 1; key <= KEY_COUNT; key++)
		if (!key_map_put(&map, key, key, &err))
			abort();
	return hash_bytes(0, BYTES(map.slots, map.capacity * sizeof *map.slots));
}

static uint64_t hash_of_slots_in_new_process(void)
{
	uint64_t hash = 0;
	int ends[2];

	assert_int_equal(pipe(ends), 0);

	pid_t child = fork();
	if (!child) {
		dup2(ends[1], STDOUT_FILENO);
		execl("/proc/self/exe", "test_key_map", "slots", NULL);
		_exit(1);
	}
	close(ends[1]);
	assert_int_equal(read(ends[0], &hash, sizeof hash), sizeof hash);
	close(ends[0]);
	waitpid(child, NULL, 0);
	return hash;
}

/* Or a file could be made whose keys all want one slot. */
static void each_process_chooses_other_slots(void **state)
{
	assert_int_equal(hash_of_slots(), hash_of_slots());
	assert_int_not_equal(hash_of_slots_in_new_process(), hash_of_slots_in_new_process());
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_process_chooses_other_slots),
	};

	if (argc == 2 && text_equal(argv[1], "slots"))
		return write(STDOUT_FILENO, &(uint64_t){ hash_of_slots() }, sizeof(uint64_t)) < 0;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
