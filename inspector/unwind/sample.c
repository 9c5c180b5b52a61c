#include "inspector/unwind/sample.h"

#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "inspector/addresses/request.h"

bool sample_read_pc(const cJSON *request, uint64_t *pc, struct error *err)
{
	const cJSON *registers = json_get(request, "registers");

	if (!cJSON_IsObject(registers))
		return fail(err, ERR_BAD_REQUEST, "registers: expected an object with pc and sp");
	return request_address(json_get(registers, "pc"), pc, err) ||
	       fail_within(err, "registers.pc");
}

static bool read_register(const cJSON *member, const struct frame_abi *cpu,
			  struct registers *registers, struct error *err)
{
	const char *name = member->string;
	uint64_t number, value;

	if (text_equal(name, "pc"))
		return true;
	if (text_lists_word("sp fp lr", name))
		number = *name == 's' ? cpu->sp : *name == 'f' ? cpu->fp : cpu->link;
	else if (!text_parse_decimal(name, &number))
		return fail(err, ERR_BAD_REQUEST, "expected pc, sp, fp, lr or a DWARF number");
	if (!request_address(member, &value, err))
		return false;
	/* No rule that we follow needs such a register, or x86-64's lr. */
	if (number >= UNWIND_REGISTERS)
		return true;
	if (registers->known[number] && registers->values[number] != value)
		return fail(err, ERR_BAD_REQUEST,
			    "register %u is given twice, with different values", (unsigned)number);
	register_set(registers, (unsigned)number, value);
	return true;
}

bool sample_read_registers(const cJSON *request, const struct frame_abi *cpu,
			   struct registers *registers, struct error *err)
{
	const cJSON *interrupted = json_get(request, "interrupted"), *member;

	if (interrupted && !cJSON_IsBool(interrupted))
		return fail(err, ERR_BAD_REQUEST, "interrupted: expected true or false");
	*registers = (struct registers){ .interrupted = !cJSON_IsFalse(interrupted) };
	if (!sample_read_pc(request, &registers->pc, err))
		return false;
	cJSON_ArrayForEach(member, json_get(request, "registers"))
		if (!read_register(member, cpu, registers, err))
			return fail_within(err, "registers.%.100s", member->string);
	registers->stack_floor = registers->values[cpu->sp];
	return registers->known[cpu->sp] ||
	       fail(err, ERR_BAD_REQUEST, "registers.sp: it is required");
}

/* Takes both of RFC 4648's alphabets, with or without padding, and line breaks. */
static bool decode_base64(const char *text, struct buffer *out, struct error *err)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint8_t *to = buffer_extend(out, strlen(text) / 4 * 3 + 2);
	unsigned bits = 0, pending = 0;
	const char *at = text;

	if (!to)
		return fail_no_memory(err);
	for (; *at; at++) {
		const char *digit = strchr(digits, *at == '-' ? '+' : *at == '_' ? '/' : *at);

		if (*at == '\r' || *at == '\n')
			continue;
		if (!digit)
			break;
		bits = bits << 6 | (unsigned)(digit - digits);
		if ((pending += 6) >= 8) {
			pending -= 8;
			*to++ = (uint8_t)(bits >> pending);
		}
	}
	if (at[strspn(at, "=\r\n")] || pending == 6)
		return fail(err, ERR_BAD_REQUEST, "not base64, at character %td", at - text);
	buffer_truncate(out, (size_t)(to - out->data));
	return true;
}

struct sample_range {
	uint64_t address;
	size_t start, size; /* in the bytes */
};

static const struct sample_range *find_range(const struct sample_memory *memory, uint64_t address)
{
	ARRAY_FOREACH(range, &memory->ranges)
		if (address - range->address < range->size)
			return range;
	return NULL;
}

/* Ranges may meet within a word. */
static bool read_ranges(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	const struct sample_memory *memory = (const struct sample_memory *)self;

	for (size_t done = 0; done < length;) {
		const struct sample_range *range = find_range(memory, address + done);

		if (!range)
			return false;

		size_t offset = (size_t)(address + done - range->address);
		size_t size = MIN(length - done, range->size - offset);
		memcpy((uint8_t *)out + done, memory->bytes.data + range->start + offset, size);
		done += size;
	}
	return true;
}

static bool add_range(struct sample_memory *memory, const cJSON *json, const char *path,
		      struct error *err)
{
	struct sample_range range = { .start = memory->bytes.size };
	const char *data = json_get_text(json, "data");

	if (!request_check_object(json, path, "address data", err))
		return false;
	if (!request_address(json_get(json, "address"), &range.address, err))
		return fail_within(err, "%s.address", path);
	if (!data)
		return fail(err, ERR_BAD_REQUEST, "%s.data: expected a string of base64", path);
	if (!decode_base64(data, &memory->bytes, err))
		return fail_within(err, "%s.data", path);
	range.size = memory->bytes.size - range.start;
	return array_add(&memory->ranges, err, range);
}

bool sample_read_memory(const cJSON *request, struct sample_memory *memory, struct error *err)
{
	const cJSON *stack = json_get(request, "stack"), *more = json_get(request, "memory"), *item;
	int count = cJSON_GetArraySize(more), index = 0;
	char path[32];

	*memory = (struct sample_memory){ { read_ranges } };
	if (more && !cJSON_IsNull(more) && !cJSON_IsArray(more))
		return fail(err, ERR_BAD_REQUEST, "memory: expected an array of ranges");
	if (count > SAMPLE_RANGES_MAX)
		return fail(err, ERR_TOO_LARGE, "memory: %d ranges are more than the limit of %d",
			    count, SAMPLE_RANGES_MAX);
	if (!add_range(memory, stack, "stack", err))
		return false;
	cJSON_ArrayForEach(item, more) {
		snprintf(path, sizeof path, "memory[%d]", index++);
		if (!add_range(memory, item, path, err))
			return false;
	}
	return true;
}

void sample_memory_fini(struct sample_memory *memory)
{
	array_fini(&memory->ranges);
	buffer_fini(&memory->bytes);
}
