#include "cli/answer.h"

#include "cli/fields.h"

void answer_fini(struct answer *answer)
{
	buffer_fini(&answer->text);
	cJSON_Delete(answer->json);
	*answer = (struct answer){ 0 };
}

bool answer_set(struct answer *answer, const cJSON *json, struct error *err)
{
	return json_print(json, &answer->text, err) &&
	       json_parse(buffer_bytes(&answer->text), &answer->json, err);
}

bool answer_update_text(struct answer *answer, struct error *err)
{
	buffer_truncate(&answer->text, 0);
	return json_print(answer->json, &answer->text, err);
}

/* Escapes, as JSON and C both would, whatever a terminal might obey but tabs and line ends. */
static void append_inert(struct buffer *out, const struct buffer *text)
{
	const uint8_t *start = text->data, *end = start + text->size;

	for (const uint8_t *at = start; at < end; at++) {
		bool is_c1 = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;

		if (!is_c1 && *at != 0x7f && (*at >= ' ' || *at == '\n' || *at == '\t'))
			continue;
		buffer_append(out, start, (size_t)(at - start));
		at += is_c1;
		buffer_printf(out, "\\u%04x", *at);
		start = at + 1;
	}
	buffer_append(out, start, (size_t)(end - start));
}

bool answer_print(const struct answer *answer, const struct invocation *call,
		  answer_printer *printer, struct error *err)
{
	AUTO_BUFFER struct buffer out = { 0 };

	if (answer->json && printer && !invocation_flag(call, "json", 0)) {
		printer(answer->json, &out);
		print_field(answer->json, "warning: ", "warning", "\n", &out);
	} else {
		append_inert(&out, &answer->text);
	}
	return buffer_check(&out, err) && fd_write(STDOUT_FILENO, buffer_bytes(&out), err);
}
