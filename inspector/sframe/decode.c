#include "inspector/sframe/decode.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
	MAGIC = 0xdee2,
	TABLE_ALIGNMENT = 8,
	ROW_SIZE_MIN = 2,
	WORDS_MAX = 15,
	V1_REPEAT_SIZE = 16, /* version 1 has no field for it, and only describes x86-64's PLT so */
};

/* In the order of the header's numbers, from 1. */
static const struct sframe_abi abis[] = {
	{ "aarch64-be", &arch_aarch64, .cfa_scale = 1 },
	{ "aarch64-le", &arch_aarch64, .cfa_scale = 1 },
	{ "amd64", &arch_x86_64, .cfa_scale = 1 },
	{ "s390x", &arch_s390, .cfa_scale = 8, .saves_in_registers = true },
};

/* The size of a function's descriptor, by version. */
static const uint8_t descriptor_sizes[] = { [1] = 17, [2] = 20, [3] = 16 };

/* Offsets are in the section. */
struct table {
	struct sframe_header header;
	uint64_t offset, descriptors, rows, rows_end, end;
	uint32_t function_count, row_count;
};

/* The numbers that follow a row's descriptor. */
struct words {
	uint32_t values[WORDS_MAX];
	unsigned count, used, width;
};

static bool damaged(struct error *err, uint64_t offset, const char *what)
{
	return fail(err, ERR_BAD_INPUT, ".sframe: %s at offset 0x%" PRIx64, what, offset);
}

static int64_t take_signed(struct words *words)
{
	uint32_t word = words->values[words->used++];

	return words->width == 1 ? (int8_t)word : words->width == 2 ? (int16_t)word : (int32_t)word;
}

/* An offset of 0 stands for no rule, both in the header and as s390x's filler. */
static struct sframe_rule saved_at(int64_t offset)
{
	if (!offset)
		return (struct sframe_rule){ 0 };
	return (struct sframe_rule){ SFRAME_FROM_CFA, .offset = offset, .indirect = true };
}

static void take_saved(const struct sframe_header *header, struct words *words,
		       struct sframe_rule *rule)
{
	if (words->used == words->count)
		return;

	int64_t word = take_signed(words);
	if (header->abi->saves_in_registers && header->version == 2 && word & 1)
		*rule = (struct sframe_rule){ SFRAME_FROM_REGISTER, (uint32_t)(word >> 1) };
	else
		*rule = saved_at(word);
}

/* A control word and an offset. A control word of 0 stands alone, and leaves the rule as it is. */
static bool take_flexible(struct words *words, struct sframe_rule *rule)
{
	uint32_t control = words->used < words->count ? words->values[words->used++] : 0;

	if (!control)
		return true;
	if (words->used == words->count)
		return false;
	*rule = (struct sframe_rule){
		.base = control & 1 ? SFRAME_FROM_REGISTER : SFRAME_FROM_CFA,
		.number = control & 1 ? control >> 3 : 0,
		.offset = take_signed(words),
		.indirect = control & 2,
	};
	return true;
}

static bool take_rules(const struct sframe_function *function, bool based_on_sp,
		       struct words *words, struct sframe_row *row)
{
	const struct sframe_header *header = &function->header;
	const struct sframe_abi *abi = header->abi;

	row->fp = saved_at(header->fixed_fp);
	row->ra = saved_at(header->fixed_ra);
	if (function->flexible) {
		if (!take_flexible(words, &row->cfa) || row->cfa.base != SFRAME_FROM_REGISTER ||
		    !take_flexible(words, &row->ra) || !take_flexible(words, &row->fp))
			return false;
	} else {
		row->cfa = (struct sframe_rule){ SFRAME_FROM_REGISTER,
						 based_on_sp ? abi->arch->frames.sp
							     : abi->arch->frames.fp,
						 take_signed(words) };
		if (!header->fixed_ra)
			take_saved(header, words, &row->ra);
		take_saved(header, words, &row->fp);
	}
	row->cfa.offset = row->cfa.offset * abi->cfa_scale + abi->arch->frames.cfa_bias;
	return words->used == words->count;
}

