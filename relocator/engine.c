/*
 * All relocations of one field are decided together, as a group. Evaluating a group gives its value
 * for the present layout, and how that value depends on the layout: each use of a symbol in a
 * movable section counts +1 or -1 for that section. If the counts cancel, as for a string offset
 * or the distance between two places in one function, the value is final.
 */
#include "relocator/engine.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "elf/relocations.h"
#include "relocator/field.h"
#include "relocator/operands.h"

struct engine {
	const struct elf_image *image;
	const struct arch *arch; /* one with no rules, if we do not know the CPU */
	enum engine_scope scope;
	uint64_t tls_start;
	struct elf_symbols symbols;
	struct operand *operands;
	struct relocation_report *report;
};

struct sort_key {
	uint64_t offset;
	size_t number; /* of the entry in the file */
};

/* The work on one relocation section. */
struct pass {
	struct elf_relocations entries; /* by rising offset */
	const struct elf_section *target;
	bool fields_hold_addends;
	uint32_t offset_type; /* the CPU's usual type for a 32-bit offset, or 0 */
	uint64_t fields_end;  /* where the last field so far ends */
	uint64_t *kept;       /* a bit for each entry of the file */
	/* Both NULL if the file has its entries in order. */
	uint8_t *sorted;
	struct sort_key *order;
};

struct group {
	uint64_t offset;
	struct field field; /* of kind FIELD_NONE until a relocation has an effect */
	uint64_t value;
	uint32_t section; /* the movable section whose address `value` holds `weight` times */
	int64_t weight;
	bool unknowable;  /* depends on a second section, or on a symbol that has none */
	bool reads_field; /* applying it twice would give another value */
	bool wraps;       /* it accumulates in the field, where the ABIs let it wrap around */
	bool unsupported; /* and unsupported_type is the first such type */
	uint32_t unsupported_type;
};

uint64_t engine_tls_start(const struct elf_image *image)
{
	uint64_t start = UINT64_MAX;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].flags & SHF_TLS && image->sections[i].address < start)
			start = image->sections[i].address;
	return start == UINT64_MAX ? 0 : start;
}

/* Pieces of debug sections are joined only when all is resolved; till then each starts at 0. */
static uint64_t start_of(const struct engine *engine, const struct elf_section *section)
{
	return section->flags & SHF_ALLOC || engine->scope == RESOLVE_ALL ? section->address : 0;
}

/* Gives the symbol's address, and notes what it depends on in the group. */
static bool use_symbol(const struct engine *engine, uint32_t index, enum reloc_operation operation,
		       struct group *group, uint64_t *address, struct error *err)
{
	if (index != STN_UNDEF && index >= engine->symbols.count)
		return fail(err, ERR_BAD_INPUT, "symbol %u does not exist", index);

	const struct operand *operand = &engine->operands[index];
	if (operand->kind == OPERAND_BROKEN)
		return fail(err, ERR_BAD_INPUT, "symbol %u is in section %u, which does not exist",
			    index, operand->section);
	*address = operand->value;
	group->unknowable |= operand->kind == OPERAND_ELSEWHERE;
	if (operand->kind != OPERAND_MOVABLE)
		return true;

	const struct elf_section *section = &engine->image->sections[operand->section];
	if (operation == RELOC_SECTION_OFFSET && section->flags & SHF_ALLOC)
		return true;
	*address += start_of(engine, section);
	group->unknowable |= group->weight && group->section != operand->section;
	group->section = operand->section;
	group->weight += operation == RELOC_SUB ? -1 : 1;
	return true;
}

