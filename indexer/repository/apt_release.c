#include <stdio.h>
#include <time.h>

#include "base/deb822.h"
#include "base/text.h"
#include "indexer/repository/apt.h"

enum {
	INDEXES_MAX = 256
};

/* The smallest download first. */
static const char *const extensions[] = { ".xz", ".zst", ".bz2", ".lzma", ".gz", "" };

struct release {
	const struct listing_choice *choice;
	const char *table;     /* the lines of the field that has the checksums */
	const char *by_hash;   /* that field's name, if files are to be had by their checksum */
	bool has_index_of_all; /* packages for every CPU are in an index of their own */
	struct index_file_array *files;
	uint32_t count;
};

static bool read_date(const struct deb822 *file, const char *field, int64_t *time,
		      struct error *err)
{
	const char *text = deb822_get(file, field);
	struct tm parts = { 0 };

	if (!*text)
		return true;

	const char *zone = strptime(text, "%a, %d %b %Y %H:%M:%S ", &parts);
	if (!zone || !(text_lists_word("UTC GMT", zone) || strptime(zone, "%z", &parts)))
		return fail(err, ERR_BAD_INPUT, "%s: '%.60s' is not a date", field, text);

	long offset = parts.tm_gmtoff;
	*time = timegm(&parts) - offset;
	return true;
}

/* Reads the next line of the table. */
static bool next_file(const char **table, struct index_file *file)
{
	char checksum[sizeof(struct checksum_text) + 1], size[32];

	*file = (struct index_file){ 0 };
	if (!text_next_word(table, DEB822_SPACES, checksum, sizeof checksum) ||
	    !text_next_word(table, DEB822_SPACES, size, sizeof size) ||
	    !text_next_word(table, DEB822_SPACES, file->path, sizeof file->path))
		return false;
	if (!checksum_parse(checksum, &file->checksum) || !text_parse_decimal(size, &file->size))
		*file->path = 0;
	return true;
}

static bool is_form_of(const char *path, const char *stem, const char *extension)
{
	return text_starts_with(path, stem) && text_equal(path + strlen(stem), extension);
}

/* A file by its checksum is still there while a mirror is being updated. */
static void add_form(struct release *release, struct index_file file)
{
	struct index_file by_hash = file;
	int folder = (int)(text_base_name(file.path) - file.path);

	if (release->by_hash) {
		snprintf(by_hash.path, sizeof by_hash.path, "%.*sby-hash/%s/%s", folder, file.path,
			 release->by_hash, checksum_format(&file.checksum).text);
		array_push(release->files, by_hash);
	}
	array_push(release->files, file);
}

/* Returns whether there is such an index. */
static bool add_index(struct release *release, const char *stem)
{
	size_t before = release->files->count;
	struct index_file file;

	for (size_t i = 0; i < COUNT_OF(extensions) && release->count < INDEXES_MAX; i++)
		for (const char *table = release->table; next_file(&table, &file);)
			if (is_form_of(file.path, stem, extensions[i])) {
				file.number = release->count;
				add_form(release, file);
				break;
			}
	release->count += release->files->count > before;
	return release->files->count > before;
}

/* Returns whether it has an index for one of the CPUs. */
static bool add_component(struct release *release, const char *component)
{
	char start[300], stem[400], seen[2048] = "";
	struct index_file file;
	bool found = false;

	if (release->choice->sources) {
		snprintf(stem, sizeof stem, "%s/source/Sources", component);
		return add_index(release, stem);
	}
	snprintf(start, sizeof start, "%s/binary-", component);
	for (const char *table = release->table; next_file(&table, &file);) {
		const char *rest = file.path + strlen(start);
		char arch[32];

		if (!text_starts_with(file.path, start) ||
		    !text_next_word(&rest, "/", arch, sizeof arch) || text_lists_word(seen, arch) ||
		    strlen(seen) > sizeof seen - 2 * sizeof arch)
			continue;
		snprintf(strchr(seen, 0), 2 * sizeof arch, "%s%s", *seen ? " " : "", arch);
		snprintf(stem, sizeof stem, "%s%s/Packages", start, arch);
		if (!text_equal(arch, "all"))
			found |= selection_wants_arch(release->choice, arch) &&
				 add_index(release, stem);
		else if (release->has_index_of_all)
			add_index(release, stem);
	}
	return found;
}

static bool add_indexes(struct release *release, struct release_facts *facts, struct error *err)
{
	const struct listing_choice *choice = release->choice;
	const char *kind = choice->sources ? "Sources" : "Packages";
	char component[sizeof facts->lacks];
	bool found = false;

	if (!*choice->components)
		return add_index(release, kind) || fail(err, ERR_BAD_INPUT, "it lists no %s", kind);
	for (const char *rest = choice->components;
	     text_next_word(&rest, " ", component, sizeof component);)
		if (add_component(release, component))
			found = true;
		else
			memcpy(facts->lacks, component, sizeof component);
	if (release->count == INDEXES_MAX)
		return fail(err, ERR_LIMIT, "it has %d or more such indexes", INDEXES_MAX);
	return found || fail(err, ERR_BAD_INPUT, "it lists no %s of '%.200s' for %.200s", kind,
			     choice->components, choice->architectures);
}

bool apt_read_release(struct bytes text, const struct listing_choice *choice,
		      struct release_facts *facts, struct index_file_array *files,
		      struct error *err)
{
	struct bytes_reader in = bytes_reader_over(deb822_without_signature(text));
	SCOPED(deb822_fini) struct deb822 file = { &in.reader };

	if (!deb822_next(&file, err) || !read_date(&file, "Date", &facts->issued, err) ||
	    !read_date(&file, "Valid-Until", &facts->valid_until, err))
		return false;

	const char *field = *deb822_get(&file, "SHA256") ? "SHA256" : "SHA512";
	const char *architectures = deb822_get(&file, "Architectures");
	struct release release = {
		choice,
		.table = deb822_get(&file, field),
		.by_hash = text_equal(deb822_get(&file, "Acquire-By-Hash"), "yes") ? field : NULL,
		.has_index_of_all = !*deb822_get(&file, "No-Support-for-Architecture-all") &&
				    (!*architectures || text_lists_word(architectures, "all")),
		.files = files,
	};
	if (!*release.table)
		return fail(err, ERR_BAD_INPUT, "it has no SHA256 of its indexes");
	return add_indexes(&release, facts, err) && array_check(files, err);
}
