#include "inspector/types/fast_scan.h"

#include <sys/param.h>

#include "inspector/dwarf/abbreviations.h"

enum {
	VARIES = FORM_SIZE_VARIES,
	PREFETCH_DISTANCE = 2048,
	PREFETCH_STEP = 64,
};

/* What to do with the DIEs of one abbreviation. */
struct plan {
	enum type_kind kind; /* TYPE_NONE unless they are named types */
	int size;            /* of their attributes, or VARIES */
	int sibling_at;      /* the offset there of a 4-byte DW_AT_sibling to follow, or VARIES */
};

struct scanner {
	Dwarf *dwarf;
	const struct unit_header *header;
	struct abbreviations table;
	struct plan *plans;
	struct cursor c;
	size_t prefetched;
};

static void scanner_fini(struct scanner *scanner)
{
	abbreviations_fini(&scanner->table);
	free(scanner->plans);
}

static bool make_plans(struct scanner *scanner, struct error *err)
{
	const struct abbreviation *all = scanner->table.entries.items;
	size_t count = scanner->table.entries.count;
	struct form_sizes sizes = form_sizes_of(&scanner->header->encoding);

	scanner->plans = calloc(count + 1, sizeof *scanner->plans);
	if (!scanner->plans)
		return fail_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		const struct attribute_shape *shapes =
			abbreviations_shapes(&scanner->table, &all[i]);
		int tag = (int)all[i].tag;
		bool holds_types = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
		struct plan plan = { .sibling_at = VARIES };

		for (size_t j = 0; j < all[i].attribute_count; j++) {
			uint64_t form = shapes[j].form;

			if (shapes[j].name == DW_AT_name)
				plan.kind = type_kind_of_tag(tag);
			if (shapes[j].name == DW_AT_sibling && form == DW_FORM_ref4 && !holds_types)
				plan.sibling_at = plan.size;
			plan.size = form_sizes_add(&sizes, plan.size, form);
		}
		scanner->plans[i] = plan;
	}
	return true;
}

static const char *name_at(const struct scanner *scanner, void *address, uint64_t form,
			   uint64_t value)
{
	const char *name = form_string(scanner->header->sections, &scanner->c, form, value);
	Dwarf_Die die;

	return name || !dwarf_die_addr_die(scanner->dwarf, address, &die) ? name : die_name(&die);
}

static void read_type(struct scanner *scanner, const struct abbreviation *entry,
		      struct named_type *named_type)
{
	const struct attribute_shape *shapes = abbreviations_shapes(&scanner->table, entry);

	for (size_t i = 0; i < entry->attribute_count; i++) {
		uint64_t form = shapes[i].form, name = shapes[i].name;
		uint64_t value = form_read(&scanner->c, &scanner->header->encoding, &form);

		if (name == DW_AT_name)
			named_type->name = name_at(scanner, named_type->copy.address, form, value);
		else if (name == DW_AT_declaration || name == DW_AT_signature)
			named_type->is_declaration |= value || form != DW_FORM_flag;
		else
			named_type->copy.outline += outline_term(name, value + shapes[i].constant);
	}
}

/* The CPU does not foresee the jumps to siblings, and would wait for memory at each. */
static void prefetch(struct scanner *scanner)
{
	const struct cursor *c = &scanner->c;
	size_t end = MIN(c->offset + PREFETCH_DISTANCE, c->bytes.size);
	size_t at = MAX(scanner->prefetched, c->offset);

	for (; at < end; at += PREFETCH_STEP)
		__builtin_prefetch(c->bytes.data + at);
	scanner->prefetched = at;
}

bool unit_fast_scan(Dwarf *dwarf, const struct unit_header *header, named_type_visitor *visit,
		    void *context, struct error *err)
{
	SCOPED(scanner_fini)
	struct scanner scanner = { dwarf, header, .c = unit_header_dies(header) };
	struct cursor *c = &scanner.c;

	if (!abbreviations_init(&scanner.table, header, err) || !make_plans(&scanner, err))
		return false;
	while (cursor_remaining(c)) {
		struct named_type named_type = { { (void *)(c->bytes.data + c->offset) } };
		uint64_t code = cursor_uleb(c);

		if (!code)
			continue;

		const struct abbreviation *entry = abbreviations_find(&scanner.table, code);
		if (!entry)
			return cursor_error(c, err, "unknown abbreviation");

		const struct plan *plan = &scanner.plans[entry - scanner.table.entries.items];
		const uint8_t *attributes = c->bytes.data + c->offset;
		named_type.kind = plan->kind;
		if (plan->kind != TYPE_NONE)
			read_type(&scanner, entry, &named_type);
		else if (plan->size != VARIES)
			cursor_bytes(c, (uint64_t)plan->size);
		else
			abbreviations_skip(&scanner.table, entry, &header->encoding, c);
		if (c->failed)
			break;
		if (named_type.name && *named_type.name && !visit(context, &named_type, err))
			return false;
		if (plan->sibling_at != VARIES) {
			uint64_t sibling = header->offset + load_uint(attributes + plan->sibling_at,
								      4, c->big_endian);

			c->failed = sibling < c->offset;
			cursor_seek(c, sibling);
			prefetch(&scanner);
		}
	}
	return !c->failed || cursor_error(c, err, "malformed entry");
}
