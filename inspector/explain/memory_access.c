/*
 * Loads, stores and atomics, by each CPU's manual. A "kind" is two letters, such as "r4": read,
 * write or update, and the size in bytes. A table of them has one for each value of an opcode.
 */
#include "inspector/explain/memory_access.h"

#include "base/cursor.h"

static unsigned bits(uint32_t word, unsigned high, unsigned low)
{
	return (word >> low) & (UINT32_MAX >> (31 - high + low));
}

static int64_t signed_bits(uint32_t word, unsigned high, unsigned low)
{
	return sign_extend(bits(word, high, low), high - low + 1);
}

/* 0, which no CPU here takes for an access, if the code ends first. */
static uint32_t number_at(const struct instruction_bytes *code, size_t offset, unsigned width)
{
	struct cursor c = cursor_over("code", code->bytes, true);

	cursor_seek(&c, offset);
	return (uint32_t)cursor_uint(&c, width);
}

static size_t displaced(struct memory_access *access, enum access_direction direction,
			unsigned size, unsigned base, int64_t displacement)
{
	*access = (struct memory_access){ direction, size, base, NO_REGISTER,
					  .displacement = displacement };
	return 1;
}

/* `kinds` are separated by spaces, with "--" for an opcode that is something else. */
static size_t by_table(struct memory_access *access, const char *kinds, unsigned opcode,
		       unsigned base, int64_t displacement)
{
	if (opcode > strlen(kinds) / 3 || kinds[3 * (size_t)opcode] == '-')
		return 0;

	const char *kind = kinds + 3 * (size_t)opcode;
	enum access_direction direction = *kind == 'r'   ? ACCESS_READ
					  : *kind == 'w' ? ACCESS_WRITE
							 : ACCESS_UPDATE;
	return displaced(access, direction, (unsigned)(kind[1] - '0'), base, displacement);
}

/* Adds an index register to what one of those two found. */
static size_t indexed(size_t count, struct memory_access *access, unsigned index, unsigned shift)
{
	access->index = index;
	access->shift = shift;
	return count;
}

static enum access_direction load_or_store(bool loads)
{
	return loads ? ACCESS_READ : ACCESS_WRITE;
}

static size_t aarch64_single(uint32_t word, struct memory_access *found)
{
	bool is_vector = bits(word, 26, 26);
	unsigned scale = is_vector && bits(word, 23, 23) ? 4 : bits(word, 31, 30);
	unsigned size = 1U << scale, base = bits(word, 9, 5), form = bits(word, 11, 10);
	enum access_direction direction = load_or_store(bits(word, is_vector ? 22 : 23, 22));

	if (bits(word, 24, 24))
		return displaced(found, direction, size, base, (int64_t)bits(word, 21, 10) * size);
	if (!bits(word, 21, 21)) /* form 1 adds its offset afterwards */
		return displaced(found, direction, size, base,
				 form == 1 ? 0 : signed_bits(word, 20, 12));
	if (form == 0) /* LDAPR lies among the atomics */
		return displaced(found, bits(word, 15, 12) == 0xc ? ACCESS_READ : ACCESS_UPDATE,
				 size, base, 0);
	if (form != 2 || bits(word, 20, 16) == 31)
		return 0;
	displaced(found, direction, size, base, 0);
	if (!bits(word, 13, 13))
		found->extension = bits(word, 15, 15) ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32;
	return indexed(1, found, bits(word, 20, 16), bits(word, 12, 12) ? scale : 0);
}

static size_t aarch64_operand(uint32_t word, struct memory_access *found)
{
	unsigned base = bits(word, 9, 5), width = bits(word, 31, 30);
	enum access_direction direction = load_or_store(bits(word, 22, 22));

	if ((word & 0x3a000000) == 0x38000000)
		return aarch64_single(word, found);
	if ((word & 0x3a000000) == 0x28000000) { /* a pair */
		unsigned half = 4U << (bits(word, 26, 26) ? width : width / 2);

		return displaced(found, direction, 2 * half, base,
				 bits(word, 24, 23) == 1 ? 0 : signed_bits(word, 21, 15) * half);
	}
	if ((word & 0x3f200000) == 0x08000000) /* exclusive or ordered */
		return displaced(found, direction, 1U << width, base, 0);
	if ((word & 0x3fa00000) == 0x08a00000) /* compare and swap */
		return displaced(found, ACCESS_UPDATE, 1U << width, base, 0);
	return 0;
}

