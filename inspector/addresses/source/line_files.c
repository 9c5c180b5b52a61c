#include "inspector/addresses/source/line_files.h"

#include "base/source_path.h"

/* A file or a directory. */
struct path_entry {
	const char *name; /* or NULL */
	uint64_t directory;
	const uint8_t *md5; /* or NULL */
	char *path;         /* owned; joined on first use, as most headers hold no code */
};

static void add_entry(struct path_entry_array *list, const char *name, uint64_t directory)
{
	array_push(list, (struct path_entry){ name, directory });
}

/* Before DWARF 5 both lists count from 1, and end at an empty name. */
static void read_old_lists(struct line_files *files, struct cursor *c)
{
	const char *name;

	add_entry(&files->directories, NULL, 0);
	while ((name = cursor_string(c)) && *name)
		add_entry(&files->directories, name, 0);
	add_entry(&files->files, NULL, 0);
	while ((name = cursor_string(c)) && *name) {
		add_entry(&files->files, name, cursor_uleb(c));
		cursor_uleb(c); /* its time */
		cursor_uleb(c); /* its size */
	}
}

static void read_list(struct path_entry_array *list, struct cursor *c,
		      const struct encoding *encoding, const struct debug_sections *sections)
{
	uint64_t contents[UINT8_MAX], forms[UINT8_MAX];
	unsigned field_count = cursor_u8(c);

	for (unsigned i = 0; i < field_count; i++) {
		contents[i] = cursor_uleb(c);
		forms[i] = cursor_uleb(c);
	}

	uint64_t count = cursor_uleb(c);
	c->failed |= count > cursor_remaining(c);
	for (; count && !c->failed; count--) {
		struct path_entry entry = { 0 };

		for (unsigned i = 0; i < field_count; i++) {
			uint64_t form = forms[i], value = form_read(c, encoding, &form);

			if (contents[i] == DW_LNCT_path)
				entry.name = form_string(sections, c, form, value);
			else if (contents[i] == DW_LNCT_directory_index)
				entry.directory = value;
			else if (contents[i] == DW_LNCT_MD5 && form == DW_FORM_data16 && !c->failed)
				entry.md5 = c->bytes.data + c->offset - 16;
		}
		array_push(list, entry);
	}
}

bool line_files_init(struct line_files *files, struct cursor *c, const struct encoding *encoding,
		     const struct unit_header *unit, struct error *err)
{
	*files = (struct line_files){ .unit_directory = unit->directory,
				      .zero_is_unit_directory = encoding->version >= 5 };
	if (encoding->version >= 5) {
		read_list(&files->directories, c, encoding, unit->sections);
		read_list(&files->files, c, encoding, unit->sections);
	} else {
		read_old_lists(files, c);
	}
	if (c->failed)
		return cursor_error(c, err, "malformed list of files");
	return array_check(&files->directories, err) && array_check(&files->files, err);
}

void line_files_fini(struct line_files *files)
{
	ARRAY_FOREACH(each, &files->files)
		free(each->path);
	array_fini(&files->files);
	array_fini(&files->directories);
}

static struct path_entry *entry_at(const struct path_entry_array *list, uint64_t index)
{
	return index < list->count ? &list->items[index] : NULL;
}

const uint8_t *line_files_md5(const struct line_files *files, uint64_t index)
{
	const struct path_entry *file = entry_at(&files->files, index);

	return file ? file->md5 : NULL;
}

bool line_files_path(struct line_files *files, uint64_t index, const char **path, struct error *err)
{
	struct path_entry *file = entry_at(&files->files, index);

	if (file && file->name && !file->path) {
		const struct path_entry *directory = entry_at(&files->directories, file->directory);
		AUTO_BUFFER struct buffer joined = { 0 };

		if (file->directory || !files->zero_is_unit_directory)
			source_path_append(&joined, files->unit_directory);
		source_path_append(&joined, directory ? directory->name : NULL);
		source_path_append(&joined, file->name);
		if (joined.failed || !(file->path = strdup(buffer_text(&joined))))
			return fail_no_memory(err);
	}
	*path = file ? file->path : NULL;
	return true;
}

bool line_files_append_short_path(const struct line_files *files, uint64_t index,
				  struct buffer *path)
{
	const struct path_entry *file = entry_at(&files->files, index);
	const struct path_entry *directory =
		file ? entry_at(&files->directories, file->directory) : NULL;

	if (!directory || !file->name)
		return false;
	if (*file->name != '/' && (directory->name || *files->unit_directory))
		buffer_printf(path, "%s/", directory->name ?: files->unit_directory);
	buffer_append_text(path, file->name);
	return true;
}
