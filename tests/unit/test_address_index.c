/* On the index of this very program, where the linker says what is right. */
#include "tests/fuzz/both_ways.h"
#include "tests/fuzz/one_file.h"
#include "tests/unit/unit.h"

static volatile uint32_t sample_first[3] = { 1 }, sample_second[5];

static void sample_clone(void) __asm__("sample_function.isra.0");
__attribute__((used)) static void sample_clone(void)
{
	sample_second[0] = sample_first[0];
}

struct own_index {
	struct one_file real;
	struct buffer payload;
};

static int make_own_index(void **state)
{
	static struct own_index own = { { { one_file_open } } };
	struct stat status;
	struct error err;
	int fd;

	*state = &own;
	return !(file_open("/proc/self/exe", &fd, &status, &err) &&
		 debug_file_new(fd, (uint64_t)status.st_size, &(struct identity){ 0 },
				&fuzz_workspace, &own.real.file, &err) &&
		 address_index_write(own.real.file, &own.real.catalog, &own.payload, &err));
}

static int free_own_index(void **state)
{
	struct own_index *own = *state;

	one_file_fini(&own->real);
	buffer_fini(&own->payload);
	return 0;
}

static void variables_and_clones_are_found_by_name(void **state)
{
	const struct own_index *own = *state;
	AUTO(debug_file_release) struct debug_file *index = NULL;
	struct symbol_table *data = NULL, *code = NULL;
	struct error err;

	assert_true(index_open(own->real.file, buffer_bytes(&own->payload), &index, &err) &&
		    symbol_table_of_data(index, &data, &err) &&
		    symbol_table_of(index, NULL, &code, &err));

	const struct function_symbol *first = symbol_table_named(data, "sample_first", NULL);
	const struct function_symbol *second = symbol_table_named(data, "sample_second", NULL);
	const struct function_symbol *clone = symbol_table_of_stem(code, "sample_function", NULL);
	assert_true(first && second && clone);
	assert_true(first->size >= sizeof sample_first);
	assert_int_equal((uintptr_t)(second->address - first->address),
			 (uintptr_t)sample_second - (uintptr_t)sample_first);
	assert_string_equal(clone->name, "sample_function.isra.0");
	assert_null(symbol_table_named(code, "sample_function", NULL));
	assert_null(symbol_table_named(code, "sample_first", NULL));
}

/* Rejected, it is made again; and the question goes to the real file. */
static bool is_rejected(const struct own_index *own, struct bytes payload)
{
	AUTO(debug_file_release) struct debug_file *index = NULL;
	struct error err;

	assert_true(index_open(own->real.file, payload, &index, &err));
	return !resolver_prepare(&(struct resolver){ index }, &err) && index->is_rejected;
}

static void a_short_index_or_one_of_another_format_is_rejected(void **state)
{
	struct own_index *own = *state;

	assert_false(is_rejected(own, buffer_bytes(&own->payload)));
	for (size_t size = own->payload.size - 1; size; size /= 2)
		assert_true(is_rejected(own, BYTES(own->payload.data, size)));
	own->payload.data[0]++;
	assert_true(is_rejected(own, buffer_bytes(&own->payload)));
	own->payload.data[0]--;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(variables_and_clones_are_found_by_name),
		cmocka_unit_test(a_short_index_or_one_of_another_format_is_rejected),
	};

	return cmocka_run_group_tests(tests, make_own_index, free_own_index);
}