/* Tells `access` by the operands of an ADD, if `word` is one that gives its base. */
static bool aarch64_fold_sum(uint32_t word, struct memory_access *access)
{
	unsigned option = bits(word, 15, 13);

	if (bits(word, 4, 0) != access->base)
		return false;
	if ((word & 0xff800000) == 0x91000000) {
		access->displacement += (int64_t)bits(word, 21, 10) << 12 * bits(word, 22, 22);
	} else if (access->index == NO_REGISTER && (word & 0xffe00000) == 0x8b000000) {
		indexed(1, access, bits(word, 20, 16), bits(word, 15, 10));
	} else if (access->index == NO_REGISTER && (word & 0xffe06000) == 0x8b204000) {
		indexed(1, access, bits(word, 20, 16), bits(word, 12, 10));
		access->extension = option == 6 ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32;
	} else {
		return false;
	}
	access->base = bits(word, 9, 5);
	return true;
}

/* No operand has both an index and an offset, and an atomic's has neither. So an ADD comes first.
 */
size_t aarch64_access(const struct instruction_bytes *code,
		      struct memory_access found[ACCESSES_MAX])
{
	if (!aarch64_operand(number_at(code, 0, 4), found))
		return 0;
	found[1] = found[0];
	for (size_t end = code->earlier.size; end >= 4; end -= 4)
		if (aarch64_fold_sum((uint32_t)load_uint(code->earlier.data + end - 4, 4, true),
				     &found[1]))
			return 2;
	return 1;
}

size_t arm_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	uint32_t word = number_at(code, 0, 4);
	unsigned base = bits(word, 19, 16), loads = bits(word, 20, 20);
	/* An offset is added first, subtracted first, or applied afterwards. */
	int64_t sign = !bits(word, 24, 24) ? 0 : bits(word, 23, 23) ? 1 : -1;
	unsigned single = 2 * bits(word, 22, 22) + loads, extra = 2 * bits(word, 6, 5) + loads;
	static const char singles[] = "w4 r4 w1 r1", extras[] = "-- -- w2 r2 r8 r1 w8 r2";

	if (bits(word, 31, 28) == 0xf)
		return 0;
	if (bits(word, 27, 25) == 2)
		return by_table(found, singles, single, base, sign * bits(word, 11, 0));
	if (bits(word, 27, 25) == 3 && sign > 0 && !bits(word, 6, 4))
		return indexed(by_table(found, singles, single, base, 0), found, bits(word, 3, 0),
			       bits(word, 11, 7));
	if ((word & 0x0f8000f0) == 0x01800090) /* exclusive */
		return by_table(found, "w4 r4 w8 r8 w1 r1 w2 r2", bits(word, 22, 20), base, 0);
	if ((word & 0x0e400090) == 0x00400090)
		return by_table(found, extras, extra, base,
				sign * (bits(word, 11, 8) << 4 | bits(word, 3, 0)));
	if ((word & 0x0e400090) == 0x00000090 && sign > 0)
		return indexed(by_table(found, extras, extra, base, 0), found, bits(word, 3, 0), 0);
	return 0;
}

size_t thumb_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	uint32_t first = number_at(code, 0, 2), second = number_at(code, 2, 2);
	unsigned opcode = bits(first, 15, 11), base = bits(first, 5, 3);

	if (opcode / 2 == 5)
		return indexed(
			by_table(found, "w4 w2 w1 r1 r4 r2 r1 r2", bits(first, 11, 9), base, 0),
			found, bits(first, 8, 6), 0);
	if (by_table(found, "w4 r4 w1 r1 w2 r2", opcode - 12, base, 0)) {
		found->displacement = (int64_t)bits(first, 10, 6) * found->size;
		return 1;
	}
	if (bits(first, 15, 9) != 0x7c || code->bytes.size < 4 ||
	    !by_table(found, "w1 r1 w2 r2 w4 r4", bits(first, 6, 4), bits(first, 3, 0), 0))
		return 0;
	if (bits(first, 7, 7))
		found->displacement = bits(second, 11, 0);
	else if (!bits(second, 11, 11))
		return indexed(1, found, bits(second, 3, 0), bits(second, 5, 4));
	else if (bits(second, 10, 10))
		found->displacement = (bits(second, 9, 9) ? 1 : -1) * (int64_t)bits(second, 7, 0);
	return 1;
}

