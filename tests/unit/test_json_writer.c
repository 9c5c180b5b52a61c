#include "base/json_writer.h"
#include "tests/unit/unit.h"

static void write_sample(struct json_writer *out, const char *key, const char *text)
{
	json_begin_object(out, key);
	json_write_string(out, "string", text);
	json_begin_array(out, "list");
	json_begin_object(out, NULL);
	json_end_object(out);
	json_write_text(out, NULL, "");
	json_write_uint(out, NULL, UINT64_MAX);
	json_write_address(out, NULL, 0);
	json_write_bool(out, NULL, false);
	json_end_array(out);
	json_end_object(out);
}

static void print_both_ways(const char *text, struct buffer *printed)
{
	AUTO_JSON cJSON *tree = cJSON_CreateObject();
	AUTO_JSON cJSON *holder = cJSON_CreateObject();
	AUTO_BUFFER struct buffer written = { 0 }, other = { 0 };
	struct json_writer into_tree = json_writer_into(tree);
	struct error err;

	write_sample(&into_tree, "sample", text);
	write_sample(&(struct json_writer){ &written }, NULL, text);
	assert_true(json_add_written(holder, "sample", &written, &err));
	assert_true(json_print(tree, &other, &err) && json_print(holder, printed, &err));
	assert_string_equal(buffer_text(printed), buffer_text(&other));
}

static void text_is_json(void **state)
{
	AUTO_BUFFER struct buffer printed = { 0 };

	print_both_ways("a\"[\n\xff", &printed);
	assert_string_equal(buffer_text(&printed),
			    "{\"sample\":{\"string\":\"a\\\"[\\n\xef\xbf\xbd\",\"list\":"
			    "[{},null,18446744073709551615,\"0x0\",false]}}\n");
}

static void every_byte_in_every_place_is_written_as_cjson_does(void **state)
{
	for (size_t length = 1; length <= 18; length++)
		for (size_t at = 0; at < length; at++)
			for (unsigned byte = 1; byte <= UINT8_MAX; byte++) {
				AUTO_BUFFER struct buffer printed = { 0 };
				char text[19] = "";

				memset(text, 'a', length);
				text[at] = (char)byte;
				print_both_ways(text, &printed);
			}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_is_json),
		cmocka_unit_test(every_byte_in_every_place_is_written_as_cjson_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
