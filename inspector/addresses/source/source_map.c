#include "inspector/addresses/source/source_map.h"

#include <sys/param.h>

#include "inspector/dwarf/die.h"

struct code_unit {
	struct unit_header header;
	struct line_table lines;
	struct scope_table scopes;
	bool loaded;
	char *damage; /* owned; why it cannot be loaded */
};

struct source_map {
	const char *name; /* of the subject */
	Dwarf *dwarf;
	struct elf_image image; /* what libdw reads: relocated and inflated */
	struct debug_sections sections;
	struct buffer units;
	struct range_map
		by_address; /* to the complement of a unit's index, so that the first wins */
};

#define UNITS(map) BUFFER_ITEMS(&(map)->units, struct code_unit)
#define UNIT_COUNT(map) BUFFER_COUNT(&(map)->units, struct code_unit)

static struct cursor section_cursor(const struct elf_image *image, const char *name)
{
	/* As libdw does, pass over the type units that an object keeps in groups. */
	for (uint32_t i = 1; i < image->section_count; i++)
		if (!(image->sections[i].flags & SHF_GROUP) && image->sections[i].data &&
		    !strcmp(image->sections[i].name, name))
			return elf_section_cursor(image, &image->sections[i]);
	return cursor_over(name, NO_BYTES, image->big_endian);
}

static bool find_sections(struct source_map *map, struct error *err)
{
	const struct elf_image *image = &map->image;
	size_t size = 0;
	uint8_t *data = (uint8_t *)elf_rawfile(dwarf_getelf(map->dwarf), &size);

	if (!elf_image_init(&map->image, data, size, err))
		return false;
	map->sections = (struct debug_sections){
		.info = section_cursor(image, ".debug_info"),
		.abbrev = section_cursor(image, ".debug_abbrev"),
		.line = section_cursor(image, ".debug_line"),
		.str = section_cursor(image, ".debug_str"),
		.line_str = section_cursor(image, ".debug_line_str"),
		.addr = section_cursor(image, ".debug_addr"),
		.ranges = section_cursor(image, ".debug_ranges"),
		.rnglists = section_cursor(image, ".debug_rnglists"),
		.code_start = UINT64_MAX,
	};
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->flags & SHF_ALLOC && section->flags & SHF_EXECINSTR && section->size)
			map->sections.code_start = MIN(map->sections.code_start, section->address);
	}
	return true;
}

static bool read_unit_header(Dwarf_CU *cu, Dwarf_Die *die, struct unit_header *header)
{
	struct encoding *encoding = &header->encoding;
	uint64_t language = 0;

	if (!dwarf_cu_die(cu, die, &encoding->version, &header->abbrev_offset,
			  &encoding->address_size, &encoding->offset_size, NULL, NULL) ||
	    (encoding->address_size != 4 && encoding->address_size != 8))
		return false;
	header->first_die = dwarf_dieoffset(die);
	header->offset = header->first_die - dwarf_cuoffset(die);
	header->has_lines = die_number(die, DW_AT_stmt_list, &header->line_offset);
	header->directory = die_text(die, DW_AT_comp_dir) ?: "";
	die_number(die, DW_AT_addr_base, &header->addr_base);
	die_number(die, DW_AT_rnglists_base, &header->rnglists_base);
	die_number(die, DW_AT_language, &language);
	header->is_c = language == DW_LANG_C89 || language == DW_LANG_C ||
		       language == DW_LANG_C99 || language == DW_LANG_C11;
	dwarf_lowpc(die, &header->base_address);
	return true;
}

static void unload_unit(struct code_unit *unit)
{
	line_table_fini(&unit->lines);
	scope_table_fini(&unit->scopes);
}

static bool load_unit(struct code_unit *unit, struct error *err)
{
	if (unit->damage)
		return fail(err, ERR_BAD_INPUT, "%s", unit->damage);
	if (!unit->loaded)
		unit->loaded = line_table_init(&unit->lines, &unit->header, err) &&
			       scope_table_init(&unit->scopes, &unit->header, err);
	if (unit->loaded)
		return true;
	unload_unit(unit);
	if (err->kind == ERR_BAD_INPUT)
		unit->damage = strdup(err->message);
	return false;
}

/* A unit need not say where its code is, and some assemblers' do not. Its line table tells. */
static bool cover_by_lines(struct source_map *map, size_t index, struct error *err)
{
	SCOPED(line_table_fini) struct line_table lines = { 0 };

	if (!line_table_init(&lines, &UNITS(map)[index].header, err))
		return err->kind != ERR_NO_MEMORY;
	for (size_t i = 0; i < BUFFER_COUNT(&lines.by_address.ranges, struct mapped_range); i++) {
		const struct mapped_range *range =
			&BUFFER_ITEMS(&lines.by_address.ranges, struct mapped_range)[i];

		range_map_add(&map->by_address, range->start, range->end, ~index);
	}
	return true;
}