size_t powerpc_access(const struct instruction_bytes *code,
		      struct memory_access found[ACCESSES_MAX])
{
	static const char plain[] = "r4 r4 r1 r1 w4 w4 w1 w1 r2 r2 r2 r2 w2 w2";
	uint32_t word = number_at(code, 0, 4);
	unsigned opcode = bits(word, 31, 26), base = bits(word, 20, 16) ?: NO_REGISTER;
	int64_t displacement = signed_bits(word, 15, 0);

	if (opcode == 58 || opcode == 62)
		return by_table(found, opcode == 58 ? "r8 r8 r4" : "w8 w8", bits(word, 1, 0), base,
				displacement & ~INT64_C(3));
	if (opcode != 31)
		return by_table(found, plain, opcode - 32, base, displacement);

	static const char *const columns[] = {
		"r4 -- r8",                         /* lwarx, ldarx */
		"r8 r8 -- -- w8 w8 -- -- -- -- r4", /* ldx, stdx, lwax */
		"-- -- -- -- w4 -- w8",             /* stwcx., stdcx. */
		plain,
	};
	unsigned column = bits(word, 5, 1) - 20;
	if (column >= COUNT_OF(columns))
		return 0;
	return indexed(by_table(found, columns[column], bits(word, 10, 6), base, 0), found,
		       bits(word, 15, 11), 0);
}

size_t s390_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	/* The first byte, and the byte that extends it. */
	static const struct {
		uint16_t opcode;
		char kind[3];
	} opcodes[] = {
		{ 0x4000, "w2" }, { 0x4200, "w1" }, { 0x4300, "r1" }, { 0x4800, "r2" },
		{ 0x5000, "w4" }, { 0x5400, "r4" }, { 0x5500, "r4" }, { 0x5600, "r4" },
		{ 0x5700, "r4" }, { 0x5800, "r4" }, { 0x5900, "r4" }, { 0x5a00, "r4" },
		{ 0x5b00, "r4" }, { 0x7100, "r4" }, { 0x9100, "r1" }, { 0x9200, "w1" },
		{ 0x9400, "u1" }, { 0x9500, "r1" }, { 0x9600, "u1" }, { 0xba00, "u4" },
		{ 0xe302, "r8" }, { 0xe304, "r8" }, { 0xe308, "r8" }, { 0xe309, "r8" },
		{ 0xe30c, "r8" }, { 0xe312, "r4" }, { 0xe314, "r4" }, { 0xe315, "r2" },
		{ 0xe316, "r4" }, { 0xe320, "r8" }, { 0xe321, "r8" }, { 0xe324, "w8" },
		{ 0xe350, "w4" }, { 0xe358, "r4" }, { 0xe376, "r1" }, { 0xe377, "r1" },
		{ 0xe380, "r8" }, { 0xe381, "r8" }, { 0xe390, "r1" }, { 0xe391, "r2" },
		{ 0xe394, "r1" }, { 0xe395, "r2" }, { 0xe544, "w2" }, { 0xe548, "w8" },
		{ 0xe54c, "w4" }, { 0xeb30, "u8" }, { 0xeb6a, "u4" }, { 0xeb7a, "u8" },
		{ 0xebe8, "u8" }, { 0xebf8, "u4" },
	};
	uint32_t word = number_at(code, 0, 4), tail = number_at(code, 4, 2);
	unsigned first = bits(word, 31, 24), opcode = first << 8;
	unsigned index = first < 0x80 || first == 0xe3 ? bits(word, 19, 16) : 0;
	int64_t displacement = bits(word, 11, 0);

	if (code->bytes.size < (first < 0xc0 ? 4 : 6))
		return 0;
	if (first == 0xe5)
		opcode |= bits(word, 23, 16);
	if (first == 0xe3 || first == 0xeb) {
		opcode |= bits(tail, 7, 0);
		displacement += signed_bits(tail, 15, 8) * 4096;
	}
	for (size_t i = 0; i < COUNT_OF(opcodes); i++)
		if (opcodes[i].opcode == opcode)
			return indexed(by_table(found, opcodes[i].kind, 0,
						bits(word, 15, 12) ?: NO_REGISTER, displacement),
				       found, index ?: NO_REGISTER, 0);
	return 0;
}

