#include "tests/unit/unit.h"

#include "base/pipeline.h"

/* Several times round the ring, and no whole number of chunks. */
enum {
	SIZE = 7000001
};

static uint8_t source[SIZE];

static bool copy(size_t available, struct writer *out, struct error *err)
{
	struct bytes_reader in = bytes_reader_over(BYTES(source, available));

	for (size_t i = 0; i < SIZE; i++)
		source[i] = (uint8_t)(i % 251);
	return pipeline_copy(&in.reader, SIZE, out, err);
}

static void every_byte_arrives_in_order(void **state)
{
	AUTO_BUFFER struct buffer copied = { 0 };
	struct buffer_writer out = buffer_writer_to(&copied);
	struct error err;

	assert_true(copy(SIZE, &out.writer, &err));
	assert_int_equal(copied.size, SIZE);
	assert_memory_equal(copied.data, source, SIZE);
}

static void a_short_input_is_an_error(void **state)
{
	AUTO_BUFFER struct buffer copied = { 0 };
	struct buffer_writer out = buffer_writer_to(&copied);
	struct error err;

	assert_false(copy(SIZE - 1, &out.writer, &err));
	assert_int_equal(err.kind, ERR_BAD_INPUT);
}

static void a_failing_writer_stops_the_reader(void **state)
{
	struct fd_writer nowhere = fd_writer_to(-1);
	struct error err;

	assert_false(copy(SIZE, &nowhere.writer, &err));
	assert_int_equal(err.kind, ERR_IO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_byte_arrives_in_order),
		cmocka_unit_test(a_short_input_is_an_error),
		cmocka_unit_test(a_failing_writer_stops_the_reader),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
