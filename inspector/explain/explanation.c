#include "inspector/explain/explanation.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "inspector/explain/member_path.h"
#include "inspector/explain/variables.h"
#include "inspector/types/spell.h"

struct explainer {
	const struct log_report *report;
	const struct report_cpu *cpu;
	unsigned word_size;
	/* It has no names, which would take a pass over the file: a unit defines what it reaches.
	 */
	struct type_index types;
	struct register_variable_array variables;
};

/* One way to tell the faulting access in the source's terms. */
struct reading {
	const struct register_variable *pointer; /* NULL if there is none */
	struct memory_access access;
	struct member_paths paths;
	unsigned merit;
};

static uint64_t low_bytes(uint64_t value, uint64_t size)
{
	return size < 8 ? value & ~(UINT64_MAX << 8 * size) : value;
}

/* NO_REGISTER holds 0. */
static bool read_register(const struct explainer *explainer, uint64_t number, uint64_t *value)
{
	const struct logged_register *found =
		report_cpu_register(explainer->cpu, explainer->report, number);

	*value = found ? found->value : 0;
	return found || number == NO_REGISTER;
}

static bool is_fault_address(const struct explainer *explainer, uint64_t address, unsigned size)
{
	uint64_t fault = explainer->report->fault_address;

	return low_bytes(fault - address, explainer->word_size) < size ||
	       (explainer->cpu->fault_granule &&
		fault == (address & ~(uint64_t)(explainer->cpu->fault_granule - 1)));
}

/*
 * Several variables may hold one pointer, and all their paths are true. The most telling names a
 * member, of a pointer that is NULL itself and is in the register as it is, by a name that no macro
 * made up; then the shortest path, as
 * sk->sk_prot is beside tp->inet_conn.icsk_inet.sk.sk_prot; and then the innermost scope.
 */
static unsigned merit_of(const struct reading *reading, uint64_t value)
{
	const struct register_variable *pointer = reading->pointer;
	const bool virtues[] = {
		reading->paths.items->is_member,
		!value,
		!pointer->addend,
		pointer->name[0] != '_',
		!pointer->has_ended,
	};
	unsigned merit = 1, steps = 0;

	for (size_t i = 0; i < COUNT_OF(virtues); i++)
		merit = 2 * merit + virtues[i];
	for (const char *at = reading->paths.items->text; *at; at++)
		steps += *at == '.';
	merit = merit * UINT8_MAX + UINT8_MAX - 1 - steps;
	return merit * 2 * DIE_DEPTH_MAX + pointer->depth;
}

static bool consider_access(struct explainer *explainer, const struct memory_access *access,
			    struct reading *best, struct error *err)
{
	uint64_t base, index;

	if (!read_register(explainer, access->base, &base) ||
	    !read_register(explainer, access->index, &index))
		return true;
	if (access->extension != INDEX_WHOLE)
		index = access->extension == INDEX_SIGNED_32 ? (uint64_t)sign_extend(index, 32)
							     : low_bytes(index, 4);
	index <<= access->shift;

	uint64_t address = base + index + (uint64_t)access->displacement;
	if (!is_fault_address(explainer, low_bytes(address, explainer->word_size), access->size))
		return true;
	ARRAY_FOREACH(variable, &explainer->variables) {
		bool is_base = variable->number == access->base;
		struct reading reading = { variable, *access };

		/* Without a scale, either register may be the pointer. */
		if (!is_base && (variable->number != access->index || access->shift ||
				 access->extension != INDEX_WHOLE))
			continue;

		uint64_t value = low_bytes((is_base ? base : index) + variable->addend,
					   explainer->word_size);
		struct pointer_use use = {
			.name = variable->name,
			.type = variable->type,
			.offset = low_bytes(address - value, explainer->word_size),
			.size = access->size,
			.index = low_bytes(is_base ? index : base, explainer->word_size),
			.is_indexed = access->base != NO_REGISTER && access->index != NO_REGISTER,
		};
		if (!member_paths_find(&explainer->types, &use, &reading.paths, err))
			return false;
		if (reading.paths.count &&
		    (reading.merit = merit_of(&reading, value)) > best->merit)
			*best = reading;
	}
	return true;
}

static bool read_fault(struct explainer *explainer, struct reading *best, struct error *err)
{
	const struct logged_code *code = &explainer->report->code;
	struct memory_access accesses[ACCESSES_MAX];

	if (!explainer->report->has_fault_address || !code->size || !explainer->cpu->decode_access)
		return true;

	struct instruction_bytes instruction = {
		BYTES(code->bytes + code->trapping, code->size - code->trapping),
		code->unit,
		explainer->word_size == 8,
		BYTES(code->bytes, code->trapping),
	};
	size_t count = explainer->cpu->decode_access(&instruction, accesses);
	for (size_t i = 0; i < count; i++)
		if (!consider_access(explainer, &accesses[i], best, err))
			return false;
	return true;
}

