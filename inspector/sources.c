#include "inspector/sources.h"

#include <dwarf.h>

#include "base/key_map.h"
#include "base/source_path.h"
#include "base/text.h"
#include "inspector/addresses/source/line_table.h"

enum {
	/* See add_some_units(). */
	UNITS_PER_HANDLE = 128,
	SECTIONS_PER_UNIT = 64, /* as opening a handle takes a look at every section */
	NAMES_SIZE_MAX = 256 << 20,
};

static const uint8_t no_md5[16];

DEFINE_AUTO_FREE(Dwarf, dwarf_end)

struct source_names {
	struct buffer text;     /* for each name, its MD5 or zeros, its path and its tail */
	struct key_map offsets; /* in `text`, by canonical path */
	struct buffer samples;  /* strings */
	unsigned sample_count;
};

static void names_fini(void *attachment)
{
	struct source_names *names = attachment;

	buffer_fini(&names->text);
	buffer_fini(&names->samples);
	key_map_fini(&names->offsets);
}

static bool same_file(const char *a, const char *b)
{
	struct path first, second;

	return source_path_canonical(a, &first) && source_path_canonical(b, &second) &&
	       text_equal(first.text, second.text);
}

/* Lets a client ask for `name` as `spelling`. */
static bool add_spelling(struct source_names *names, const char *spelling, struct source_name name,
			 struct error *err)
{
	struct path key;

	if (!source_path_canonical(spelling, &key))
		return true;

	const uint64_t *known = key_map_find(&names->offsets, hash_text(0, key.text));
	if (known) {
		const char *entry = buffer_text(&names->text) + *known;

		/* Not every mention of a file has its checksum. */
		if (name.md5 && memcmp(entry, no_md5, sizeof no_md5) == 0 &&
		    same_file(entry + sizeof no_md5, name.path))
			memcpy((char *)entry, name.md5, sizeof no_md5);
		return true;
	}

	size_t offset = names->text.size;
	if (offset > NAMES_SIZE_MAX)
		return fail(err, ERR_LIMIT, "the names of its sources take more than %s",
			    text_of_size(NAMES_SIZE_MAX).text);
	buffer_append(&names->text, name.md5 ?: no_md5, sizeof no_md5);
	buffer_printf(&names->text, "%s%c%s%c", name.path, 0, name.tail, 0);
	return buffer_check(&names->text, err) &&
	       key_map_put(&names->offsets, hash_text(0, key.text), offset, err);
}

static bool add_file(struct source_names *names, const char *folder, const char *file,
		     const uint8_t *md5, struct error *err)
{
	size_t length = strlen(folder);
	AUTO_BUFFER struct buffer joined = { 0 };

	if (*file == '/' || !length)
		return add_spelling(names, file, (struct source_name){ file, file, md5 }, err);

	/* libdw has put the folder before some names, and clients may put it there once more. */
	const char *tail =
		text_starts_with(file, folder) && file[length] == '/' ? file + length + 1 : file;
	source_path_append(&joined, folder);
	source_path_append(&joined, file);
	if (!buffer_check(&joined, err))
		return false;

	struct source_name name = { tail == file ? buffer_text(&joined) : file, tail, md5 };
	return add_spelling(names, buffer_text(&joined), name, err) &&
	       (*folder == '/' || (add_spelling(names, name.path, name, err) &&
				   add_spelling(names, tail, name, err)));
}

static void add_sample(struct source_names *names, const char *folder, const char *file)
{
	struct path joined, canonical;
	struct error ignored;

	if (names->sample_count == SAMPLE_UNITS_MAX || *folder == '/' || *file == '/' ||
	    *file == '<' || !path_format(&joined, &ignored, "%s/%s", folder, file) ||
	    !source_path_canonical(joined.text, &canonical))
		return;

	size_t size = strlen(canonical.text) + 1;
	if (!memmem(buffer_text(&names->samples), names->samples.size, canonical.text, size)) {
		buffer_append(&names->samples, canonical.text, size);
		names->sample_count++;
	}
}

/* libdw does not keep checksums. A header that cannot be read gives none. */
static bool read_checksums(Dwarf_Die *unit, const struct debug_sections *sections,
			   struct line_table *table, struct error *err)
{
	struct unit_header header;

	return !unit_header_read(unit, sections, &header) ||
	       line_table_init_files(table, &header, err) || err->kind == ERR_BAD_INPUT;
}

