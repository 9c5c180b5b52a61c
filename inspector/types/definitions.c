#include "inspector/types/definitions.h"

#include "inspector/dwarf/units.h"
#include "inspector/types/index.h"

struct collector {
	struct type_index *index;
	struct definitions *definitions;
	struct buffer qualified;
};

const struct elf_section *definition_section(const struct elf_image *image, uint64_t address)
{
	const struct elf_section *ending_there = NULL;

	for (uint32_t i = 0; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if ((section->flags & (SHF_ALLOC | SHF_TLS)) != SHF_ALLOC ||
		    address < section->address)
			continue;
		if (address - section->address < section->size)
			return section;
		/* Where a variable of no size may be. */
		if (address - section->address == section->size)
			ending_there = section;
	}
	return ending_there;
}

/* A linker leaves the DWARF of what it discards, at address 0, 1, -1 or -2. */
static bool is_discarded(const struct elf_image *image, uint64_t address)
{
	uint64_t top = image->is64 ? UINT64_MAX : UINT32_MAX;

	return (address <= 1 || address >= top - 1) && !definition_section(image, address);
}

static bool locate_function(struct definition *function)
{
	Dwarf_Addr base, start, end;
	bool found = false;

	if (!dwarf_hasattr(&function->die, DW_AT_low_pc) &&
	    !dwarf_hasattr(&function->die, DW_AT_ranges))
		return false;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(&function->die, at, &base, &start, &end)) > 0;) {
		if (!found)
			function->address = start;
		function->size += end > start ? end - start : 0;
		found = true;
	}
	return found;
}

static bool read_address(Dwarf_Attribute *location, Dwarf_Op *step, uint64_t *address)
{
	Dwarf_Attribute indexed;

	*address = step->number;
	return step->atom == DW_OP_addr ||
	       ((step->atom == DW_OP_addrx || step->atom == DW_OP_GNU_addr_index) &&
		dwarf_getlocation_attr(location, step, &indexed) == 0 &&
		dwarf_formaddr(&indexed, address) == 0);
}

static bool locate_variable(struct definition *variable)
{
	static const uint8_t openings[] = { DW_OP_addr,    DW_OP_addrx,   DW_OP_GNU_addr_index,
					    DW_OP_const4u, DW_OP_const8u, DW_OP_constx };
	Dwarf_Attribute location;
	Dwarf_Block program;
	Dwarf_Op *steps;
	size_t count;

	/* libdw keeps each program that it decodes, so those of automatic variables are spared. */
	if (!dwarf_hasattr(&variable->die, DW_AT_location) ||
	    dwarf_formblock(dwarf_attr(&variable->die, DW_AT_location, &location), &program) != 0 ||
	    !program.length || !memchr(openings, program.data[0], sizeof openings) ||
	    dwarf_getlocation(&location, &steps, &count) != 0 || !count || count > 2)
		return false;

	uint8_t last = steps[count - 1].atom;
	variable->per_thread = last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
	if (variable->per_thread)
		return true;
	if (!read_address(&location, steps, &variable->address))
		return false;
	/* LLVM merges small variables into one. */
	if (last == DW_OP_plus_uconst)
		variable->address += steps[count - 1].number;
	return count == 1 || last == DW_OP_plus_uconst;
}

static bool note_definition(void *context, const struct walk_step *step, struct error *err)
{
	struct collector *collector = context;
	struct definition found = { *step->die };
	bool is_function = step->tag == DW_TAG_subprogram;

	if (is_function ? !locate_function(&found)
			: step->tag != DW_TAG_variable || !locate_variable(&found))
		return true;
	if (!found.per_thread && is_discarded(&collector->index->subject->image, found.address))
		return true;
	if (!scopes_name(&collector->index->scopes, step->die, &collector->qualified, &found.name,
			 err))
		return false;
	if (!found.name)
		return true;

	struct definition *slot = buffer_extend(is_function ? &collector->definitions->functions
							    : &collector->definitions->variables,
						sizeof *slot);
	if (!slot)
		return fail_no_memory(err);
	found.owns_name = collector->qualified.size;
	if (found.owns_name)
		found.name = strdup(found.name);
	*slot = found;
	return found.name || fail_no_memory(err);
}

static int by_name(const void *left, const void *right)
{
	const struct definition *a = left, *b = right;

	return strcmp(a->name, b->name) ?: (a->address > b->address) - (a->address < b->address);
}

static void definition_fini(struct definition *definition)
{
	if (definition->owns_name)
		free((char *)definition->name);
}

/* Each unit that uses a C++ inline function describes the one copy that the linker kept. */
static void sort_distinct(struct buffer *list)
{
	struct definition *all = BUFFER_ITEMS(list, struct definition);
	size_t count = BUFFER_COUNT(list, struct definition), kept = 1;

	if (!count)
		return;
	qsort(all, count, sizeof *all, by_name);
	for (size_t i = 1; i < count; i++)
		if (all[i].per_thread || by_name(&all[kept - 1], &all[i]) != 0)
			all[kept++] = all[i];
		else
			definition_fini(&all[i]);
	buffer_truncate(list, kept * sizeof *all);
}

static void list_fini(struct buffer *list)
{
	for (size_t i = 0; i < BUFFER_COUNT(list, struct definition); i++)
		definition_fini(&BUFFER_ITEMS(list, struct definition)[i]);
	buffer_fini(list);
}

static void definitions_free(void *attachment)
{
	struct definitions *definitions = attachment;

	list_fini(&definitions->functions);
	list_fini(&definitions->variables);
	free(definitions);
}
DEFINE_AUTO_FREE(struct definitions, definitions_free)

static bool definitions_build(struct subject *subject, struct catalog *catalog, void **out,
			      struct error *err)
{
	AUTO(definitions_free) struct definitions *definitions = calloc(1, sizeof *definitions);
	struct collector collector = { .definitions = definitions };

	if (!definitions)
		return fail_no_memory(err);

	bool done =
		type_index_of(subject, catalog, &collector.index, err) &&
		units_walk(&collector.index->units, WALK_LOCALS, note_definition, &collector, err);
	buffer_fini(&collector.qualified);
	if (!done)
		return false;
	sort_distinct(&definitions->functions);
	sort_distinct(&definitions->variables);
	*out = TAKE(definitions);
	return true;
}

bool definitions_of(struct subject *subject, struct catalog *catalog,
		    const struct definitions **out, struct error *err)
{
	static const struct attachment_type type = { definitions_build, definitions_free };

	return subject_attachment(subject, &type, catalog, (void **)out, err);
}
