#include "service/scan/scan_file.h"

#include <sys/param.h>

#include "base/log.h"
#include "base/text.h"
#include "indexer/archive_names.h"
#include "indexer/digest.h"
#include "indexer/index/damaged_packages.h"
#include "indexer/index/problems.h"
#include "indexer/index/record.h"
#include "indexer/scan_records.h"
#include "service/scan/scan_metrics.h"
#include "worker/pool/file_client.h"

#define MOSTLY_FREE_RATIO 0.5

/* Raise it when an earlier version may have recorded problems that are none. */
enum {
	PROBLEMS_VERSION = 1
};

struct scan_sink {
	struct entry_sink sink;
	struct store *store;
	struct file_scan *file;
};

bool scan_file_is_in_keep_dir(const struct scan_context *scan, const char *path)
{
	return path_is_below(path, scan->origins->remote->keep_dir.text);
}

void scan_file_describe(const struct scan_context *scan, const char *path, struct stamp stamp,
			struct origin *origin)
{
	bool uploaded = path_is_below(path, scan->upload_dir.text);

	origin->kind = uploaded ? ORIGIN_UPLOAD : ORIGIN_LOCAL;
	origin->loose =
		!scan_rules_archive(&scan->config->rules, path) &&
		!((uploaded || scan_file_is_in_keep_dir(scan, path)) && name_is_archive(path));
	origin->row = 0;
	origin->stamp = stamp;
	TEXT_SET(origin->path.text, path);
}

int64_t scan_file_recipe(const struct scan_context *scan, const struct origin *origin)
{
	const struct worker_config *workers = &scan->workers->config;
	const struct limits *limits = &workers->workspace.limits;
	const struct archive_rule *rule =
		scan_rules_archive(&scan->config->rules, origin->path.text);
	const char *command =
		rule && rule->command && origin->kind != ORIGIN_REPOSITORY ? rule->command : "";
	const uint64_t recipe[] = {
		PROBLEMS_VERSION,     RELOCATOR_VERSION,
		limits->member_size,  limits->package_size,
		limits->section_size, limits->archive_depth,
		limits->members,      workers->job_time,
		workers->job_memory,  content_of_bytes(BYTES_OF_TEXT(command)).digest,
	};

	return (int64_t)(content_of_bytes(BYTES_OF(recipe)).digest >> 1);
}

bool scan_file_find_current(const struct scan_context *scan, const struct origin *origin,
			    int64_t *row, struct error *err)
{
	return index_find_current(scan->index, origin, scan_file_recipe(scan, origin), row, err);
}

/* What a request had fetched is about to be used, and is dear to get again. */
static enum admission admission_of(const struct entry_sink *sink)
{
	return ((const struct scan_sink *)sink)->file->lane == LANE_REPOSITORY ? ADMIT_LIKELY
									       : ADMIT_SCANNED;
}

static bool wants_entry(struct entry_sink *self, const struct store_key *key)
{
	struct store *store = ((struct scan_sink *)self)->store;

	/* Few files shrink to less than an eighth. */
	return !store_contains_any(store, key) &&
	       store_has_room(store, key->content.size / 8, admission_of(self), true);
}

static void take_entry(struct entry_sink *self, const struct store_key *key, struct stored *entry)
{
	store_admit(((struct scan_sink *)self)->store, key, entry, admission_of(self));
}

static void pass_progress(struct entry_sink *self, double share)
{
	struct file_scan *file = ((struct scan_sink *)self)->file;

	if (file->progress)
		file->progress(file, share);
}

/* Half of the store may hold files that wait to be compressed. */
static uint64_t plain_budget(const struct scan_context *scan, const struct origin *origin)
{
	struct store_usage usage = store_usage(scan->store);
	uint64_t budget = usage.limit / 2 - MIN(usage.limit / 2, usage.bytes);

	return scan_file_is_large(origin->stamp) && !origin->loose &&
			       store_has_room(scan->store, budget, ADMIT_SCANNED, true)
		       ? budget
		       : 0;
}