/* NULL, or what is wrong with the row. */
static const char *read_row(struct cursor *c, const struct sframe_function *function,
			    struct sframe_row *row)
{
	*row = (struct sframe_row){ .offset = (uint32_t)cursor_uint(c, function->offset_width) };

	uint8_t descriptor = cursor_u8(c);
	unsigned width = 1U << (descriptor >> 5 & 3);
	struct words words = { .count = descriptor >> 1 & WORDS_MAX, .width = width };

	if (width > 4)
		return "a row with an unknown word size";
	for (unsigned i = 0; i < words.count; i++)
		words.values[i] = (uint32_t)cursor_uint(c, width);
	if (c->failed)
		return "a row that runs past the end of its table";
	row->ra_signed = descriptor & 0x80;
	if (words.count && !take_rules(function, descriptor & 1, &words, row))
		return "a row whose words form no rules";
	return NULL;
}

static bool measure_rows(struct cursor *c, struct sframe_function *function, struct error *err)
{
	const struct sframe_abi *abi = function->header.abi;

	function->rows_offset = c->offset;
	function->frame_size_exact = true;
	for (uint32_t i = 0; i < function->row_count; i++) {
		uint64_t offset = c->offset;
		struct sframe_row row;
		const char *fault = read_row(c, function, &row);

		if (fault)
			return damaged(err, offset, fault);
		function->signs_ra |= row.ra_signed;
		if (!row.cfa.base)
			continue;
		if (row.cfa.number != abi->arch->frames.sp || row.cfa.indirect)
			function->frame_size_exact = false;
		else if (row.cfa.offset - abi->arch->frames.cfa_bias >
			 (int64_t)function->frame_size)
			function->frame_size =
				(uint64_t)(row.cfa.offset - abi->arch->frames.cfa_bias);
	}
	return true;
}

/* Leaves `rows` at the function's first row. */
static bool read_descriptor(const struct table *table, struct cursor *c, struct cursor *rows,
			    struct sframe_function *function, struct error *err)
{
	unsigned version = table->header.version, start_size = version == 3 ? 8 : 4;
	uint64_t offset = c->offset;

	*function = (struct sframe_function){ table->header, offset };
	function->start = sign_extend(cursor_uint(c, start_size), 8 * start_size);
	function->size = cursor_u32(c);
	cursor_seek(rows, table->rows + cursor_u32(c));

	/* Version 3 moved the rest of the descriptor to just before the rows. */
	struct cursor *rest = version == 3 ? rows : c;
	function->row_count = (uint32_t)cursor_uint(rest, version == 3 ? 2 : 4);
	uint8_t info = cursor_u8(rest);
	unsigned type = version == 3 ? cursor_u8(rest) & 0x1f : 0;
	uint8_t repeat_size = version == 1 ? V1_REPEAT_SIZE : cursor_u8(rest);
	bool repeats = info & 0x10;

	if (rows->failed)
		return damaged(err, offset, "a function whose rows lie outside its table");
	if ((info & 0xf) > 2 || type > 1)
		return damaged(err, offset, "a function of an unknown type");
	if (repeats && !repeat_size)
		return damaged(err, offset, "a function that repeats a block of size 0");
	function->offset_width = (uint8_t)(1U << (info & 0xf));
	function->repeat_size = repeats ? repeat_size : 0;
	function->key_b = info & 0x20;
	function->signal_frame = version == 3 && info & 0x80;
	function->flexible = type == 1;
	return true;
}

