/*
 * Only the first DIE of each unit is read, and the start of its line table.
 *
 * What is added to a string section is an empty string, a string for each change, and MARK. So the
 * changes can be undone from the end of that section alone. A string there is either a new folder,
 * or the decimal offset in .debug_info of a "." that had no room to grow and became "/".
 */
#include "relocator/comp_dir.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/param.h>

#include "base/key_map.h"
#include "base/text.h"
#include "elf/dwarf_forms.h"

static const char MARK[] = "relinfod made these folders absolute";

enum {
	/* Units may share an abbreviation table, so a search of it for each needs a bound. */
	SEARCHES_OF_A_BYTE_MAX = 64,
	ADDED_SIZE_MAX = 16 << 20,
};

struct strings {
	struct elf_section *section; /* or NULL */
	struct buffer added;
	struct key_map new_offsets; /* by the old offset plus 1 */
};

struct rewrite {
	const struct elf_image *image;
	const struct elf_section *info, *abbrev, *line, *str_offsets; /* any may be NULL */
	struct strings strings[STRING_SECTION_COUNT];
	uint64_t search_budget;
	bool only_looking;
	bool found;
	bool out_of_memory;
};

/* A value in a section. */
struct place {
	const struct elf_section *section;
	uint64_t offset, form, value;
};

struct unit {
	struct encoding encoding;
	struct place comp_dir, stmt_list, str_offsets_base; /* of form 0 if it lacks them */
	bool is_skeleton;
};

struct comp_dirs comp_dirs_in(const struct scratch *scratch)
{
	return (struct comp_dirs){ { spool_in(scratch), spool_in(scratch) } };
}

void comp_dirs_fini(struct comp_dirs *storage)
{
	for (size_t i = 0; i < STRING_SECTION_COUNT; i++)
		spool_fini(&storage->strings[i]);
}

/* The one section of that name, type units in groups aside. Offsets into several are not final. */
static struct elf_section *sole_section(const struct elf_image *image, const char *name)
{
	struct elf_section *last[2] = { 0 };
	size_t counts[2] = { 0 };

	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];
		bool grouped = section->flags & SHF_GROUP;

		if (section->data && text_equal(section->name, name) &&
		    elf_section_is_debug(section)) {
			last[grouped] = section;
			counts[grouped]++;
		}
	}
	if (counts[0] + counts[1] == 1)
		return last[0] ?: last[1];
	return counts[0] == 1 && text_equal(name, ".debug_info") ? last[0] : NULL;
}

static struct elf_section *string_section(const struct elf_image *image, enum string_section which)
{
	return sole_section(image, which == STRINGS_OF_UNITS ? ".debug_str" : ".debug_line_str");
}

static bool is_marked(const struct elf_section *strings)
{
	return strings && strings->size > sizeof MARK &&
	       memcmp(strings->data + strings->size - sizeof MARK, MARK, sizeof MARK) == 0;
}

static struct cursor cursor_in(const struct rewrite *rewrite, const struct elf_section *section,
			       uint64_t offset)
{
	struct cursor c = elf_section_cursor(rewrite->image, section);

	cursor_seek(&c, offset);
	return c;
}

static struct place read_place(const struct elf_section *section, struct cursor *c,
			       const struct encoding *encoding, uint64_t form)
{
	while (form == DW_FORM_indirect)
		form = cursor_uleb(c);

	struct place place = { section, c->offset, form };
	place.value = form_read(c, encoding, &form);
	return place;
}

/* False at the end of an abbreviation. */
static bool next_attribute(struct cursor *c, uint64_t *name, uint64_t *form)
{
	*name = cursor_uleb(c);
	*form = cursor_uleb(c);
	if (*form == DW_FORM_implicit_const)
		cursor_uleb(c);
	return *name || *form;
}

