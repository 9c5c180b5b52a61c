#include "inspector/sources.h"

#include <dwarf.h>

#include "base/key_map.h"
#include "base/source_path.h"
#include "base/text.h"

enum {
	/* See add_some_units(). */
	UNITS_PER_HANDLE = 128,
	NAMES_SIZE_MAX = 256 << 20,
};

DEFINE_AUTO_FREE(Dwarf, dwarf_end)

struct source_names {
	struct buffer text;     /* for each name, its path and its tail */
	struct key_map offsets; /* in `text`, by canonical path */
};

static void names_free(void *attachment)
{
	struct source_names *names = attachment;

	buffer_fini(&names->text);
	key_map_fini(&names->offsets);
	free(names);
}
DEFINE_AUTO_FREE(struct source_names, names_free)

/* Lets a client ask for `name` as `spelling`. */
static bool add_spelling(struct source_names *names, const char *spelling, struct source_name name,
			 struct error *err)
{
	struct path key;

	if (!source_path_canonical(spelling, &key) ||
	    key_map_find(&names->offsets, hash_text(0, key.text)))
		return true;

	size_t offset = names->text.size;
	if (offset > NAMES_SIZE_MAX)
		return fail(err, ERR_LIMIT, "the names of its sources take more than %s",
			    text_of_size(NAMES_SIZE_MAX).text);
	buffer_printf(&names->text, "%s%c%s%c", name.path, 0, name.tail, 0);
	return buffer_check(&names->text, err) &&
	       key_map_put(&names->offsets, hash_text(0, key.text), offset, err);
}

static bool add_file(struct source_names *names, const char *folder, const char *file,
		     struct error *err)
{
	size_t length = strlen(folder);
	AUTO_BUFFER struct buffer joined = { 0 };

	if (*file == '/' || !length)
		return add_spelling(names, file, (struct source_name){ file, file }, err);

	/* libdw has put the folder before some names, and clients may put it there once more. */
	const char *tail =
		text_starts_with(file, folder) && file[length] == '/' ? file + length + 1 : file;
	source_path_append(&joined, folder);
	source_path_append(&joined, file);
	if (!buffer_check(&joined, err))
		return false;

	struct source_name name = { tail == file ? buffer_text(&joined) : file, tail };
	return add_spelling(names, buffer_text(&joined), name, err) &&
	       (*folder == '/' || (add_spelling(names, name.path, name, err) &&
				   add_spelling(names, tail, name, err)));
}

/* A unit whose line table is missing or damaged still names its main file. */
static bool add_unit(struct source_names *names, Dwarf_Die *unit, struct error *err)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	const char *main_file = dwarf_diename(unit);
	Dwarf_Files *files;
	size_t count;

	if (!folder)
		folder = "";
	if (main_file && !add_file(names, folder, main_file, err))
		return false;
	if (dwarf_getsrcfiles(unit, &files, &count) != 0)
		return true;
	for (size_t i = 0; i < count; i++) {
		const char *file = dwarf_filesrc(files, i, NULL, NULL);

		/* libdw's name for the file 0 that tables before DWARF 5 do not have. */
		if (file && !text_equal(file, "???") && !add_file(names, folder, file, err))
			return false;
	}
	return true;
}

/*
 * To give a unit's files libdw decodes all of its lines, and keeps them as long as the handle. So
 * each few units get a handle of their own. Advances *offset, to 0 after the last unit.
 */
static bool add_some_units(struct source_names *names, Dwarf *whole, bool has_supplement,
			   Dwarf_Off *offset, struct error *err)
{
	AUTO(dwarf_end) Dwarf *dwarf = dwarf_begin_elf(dwarf_getelf(whole), DWARF_C_READ, NULL);

	if (!dwarf)
		return fail(err, ERR_BAD_INPUT, "%s", dwarf_errmsg(-1));
	/* Left to itself, libdw would open whatever path the file names. */
	if (has_supplement)
		dwarf_setalt(dwarf, dwarf_getalt(whole));
	for (int i = 0; i < UNITS_PER_HANDLE; i++) {
		Dwarf_Off start = *offset;
		size_t header_size;
		Dwarf_Die unit;

		if (dwarf_nextcu(dwarf, start, offset, &header_size, NULL, NULL, NULL) != 0 ||
		    *offset <= start) {
			*offset = 0;
			break;
		}
		if (dwarf_offdie(dwarf, start + header_size, &unit) && !add_unit(names, &unit, err))
			return false;
	}
	return true;
}

static bool names_new(struct debug_file *file, struct catalog *catalog, void **out,
		      struct error *err)
{
	AUTO(names_free) struct source_names *names = calloc(1, sizeof *names);
	Dwarf_Off offset = 0;
	Dwarf *dwarf;

	if (!names)
		return fail_no_memory(err);
	if (!debug_file_dwarf(file, catalog, &dwarf, err))
		return false;
	do {
		if (!add_some_units(names, dwarf, debug_file_supplement(file), &offset, err))
			return false;
	} while (offset);
	*out = TAKE(names);
	return true;
}

bool query_source_name(struct query *query, struct error *err)
{
	static const struct attachment_type type = { names_new, names_free };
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

	const char *path = buffer_text(&names->text) + *offset, *tail = strchr(path, 0) + 1;
	buffer_append(&query->text, path, (size_t)(strchr(tail, 0) + 1 - path));
	return true;
}

bool source_name_parse(struct bytes answer, struct source_name *name, struct error *err)
{
	struct cursor c = cursor_over("source name", answer, false);

	name->path = cursor_string(&c);
	name->tail = cursor_string(&c);
	return !c.failed || cursor_error(&c, err, "malformed answer");
}
