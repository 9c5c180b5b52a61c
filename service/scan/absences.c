#include "service/scan/absences.h"

#include <dirent.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"

void absences_fini(struct absences *absences)
{
	key_map_fini(&absences->now);
	key_map_fini(&absences->before);
}

/* A mount point may hold a hidden file, so that it can be packaged. */
static bool looks_empty(const char *folder)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry = NULL;

	while (listing && (entry = readdir(listing)) && *entry->d_name == '.')
		continue;
	if (listing)
		closedir(listing);
	return !entry;
}

struct relation {
	bool is_root, is_in_root, any_root_is_missing;
};

static struct relation relation_of(const char *folder, const struct string_array *roots)
{
	struct relation found = { 0 };
	struct path root;

	ARRAY_FOREACH(each, roots) {
		if (!realpath(*each, root.text)) {
			found.any_root_is_missing = true;
		} else {
			found.is_root |= text_equal(folder, root.text);
			found.is_in_root |= found.is_root || path_is_below(folder, root.text);
		}
	}
	return found;
}

/* `folder` is the nearest one above the file that exists. */
static bool is_away(const struct absences *absences, struct missing_file file, const char *folder,
		    const struct stat *status, const struct string_array *roots)
{
	struct relation relation = relation_of(folder, roots);
	time_t last_seen = MAX(file.written, absences->last_scan);
	/* Deleting a file sets the time of its folder, and unmounting does not. */
	bool is_untouched = !last_seen || status->st_mtime < last_seen - 1 ||
			    key_map_find(&absences->before, hash_text(0, folder));

	if (!text_equal(folder, path_parent(file.path).text) && !relation.is_in_root &&
	    relation.any_root_is_missing)
		return true;
	return (is_untouched || (relation.is_root && !file.written)) && looks_empty(folder);
}

bool absences_cover(struct absences *absences, struct missing_file file,
		    const struct string_array *roots, uint64_t patience)
{
	struct path folder = path_parent(file.path);
	struct error ignored;
	struct stat status = { 0 };

	while (stat(folder.text, &status) != 0 && strlen(folder.text) > 1)
		folder = path_parent(folder.text);
	if (absences->is_overruled || !is_away(absences, file, folder.text, &status, roots))
		return false;

	uint64_t key = hash_text(0, folder.text), now = (uint64_t)clock_now();
	const uint64_t *known =
		key_map_find(&absences->now, key) ?: key_map_find(&absences->before, key);
	uint64_t since = known ? *known : now;
	if (key_map_put(&absences->now, key, since, &ignored) && !known)
		log_line(
			LOG_WARNING,
			"%s has lost its files, as if it were not mounted: they stay in the index for now",
			folder.text);
	return !patience || now - since <= patience;
}

void absences_end_scan(struct absences *absences, time_t began)
{
	key_map_fini(&absences->before);
	*absences = (struct absences){ .before = absences->now, .last_scan = began };
}