static bool add_unit(struct source_map *map, Dwarf_CU *cu, struct error *err)
{
	struct code_unit unit = { .header.sections = &map->sections };
	size_t index = UNIT_COUNT(map);
	Dwarf_Addr base, start, end;
	bool has_ranges = false;
	Dwarf_Die die;

	if (!read_unit_header(cu, &die, &unit.header))
		return true;
	buffer_append(&map->units, &unit, sizeof unit);
	if (!buffer_check(&map->units, err))
		return false;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
		has_ranges = true;
		if (start >= map->sections.code_start)
			range_map_add(&map->by_address, start, end, ~index);
	}
	if (!has_ranges && !cover_by_lines(map, index, err))
		return false;
	/* Units can share a list, so this is not bounded otherwise. */
	return BUFFER_COUNT(&map->by_address.ranges, struct mapped_range) <= map->image.size ||
	       fail(err, ERR_BAD_INPUT, "%s: its units have absurdly many address ranges",
		    map->name);
}

static void map_free(void *attachment)
{
	struct source_map *map = attachment;

	for (size_t i = 0; i < UNIT_COUNT(map); i++) {
		unload_unit(&UNITS(map)[i]);
		free(UNITS(map)[i].damage);
	}
	buffer_fini(&map->units);
	range_map_fini(&map->by_address);
	elf_image_fini(&map->image);
	free(map);
}
DEFINE_AUTO_FREE(struct source_map, map_free)

static bool map_new(struct subject *subject, struct catalog *catalog, void **out, struct error *err)
{
	AUTO(map_free) struct source_map *map = calloc(1, sizeof *map);
	Dwarf_CU *cu = NULL;
	uint8_t type;
	int status;

	if (!map)
		return fail_no_memory(err);
	map->name = subject->identity.name;
	if (!subject_dwarf(subject, catalog, &map->dwarf, err) || !find_sections(map, err))
		return false;
	while ((status = dwarf_get_units(map->dwarf, cu, &cu, NULL, &type, NULL, NULL)) == 0)
		if ((type == DW_UT_compile || type == DW_UT_skeleton) && !add_unit(map, cu, err))
			return false;
	if (!UNIT_COUNT(map))
		return fail(err, ERR_BAD_INPUT, "%s has no usable DWARF: %s", map->name,
			    status < 0 ? dwarf_errmsg(-1) : "it has no compilation units");
	if (!range_map_seal(&map->by_address, err))
		return false;
	*out = TAKE(map);
	return true;
}

bool source_map_of(struct subject *subject, struct catalog *catalog, struct source_map **out,
		   struct error *err)
{
	static const struct attachment_type type = { map_new, map_free };

	return subject_attachment(subject, &type, catalog, (void **)out, err);
}

/* The name may be in another unit or in a dwz supplement, which libdw follows for us. */
static void name_frame(const struct source_map *map, const struct code_unit *unit,
		       const struct scope *scope, struct source_frame *frame)
{
	Dwarf_Die die;

	frame->function = scope->name;
	if ((scope->name && unit->header.is_c) || !dwarf_offdie(map->dwarf, scope->die, &die))
		return;
	if (!unit->header.is_c)
		frame->linkage_name = die_text(&die, DW_AT_linkage_name)
					      ?: die_text(&die, DW_AT_MIPS_linkage_name);
	frame->function = die_name(&die) ?: frame->linkage_name;
}

bool source_map_find(struct source_map *map, uint64_t address, struct source_frames *frames,
		     struct error *err)
{
	size_t value, count = 0;

	frames->count = 0;
	if (!range_map_find(&map->by_address, address, &value))
		return true;

	struct code_unit *unit = &UNITS(map)[~value];
	if (!load_unit(unit, err))
		return fail_within(err, "the DWARF of %s is damaged", map->name);

	const struct source_position *position = line_table_find(&unit->lines, address);
	const struct scope *scope = scope_table_find(&unit->scopes, address);
	while (position || scope) {
		struct source_frame *frame = &frames->items[count++];

		*frame = (struct source_frame){ 0 };
		if (position) {
			frame->line = position->line;
			frame->column = position->column;
			if (!line_files_path(&unit->lines.files, position->file, &frame->file, err))
				return false;
		}
		if (!scope)
			break;
		name_frame(map, unit, scope, frame);
		position = scope->inlined ? &scope->call : NULL;
		scope = scope_table_caller(&unit->scopes, scope);
	}
	frames->count = count;
	return true;
}
