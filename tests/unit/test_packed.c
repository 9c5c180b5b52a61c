#include "inspector/packed/blocks.h"
#include "tests/unit/unit.h"

static void codes_have_the_lengths_of_exponential_golomb(void **state)
{
	static const struct {
		uint32_t value;
		unsigned order, bits;
	} cases[] = { { 0, 0, 1 },  { 1, 0, 3 },           { 2, 0, 3 },
		      { 3, 0, 5 },  { 3, 2, 3 },           { 4, 2, 5 },
		      { 12, 2, 7 }, { UINT32_MAX, 0, 65 }, { UINT32_MAX, 6, 59 } };

	for (unsigned lead = 0; lead <= 64; lead++)
		for (size_t i = 0; i < COUNT_OF(cases); i++) {
			struct bit_writer out = { 0 };

			bits_put(&out, low_bits(UINT64_MAX, lead), lead);
			bits_put_code(&out, cases[i].value, cases[i].order);
			assert_int_equal(bits_written(&out), lead + cases[i].bits);
			bits_flush(&out);

			struct bit_reader in = { buffer_bytes(&out.bytes), lead };
			assert_int_equal(bits_next_code(&in, cases[i].order), cases[i].value);
			assert_int_equal(in.at, lead + cases[i].bits);
			buffer_fini(&out.bytes);
		}
}

struct sample_row {
	uint64_t rising, constant, wide;
};

static void a_table_keeps_columns_of_every_width(void **state)
{
	for (unsigned width = 0; width <= 64; width++) {
		AUTO_BUFFER struct buffer out = { 0 };
		struct sample_row rows[9];
		struct packed_table table;

		for (size_t i = 0; i < COUNT_OF(rows); i++)
			rows[i] = (struct sample_row){ UINT64_MAX - 100 + 10 * i, 7,
						       low_bits(-i, width) };
		packed_table_write(BYTES_OF(rows), sizeof *rows, &out);
		for (size_t size = 0; size <= out.size; size++) {
			struct cursor c = cursor_over("table", BYTES(out.data, size), false);

			packed_table_open(&table, &c, sizeof *rows);
			assert_int_equal(c.failed, size < out.size);
		}
		assert_int_equal(table.row_width, 7 + width);
		for (size_t i = 0; i < COUNT_OF(rows); i++) {
			assert_int_equal(PACKED_FIELD(&table, i, struct sample_row, constant), 7);
			assert_int_equal(PACKED_FIELD(&table, i, struct sample_row, wide),
					 rows[i].wide);
			assert_int_equal(packed_table_count_up_to(&table, rows[i].rising - 1), i);
			assert_int_equal(packed_table_count_up_to(&table, rows[i].rising), i + 1);
		}
	}
}

static void a_string_may_span_blocks_but_must_end(void **state)
{
	AUTO_BUFFER struct buffer plain = { 0 }, out = { 0 };
	SCOPED(packed_blocks_fini) struct packed_blocks blocks = { 0 };
	ZSTD_CCtx *packer = ZSTD_createCCtx();
	ZSTD_DCtx *unpacker = ZSTD_createDCtx();
	struct error err;

	for (unsigned i = 0; i < BLOCK_SIZE; i++)
		buffer_printf(&plain, "%u", i);
	buffer_append(&plain, "\0no end", 7);
	packed_blocks_write(&plain, packer, &out);

	struct cursor c = cursor_over("blocks", buffer_bytes(&out), false);
	assert_true(packed_blocks_open(&blocks, &c, unpacker, &err));
	assert_string_equal(packed_blocks_string(&blocks, 5), buffer_text(&plain) + 5);
	assert_false(blocks.damaged);
	assert_null(packed_blocks_string(&blocks, plain.size - 6));
	assert_null(packed_blocks_read(&blocks, plain.size, 1));
	assert_true(blocks.damaged);
	ZSTD_freeCCtx(packer);
	ZSTD_freeDCtx(unpacker);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(codes_have_the_lengths_of_exponential_golomb),
		cmocka_unit_test(a_table_keeps_columns_of_every_width),
		cmocka_unit_test(a_string_may_span_blocks_but_must_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