/* A cursor at the attributes of an abbreviation, or one that has failed. */
static struct cursor find_abbreviation(struct rewrite *rewrite, uint64_t table, uint64_t wanted)
{
	struct cursor c = cursor_in(rewrite, rewrite->abbrev, table);
	size_t start = c.offset;
	uint64_t code, name, form;

	while ((code = cursor_uleb(&c))) {
		cursor_uleb(&c); /* its tag */
		cursor_u8(&c);   /* whether it has children */
		if (code == wanted)
			break;
		while (next_attribute(&c, &name, &form))
			continue;
	}
	c.failed |= !code;
	rewrite->search_budget -= MIN(rewrite->search_budget, c.offset - start);
	return c;
}

/* `c` follows the unit's length. */
static bool read_unit(struct rewrite *rewrite, struct cursor *c, struct unit *unit)
{
	struct encoding *encoding = &unit->encoding;
	uint64_t table;

	encoding->version = cursor_u16(c);
	if (encoding->version == 5) {
		uint8_t type = cursor_u8(c);

		c->failed |= type != DW_UT_compile && type != DW_UT_partial;
		encoding->address_size = cursor_u8(c);
		table = cursor_uint(c, encoding->offset_size);
	} else {
		table = cursor_uint(c, encoding->offset_size);
		encoding->address_size = cursor_u8(c);
	}
	if (c->failed || encoding->version < 2 || encoding->version > 5 ||
	    (encoding->address_size != 4 && encoding->address_size != 8))
		return false;

	struct cursor shape = find_abbreviation(rewrite, table, cursor_uleb(c));
	size_t start = shape.offset;
	for (uint64_t name, form; next_attribute(&shape, &name, &form);) {
		struct place place = read_place(rewrite->info, c, encoding, form);

		if (name == DW_AT_comp_dir)
			unit->comp_dir = place;
		else if (name == DW_AT_stmt_list)
			unit->stmt_list = place;
		else if (name == DW_AT_str_offsets_base)
			unit->str_offsets_base = place;
		unit->is_skeleton |= name == DW_AT_GNU_dwo_name;
	}
	rewrite->search_budget -= MIN(rewrite->search_budget, shape.offset - start);
	return !c->failed && !shape.failed;
}

/* An empty folder already gives paths that start with a slash. */
static bool is_relative(const char *folder)
{
	return folder && *folder && *folder != '/' && strnlen(folder, PATH_MAX) < PATH_MAX &&
	       !(isalpha((uint8_t)*folder) && folder[1] == ':');
}

/* Notes that there is work, and says whether to do it. Then `strings` is ready for one more. */
static bool begin_change(struct rewrite *rewrite, struct strings *strings)
{
	if (!strings->section || !elf_string(strings->section, 0) ||
	    strings->added.size > ADDED_SIZE_MAX ||
	    strings->section->size + strings->added.size >= UINT32_MAX)
		return false;
	rewrite->found = true;
	if (!rewrite->only_looking && !strings->added.size)
		buffer_append(&strings->added, "", 1);
	return !rewrite->only_looking;
}

/* `place` holds an offset in a string section. */
static bool redirect(struct rewrite *rewrite, struct place place, unsigned offset_size)
{
	struct strings *strings =
		&rewrite->strings[place.form == DW_FORM_strp ? STRINGS_OF_UNITS : STRINGS_OF_LINES];
	const char *folder = strings->section ? elf_string(strings->section, place.value) : NULL;
	struct error ignored;

	if (!is_relative(folder) || !begin_change(rewrite, strings))
		return false;

	const uint64_t *known = key_map_find(&strings->new_offsets, place.value + 1);
	uint64_t offset = known ? *known : strings->section->size + strings->added.size;
	if (!known) {
		buffer_printf(&strings->added, "/%s%c", folder, 0);
		rewrite->out_of_memory |=
			!key_map_put(&strings->new_offsets, place.value + 1, offset, &ignored);
	}
	store_uint(place.section->data + place.offset, offset_size, rewrite->image->big_endian,
		   offset);
	return true;
}

