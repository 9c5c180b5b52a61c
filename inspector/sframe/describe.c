#include "inspector/sframe/describe.h"

#include <inttypes.h>
#include <stdio.h>

const char *sframe_name(const struct named_sframe *file, const struct sframe_place *place)
{
	const struct function_symbol *symbol =
		place->section ? symbol_table_find(file->symbols, place->address) : NULL;

	return symbol && symbol->address == place->address ? symbol->name : NULL;
}

static void add_rule(const struct sframe_abi *abi, const struct sframe_rule *rule, const char *key,
		     cJSON *row)
{
	if (!rule->base) {
		cJSON_AddNullToObject(row, key);
		return;
	}

	const char *named = rule->base == SFRAME_FROM_CFA          ? "cfa"
			    : rule->number == abi->arch->frames.sp ? "sp"
			    : rule->number == abi->arch->frames.fp ? "fp"
								   : NULL;
	cJSON *item = cJSON_AddObjectToObject(row, key);
	char numbered[16], text[48];

	snprintf(numbered, sizeof numbered, "r%u", rule->number);
	snprintf(text, sizeof text, rule->indirect ? "[%s%+" PRId64 "]" : "%s%+" PRId64,
		 named ? named : numbered, rule->offset);
	json_add_text(item, "base", named ? named : "register");
	json_add_uint_if(item, "register", rule->base == SFRAME_FROM_REGISTER, rule->number);
	json_add_int(item, "offset", rule->offset);
	cJSON_AddBoolToObject(item, "indirect", rule->indirect);
	json_add_text(item, "text", text);
}

void sframe_describe_row(const struct sframe_abi *abi, const struct sframe_row *row, cJSON *item)
{
	json_add_uint(item, "offset", row->offset);
	add_rule(abi, &row->cfa, "cfa", item);
	add_rule(abi, &row->fp, "fp", item);
	add_rule(abi, &row->ra, "ra", item);
	cJSON_AddBoolToObject(item, "ra_signed", row->ra_signed);
	cJSON_AddBoolToObject(item, "outermost", !row->cfa.base);
}

static void add_location(const struct named_sframe *file, const struct elf_section *section,
			 uint64_t address, cJSON *item)
{
	json_add_text(item, "section", section ? section->name : NULL);
	json_add_uint_if(item, "offset", section, section ? address - section->address : 0);
	json_add_address_if(item, "address", file->holder->image.type != ET_REL, address);
}

void sframe_describe_function(const struct named_sframe *file, const struct sframe_place *place,
			      bool with_rows, cJSON *item)
{
	const struct sframe_function *function = place->function;

	json_add_uint(item, "index", (uint64_t)(place - file->sframe->places));
	json_add_text(item, "name", sframe_name(file, place));
	add_location(file, place->section, place->address, item);
	json_add_uint(item, "size", function->size);
	json_add_uint(item, "row_count", function->row_count);
	json_add_uint(item, "frame_size", function->frame_size);
	cJSON_AddBoolToObject(item, "frame_size_exact", function->frame_size_exact);
	json_add_uint_if(item, "repeat_size", function->repeat_size, function->repeat_size);
	cJSON_AddBoolToObject(item, "signal_frame", function->signal_frame);
	cJSON_AddBoolToObject(item, "flexible", function->flexible);
	json_add_text(item, "ra_key", !function->signs_ra ? NULL : function->key_b ? "b" : "a");
	if (!with_rows)
		return;

	struct sframe_rows rows = sframe_rows_of(&file->sframe->section, function);
	cJSON *list = cJSON_AddArrayToObject(item, "rows");
	for (struct sframe_row row; sframe_rows_next(&rows, &row);)
		sframe_describe_row(function->header.abi, &row, json_append_object(list));
}

void sframe_describe_gap(const struct named_sframe *file, const struct function_symbol *symbol,
			 cJSON *item)
{
	json_add_text(item, "name", symbol->name);
	add_location(file, symbol_table_section(file->symbols, symbol->address), symbol->address,
		     item);
	json_add_uint(item, "size", symbol->size);
}
