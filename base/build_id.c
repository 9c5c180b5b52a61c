#include "base/build_id.h"

#include "base/text.h"

bool build_id_from_bytes(struct bytes bytes, struct build_id *id)
{
	*id = (struct build_id){ 0 };
	if (!bytes.size || bytes.size > BUILD_ID_MAX)
		return false;
	id->size = (uint8_t)bytes.size;
	memcpy(id->data, bytes.data, bytes.size);
	return true;
}

bool build_id_parse(const char *text, struct build_id *id, struct error *err)
{
	size_t digits = strspn(text, HEX_DIGITS);

	if (text[digits] || !digits || digits % 2 || digits / 2 > BUILD_ID_MAX)
		return fail(
			err, ERR_BAD_REQUEST,
			"malformed build id '%.140s': expected 1 to %d pairs of hexadecimal digits",
			text, BUILD_ID_MAX);

	*id = (struct build_id){ .size = (uint8_t)(digits / 2) };
	return text_to_bytes(text, id->data, id->size);
}

struct build_id_text build_id_format(const struct build_id *id)
{
	struct build_id_text out = { 0 };

	text_from_bytes(BYTES(id->data, id->size), out.text);
	return out;
}