/*
 * Each use of a string in a unit shares one entry of .debug_str_offsets. So a folder that could
 * also be the name of a variable or a member, such as "kernel", must stay.
 */
static bool redirect_indexed(struct rewrite *rewrite, const struct unit *unit)
{
	const struct elf_section *strings = rewrite->strings[STRINGS_OF_UNITS].section;
	unsigned size = unit->encoding.offset_size;

	if (!strings || !rewrite->str_offsets || !unit->str_offsets_base.form ||
	    unit->comp_dir.value > UINT32_MAX)
		return false;

	struct cursor c = cursor_in(rewrite, rewrite->str_offsets, unit->str_offsets_base.value);
	cursor_bytes(&c, unit->comp_dir.value * size);

	struct place entry = read_place(rewrite->str_offsets, &c, &unit->encoding, DW_FORM_strp);
	const char *folder = c.failed ? NULL : elf_string(strings, entry.value);
	return is_relative(folder) && strpbrk(folder, "/.-") && redirect(rewrite, entry, size);
}

/* Before DWARF 5, gcc puts a string of up to three characters in the DIE itself. */
static bool replace_dot(struct rewrite *rewrite, struct place place)
{
	struct strings *strings = &rewrite->strings[STRINGS_OF_UNITS];
	char *folder = (char *)place.section->data + place.offset;

	if (folder[0] != '.' || (folder[1] && folder[1] != '/') || !begin_change(rewrite, strings))
		return false;
	folder[0] = '/';
	/* The address of a piece is its offset once the pieces are joined. */
	buffer_printf(&strings->added, "%" PRIu64 "%c", place.section->address + place.offset, 0);
	return true;
}

static bool change_comp_dir(struct rewrite *rewrite, const struct unit *unit)
{
	switch (unit->comp_dir.form) {
	case DW_FORM_strp:
	case DW_FORM_line_strp:
		return redirect(rewrite, unit->comp_dir, unit->encoding.offset_size);
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
		return redirect_indexed(rewrite, unit);
	case DW_FORM_string:
		return replace_dot(rewrite, unit->comp_dir);
	default:
		return false;
	}
}

/* Before DWARF 5 a line table has no directory 0 of its own, and takes the unit's. */
static void change_first_directory(struct rewrite *rewrite, uint64_t table)
{
	struct cursor c = cursor_in(rewrite, rewrite->line, table);
	struct encoding encoding = { .address_size = 8 };

	cursor_enter_unit(&c, &encoding.offset_size);
	encoding.version = cursor_u16(&c);
	/* The sizes of an address, a segment and the header, and five numbers for the program. */
	cursor_bytes(&c, 2 + encoding.offset_size + 5);
	cursor_bytes(&c, cursor_u8(&c) - UINT64_C(1)); /* the lengths of its opcodes */

	unsigned field_count = cursor_u8(&c);
	struct cursor format = c;
	for (unsigned i = 0; i < 2 * field_count; i++)
		cursor_uleb(&c);
	if (encoding.version != 5 || !cursor_uleb(&c))
		return;
	for (unsigned i = 0; i < field_count; i++) {
		uint64_t content = cursor_uleb(&format);
		struct place place = read_place(rewrite->line, &c, &encoding, cursor_uleb(&format));

		if (!c.failed && content == DW_LNCT_path &&
		    (place.form == DW_FORM_strp || place.form == DW_FORM_line_strp))
			redirect(rewrite, place, encoding.offset_size);
	}
}

static void rewrite_fini(struct rewrite *rewrite)
{
	for (size_t i = 0; i < STRING_SECTION_COUNT; i++) {
		buffer_fini(&rewrite->strings[i].added);
		key_map_fini(&rewrite->strings[i].new_offsets);
	}
}