static bool read_records(const struct scan_context *scan, struct file_scan *file,
			 struct spool *records, struct error *err)
{
	const struct origin *origin = file->origin;
	struct scan_sink sink = { { wants_entry, take_entry, pass_progress }, scan->store, file };
	AUTO(byte_supplier_free) struct byte_supplier *supplier = NULL;
	struct region contents;

	if (file->contents)
		contents = *file->contents;
	else if (!origin_open(scan->origins, origin, file->lane, &contents, &supplier, err))
		return false;
	sink.sink.supplier = supplier ?: file->supplier;

	AUTO_CLOSE int opened = file->contents ? -1 : contents.fd;
	struct scan_job head = {
		.size = contents.size,
		.mtime = origin->stamp.mtime_ns / 1000000000,
		.key_namespace = origin_key_namespace(origin),
		.plain_budget = plain_budget(scan, origin),
		.loose = origin->loose,
		.may_be_loose = scan_rules_leave_to_bytes(&scan->config->rules, origin->path.text),
		.threads = scan_file_is_large(origin->stamp) || origin->kind == ORIGIN_UPLOAD
				   ? (uint32_t)scan->workers->config.concurrency
				   : 1,
	};
	return file_client_scan(scan->workers->lanes[file->lane], &head, origin->path.text,
				contents.fd, &sink.sink, records, err);
}

/* Comes before recording, as the index is what remembers which problems have been logged. */
static void report_records(const struct scan_context *scan, struct file_scan *file,
			   struct bytes records)
{
	const char *path = file->origin->path.text;
	struct cursor c = cursor_over("records", records, false);
	struct scan_record found;

	scan_metrics_count_file(scan, file->origin);
	while (scan_record_read(&c, &found)) {
		if (found.type == RECORD_ELF) {
			file->elf_count++;
			scan_metrics_count_elf(scan, file->origin, &found.elf);
		}
		file->split_unit_count += found.type == RECORD_DWO_ID;
		if (found.type != RECORD_PROBLEM && found.type != RECORD_WARNING)
			continue;
		file->problem_count++;
		file->warning_count += found.type == RECORD_WARNING;
		if (!index_has_problem(scan->index, path, found.name, found.detail)) {
			log_line(LOG_WARNING, "%s: %s%s%s", path, found.name,
				 *found.name ? ": " : "", found.detail);
			metrics_add(scan->metrics, 1, "error_count{relinfod=\"scan\"}");
		}
	}
}

static bool can_write_at_all(const struct scratch *scratch)
{
	AUTO_CLOSE int fd = -1;
	struct error ignored;

	return scratch_create(scratch, &fd, &ignored) && fd_write(fd, BYTES_OF(fd), &ignored);
}

/* To fill twice a disk that is mostly free is no shortage: the file is too large for it. */
static bool read_within_disk(const struct scan_context *scan, struct file_scan *file,
			     struct spool *records, struct error *err)
{
	for (int tries = 0; tries < 2; tries++) {
		spool_reset(records);
		if (read_records(scan, file, records, err))
			return true;
		if (err->kind != ERR_DISK_FULL ||
		    file_system_free_ratio(store_dir(scan->store)) < MOSTLY_FREE_RATIO ||
		    !can_write_at_all(records->scratch))
			return false;
	}
	err->kind = ERR_IO;
	return false;
}

/*
 * A fault that may pass is on record only to be listed, until the next try. Even that must not cost
 * good rows, or tell an uploader that its file is bad. The fetcher keeps records of its own.
 */
static bool may_record(const struct scan_context *scan, const struct file_scan *file,
		       const struct error *cause)
{
	return !error_is_transient(cause) ||
	       (cause->kind != ERR_BUSY && file->origin->kind != ORIGIN_REPOSITORY &&
		(file->origin->kind != ORIGIN_UPLOAD || file->lane != LANE_FILES) &&
		!index_serves(scan->index, file->origin));
}

