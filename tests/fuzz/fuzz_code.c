/* A report's code, for each CPU. The input is four bytes that choose among things, and the code. */
#include <sys/param.h>

#include "inspector/explain/disassembly.h"
#include "tests/fuzz/fuzz.h"

static const struct arch *const cpus[] = {
	&arch_x86_64, &arch_i386,  &arch_aarch64,   &arch_arm,  &arch_powerpc64,
	&arch_s390,   &arch_mips,  &arch_sparc64,   &arch_m68k, &arch_riscv,
	&arch_sh,     &arch_alpha, &arch_loongarch, NULL,
};

/* Whatever the bytes are, the items tile them, and one is the trapping instruction. */
static void check(const cJSON *report, const struct logged_code *code)
{
	size_t digits = 0, trapping = 0;
	const cJSON *item;

	cJSON_ArrayForEach(item, json_get(report, "code")) {
		if (cJSON_IsTrue(json_get(item, "trapping")) && digits == 2 * code->trapping)
			trapping++;
		for (const char *at = json_get_text(item, "bytes"); *at; at++)
			digits += *at != ' ';
	}
	if (trapping != 1 || digits != 2 * code->size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 8)
		return 0;

	struct logged_code code = { .unit = (uint8_t)(1 << data[1] % 3) };
	const struct report_cpu *cpu = report_cpu_find(cpus[data[0] % COUNT_OF(cpus)], code.unit);
	struct code_place place = { data[1] & 0x40, data[1] & 0x80, data[2] };
	AUTO_JSON cJSON *report = cJSON_CreateObject();
	struct memory_access accesses[ACCESSES_MAX];

	code.size = MIN(size - 4, LOGGED_CODE_MAX) / code.unit * code.unit;
	code.trapping = code.pc = data[3] % code.size / code.unit * code.unit;
	memcpy(code.bytes, data + 4, code.size);
	disassembly_describe(cpu, &code, &place, report);
	check(report, &code);
	if (cpu->decode_access)
		cpu->decode_access(&(struct instruction_bytes){ BYTES(data + 4, size - 4),
								code.unit, place.is_64_bit },
				   accesses);
	return 0;
}