static bool add_to_group(const struct engine *engine, struct pass *pass,
			 const struct elf_relocation *entry, struct group *group, struct error *err)
{
	const struct reloc_rule *rule = arch_rule(engine->arch, entry->type);
	bool first = group->field.kind == FIELD_NONE;
	uint64_t operand;

	if (rule && rule->operation == RELOC_IGNORE)
		return true;
	if (!rule || (!first && rule->field != group->field.kind)) {
		if (!group->unsupported)
			group->unsupported_type = entry->type;
		group->unsupported = true;
		return true;
	}
	if (first) {
		if (!field_locate(pass->target, entry->offset, rule->field,
				  engine->image->big_endian, &group->field))
			return fail(err, ERR_BAD_INPUT,
				    "the relocated field does not fit in the section");
		/* The result would depend on which of the two is applied now, and which later. */
		if (entry->offset < pass->fields_end)
			return fail(err, ERR_BAD_INPUT, "two relocated fields overlap");
		pass->fields_end = entry->offset + group->field.size;
	}

	bool accumulates = rule->operation == RELOC_ADD || rule->operation == RELOC_SUB;
	if (!accumulates && !pass->fields_hold_addends) {
		group->value = 0;
		group->weight = 0;
		group->unknowable = group->reads_field = group->wraps = false;
	} else if (first) {
		group->value = field_read(&group->field);
		group->reads_field = true;
		group->wraps = accumulates;
		if (!accumulates)
			group->value = (uint64_t)sign_extend(group->value, group->field.bits);
	}

	if (!use_symbol(engine, entry->symbol, rule->operation, group, &operand, err))
		return false;
	operand += entry->addend;
	if (rule->operation == RELOC_RELATIVE) {
		operand -= start_of(engine, pass->target) + entry->offset;
		group->unknowable |= section_is_movable(pass->target);
	} else if (rule->operation == RELOC_TLS_OFFSET) {
		operand -= engine->tls_start + engine->arch->tls_bias;
		group->unknowable = true;
	} else if (rule->operation == RELOC_SET && engine->operands[entry->symbol].thread_local) {
		/* Some compilers write a TLS offset as if it were an address. */
		operand -= engine->tls_start;
		group->unknowable = true;
	}
	group->value += rule->operation == RELOC_SUB ? -operand : operand;
	return true;
}

/* As a signed or an unsigned number. Arithmetic wraps around at the size of an address. */
static bool value_fits(const struct engine *engine, const struct group *group)
{
	unsigned bits = group->field.bits, address_bits = 8 * elf_word_size(engine->image);

	if (bits >= address_bits || group->wraps)
		return true;

	int64_t value = sign_extend(group->value, address_bits);
	return !((uint64_t)value >> bits) ||
	       (group->field.kind != FIELD_ULEB && sign_extend((uint64_t)value, bits) == value);
}

static bool note_unsupported(const struct engine *engine, const struct pass *pass,
			     const struct group *group, struct error *err)
{
	char *text = engine->report->first_unsupported;

	if (!*text)
		snprintf(text, sizeof engine->report->first_unsupported,
			 "%.100s+0x%" PRIx64 ": unsupported %s relocation type %u",
			 pass->target->name, group->offset, arch_name_of(engine->image).text,
			 group->unsupported_type);
	return engine->scope == RESOLVE_PORTABLE || fail(err, ERR_UNSUPPORTED, "%s", text);
}

static size_t entry_number(const struct pass *pass, size_t position)
{
	return pass->order ? pass->order[position].number : position;
}

/* Gives a kept field its value in the present layout, if that changes no client's result. */
static void prefill(const struct pass *pass, const struct group *group, size_t first, size_t end)
{
	const struct elf_relocations *entries = &pass->entries;
	unsigned word = elf_word_size(entries->image);

	if (group->reads_field) {
		/* For a lone addition, only the sum of field and addend counts. */
		if (end - first > 1 || group->weight != 1 || !group->wraps ||
		    !entries->has_addends || group->field.bits != 8 * word)
			return;

		uint8_t *entry = entries->section->data + entry_number(pass, first) * 3 * word;
		uint64_t sum = elf_relocation_at(entries, first).addend + field_read(&group->field);
		store_uint(entry + (size_t)2 * word, word, entries->big_endian, sum - group->value);
	}
	field_write(&group->field, group->value);
}

/* Applies or keeps the group of entries at positions `first` up to `end`. */
static bool settle_group(const struct engine *engine, const struct pass *pass,
			 const struct group *group, size_t first, size_t end, struct error *err)
{
	struct relocation_counts *counts = &engine->report->counts;

	if (group->unsupported) {
		if (!note_unsupported(engine, pass, group, err))
			return false;
		counts->unsupported += end - first;
	} else if (engine->scope == RESOLVE_ALL || !(group->weight || group->unknowable)) {
		if (group->field.kind != FIELD_NONE) {
			if (!value_fits(engine, group))
				return fail(err, ERR_BAD_INPUT,
					    "%s+0x%" PRIx64 ": value 0x%" PRIx64
					    " does not fit in %u bits",
					    pass->target->name, group->offset, group->value,
					    group->field.bits);
			field_write(&group->field, group->value);
		}
		counts->resolved += end - first;
		return true;
	} else {
		if (engine->arch->prefill)
			prefill(pass, group, first, end);
		counts->kept += end - first;
	}
	for (size_t position = first; position < end; position++) {
		size_t number = entry_number(pass, position);

		pass->kept[number / 64] |= UINT64_C(1) << number % 64;
	}
	return true;
}

