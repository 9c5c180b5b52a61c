#include "inspector/addresses/request.h"

#include "base/text.h"
#include "inspector/addresses/pasted.h"

bool request_parse(struct bytes body, const char *fields, cJSON **out, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_JSON cJSON *json = NULL;

	pasted_decode(body, &text);
	if (!buffer_check(&text, err) || !json_parse(buffer_bytes(&text), &json, err) ||
	    !request_check_object(json, "", fields, err))
		return false;
	*out = TAKE(json);
	return true;
}

bool request_check_object(const cJSON *json, const char *path, const char *fields,
			  struct error *err)
{
	const char *dot = *path ? "." : "";
	const cJSON *member;

	if (!cJSON_IsObject(json))
		return fail(err, ERR_BAD_REQUEST, "%s: expected an object",
			    *path ? path : "the request");
	cJSON_ArrayForEach(member, json) {
		if (!text_lists_word(fields, member->string))
			return fail(err, ERR_BAD_REQUEST,
				    "%s%s%.100s: unknown field; the fields are: %s", path, dot,
				    member->string, fields);
		if (json_get(json, member->string) != member)
			return fail(err, ERR_BAD_REQUEST, "%s%s%s: given twice", path, dot,
				    member->string);
	}
	return true;
}

bool request_address(const cJSON *json, uint64_t *address, struct error *err)
{
	const char *text = cJSON_GetStringValue(json);
	char digits[64];

	if (!text)
		return fail(err, ERR_BAD_REQUEST,
			    "expected a string of hexadecimal, such as \"0x1f40\"%s",
			    cJSON_IsNumber(json) ? ": a JSON number cannot hold 64 bits" : "");

	/* A value read from /sys/module ends in a newline. */
	const char *start = text + strspn(text, " \t");
	size_t length = strcspn(start, " \t\r\n");
	text_copy(digits, sizeof digits, start, length);
	return (length < sizeof digits && !start[length + strspn(start + length, " \t\r\n")] &&
		text_parse_address(digits, address)) ||
	       fail(err, ERR_BAD_REQUEST, "'%.100s' is not a hexadecimal address of up to 64 bits",
		    text);
}
