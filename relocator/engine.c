/*
 * All relocations of one field are decided together, as a group. Evaluating a group gives its value
 * for the present layout, and how that value depends on the layout: each use of a symbol in an
 * allocated section counts +1 or -1 for that section. If the counts cancel, as for a string offset
 * or the distance between two places in one function, the value is final.
 */
#include "relocator/engine.h"

#include <inttypes.h>
#include <stdio.h>

#include "relocator/arch.h"
#include "relocator/elf_relocations.h"
#include "relocator/elf_symbols.h"
#include "relocator/field.h"

struct engine {
	const struct elf_image *image;
	const struct arch *arch;
	enum engine_scope scope;
	uint64_t tls_start;
	struct elf_symbols symbols;
	struct relocation_report *report;
};

/* The work on one relocation section. */
struct pass {
	struct elf_relocations entries;
	const struct elf_section *target;
	uint32_t
		*order; /* entry numbers by rising offset; NULL if they are in that order already */
	uint64_t *kept; /* a bit for each entry */
};

struct group {
	uint64_t offset;
	struct field field; /* of kind FIELD_NONE until a relocation has an effect */
	uint64_t value;
	uint32_t section; /* the allocated section whose address `value` holds `weight` times */
	int64_t weight;
	bool unknowable;  /* depends on a second section, or on a symbol that has none */
	bool reads_field; /* applying it twice would give another value */
	bool unsupported; /* and unsupported_type is the first such type */
	uint32_t unsupported_type;
};

bool engine_handles(const struct elf_image *image, const struct elf_section *section)
{
	return elf_section_is_relocations(section) && !(section->flags & SHF_ALLOC) &&
	       section->info < image->section_count &&
	       elf_section_is_debug(&image->sections[section->info]);
}

uint64_t engine_tls_start(const struct elf_image *image)
{
	uint64_t start = UINT64_MAX;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].flags & SHF_TLS && image->sections[i].address < start)
			start = image->sections[i].address;
	return start == UINT64_MAX ? 0 : start;
}

/* Gives the symbol's address, and notes what it depends on in the group. */
static bool use_symbol(const struct engine *engine, uint32_t index, enum reloc_operation operation,
		       struct group *group, uint64_t *address, struct error *err)
{
	*address = 0;
	if (index == STN_UNDEF)
		return true;
	if (index >= engine->symbols.count)
		return fail(err, ERR_BAD_INPUT, "symbol %u does not exist", index);

	struct elf_symbol symbol = elf_symbol_at(&engine->symbols, index);
	if (symbol.section == SHN_UNDEF || symbol.section == ELF_SECTION_COMMON) {
		group->unknowable = true;
		return true;
	}
	*address = symbol.value;
	if (symbol.section == ELF_SECTION_ABSOLUTE)
		return true;
	if (symbol.section >= engine->image->section_count)
		return fail(err, ERR_BAD_INPUT, "symbol %u is in section %u, which does not exist",
			    index, symbol.section);

	const struct elf_section *section = &engine->image->sections[symbol.section];
	if (operation == RELOC_SECTION_OFFSET)
		return true;
	*address += section->address;
	if (symbol.other & engine->arch->odd_address_mark)
		*address |= 1;
	if (section->flags & SHF_ALLOC) {
		group->unknowable |= group->weight && group->section != symbol.section;
		group->section = symbol.section;
		group->weight += operation == RELOC_SUB ? -1 : 1;
	}
	return true;
}

static bool add_to_group(const struct engine *engine, const struct pass *pass,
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
	if (first && !field_locate(pass->target, entry->offset, rule->field,
				   engine->image->big_endian, &group->field))
		return fail(err, ERR_BAD_INPUT, "the relocated field does not fit in the section");

	if (pass->entries.has_addends && !engine->arch->fields_hold_addends &&
	    rule->operation != RELOC_ADD && rule->operation != RELOC_SUB) {
		*group = (struct group){
			.offset = group->offset,
			.field = group->field,
			.unsupported = group->unsupported,
			.unsupported_type = group->unsupported_type,
		};
	} else if (first) {
		group->value = field_read(&group->field);
		group->reads_field = true;
	}

	if (!use_symbol(engine, entry->symbol, rule->operation, group, &operand, err))
		return false;
	operand += entry->addend;
	if (rule->operation == RELOC_RELATIVE)
		operand -= pass->target->address + entry->offset;
	if (rule->operation == RELOC_TLS_OFFSET) {
		operand -= engine->tls_start + engine->arch->tls_bias;
		group->unknowable = true;
	}
	group->value += rule->operation == RELOC_SUB ? -operand : operand;
	return true;
}