/*
 * Nine relocations in ten are a 32-bit offset into another debug section, alone on its field. This
 * applies a run of those, from `position`, and returns the first position that needs more thought.
 * It always leaves the last entry.
 */
static size_t settle_offsets(const struct engine *engine, struct pass *pass, size_t position)
{
	/* Copies, since the compiler must assume that a write to a field changes anything else. */
	const struct elf_relocations entries = pass->entries;
	const struct operand *operands = engine->operands;
	const struct elf_section target = *pass->target;
	const size_t symbol_count = engine->symbols.count, start = position;
	const uint32_t offset_type = pass->offset_type;
	const bool fields_hold_addends = pass->fields_hold_addends, big = entries.big_endian;
	uint64_t fields_end = pass->fields_end;

	for (; position + 1 < entries.count; position++) {
		struct elf_relocation entry = elf_relocation_at(&entries, position);

		if (entry.type != offset_type || entry.symbol >= symbol_count ||
		    operands[entry.symbol].kind != OPERAND_FIXED || entry.offset < fields_end ||
		    !range_fits(entry.offset, 4, target.size) ||
		    entry.offset == elf_relocation_offset_at(&entries, position + 1))
			break;

		uint8_t *field = target.data + entry.offset;
		uint64_t value = operands[entry.symbol].value + entry.addend +
				 (fields_hold_addends ? load_uint(field, 4, big) : 0);
		if (value > UINT32_MAX)
			break;
		store_uint(field, 4, big, value);
		fields_end = entry.offset + 4;
	}
	pass->fields_end = fields_end;
	engine->report->counts.resolved += position - start;
	return position;
}

static bool settle_all(const struct engine *engine, struct pass *pass, struct error *err)
{
	for (size_t position = 0; position < pass->entries.count;) {
		if (pass->offset_type)
			position = settle_offsets(engine, pass, position);

		struct group group = { .offset =
					       elf_relocation_offset_at(&pass->entries, position) };
		size_t first = position;
		do {
			struct elf_relocation entry = elf_relocation_at(&pass->entries, position);

			if (!add_to_group(engine, pass, &entry, &group, err))
				return fail_within(err, "%s+0x%" PRIx64, pass->target->name,
						   entry.offset);
		} while (++position < pass->entries.count &&
			 elf_relocation_offset_at(&pass->entries, position) == group.offset);
		if (!settle_group(engine, pass, &group, first, position, err))
			return false;
	}
	return true;
}

/* Entries of one field stay in file order, which is the order in which they apply. */
static int compare_keys(const void *left, const void *right)
{
	const struct sort_key *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?: COMPARE(a->number, b->number);
}

static bool is_sorted(const struct elf_relocations *entries)
{
	uint64_t previous = 0;

	for (size_t i = 0; i < entries->count; i++) {
		uint64_t offset = elf_relocation_offset_at(entries, i);

		if (offset < previous)
			return false;
		previous = offset;
	}
	return true;
}

/* Sorts a copy: what stays in the file keeps its order, which some linkers and readers rely on. */
static bool sort_entries(struct pass *pass, struct error *err)
{
	struct elf_relocations *entries = &pass->entries;

	if (is_sorted(entries))
		return true;
	pass->order = calloc(entries->count, sizeof *pass->order);
	pass->sorted = calloc(entries->count, entries->entry_size);
	if (!pass->order || !pass->sorted)
		return fail_no_memory(err);
	for (size_t i = 0; i < entries->count; i++)
		pass->order[i] = (struct sort_key){ elf_relocation_offset_at(entries, i), i };
	qsort(pass->order, entries->count, sizeof *pass->order, compare_keys);
	for (size_t i = 0; i < entries->count; i++)
		memcpy(pass->sorted + i * entries->entry_size,
		       entries->data + pass->order[i].number * entries->entry_size,
		       entries->entry_size);
	entries->data = pass->sorted;
	return true;
}

static void drop_resolved(const struct pass *pass, struct elf_section *section)
{
	size_t entry_size = pass->entries.entry_size, size = 0;

	for (size_t word = 0; word * 64 < pass->entries.count; word++)
		for (uint64_t bits = pass->kept[word]; bits; bits &= bits - 1) {
			size_t number = word * 64 + (size_t)__builtin_ctzll(bits);

			memmove(section->data + size, section->data + number * entry_size,
				entry_size);
			size += entry_size;
		}
	section->size = size;
}

