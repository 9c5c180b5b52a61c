/* Expected values are from the examples and rules of RFC 9110. */
#include "tests/unit/unit.h"

#include "server/http/fields.h"

static void coding_follows_quality_values(void **state)
{
	assert_int_equal(field_choose_coding(NULL), CODING_IDENTITY);
	assert_int_equal(field_choose_coding(""), CODING_IDENTITY);
	assert_int_equal(field_choose_coding("deflate, gzip, br, zstd"), CODING_ZSTD);
	assert_int_equal(field_choose_coding("compress;q=0.5, GZIP;q=1.0"), CODING_GZIP);
	assert_int_equal(field_choose_coding("gzip;q=1.0, identity; q=0.5, *;q=0"), CODING_GZIP);
	assert_int_equal(field_choose_coding("zstd;q=0, gzip;q=0"), CODING_IDENTITY);
	assert_int_equal(field_choose_coding("zstd;q=0.1, identity"), CODING_IDENTITY);
	assert_int_equal(field_choose_coding("*"), CODING_ZSTD);
	assert_int_equal(field_choose_coding("gzip;q=0.001"), CODING_GZIP);
	assert_int_equal(field_choose_coding("gzip;q=0.2, zstd;q=0, *"), CODING_IDENTITY);
	assert_int_equal(field_choose_coding("*;q=0, identity;Q=0.1"), CODING_IDENTITY);
	assert_int_equal(field_choose_coding("*;q=0"), CODING_NONE);
	assert_int_equal(field_choose_coding("br, identity;q=0.000"), CODING_NONE);
	assert_int_equal(field_choose_coding("zstd;q=nan, gzip;q=2, identity;q="), CODING_IDENTITY);
}

static void check_range(const char *header, uint64_t offset, uint64_t size)
{
	struct byte_range range = { 0 };

	assert_int_equal(field_parse_range(header, 10000, &range), RANGE_SATISFIABLE);
	assert_int_equal(range.offset, offset);
	assert_int_equal(range.size, size);
}

static void ranges_are_inclusive_and_clipped(void **state)
{
	check_range("bytes=0-499", 0, 500);
	check_range("bytes=-500", 9500, 500);
	check_range("bytes=9500-", 9500, 500);
	check_range("bytes=9999-18446744073709551615", 9999, 1);
	check_range("bytes=-20000", 0, 10000);
}

static void odd_ranges_are_ignored_or_refused(void **state)
{
	struct byte_range range;

	assert_int_equal(field_parse_range("bytes=10000-", 10000, &range), RANGE_UNSATISFIABLE);
	assert_int_equal(field_parse_range("bytes=-0", 10000, &range), RANGE_UNSATISFIABLE);
	assert_int_equal(field_parse_range("bytes=5-4", 10000, &range), RANGE_IGNORED);
	assert_int_equal(field_parse_range("bytes=-", 10000, &range), RANGE_IGNORED);
	assert_int_equal(field_parse_range("bytes=0-0,-1", 10000, &range), RANGE_IGNORED);
	assert_int_equal(field_parse_range("lines=1-2", 10000, &range), RANGE_IGNORED);
}

static void all_three_date_forms_are_read(void **state)
{
	static const char *const forms[] = { "Sun, 06 Nov 1994 08:49:37 GMT",
					     "Sunday, 06-Nov-94 08:49:37 GMT",
					     "Sun Nov  6 08:49:37 1994" };

	for (size_t i = 0; i < 3; i++) {
		time_t when = 0;

		assert_true(field_parse_date(forms[i], &when));
		assert_int_equal(when, 784111777);
	}
	assert_string_equal(field_format_date(784111777).text, forms[0]);
}

static void check_etags(const char *header, const char *etag, bool strongly, bool weakly)
{
	assert_int_equal(field_lists_etag(header, etag, COMPARE_STRONGLY), strongly);
	assert_int_equal(field_lists_etag(header, etag, COMPARE_WEAKLY), weakly);
}

static void etags_compare_strongly_and_weakly(void **state)
{
	check_etags("W/\"1\"", "W/\"1\"", false, true);
	check_etags("W/\"1\"", "W/\"2\"", false, false);
	check_etags("W/\"1\"", "\"1\"", false, true);
	check_etags("\"1\"", "\"1\"", true, true);
	check_etags("\"xyzzy\", W/, \"1\"", "\"1\"", true, true);
	check_etags("*", "W/\"1\"", true, true);
	check_etags("\"a,*,b\", \" 1\"", "\"1\"", false, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(coding_follows_quality_values),
		cmocka_unit_test(ranges_are_inclusive_and_clipped),
		cmocka_unit_test(odd_ranges_are_ignored_or_refused),
		cmocka_unit_test(all_three_date_forms_are_read),
		cmocka_unit_test(etags_compare_strongly_and_weakly),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
