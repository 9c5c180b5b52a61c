#include "inspector/unwind/sample.h"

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
	const cJSON *member;

	*registers = (struct registers){ .interrupted = true };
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
		return fail(err, ERR_BAD_REQUEST, "stack.data: not base64, at character %td",
			    at - text);
	buffer_truncate(out, (size_t)(to - out->data));
	return true;
}

bool sample_read_stack(const cJSON *request, struct buffer *storage, struct stack *stack,
		       struct error *err)
{
	const cJSON *json = json_get(request, "stack");
	const char *data = json_get_text(json, "data");

	if (!request_check_object(json, "stack", "address data", err))
		return false;
	if (!request_address(json_get(json, "address"), &stack->address, err))
		return fail_within(err, "stack.address");
	if (!data)
		return fail(err, ERR_BAD_REQUEST, "stack.data: expected a string of base64");
	if (!decode_base64(data, storage, err))
		return false;
	stack->bytes = buffer_bytes(storage);
	return true;
}
