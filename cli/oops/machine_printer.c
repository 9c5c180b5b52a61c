#include "cli/oops/machine_printer.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/fields.h"

enum {
	INSTRUCTIONS_BEFORE = 6,
	INSTRUCTIONS_AFTER = 2,
	COLUMN_MAX = 40,
};

static size_t length_of(const cJSON *object, const char *key)
{
	return strlen(json_get_text(object, key) ?: "");
}

void machine_print_cause(struct report_page *page, const cJSON *report)
{
	const cJSON *explanation = json_get(report, "explanation"), *candidate;
	const cJSON *pointer = first_of(json_get(explanation, "variables"));
	const char *direction = json_get_text(explanation, "direction");

	if (!direction || !pointer)
		return;
	buffer_append_text(page->out, "\n  ");
	page_text(page, STYLE_ALARM, json_get_text(pointer, "name"));
	buffer_append_text(page->out, " was ");
	page_text(page, STYLE_ALARM, json_get_text(pointer, "text"));
	buffer_append_text(page->out, ", and ");
	if (has_value(explanation, "access"))
		page_text(page, STYLE_ALARM, json_get_text(explanation, "access"));
	cJSON_ArrayForEach(candidate, json_get(explanation, "candidates")) {
		page_text(page, STYLE_ALARM, cJSON_GetStringValue(candidate));
		buffer_append_text(page->out, candidate->next ? " or " : "");
	}
	buffer_printf(page->out, " was %s.\n",
		      text_equal(direction, "read")    ? "read"
		      : text_equal(direction, "write") ? "written"
						       : "modified");
}

/* Of the type, the space after it, and the name. */
static size_t declaration_length(const cJSON *variable)
{
	return length_of(variable, "type") + length_of(variable, "name") +
	       !text_ends_with(json_get_text(variable, "type") ?: "", "*") +
	       length_of(variable, "text");
}

void machine_print_variables(struct report_page *page, const cJSON *report)
{
	const cJSON *variables = json_get(json_get(report, "explanation"), "variables"), *variable;
	size_t width = 0;

	if (!first_of(variables))
		return;
	page_heading(page, "Variables");
	buffer_append_text(page->out, "\n");
	cJSON_ArrayForEach(variable, variables)
		width = MAX(width, MIN(declaration_length(variable), 2 * (size_t)COLUMN_MAX));
	cJSON_ArrayForEach(variable, variables) {
		const char *type = json_get_text(variable, "type") ?: "";
		double offset = cJSON_GetNumberValue(json_get(variable, "register_offset"));

		print_field(variable, "    ", "type", text_ends_with(type, "*") ? "" : " ",
			    page->out);
		page_text(page, STYLE_STRONG, json_get_text(variable, "name"));
		print_field(variable, " = ", "text", "", page->out);
		page_pad(page, declaration_length(variable), width);
		page_style(page, STYLE_FAINT);
		print_field(variable, "   ", "register", "", page->out);
		if (has_value(variable, "register_offset"))
			buffer_printf(page->out, "%+.0f", offset);
		print_field(variable, ", in ", "function", "", page->out);
		page_style(page, STYLE_PLAIN);
		buffer_append_text(page->out, "\n");
	}
}

static void print_instruction(struct report_page *page, const cJSON *instruction, size_t width)
{
	bool traps = cJSON_IsTrue(json_get(instruction, "trapping"));
	double offset = cJSON_GetNumberValue(json_get(instruction, "offset"));
	char place[24];

	snprintf(place, sizeof place, "%c0x%" PRIx64, offset < 0 ? '-' : '+',
		 offset < 0 && offset > -0x1p63 ? (uint64_t)-offset
						: number_of(instruction, "offset"));
	page_text(page, traps ? STYLE_ALARM : STYLE_PLAIN, traps ? "  > " : "    ");
	page_style(page, STYLE_FAINT);
	buffer_printf(page->out, "%-7s ", place);
	print_field(instruction, "", "bytes", "", page->out);
	page_style(page, STYLE_PLAIN);
	if (has_value(instruction, "text")) {
		page_pad(page, length_of(instruction, "bytes"), width);
		buffer_append_text(page->out, "  ");
		page_text(page, traps ? STYLE_STRONG : STYLE_PLAIN,
			  json_get_text(instruction, "text"));
	}
	buffer_append_text(page->out, has_value(instruction, "uncertain") ? "  (perhaps)\n" : "\n");
}

void machine_print_code(struct report_page *page, const cJSON *report)
{
	const cJSON *code = json_get(report, "code"), *each;
	size_t trapping = 0, certain = 0, position = 0, width = 0;
	bool all = page->options->all;

	if (!first_of(code))
		return;
	cJSON_ArrayForEach(each, code) {
		if (cJSON_IsTrue(json_get(each, "trapping")))
			trapping = position;
		position++;
		if (has_value(each, "uncertain"))
			certain = position;
	}

	size_t first = all ? 0 : MAX(certain, trapping - MIN(trapping, INSTRUCTIONS_BEFORE));
	size_t last = all ? SIZE_MAX : trapping + INSTRUCTIONS_AFTER;
	position = 0;
	cJSON_ArrayForEach(each, code) {
		if (position >= first && position <= last && has_value(each, "text"))
			width = MAX(width, MIN(length_of(each, "bytes"), COLUMN_MAX));
		position++;
	}
	page_heading(page, "Code");
	print_field(report, " (", "code_note", ")", page->out);
	buffer_append_text(page->out, "\n");
	position = 0;
	cJSON_ArrayForEach(each, code) {
		if (position >= first && position <= last)
			print_instruction(page, each, width);
		position++;
	}
}

/* x86 prints a dozen that seldom explain anything. */
static bool is_shown(const struct report_page *page, const cJSON *known)
{
	return page->options->all ||
	       !text_lists_word("eflags orig_rax cs ds fs gs knlgs cr0 cr2 cr3 cr4 dr0 dr1 dr2 dr3 "
				"dr6 dr7 pkru",
				known->string);
}

void machine_print_registers(struct report_page *page, const cJSON *report)
{
	const cJSON *registers = json_get(report, "registers"), *each;
	int digits = 8, name_width = 0;
	unsigned position = 0;
	uint64_t value;

	if (!cJSON_IsObject(registers) || !registers->child)
		return;
	cJSON_ArrayForEach(each, registers) {
		if (!is_shown(page, each))
			continue;
		if (strlen(cJSON_GetStringValue(each) ?: "") > strlen("0xffffffff"))
			digits = 16;
		name_width = MAX(name_width, (int)strlen(printable_word(each->string, "").text));
	}
	page_heading(page, "Registers");
	cJSON_ArrayForEach(each, registers) {
		if (!is_shown(page, each) ||
		    !text_parse_address(cJSON_GetStringValue(each) ?: "", &value))
			continue;
		buffer_append_text(page->out, position++ % (digits == 8 ? 6 : 4) ? "  " : "\n    ");
		page_style(page, STYLE_FAINT);
		buffer_printf(page->out, "%-*s", name_width, printable_word(each->string, "").text);
		page_style(page, STYLE_PLAIN);
		buffer_printf(page->out, " %0*" PRIx64, digits, value);
	}
	buffer_append_text(page->out, "\n");
}