size_t mips_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	uint32_t word = number_at(code, 0, 4);

	return by_table(found,
			"r1 r2 -- r4 r1 r2 -- r4 w1 w2 -- w4 -- -- -- -- "
			"r4 -- -- -- r8 -- -- r8 w4 -- -- -- w8 -- -- w8",
			bits(word, 31, 26) - 32, bits(word, 25, 21), signed_bits(word, 15, 0));
}

size_t sparc_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	uint32_t word = number_at(code, 0, 4);
	bool is_immediate = bits(word, 13, 13);

	if (bits(word, 31, 30) != 3)
		return 0;
	return indexed(by_table(found, "r4 r1 r2 r8 w4 w1 w2 w8 r4 r1 r2 r8 -- u1 w8 u4",
				bits(word, 24, 19), bits(word, 18, 14),
				is_immediate ? signed_bits(word, 12, 0) : 0),
		       found, is_immediate ? NO_REGISTER : bits(word, 4, 0) ?: NO_REGISTER, 0);
}

static size_t riscv_compressed(uint32_t half, bool is_64_bit, struct memory_access *found)
{
	if (bits(half, 1, 0) ||
	    !by_table(found, is_64_bit ? "-- -- r4 r8 -- -- w4 w8" : "-- -- r4 -- -- -- w4",
		      bits(half, 15, 13), 8 + bits(half, 9, 7), bits(half, 12, 10) << 3))
		return 0;
	found->displacement += found->size == 8 ? bits(half, 6, 5) << 6
						: bits(half, 6, 6) << 2 | bits(half, 5, 5) << 6;
	return 1;
}

size_t riscv_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	uint32_t word = 0;

	/* The number that is printed first is the less significant. */
	for (unsigned at = 0; at < 4; at += code->unit)
		word |= number_at(code, at, code->unit) << 8 * at;
	if (bits(word, 1, 0) != 3)
		return riscv_compressed(word, code->is_64_bit, found);

	unsigned width = bits(word, 14, 12), base = bits(word, 19, 15), atomic = bits(word, 31, 27);
	switch (code->bytes.size < 4 ? 0 : bits(word, 6, 0)) {
	case 0x03:
		return by_table(found, "r1 r2 r4 r8 r1 r2 r4", width, base,
				signed_bits(word, 31, 20));
	case 0x23:
		return by_table(found, "w1 w2 w4 w8", width, base,
				signed_bits(word, 31, 25) * 32 + bits(word, 11, 7));
	case 0x2f:
		return by_table(found,
				atomic == 2   ? "r4 r8"
				: atomic == 3 ? "w4 w8"
					      : "u4 u8",
				width - 2, base, 0);
	default:
		return 0;
	}
}

size_t loongarch_access(const struct instruction_bytes *code,
			struct memory_access found[ACCESSES_MAX])
{
	static const char plain[] = "r1 r2 r4 r8 w1 w2 w4 w8 r1 r2 r4";
	uint32_t word = number_at(code, 0, 4);
	unsigned base = bits(word, 9, 5);

	if (bits(word, 31, 26) == 0x0a)
		return by_table(found, plain, bits(word, 25, 22), base, signed_bits(word, 21, 10));
	if (bits(word, 31, 27) == 0x04)
		return by_table(found, "r4 w4 r8 w8 r4 w4 r8 w8", bits(word, 26, 24), base,
				signed_bits(word, 23, 10) * 4);
	if ((word & 0xffc38000) == 0x38000000)
		return indexed(by_table(found, plain, bits(word, 21, 18), base, 0), found,
			       bits(word, 14, 10), 0);
	if (word >= 0x38600000 && word < 0x38720000)
		return by_table(found, "u4 u8", bits(word, 15, 15), base, 0);
	return 0;
}

size_t alpha_access(const struct instruction_bytes *code, struct memory_access found[ACCESSES_MAX])
{
	uint32_t word = number_at(code, 0, 4);
	unsigned opcode = bits(word, 31, 26);

	return by_table(found, opcode < 0x28 ? "r1 -- r2 w2 w1" : "r4 r8 r4 r8 w4 w8 w4 w8",
			opcode - (opcode < 0x28 ? 0x0a : 0x28), bits(word, 20, 16),
			signed_bits(word, 15, 0));
}
