/*
 * A table of the distinct rules, a table of runs, and the blocks. A run is up to RUN_LENGTH rows,
 * each of which is its distance from the one before and the number of its rule.
 */
#include "inspector/unwind/packed_rules.h"

enum {
	RUN_LENGTH = 256
};

/* Offsets count from INT32_MIN, so that small ones of both signs lie close together. */
struct packed_rule {
	uint64_t form; /* the table, the kind and the signal */
	uint64_t cfa_base, cfa_offset, cfa_addend, fp_base, fp_offset, ra_base, ra_offset;
};

struct rule_start {
	uint64_t address, rule;
};

struct run {
	uint64_t address, offset;
};

static uint64_t pack_offset(int32_t offset)
{
	return (uint64_t)((int64_t)offset - INT32_MIN);
}

static int32_t unpack_offset(uint64_t cell)
{
	return (int32_t)((int64_t)(uint32_t)cell + INT32_MIN);
}

static uint64_t pack_base(const struct rule_value *value)
{
	return 2U * value->base + value->indirect;
}

static struct rule_value unpack_value(uint64_t base, uint64_t offset)
{
	return (struct rule_value){ (uint8_t)(base / 2), base % 2, unpack_offset(offset) };
}

void rule_packer_fini(struct rule_packer *packer)
{
	array_fini(&packer->rules);
	key_map_fini(&packer->by_hash);
	array_fini(&packer->starts);
}

static bool number_rule(struct rule_packer *packer, const struct kernel_rule *rule,
			uint64_t *number, struct error *err)
{
	struct packed_rule packed = {
		(rule->table * FRAME_KIND_COUNT + rule->kind) * 2U + rule->signal,
		pack_base(&rule->cfa),
		pack_offset(rule->cfa.offset),
		pack_offset(rule->cfa_addend),
		pack_base(&rule->fp),
		pack_offset(rule->fp.offset),
		pack_base(&rule->ra),
		pack_offset(rule->ra.offset),
	};
	uint64_t hash = hash_bytes(0, BYTES_OF(packed));
	const uint64_t *known = key_map_find(&packer->by_hash, hash);

	if (known && memcmp(&packer->rules.items[*known], &packed, sizeof packed) == 0) {
		*number = *known;
		return true;
	}
	*number = packer->rules.count;
	return array_add(&packer->rules, err, packed) &&
	       key_map_put(&packer->by_hash, hash, *number, err);
}

bool rule_packer_add(struct rule_packer *packer, uint64_t address, const struct kernel_rule *rule,
		     struct error *err)
{
	const struct rule_start *starts = packer->starts.items;
	size_t *count = &packer->starts.count;
	uint64_t number;

	if (!number_rule(packer, rule, &number, err))
		return false;
	if (*count && starts[*count - 1].address == address)
		--*count;
	return (*count && starts[*count - 1].rule == number) ||
	       array_add(&packer->starts, err, (struct rule_start){ address, number });
}

void rule_packer_write(const struct rule_packer *packer, ZSTD_CCtx *zstd, struct buffer *out)
{
	AUTO_ARRAY ARRAY(struct run) runs = { 0 };
	AUTO_BUFFER struct buffer rows = { 0 };
	uint64_t last = 0;

	ARRAY_FOREACH(start, &packer->starts) {
		if ((start - packer->starts.items) % RUN_LENGTH == 0) {
			array_push(&runs, (struct run){ start->address, rows.size });
			last = start->address;
		}
		buffer_append_uleb(&rows, start->address - last);
		buffer_append_uleb(&rows, start->rule);
		last = start->address;
	}
	packed_table_write_array(&packer->rules, out);
	packed_table_write_array(&runs, out);
	packed_blocks_write(&rows, zstd, out);
}

bool packed_rules_open(struct packed_rules *packed, struct cursor *c, ZSTD_DCtx *zstd,
		       struct error *err)
{
	packed_table_open(&packed->rules, c, sizeof(struct packed_rule));
	packed_table_open(&packed->runs, c, sizeof(struct run));
	return packed_blocks_open(&packed->rows, c, zstd, err);
}

void packed_rules_fini(struct packed_rules *packed)
{
	packed_blocks_fini(&packed->rows);
}

static bool unpack_rule(const struct packed_table *rules, uint64_t number, struct kernel_rule *rule)
{
#define CELL(field) PACKED_FIELD(rules, number, struct packed_rule, field)
	if (number >= rules->count || CELL(form) / 2 / FRAME_KIND_COUNT >= TABLE_COUNT)
		return false;
	*rule = (struct kernel_rule){
		(enum rule_table)(CELL(form) / 2 / FRAME_KIND_COUNT),
		(enum frame_kind)(CELL(form) / 2 % FRAME_KIND_COUNT),
		CELL(form) % 2,
		unpack_value(CELL(cfa_base), CELL(cfa_offset)),
		unpack_value(CELL(fp_base), CELL(fp_offset)),
		unpack_value(CELL(ra_base), CELL(ra_offset)),
		unpack_offset(CELL(cfa_addend)),
	};
	return true;
#undef CELL
}

bool packed_rules_find(struct packed_rules *packed, uint64_t address, struct kernel_rule *rule)
{
	const struct packed_table *runs = &packed->runs;
	uint32_t next = packed_table_count_up_to(runs, address);

	if (!next)
		return true;

	uint64_t at = PACKED_FIELD(runs, next - 1, struct run, address);
	uint64_t start = PACKED_FIELD(runs, next - 1, struct run, offset);
	uint64_t end = next < runs->count ? PACKED_FIELD(runs, next, struct run, offset)
					  : packed->rows.size;
	const uint8_t *rows = packed_blocks_read(&packed->rows, start, end - start);
	if (!rows)
		return false;

	struct cursor c = cursor_over("rules", BYTES(rows, end - start), false);
	uint64_t number = UINT64_MAX;
	for (unsigned i = 0; i < RUN_LENGTH && cursor_remaining(&c); i++) {
		at += cursor_uleb(&c);
		if (at > address)
			break;
		number = cursor_uleb(&c);
	}
	return !c.failed && unpack_rule(&packed->rules, number, rule);
}
