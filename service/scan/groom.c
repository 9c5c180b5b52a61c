#include "service/scan/groom.h"

#include "base/log.h"
#include "base/text.h"
#include "service/files/derived_keys.h"
#include "service/scan/scan_file.h"

struct grooming {
	struct scan_context *scan;
	const struct key_map *seen;
	struct departures *found;          /* while finding */
	const struct departures *departed; /* while forgetting */
	uint64_t fresh, stale;
};

void departures_fini(struct departures *departures)
{
	key_map_fini(&departures->rows);
	key_map_fini(&departures->recorded);
	key_map_fini(&departures->left);
}

/* A row's number may be used again. */
static uint64_t key_of(const struct origin *package)
{
	return hash_number(hash_bytes(0, BYTES_OF(package->stamp)), (uint64_t)package->row);
}

/* What a file has in common with itself after it was rewritten, moved or copied. */
struct traits {
	uint64_t hashes[3];
};

static struct traits traits_of(const char *path, struct stamp stamp)
{
	return (struct traits){ { hash_text(0, path), hash_bytes(0, BYTES_OF(stamp)),
				  hash_text(hash_number(0, stamp.size), text_base_name(path)) } };
}

static bool resembles_any(const struct origin *package, const struct key_map *files)
{
	struct traits traits = traits_of(package->path.text, package->stamp);

	for (size_t i = 0; i < COUNT_OF(traits.hashes); i++)
		if (key_map_find(files, traits.hashes[i]))
			return true;
	return false;
}

static bool is_away(struct scan_context *scan, const char *path, time_t written)
{
	const char *keep_dir = scan->origins->remote->keep_dir.text;
	AUTO_ARRAY struct string_array roots = { 0 };

	if (access(path, F_OK) == 0)
		return false;
	ARRAY_FOREACH(each, &scan->config->paths)
		array_push(&roots, *each);
	if (*scan->upload_dir.text)
		array_push(&roots, scan->upload_dir.text);
	if (*keep_dir)
		array_push(&roots, keep_dir);
	return roots.failed ||
	       absences_cover(&scan->absences, (struct missing_file){ path, written }, &roots,
			      scan->config->groom_time);
}

static bool kept_copy_may_return(void *scan, const char *path)
{
	return is_away(scan, path, 0);
}

static bool note_or_drop(void *context, const struct origin *package)
{
	struct grooming *grooming = context;
	struct scan_context *scan = grooming->scan;
	struct error ignored;
	bool gone;

	if (grooming->seen && key_map_find(grooming->seen, (uint64_t)package->row))
		return false;
	if (package->kind == ORIGIN_REPOSITORY) {
		gone = read_package_is_lost(scan->origins->remote, package, file_or_index_is_stored,
					    kept_copy_may_return, scan);
	} else if (origin_may_be_current(package)) {
		gone = !grooming->seen && scan->config->regex_groom &&
		       package->kind != ORIGIN_UPLOAD &&
		       !scan_rules_allow(&scan->config->rules, package->path.text);
	} else {
		(void)!key_map_put(&grooming->found->rows, key_of(package), 0, &ignored);
		return false;
	}
	grooming->stale += gone;
	grooming->fresh += !gone;
	return gone;
}

static bool has_departed(void *context, const struct origin *package)
{
	struct grooming *grooming = context;
	const struct departures *departures = grooming->departed;
	const char *path = package->path.text;

	if (!key_map_find(&departures->rows, key_of(package)) || origin_may_be_current(package) ||
	    resembles_any(package, &departures->left))
		return false;

	bool is_ours =
		package->kind == ORIGIN_UPLOAD || scan_file_is_in_keep_dir(grooming->scan, path);
	bool gone =
		resembles_any(package, &departures->recorded) ||
		!is_away(grooming->scan, path, is_ours ? package->stamp.mtime_ns / 1000000000 : 0);
	grooming->stale += gone;
	return gone;
}

static uint64_t sweep(struct grooming *grooming, bool (*is_gone)(void *, const struct origin *))
{
	struct scan_context *scan = grooming->scan;
	int64_t after = 0;
	struct error err;

	do {
		if (!index_groom_step(scan->index, &after, is_gone, grooming, &err)) {
			log_line(LOG_ERROR, "cannot groom: %s", err.message);
			break;
		}
	} while (after && !scan_state_is_stopping(&scan->state));
	metrics_add(scan->metrics, (double)grooming->stale, "groomed_total{decision=\"stale\"}");
	metrics_add(scan->metrics, grooming->seen ? 0 : (double)grooming->fresh,
		    "groomed_total{decision=\"fresh\"}");
	return grooming->stale;
}

uint64_t groom_find(struct scan_context *scan, const struct key_map *seen,
		    struct departures *departures)
{
	return sweep(&(struct grooming){ scan, seen, .found = departures }, note_or_drop);
}

void groom_note_arrival(struct scan_context *scan, const char *path, struct stamp stamp,
			struct departures *departures)
{
	struct traits traits = traits_of(path, stamp);
	struct origin origin;
	struct error ignored;
	int64_t row;

	if (!departures->rows.count)
		return;
	scan_file_describe(scan, path, stamp, &origin);

	bool is_recorded = scan_file_find_current(scan, &origin, &row, &ignored) && row;
	for (size_t i = 0; i < COUNT_OF(traits.hashes); i++)
		if (!key_map_put(is_recorded ? &departures->recorded : &departures->left,
				 traits.hashes[i], 0, &ignored))
			key_map_fini(&departures->rows);
}

uint64_t groom_forget(struct scan_context *scan, const struct departures *departures)
{
	if (!departures->rows.count || scan_state_is_stopping(&scan->state))
		return 0;
	return sweep(&(struct grooming){ scan, .departed = departures }, has_departed);
}