static void pass_fini(struct pass *pass)
{
	free(pass->order);
	free(pass->sorted);
	free(pass->kept);
}

static uint32_t offset_type_of(const struct arch *arch)
{
	for (size_t i = 0; i < arch->rule_count; i++)
		if (arch->rules[i].operation == RELOC_SET && arch->rules[i].field == FIELD_32)
			return arch->rules[i].type;
	return 0;
}

/* Applies the entries of `section` to the pass's target, and notes which of them must stay. */
static bool run_pass(const struct engine *engine, const struct elf_section *section,
		     struct pass *pass, struct error *err)
{
	const struct elf_image *image = engine->image;

	if (!elf_relocations_open(image, section, &pass->entries, err))
		return false;
	if (!engine->symbols.table ||
	    section->link != (uint32_t)(engine->symbols.table - image->sections))
		return fail(err, ERR_BAD_INPUT, "%s: section %u is not the symbol table",
			    section->name, section->link);
	pass->fields_hold_addends = !pass->entries.has_addends || engine->arch->fields_hold_addends;
	pass->offset_type = offset_type_of(engine->arch);
	pass->kept = calloc(pass->entries.count / 64 + 1, sizeof *pass->kept);
	if (!pass->kept)
		return fail_no_memory(err);
	return sort_entries(pass, err) && settle_all(engine, pass, err);
}

static void engine_fini(struct engine *engine)
{
	free(engine->operands);
}

static bool engine_init(struct engine *engine, const struct elf_image *image,
			enum engine_scope scope, struct relocation_report *report,
			struct error *err)
{
	*engine = (struct engine){
		.image = image,
		.arch = arch_find(image->machine),
		.scope = scope,
		.tls_start = engine_tls_start(image),
		.report = report,
	};
	return elf_symbols_find_unchecked(image, SHT_SYMTAB, &engine->symbols, err) &&
	       operands_new(&engine->symbols, engine->arch, &engine->operands, err);
}

/* Whether a section of a type that we do not know is tied to a debug section as relocations are. */
static bool is_unknown_table(const struct elf_image *image, const struct elf_section *section)
{
	bool uses_symbols = section->link < image->section_count &&
			    image->sections[section->link].type == SHT_SYMTAB;

	return section->type > SHT_SYMTAB_SHNDX && !elf_section_is_relocations(section) &&
	       (uses_symbols || section->flags & SHF_INFO_LINK) &&
	       section->info < image->section_count &&
	       elf_section_is_debug(&image->sections[section->info]);
}

static bool note_unknown_table(const struct engine *engine, const struct elf_section *section,
			       struct error *err)
{
	char *text = engine->report->first_unsupported;

	engine->report->counts.unsupported +=
		section->entry_size ? MAX(section->size / section->entry_size, 1) : 1;
	if (!*text)
		snprintf(text, sizeof engine->report->first_unsupported,
			 "%.80s: unsupported relocation section %.80s, of type 0x%x",
			 engine->image->sections[section->info].name, section->name, section->type);
	return engine->scope == RESOLVE_PORTABLE || fail(err, ERR_UNSUPPORTED, "%s", text);
}

bool engine_run(struct elf_image *image, enum engine_scope scope, struct relocation_report *report,
		struct error *err)
{
	SCOPED(engine_fini) struct engine engine = { 0 };

	if (!engine_init(&engine, image, scope, report, err))
		return false;
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (section->size && is_unknown_table(image, section) &&
		    !note_unknown_table(&engine, section, err))
			return false;
		if (!section->size || !elf_relocates_debug(image, section))
			continue;

		SCOPED(pass_fini) struct pass pass = { .target = &image->sections[section->info] };
		if (!run_pass(&engine, section, &pass, err))
			return false;
		drop_resolved(&pass, section);
	}
	return true;
}

bool engine_relocate_copy(const struct elf_image *image, const struct elf_section *section,
			  struct buffer *copy, struct error *err)
{
	const struct elf_section *entries = elf_find_relocations(image, section);
	struct bytes bytes = elf_section_bytes(section);
	struct relocation_report report = { 0 };
	struct elf_section target = *section;
	SCOPED(engine_fini) struct engine engine = { 0 };
	SCOPED(pass_fini) struct pass pass = { .target = &target };

	buffer_append(copy, bytes.data, bytes.size);
	target.data = copy->data;
	target.size = copy->size;
	return buffer_check(copy, err) &&
	       (!entries || (engine_init(&engine, image, RESOLVE_ALL, &report, err) &&
			     run_pass(&engine, entries, &pass, err)));
}
