#include "indexer/package/patch_series.h"

#include "base/decompress.h"
#include "base/key_map.h"
#include "base/source_path.h"
#include "base/text.h"
#include "indexer/named_texts.h"
#include "indexer/package/hunks.h"
#include "indexer/package/walk.h"

#define PATCHES "/debian/patches"

/* The files of a tarball that may be patches. */
struct patch_files {
	struct buffer block;    /* named texts */
	struct key_map offsets; /* in `block`, by the hash of a name */
};

static void patch_files_fini(struct patch_files *files)
{
	buffer_fini(&files->block);
	key_map_fini(&files->offsets);
}

static bool check_size(const struct buffer *patches, struct error *err)
{
	return buffer_check(patches, err) && (patches->size <= PATCHES_SIZE_MAX ||
					      fail(err, ERR_LIMIT, "the patches take more than %s",
						   text_of_size(PATCHES_SIZE_MAX).text));
}

static bool read_patch(struct reader *in, struct buffer *text, struct error *err)
{
	uint8_t chunk[16 << 10];
	size_t got;

	do {
		if (!in->read(in, chunk, sizeof chunk, &got, err))
			return false;
		buffer_append(text, chunk, got);
		if (!check_size(text, err))
			return false;
	} while (got);
	return true;
}

static bool find_file(const struct patch_files *files, const char *name, struct named_text *file)
{
	const uint64_t *offset = key_map_find(&files->offsets, hash_text(0, name));
	struct cursor block = named_texts_open(buffer_bytes(&files->block));

	if (!offset)
		return false;
	cursor_seek(&block, *offset);
	return named_text_next(&block, file);
}

static bool add_file(struct patch_files *files, const struct walk_entry *entry, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };
	uint64_t offset = files->block.size;

	if (entry->bytes_elsewhere) {
		const uint64_t *target =
			key_map_find(&files->offsets, hash_text(0, entry->link_target));

		return !target ||
		       key_map_put(&files->offsets, hash_text(0, entry->name), *target, err);
	}
	if (!read_patch(entry->contents, &text, err))
		return false;
	named_text_append(&files->block,
			  (struct named_text){ entry->name, true, buffer_bytes(&text) });
	return check_size(&files->block, err) &&
	       key_map_put(&files->offsets, hash_text(0, entry->name), offset, err);
}

static bool read_files(struct region tarball, const struct limits *limits,
		       struct patch_files *files, struct error *err)
{
	struct walk_budget budget = { .limits = limits };
	AUTO(walk_free) struct walk *walk = NULL;
	struct walk_entry entry;

	if (!walk_new(tarball, 1, &budget, &walk, err))
		return false;
	while (walk_next(walk, &entry, err)) {
		if (!entry.name)
			return true;
		if (text_starts_with(entry.name, PATCHES) && !add_file(files, &entry, err))
			return false;
	}
	return false;
}

/* dpkg-source takes the first word of each line, and ignores options such as -p0. */
static bool add_listed(const struct patch_files *files, const char *folder, struct bytes list,
		       struct buffer *series, struct error *err)
{
	while (list.size) {
		struct bytes line = line_take(&list);
		struct path words, joined, name;
		struct named_text patch;

		text_copy(words.text, sizeof words.text, (const char *)line.data, line.size);

		char *word = words.text + strspn(words.text, " \t\r\n");
		word[strcspn(word, " \t\r\n")] = 0;
		if (!*word || *word == '#')
			continue;
		if (!path_format(&joined, err, "%s/%s", folder, word) ||
		    !source_path_canonical(joined.text, &name) ||
		    !find_file(files, name.text, &patch))
			return fail(err, ERR_BAD_INPUT,
				    "the series names %.300s, which is no regular file in %s", word,
				    folder + 1);
		patch.name = name.text + 1;
		named_text_append(series, patch);
		if (!check_size(series, err))
			return false;
	}
	return true;
}

static void add_all_as_doubtful(const struct patch_files *files, struct buffer *series)
{
	struct cursor block = named_texts_open(buffer_bytes(&files->block));

	for (struct named_text file; named_text_next(&block, &file);)
		if (text_starts_with(file.name, PATCHES "/"))
			named_text_append(series,
					  (struct named_text){ file.name + 1, false, file.text });
}

bool patch_series_of_tarball(struct region tarball, struct series_choice choice,
			     const struct limits *limits, struct buffer *series, struct error *err)
{
	const char *vendors = choice.ubuntu ? PATCHES "/ubuntu.series" : PATCHES "/debian.series";
	SCOPED(patch_files_fini) struct patch_files files = { 0 };
	struct named_text list;

	if (!read_files(tarball, limits, &files, err))
		return false;
	if (!find_file(&files, vendors, &list) && !find_file(&files, PATCHES "/series", &list))
		add_all_as_doubtful(&files, series);
	else if (!add_listed(&files, PATCHES, list.text, series, err))
		return false;
	if (!choice.real_time)
		return buffer_check(series, err);
	if (!find_file(&files, PATCHES "-rt/series", &list))
		return fail(err, ERR_BAD_INPUT, "it lacks the patches of a real-time kernel");
	return add_listed(&files, PATCHES "-rt", list.text, series, err);
}

bool patch_series_of_file(struct region file, const char *name, struct buffer *series,
			  struct error *err)
{
	struct region_reader packed = region_reader_over(file);
	AUTO(reader_free) struct reader *plain = NULL;
	AUTO_BUFFER struct buffer text = { 0 };
	struct peeking_reader peeked;
	struct file_diff diff;
	bool found;

	if (!peeking_reader_init(&peeked, &packed.reader, err) ||
	    !decompressor_new(compression_detect(peeked.head), &peeked.reader, &plain, err) ||
	    !read_patch(plain, &text, err))
		return false;
	named_text_append(series, (struct named_text){ name, true, buffer_bytes(&text) });

	/* Format 1.0 leaves the patches that its diff creates to debian/rules. */
	for (struct bytes rest = buffer_bytes(&text); file_diff_take(&rest, &diff, &found, err);) {
		AUTO_BUFFER struct buffer inner = { 0 };
		uint64_t steps = UINT64_MAX;

		if (!found)
			return buffer_check(series, err);
		if (text_starts_with(diff.new_name.text, PATCHES "/") &&
		    hunks_apply(&diff, NO_BYTES, &steps, &inner, err))
			named_text_append(series,
					  (struct named_text){ diff.new_name.text + 1, false,
							       buffer_bytes(&inner) });
	}
	return false;
}