/* A unit whose line table is missing or damaged still names its main file. */
static bool add_unit(struct source_names *names, Dwarf_Die *unit,
		     const struct debug_sections *sections, struct error *err)
{
	SCOPED(line_table_fini) struct line_table table = { 0 };
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	const char *main_file = dwarf_diename(unit);
	Dwarf_Files *files;
	size_t count;

	if (!folder)
		folder = "";
	if (main_file)
		add_sample(names, folder, main_file);
	if (main_file && !add_file(names, folder, main_file, NULL, err))
		return false;
	if (dwarf_getsrcfiles(unit, &files, &count) != 0)
		return true;
	if (!read_checksums(unit, sections, &table, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		const char *file = dwarf_filesrc(files, i, NULL, NULL);

		/* libdw's name for the file 0 that tables before DWARF 5 do not have. */
		if (file && !text_equal(file, "???") &&
		    !add_file(names, folder, file, line_files_md5(&table.files, i), err))
			return false;
	}
	return true;
}

/*
 * To give a unit's files libdw decodes all of its lines, and keeps them as long as the handle. So
 * each few units get a handle of their own. Advances *offset, to 0 after the last unit.
 */
static bool add_some_units(struct source_names *names, const struct debug_file *file, Dwarf *whole,
			   Dwarf_Off *offset, struct error *err)
{
	AUTO(dwarf_end) Dwarf *dwarf = dwarf_begin_elf(dwarf_getelf(whole), DWARF_C_READ, NULL);
	struct debug_sections sections = debug_sections_of(debug_file_dwarf_image(file));

	if (!dwarf)
		return fail(err, ERR_BAD_INPUT, "%s", dwarf_errmsg(-1));
	/* Left to itself, libdw would open whatever path the file names. */
	if (debug_file_supplement(file))
		dwarf_setalt(dwarf, dwarf_getalt(whole));
	for (size_t i = 0; i < UNITS_PER_HANDLE + file->image.section_count / SECTIONS_PER_UNIT;
	     i++) {
		Dwarf_Off start = *offset;
		size_t header_size;
		Dwarf_Die unit;

		if (dwarf_nextcu(dwarf, start, offset, &header_size, NULL, NULL, NULL) != 0 ||
		    *offset <= start) {
			*offset = 0;
			break;
		}
		if (dwarf_offdie(dwarf, start + header_size, &unit) &&
		    !add_unit(names, &unit, &sections, err))
			return false;
	}
	return true;
}

static bool names_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct source_names *names = attachment;
	Dwarf_Off offset = 0;
	Dwarf *dwarf;

	if (!debug_file_dwarf(file, catalog, &dwarf, err))
		return false;
	do {
		if (!add_some_units(names, file, dwarf, &offset, err))
			return false;
	} while (offset);
	return true;
}

bool query_source_name(struct query *query, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct source_names), names_init,
						     names_fini };
	const char *wanted = query_parameter(query, "path");
	struct debug_file *file;
	struct source_names *names;

	if (!wanted)
		return fail(err, ERR_BAD_REQUEST, "path: missing");
	if (!query_open(query, "build_id", ROLE_DEBUGINFO, &file, err) ||
	    !debug_file_attachment(file, &type, query->catalog, (void **)&names, err))
		return false;

	const uint64_t *offset = key_map_find(&names->offsets, hash_text(0, wanted));
	const char *split = skeletons_problem(&file->skeletons);
	if (!offset)
		return fail(err, ERR_NOT_FOUND,
			    "the DWARF of %s does not name the source %.600s%s%s",
			    file->identity.name, wanted, split ? ", unless in split DWARF: " : "",
			    split ?: "");

	const char *start = buffer_text(&names->text) + *offset;
	const char *tail = strchr(start + sizeof no_md5, 0) + 1;
	buffer_append(&query->text, start, (size_t)(strchr(tail, 0) + 1 - start));
	buffer_append(&query->text, buffer_text(&names->samples), names->samples.size);
	return buffer_check(&names->samples, err);
}

bool source_name_parse(struct bytes answer, struct source_name *name, struct error *err)
{
	struct cursor c = cursor_over("source name", answer, false);
	const uint8_t *md5 = cursor_bytes(&c, sizeof no_md5);

	name->md5 = md5 && memcmp(md5, no_md5, sizeof no_md5) != 0 ? md5 : NULL;
	name->path = cursor_string(&c);
	name->tail = cursor_string(&c);
	for (size_t i = 0; i <= SAMPLE_UNITS_MAX; i++)
		name->samples[i] =
			i < SAMPLE_UNITS_MAX && cursor_remaining(&c) ? cursor_string(&c) : NULL;
	return !c.failed || cursor_error(&c, err, "malformed answer");
}