/* A field that adds to itself wraps around by design, and so do 32-bit addresses. */
static bool value_fits(const struct engine *engine, const struct group *group)
{
	unsigned bits = group->field.bits;

	if (bits >= 8 * elf_word_size(engine->image) || group->reads_field)
		return true;
	return !(group->value >> bits) ||
	       (group->field.kind != FIELD_ULEB &&
		(uint64_t)sign_extend(group->value, bits) == group->value);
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
	return pass->order ? pass->order[position] : position;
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
		if (engine->arch->prefill && !group->reads_field)
			field_write(&group->field, group->value);
		counts->kept += end - first;
	}
	for (size_t position = first; position < end; position++) {
		size_t number = entry_number(pass, position);

		pass->kept[number / 64] |= UINT64_C(1) << number % 64;
	}
	return true;
}

static bool settle_all(const struct engine *engine, const struct pass *pass, struct error *err)
{
	struct group group = { 0 };
	size_t first = 0;

	for (size_t position = 0; position < pass->entries.count; position++) {
		struct elf_relocation entry =
			elf_relocation_at(&pass->entries, entry_number(pass, position));

		if (entry.offset != group.offset) {
			if (!settle_group(engine, pass, &group, first, position, err))
				return false;
			group = (struct group){ .offset = entry.offset };
			first = position;
		}
		if (!add_to_group(engine, pass, &entry, &group, err))
			return fail_within(err, "%s+0x%" PRIx64, pass->target->name, entry.offset);
	}
	return settle_group(engine, pass, &group, first, pass->entries.count, err);
}

/* Entries of one field stay in file order, which is the order in which they apply. */
static int compare_entries(const void *left, const void *right, void *entries)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	uint64_t a_offset = elf_relocation_at(entries, a).offset;
	uint64_t b_offset = elf_relocation_at(entries, b).offset;

	if (a_offset != b_offset)
		return a_offset < b_offset ? -1 : 1;
	return (a > b) - (a < b);
}

static bool is_sorted(const struct elf_relocations *entries)
{
	uint64_t previous = 0;

	for (size_t i = 0; i < entries->count; i++) {
		uint64_t offset = elf_relocation_at(entries, i).offset;

		if (offset < previous)
			return false;
		previous = offset;
	}
	return true;
}

static bool sort_entries(struct pass *pass, struct error *err)
{
	if (is_sorted(&pass->entries))
		return true;
	if (pass->entries.count > UINT32_MAX)
		return fail(err, ERR_UNSUPPORTED, "%s: too many relocations", pass->target->name);
	pass->order = calloc(pass->entries.count, sizeof *pass->order);
	if (!pass->order)
		return fail_no_memory(err);
	for (size_t i = 0; i < pass->entries.count; i++)
		pass->order[i] = (uint32_t)i;
	qsort_r(pass->order, pass->entries.count, sizeof *pass->order, compare_entries,
		&pass->entries);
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
	free(pass->kept);
}

static bool run_pass(struct engine *engine, struct elf_section *section, struct error *err)
{
	const struct elf_image *image = engine->image;
	SCOPED(pass_fini) struct pass pass = { .target = &image->sections[section->info] };

	if (!elf_relocations_open(image, section, &pass.entries, err))
		return false;
	if (!engine->symbols.table ||
	    section->link != (uint32_t)(engine->symbols.table - image->sections))
		return fail(err, ERR_BAD_INPUT, "%s: section %u is not the symbol table",
			    section->name, section->link);
	pass.kept = calloc(pass.entries.count / 64 + 1, sizeof *pass.kept);
	if (!pass.kept)
		return fail_no_memory(err);
	if (!sort_entries(&pass, err) || !settle_all(engine, &pass, err))
		return false;
	drop_resolved(&pass, section);
	return true;
}

bool engine_run(struct elf_image *image, enum engine_scope scope, struct relocation_report *report,
		struct error *err)
{
	struct engine engine = {
		.image = image,
		.arch = arch_find(image->machine),
		.scope = scope,
		.tls_start = engine_tls_start(image),
		.report = report,
	};

	if (!elf_symbols_find(image, SHT_SYMTAB, &engine.symbols, err))
		return false;
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		if (section->size && engine_handles(image, section) &&
		    !run_pass(&engine, section, err))
			return false;
	}
	return true;
}