static bool record(struct scan_context *scan, struct file_scan *file, int64_t recipe,
		   struct bytes records, struct error *err)
{
	if (file->confirm && !file->confirm(file, records, err))
		return false;
	report_records(scan, file, records);
	return index_record(scan->index, file->origin, recipe, records, err);
}

static bool record_failure(struct scan_context *scan, struct file_scan *file,
			   const struct error *cause, struct error *err)
{
	AUTO_BUFFER struct buffer records = { 0 };
	struct buffer_writer out = buffer_writer_to(&records);
	struct scan_record problem = { RECORD_PROBLEM, .detail = cause->message };
	int64_t recipe =
		error_is_transient(cause) ? RECIPE_RETRY : scan_file_recipe(scan, file->origin);

	return scan_record_write(&problem, &out.writer, err) &&
	       record(scan, file, recipe, buffer_bytes(&records), err);
}

/* The last reason, if there are problems and nothing else; or NULL. */
static const char *only_problem(struct bytes records)
{
	struct cursor c = cursor_over("records", records, false);
	const char *reason = NULL;

	for (struct scan_record found; scan_record_read(&c, &found); reason = found.detail)
		if (found.type != RECORD_PROBLEM)
			return NULL;
	return reason;
}

/* An upload that is being received is another file, even under a name that has been used. */
static bool has_rows_to_keep(const struct scan_context *scan, const struct file_scan *file)
{
	return !file->confirm &&
	       (file->origin->kind != ORIGIN_UPLOAD || file->lane != LANE_FILES) &&
	       index_serves(scan->index, file->origin);
}

/* It may be a copy that has stalled; and either way, the store's files are as good as ever. */
static bool record_damage(struct scan_context *scan, struct file_scan *file, const char *reason,
			  struct error *err)
{
	log_line(LOG_WARNING, "%s: " DAMAGED_SINCE_SCAN "%s", file->origin->path.text, reason);
	metrics_add(scan->metrics, 1, "error_count{relinfod=\"scan\"}");
	file->problem_count++;
	return index_record_damaged_package(scan->index, file->origin,
					    scan_file_recipe(scan, file->origin), reason, err);
}

bool scan_file_run(struct scan_context *scan, struct file_scan *file, struct error *err)
{
	SCOPED(spool_fini)
	struct spool records = spool_in(&scan->workers->config.workspace.scratch);
	struct error cause;
	bool scanned = read_within_disk(scan, file, &records, &cause);

	if (!origin_is_current(file->origin))
		return fail(err, ERR_CONFLICT, "it changed while it was being scanned");

	const char *damage = scanned                       ? only_problem(spool_bytes(&records))
			     : cause.kind == ERR_BAD_INPUT ? cause.message
							   : NULL;
	if (damage && has_rows_to_keep(scan, file))
		return record_damage(scan, file, damage, err);
	if (scanned)
		return record(scan, file, scan_file_recipe(scan, file->origin),
			      spool_bytes(&records), err);
	if (may_record(scan, file, &cause)) {
		bool recorded = record_failure(scan, file, &cause, err);

		if (!error_is_shortage(&cause))
			return recorded;
	}
	return fail_with(err, &cause);
}

bool scan_file_run_once(struct scan_context *scan, struct file_scan *file, struct error *err)
{
	SCOPED(path_lock_fini) struct path_lock lock;
	int64_t row;

	if (!path_lock_init(&lock, &scan->locks, file->origin->path.text, file->lane != LANE_SCAN))
		return true;
	if (!scan_file_find_current(scan, file->origin, &row, err) ||
	    (!row && !scan_file_run(scan, file, err))) {
		scan_state_advance(&scan->state,
				   &(struct scan_status){ .files_left = error_is_transient(err) });
		return false;
	}
	if (row)
		return true;
	scan_state_advance(&scan->state, &(struct scan_status){ .changes = file->elf_count > 0,
								.elves = file->elf_count,
								.problems = file->problem_count });
	return true;
}
