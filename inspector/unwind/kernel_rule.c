#include "inspector/unwind/kernel_rule.h"

#include "base/text.h"

static const char *const table_names[TABLE_COUNT] = {
	NULL, "orc", "sframe", "eh_frame", "debug_frame",
};

static const char *const kind_names[FRAME_KIND_COUNT] = {
	NULL, "call", "registers", "iret", "outermost", "empty", "bad",
};

static const char *const role_names[CODE_ROLE_COUNT] = {
	[CODE_DATA] = "data",
	[CODE_STACK_BASE] = "stack_base",
	[CODE_USER_ENTRY] = "user_entry",
	[CODE_KERNEL_ENTRY] = "kernel_entry",
	[CODE_IRQ_SWITCH] = "irq_switch",
	[CODE_FTRACE_CALL] = "ftrace_call",
	[CODE_FTRACE_RETURN] = "ftrace_return",
	[CODE_KRETPROBE_RETURN] = "kretprobe_return",
};

const char *rule_table_name(enum rule_table table)
{
	return table_names[table];
}

static void add_value(cJSON *object, const char *key, const struct rule_value *value)
{
	if (value->base == BASE_UNCHANGED)
		return;

	cJSON *item = cJSON_AddObjectToObject(object, key);
	if (value->base != BASE_CFA)
		json_add_uint(item, "register", value->base);
	json_add_int(item, "offset", value->offset);
	cJSON_AddBoolToObject(item, "indirect", value->indirect);
}

void kernel_site_to_json(const struct kernel_site *site, cJSON *result)
{
	const struct kernel_rule *rule = &site->rule;

	if (!site->is_placed) {
		cJSON_AddNullToObject(result, "unwind");
		return;
	}

	cJSON *json = cJSON_AddObjectToObject(result, "unwind");
	json_add_text(json, "table", table_names[rule->table]);
	json_add_text(json, "kind", kind_names[rule->kind]);
	json_add_text(json, "role", role_names[site->role]);
	cJSON_AddBoolToObject(json, "planted", site->is_planted);
	if (site->function_size) {
		json_add_address(json, "function_start", site->function_start);
		json_add_address(json, "function_end", site->function_start + site->function_size);
	}
	if (rule->kind != FRAME_CALL && rule->kind != FRAME_REGISTERS && rule->kind != FRAME_IRET)
		return;
	cJSON_AddBoolToObject(json, "signal", rule->signal);
	add_value(json, "cfa", &rule->cfa);
	json_add_int(json, "cfa_addend", rule->cfa_addend);
	add_value(json, "fp", &rule->fp);
	add_value(json, "ra", &rule->ra);
}

struct site_reader {
	const cJSON *json;
	bool failed;
};

static unsigned read_name(struct site_reader *in, const char *key, const char *const *names,
			  unsigned count)
{
	const char *name = json_get_text(in->json, key);

	for (unsigned i = 1; name && i < count; i++)
		if (text_equal(name, names[i]))
			return i;
	in->failed |= !cJSON_IsNull(json_get(in->json, key));
	return 0;
}

static int32_t read_number(struct site_reader *in, const cJSON *number, int32_t least, int32_t most)
{
	bool fits = cJSON_IsNumber(number) && number->valuedouble >= least &&
		    number->valuedouble <= most;

	in->failed |= !fits;
	return fits ? (int32_t)number->valuedouble : 0;
}

static struct rule_value read_value(struct site_reader *in, const char *key)
{
	const cJSON *json = json_get(in->json, key), *base = json_get(json, "register");

	if (!json)
		return (struct rule_value){ BASE_UNCHANGED };
	return (struct rule_value){
		base ? (uint8_t)read_number(in, base, 0, NO_REGISTER - 1) : BASE_CFA,
		cJSON_IsTrue(json_get(json, "indirect")),
		read_number(in, json_get(json, "offset"), INT32_MIN, INT32_MAX),
	};
}

struct kernel_site kernel_site_from_json(const cJSON *result)
{
	struct site_reader in = { json_get(result, "unwind") };
	struct kernel_site site = { true, cJSON_IsTrue(json_get(in.json, "planted")) };
	const cJSON *addend = json_get(in.json, "cfa_addend");
	uint64_t start, end;

	if (cJSON_IsNull(in.json))
		return (struct kernel_site){ 0 };
	if (text_parse_address(json_get_text(in.json, "function_start") ?: "", &start) &&
	    text_parse_address(json_get_text(in.json, "function_end") ?: "", &end)) {
		site.function_start = start;
		site.function_size = end - start;
	}
	site.role = read_name(&in, "role", role_names, CODE_ROLE_COUNT);
	site.rule.table = read_name(&in, "table", table_names, TABLE_COUNT);
	site.rule.kind = read_name(&in, "kind", kind_names, FRAME_KIND_COUNT);
	site.rule.signal = cJSON_IsTrue(json_get(in.json, "signal"));
	site.rule.cfa = read_value(&in, "cfa");
	site.rule.fp = read_value(&in, "fp");
	site.rule.ra = read_value(&in, "ra");
	site.rule.cfa_addend = addend ? read_number(&in, addend, INT32_MIN, INT32_MAX) : 0;
	if (in.failed)
		site.rule.kind = FRAME_BAD;
	return site;
}