static void rewrite_units(struct rewrite *rewrite)
{
	const struct elf_image *image = rewrite->image;

	rewrite->info = sole_section(image, ".debug_info");
	rewrite->abbrev = sole_section(image, ".debug_abbrev");
	rewrite->line = sole_section(image, ".debug_line");
	rewrite->str_offsets = sole_section(image, ".debug_str_offsets");
	if (!rewrite->info || !rewrite->abbrev)
		return;
	for (size_t i = 0; i < STRING_SECTION_COUNT; i++) {
		rewrite->strings[i].section = string_section(image, (enum string_section)i);
		if (is_marked(rewrite->strings[i].section))
			return;
	}
	rewrite->search_budget =
		SEARCHES_OF_A_BYTE_MAX * (rewrite->info->size + rewrite->abbrev->size);

	for (uint64_t offset = 0;
	     rewrite->search_budget && !(rewrite->only_looking && rewrite->found);) {
		struct cursor c = cursor_in(rewrite, rewrite->info, offset);
		struct unit unit = { 0 };

		cursor_enter_unit(&c, &unit.encoding.offset_size);
		if (c.failed)
			return;
		offset = c.bytes.size;
		/* A debugger looks for a skeleton's .dwo file from its folder. */
		if (read_unit(rewrite, &c, &unit) && !unit.is_skeleton &&
		    change_comp_dir(rewrite, &unit) && unit.stmt_list.form && rewrite->line)
			change_first_directory(rewrite, unit.stmt_list.value);
	}
}

bool comp_dirs_need_slash(const struct elf_image *image)
{
	SCOPED(rewrite_fini) struct rewrite rewrite = { image, .only_looking = true };

	rewrite_units(&rewrite);
	return rewrite.found;
}

static bool lengthen(struct strings *strings, struct spool *storage, struct error *err)
{
	if (!strings->added.size)
		return buffer_check(&strings->added, err);
	buffer_append(&strings->added, MARK, sizeof MARK);
	if (!buffer_check(&strings->added, err) ||
	    !writer_write(&storage->writer, elf_section_bytes(strings->section), err) ||
	    !writer_write(&storage->writer, buffer_bytes(&strings->added), err) ||
	    !spool_seal(storage, err))
		return false;
	strings->section->data = storage->data;
	strings->section->size = storage->size;
	return true;
}

bool comp_dirs_add_slash(struct comp_dirs *storage, struct elf_image *image, struct error *err)
{
	SCOPED(rewrite_fini) struct rewrite rewrite = { image };

	rewrite_units(&rewrite);
	if (rewrite.out_of_memory)
		return fail_no_memory(err);
	for (size_t i = 0; i < STRING_SECTION_COUNT; i++)
		if (!lengthen(&rewrite.strings[i], &storage->strings[i], err))
			return false;
	return true;
}

static bool restore_from(const struct elf_section *strings, const struct elf_section *info)
{
	bool changed_info = false;

	/* Backwards: `end` is the terminator of each string in turn. */
	for (uint8_t *end = strings->data + strings->size - sizeof MARK - 1; !*end;) {
		uint8_t *before = memrchr(strings->data, 0, (size_t)(end - strings->data));

		if (!before || before + 1 == end)
			break;

		char *change = (char *)before + 1;
		if (*change == '/') {
			memmove(change, change + 1, strlen(change));
		} else {
			uint64_t offset = strtoull(change, NULL, 10) - (info ? info->address : 0);

			if (info && offset < info->size && info->data[offset] == '/') {
				info->data[offset] = '.';
				changed_info = true;
			}
		}
		end = before;
	}
	return changed_info;
}

bool comp_dirs_restore(const struct elf_image *image)
{
	bool changed_info = false;

	for (size_t i = 0; i < STRING_SECTION_COUNT; i++) {
		const struct elf_section *strings = string_section(image, (enum string_section)i);

		if (is_marked(strings))
			changed_info |= restore_from(strings, sole_section(image, ".debug_info"));
	}
	return changed_info;
}
