#include "inspector/addresses/source/line_table.h"

struct row {
	uint64_t address;
	struct source_position position;
};

/* Rows whose addresses rise. */
struct sequence {
	size_t first, count;
};

/* The state machine of DWARF 5, section 6.2, less the registers that say nothing of position. */
struct machine {
	struct line_table *table;
	uint64_t code_start;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts;
	struct row state;
	size_t first_row; /* of the open sequence */
	bool discarded;   /* the linker dropped the code of the open sequence */
};

static const struct row initial_state = { .position = { .file = 1, .line = 1 } };

static void close_sequence(struct machine *m, uint64_t end)
{
	struct line_table *table = m->table;
	struct sequence sequence = { m->first_row, table->rows.count - m->first_row };

	if (!sequence.count)
		return;
	range_map_add(&table->by_address, table->rows.items[sequence.first].address, end,
		      table->sequences.count);
	array_push(&table->sequences, sequence);
	m->first_row = table->rows.count;
}

static void emit_row(struct machine *m)
{
	size_t count = m->table->rows.count;
	struct row *last = count > m->first_row ? &m->table->rows.items[count - 1] : NULL;

	if (m->discarded)
		return;
	if (last && last->address == m->state.address) {
		*last = m->state;
		return;
	}
	if (last && last->address > m->state.address)
		close_sequence(m, last->address);
	array_push(&m->table->rows, m->state);
}

static void run_extended(struct machine *m, struct cursor *c)
{
	uint64_t size = cursor_uleb(c);
	const uint8_t *operation = cursor_bytes(c, size);

	if (!operation || !size)
		return;
	if (*operation == DW_LNE_end_sequence) {
		close_sequence(m, m->state.address);
		m->state = initial_state;
		m->discarded = false;
	} else if (*operation == DW_LNE_set_address && size >= 2 && size <= 9) {
		unsigned width = (unsigned)size - 1;

		m->state.address = load_uint(operation + 1, width, c->big_endian);
		m->discarded = m->state.address < m->code_start ||
			       sign_extend(m->state.address, 8 * width) == -1;
	}
}

static void advance(struct machine *m, uint64_t instructions)
{
	m->state.address += instructions * m->instruction_size;
}

static void run_standard(struct machine *m, struct cursor *c, uint8_t opcode)
{
	struct source_position *position = &m->state.position;

	switch (opcode) {
	case DW_LNS_copy:
		emit_row(m);
		break;
	case DW_LNS_advance_pc:
		advance(m, cursor_uleb(c));
		break;
	case DW_LNS_advance_line:
		position->line += (uint32_t)cursor_leb128(c, true);
		break;
	case DW_LNS_set_file:
		position->file = (uint32_t)cursor_uleb(c);
		break;
	case DW_LNS_set_column:
		position->column = (uint32_t)cursor_uleb(c);
		break;
	case DW_LNS_const_add_pc:
		advance(m, (255U - m->opcode_base) / m->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		m->state.address += cursor_u16(c);
		break;
	default:
		for (unsigned i = 0; i < m->operand_counts[opcode - 1]; i++)
			cursor_uleb(c);
	}
}

static void run_program(struct machine *m, struct cursor *c)
{
	while (cursor_remaining(c)) {
		uint8_t opcode = cursor_u8(c);

		if (opcode >= m->opcode_base) {
			unsigned step = opcode - m->opcode_base;

			advance(m, step / m->line_range);
			m->state.position.line += (uint32_t)m->line_base + step % m->line_range;
			emit_row(m);
		} else if (opcode) {
			run_standard(m, c, opcode);
		} else {
			run_extended(m, c);
		}
	}
}

/* Leaves `c` at the program. */
static bool read_header(struct machine *m, struct cursor *c, const struct unit_header *unit,
			struct error *err)
{
	struct encoding encoding = unit->encoding;

	cursor_seek(c, unit->line_offset);
	cursor_enter_unit(c, &encoding.offset_size);
	encoding.version = cursor_u16(c);
	if (!c->failed && (encoding.version < 2 || encoding.version > 5))
		return cursor_error(c, err, "a line table of an unknown version");
	if (encoding.version >= 5)
		cursor_u16(c); /* the sizes of an address and a segment selector */

	uint64_t header_size = cursor_uint(c, encoding.offset_size);
	struct cursor header = *c;
	cursor_bytes(c, header_size);
	header.bytes.size = c->offset;
	m->instruction_size = cursor_u8(&header);
	if (encoding.version >= 4)
		cursor_u8(&header); /* operations per instruction: 1 on every CPU that runs Linux */
	cursor_u8(&header);         /* default_is_stmt */
	m->line_base = (int8_t)cursor_u8(&header);
	m->line_range = cursor_u8(&header);
	m->opcode_base = cursor_u8(&header);
	m->operand_counts = cursor_bytes(&header, m->opcode_base - UINT64_C(1));
	if (header.failed || !m->line_range)
		return cursor_error(&header, err, "malformed header of a line table");
	return line_files_init(&m->table->files, &header, &encoding, unit, err);
}

bool line_table_init(struct line_table *table, const struct unit_header *unit, struct error *err)
{
	struct machine machine = { table, unit->sections->code_start, .state = initial_state };
	struct cursor c = unit->sections->line;

	*table = (struct line_table){ 0 };
	if (!unit->has_lines)
		return true;
	if (!read_header(&machine, &c, unit, err))
		return false;
	run_program(&machine, &c);
	if (c.failed)
		return cursor_error(&c, err, "truncated line program");
	return array_check(&table->rows, err) && array_check(&table->sequences, err) &&
	       range_map_seal(&table->by_address, err);
}

bool line_table_init_files(struct line_table *table, const struct unit_header *unit,
			   struct error *err)
{
	struct machine machine = { table };
	struct cursor c = unit->sections->line;

	*table = (struct line_table){ 0 };
	return !unit->has_lines || read_header(&machine, &c, unit, err);
}

void line_table_fini(struct line_table *table)
{
	line_files_fini(&table->files);
	array_fini(&table->rows);
	array_fini(&table->sequences);
	range_map_fini(&table->by_address);
}

const struct source_position *line_table_find(const struct line_table *table, uint64_t address,
					      uint64_t *until)
{
	size_t index;

	if (!range_map_find_until(&table->by_address, address, &index, until))
		return NULL;

	const struct sequence *sequence = &table->sequences.items[index];
	const struct row *rows = table->rows.items + sequence->first;
	size_t started = count_up_to(address, rows, sequence->count, sizeof *rows);

	if (started < sequence->count && rows[started].address < *until)
		*until = rows[started].address;
	return &rows[started - 1].position;
}