static bool read_header(struct bytes bytes, uint64_t offset, struct table *table, struct error *err)
{
	struct cursor c = cursor_over(".sframe", bytes, bytes.data[offset] == MAGIC >> 8);
	struct sframe_header *header = &table->header;

	*table = (struct table){ .header.big_endian = c.big_endian, .offset = offset };
	cursor_seek(&c, offset);
	if (cursor_u16(&c) != MAGIC)
		return damaged(err, offset, "no magic number");
	header->version = cursor_u8(&c);
	header->flags = cursor_u8(&c);
	unsigned abi = cursor_u8(&c);
	header->fixed_fp = (int8_t)cursor_u8(&c);
	header->fixed_ra = (int8_t)cursor_u8(&c);
	unsigned extra = cursor_u8(&c);
	table->function_count = cursor_u32(&c);
	table->row_count = cursor_u32(&c);
	uint64_t rows_size = cursor_u32(&c), descriptors = cursor_u32(&c), rows = cursor_u32(&c);
	cursor_bytes(&c, extra);

	if (c.failed)
		return damaged(err, offset, "a header that is cut short");
	if (!header->version || header->version >= COUNT_OF(descriptor_sizes))
		return fail(err, ERR_BAD_INPUT, ".sframe: unknown version %u at offset 0x%" PRIx64,
			    header->version, offset + 2);
	if (!abi || abi > COUNT_OF(abis))
		return fail(err, ERR_BAD_INPUT, ".sframe: unknown ABI %u at offset 0x%" PRIx64, abi,
			    offset + 4);
	header->abi = &abis[abi - 1];
	table->descriptors = c.offset + descriptors;
	table->rows = c.offset + rows;
	table->rows_end = table->rows + rows_size;
	table->end = MAX(table->rows_end,
			 table->descriptors + (uint64_t)table->function_count *
						      descriptor_sizes[header->version]);
	if (table->end > bytes.size)
		return damaged(err, offset, "a table that is longer than the section");
	return table->row_count <= rows_size / ROW_SIZE_MIN ||
	       damaged(err, offset, "a table with more rows than it has room for");
}

static bool read_functions(struct sframe_section *section, const struct table *table,
			   struct error *err)
{
	const struct sframe_header *header = &table->header;
	/* Functions could all share their rows, so this count is what bounds the work. */
	uint32_t rows_left = table->row_count;

	for (uint64_t i = 0; i < table->function_count; i++) {
		struct cursor c = cursor_over(".sframe", section->bytes, header->big_endian);
		struct cursor rows = c;
		struct sframe_function function;

		rows.bytes.size = table->rows_end;
		cursor_seek(&c, table->descriptors + i * descriptor_sizes[header->version]);
		if (!read_descriptor(table, &c, &rows, &function, err))
			return false;
		if (function.row_count > rows_left)
			return damaged(err, function.field_offset,
				       "a function with more rows than its table has left");
		rows_left -= function.row_count;
		if (!measure_rows(&rows, &function, err))
			return false;
		array_push(&section->functions, function);
	}
	if (rows_left)
		return damaged(err, table->offset, "a table with rows that no function has");
	return array_check(&section->functions, err);
}

/* Some linkers leave zeros after a table, and some put whole tables one after another. */
static uint64_t skip_padding(struct bytes bytes, uint64_t offset)
{
	while (offset < bytes.size && !bytes.data[offset])
		offset++;
	return offset < bytes.size ? offset - offset % TABLE_ALIGNMENT : offset;
}

bool sframe_section_init(struct sframe_section *section, struct bytes bytes, struct error *err)
{
	struct table table;

	*section = (struct sframe_section){ bytes };
	for (uint64_t offset = 0; offset < bytes.size;
	     offset = skip_padding(bytes, align_up(table.end, TABLE_ALIGNMENT))) {
		if (!read_header(bytes, offset, &table, err) ||
		    !read_functions(section, &table, err))
			return false;
		if (!section->table_count++)
			section->first = table.header;
		section->row_count += table.row_count;
	}
	return true;
}

void sframe_section_fini(struct sframe_section *section)
{
	array_fini(&section->functions);
}

struct sframe_rows sframe_rows_of(const struct sframe_section *section,
				  const struct sframe_function *function)
{
	struct cursor c = cursor_over(".sframe", section->bytes, function->header.big_endian);

	cursor_seek(&c, function->rows_offset);
	return (struct sframe_rows){ function, c, function->row_count };
}

bool sframe_rows_next(struct sframe_rows *rows, struct sframe_row *row)
{
	if (!rows->remaining)
		return false;
	rows->remaining--;
	return !read_row(&rows->cursor, rows->function, row);
}

bool sframe_row_at(const struct sframe_section *section, const struct sframe_function *function,
		   uint64_t offset, struct sframe_row *row)
{
	struct sframe_rows rows = sframe_rows_of(section, function);
	bool found = false;

	if (function->repeat_size)
		offset %= function->repeat_size;
	for (struct sframe_row next; sframe_rows_next(&rows, &next) && next.offset <= offset;) {
		*row = next;
		found = true;
	}
	return found;
}