/* Adds "text": the value as the source would write it. */
static void add_value_text(Dwarf_Die *type, uint64_t value, uint64_t size, cJSON *item)
{
	struct children each = children_of(type);
	uint64_t encoding = 0, constant;
	int tag = die_tag(type);
	char text[32];

	while (tag == DW_TAG_enumeration_type && children_next(&each))
		if (die_number(&each.die, DW_AT_const_value, &constant) &&
		    low_bytes(constant, size) == value && die_name(&each.die)) {
			json_add_text(item, "text", die_name(&each.die));
			return;
		}
	die_number(type, DW_AT_encoding, &encoding);
	if (tag_is_pointer(tag) && !value)
		snprintf(text, sizeof text, "NULL");
	else if (encoding == DW_ATE_boolean && value <= 1)
		snprintf(text, sizeof text, "%s", value ? "true" : "false");
	else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		snprintf(text, sizeof text, "%" PRId64, sign_extend(value, 8 * (unsigned)size));
	else if ((encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char) &&
		 value <= UINT16_MAX)
		snprintf(text, sizeof text, "%" PRIu64, value);
	else
		snprintf(text, sizeof text, "0x%" PRIx64, value);
	json_add_text(item, "text", text);
}

static bool describe_variable(struct explainer *explainer, const struct register_variable *variable,
			      cJSON *list, struct error *err)
{
	const struct logged_register *holder =
		report_cpu_register(explainer->cpu, explainer->report, variable->number);
	Dwarf_Die resolved = variable->type;
	uint64_t size;

	if (!type_resolve(&explainer->types, &resolved, err) ||
	    !type_size(&explainer->types, resolved, &size, err))
		return false;
	if (!holder || !size || size > explainer->word_size)
		return true;

	uint64_t value = low_bytes(holder->value + variable->addend, size);
	cJSON *item = json_append_object(list);
	json_add_text(item, "name", variable->name);
	if (!spell_to_json(&explainer->types, variable->type, NULL, item, "type", err))
		return false;
	json_add_text(item, "register", holder->name);
	if (variable->addend)
		json_add_int(item, "register_offset", (int64_t)variable->addend);
	json_add_address(item, "value", value);
	add_value_text(&resolved, value, size, item);
	json_add_text(item, "function", variable->function);
	return true;
}

/* Inlined functions hand an argument on under one name. */
static bool is_repeated(const struct explainer *explainer, const struct register_variable *variable,
			const struct register_variable *pointer)
{
	ARRAY_FOREACH(other, &explainer->variables)
		if ((other == pointer || (other > variable && !other->has_ended)) &&
		    other->number == variable->number && other->addend == variable->addend &&
		    text_equal(other->name, variable->name))
			return true;
	return false;
}

/* The pointer comes first. */
static bool describe_variables(struct explainer *explainer, const struct register_variable *pointer,
			       cJSON *list, struct error *err)
{
	if (pointer && !describe_variable(explainer, pointer, list, err))
		return false;
	ARRAY_FOREACH(variable, &explainer->variables)
		if (!variable->has_ended && !is_repeated(explainer, variable, pointer) &&
		    !describe_variable(explainer, variable, list, err))
			return false;
	return true;
}

static bool describe_access(struct explainer *explainer, const struct reading *reading,
			    cJSON *explanation, struct error *err)
{
	static const char *const directions[] = {
		[ACCESS_READ] = "read", [ACCESS_WRITE] = "write", [ACCESS_UPDATE] = "update"
	};
	const struct member_paths *paths = &reading->paths;

	json_add_text(explanation, "access", paths->count == 1 ? paths->items->text : NULL);
	if (!paths->count)
		return true;
	json_add_text(explanation, "pointer", reading->pointer->name);
	json_add_text(explanation, "direction", directions[reading->access.direction]);
	json_add_uint(explanation, "size", reading->access.size);
	if (paths->count == 1)
		return spell_to_json(&explainer->types, paths->items->type, NULL, explanation,
				     "access_type", err);

	cJSON *list = cJSON_AddArrayToObject(explanation, "candidates");
	for (size_t i = 0; list && i < paths->count; i++)
		json_append_text(list, paths->items[i].text);
	return true;
}

static void explainer_fini(struct explainer *explainer)
{
	scopes_fini(&explainer->types.scopes);
	array_fini(&explainer->variables);
}

bool explanation_describe(struct debug_file *file, struct catalog *catalog, uint64_t address,
			  const struct log_report *report, cJSON *explanation, struct error *err)
{
	SCOPED(explainer_fini)
	struct explainer explainer = {
		.report = report,
		.cpu = report_cpu_find(arch_find(file->image.machine), report->code.unit),
		.word_size = file->image.is64 ? 8 : 4,
		.types = { file },
	};
	struct reading best = { 0 };

	return debug_file_dwarf(file, catalog, &explainer.types.dwarf, err) &&
	       register_variables_find(file, explainer.types.dwarf, address, &explainer.variables,
				       err) &&
	       read_fault(&explainer, &best, err) &&
	       describe_variables(&explainer, best.pointer,
				  cJSON_AddArrayToObject(explanation, "variables"), err) &&
	       describe_access(&explainer, &best, explanation, err);
}
