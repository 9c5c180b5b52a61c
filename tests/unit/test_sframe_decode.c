#include "tests/unit/unit.h"

#include "inspector/sframe/decode.h"

/* Version 3 for amd64: one function of 64 bytes, and two rows. */
static const char table[] = "\xe2\xde\x03\x04\x03\x00\xf8\x00"
			    "\x01\0\0\0\x02\0\0\0\x0c\0\0\0\0\0\0\0\x10\0\0\0"
			    "\0\0\0\0\0\0\0\0\x40\0\0\0\0\0\0\0"
			    "\x02\0\0\0\0"
			    "\x00\x03\x08"
			    "\x10\x23\x00\x04";

static void every_truncation_is_refused(void **state)
{
	for (size_t size = 1; size < sizeof table; size++) {
		SCOPED(sframe_section_fini) struct sframe_section section = { 0 };
		AUTO_FREE char *copy = malloc(size);
		struct error err;

		assert_non_null(copy);
		memcpy(copy, table, size);
		assert_int_equal(sframe_section_init(&section, BYTES(copy, size), &err),
				 size == sizeof table - 1);
	}
}

static void extra_header_bytes_are_skipped(void **state)
{
	SCOPED(sframe_section_fini) struct sframe_section section = { 0 };
	char longer[sizeof table - 1 + 3] = { 0 };
	struct sframe_row row;
	struct error err;

	memcpy(longer, table, 28);
	longer[7] = 3;
	memcpy(longer + 31, table + 28, sizeof longer - 31);
	assert_true(sframe_section_init(&section, BYTES_OF(longer), &err));
	assert_true(sframe_row_at(&section, section.functions.items, 0x10, &row));
	assert_int_equal(row.cfa.offset, 1024);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_truncation_is_refused),
		cmocka_unit_test(extra_header_bytes_are_skipped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
