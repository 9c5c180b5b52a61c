#include "server/scan/intake.h"

#include "base/log.h"
#include "base/text.h"
#include "indexer/digest.h"
#include "indexer/index/problems.h"
#include "indexer/index/record.h"
#include "indexer/scan_records.h"
#include "server/disk.h"
#include "server/package_file.h"
#include "server/scan/scan_metrics.h"
#include "server/scan/scanner.h"
#include "server/supply.h"
#include "server/workers/file_jobs.h"
#include "server/workers/pool.h"

#define DISK_FULL_RATIO 0.1

struct collector {
	struct server *server;
	struct intake *intake;
	struct spool records;
};

static void collector_fini(struct collector *collector)
{
	spool_fini(&collector->records);
}

struct package intake_describe(const struct server *server, const char *path, struct stamp stamp)
{
	const struct options *options = server->options;
	const struct limits *limits = &options->limits;
	const struct archive_rule *rule = scan_rules_archive(&options->rules, path);
	const char *command = rule && rule->command ? rule->command : "";
	bool uploaded = scanner_is_upload(server->scanner, path);
	const uint64_t recipe[] = {
		RELOCATOR_VERSION,
		limits->member_size,
		limits->package_size,
		limits->section_size,
		limits->archive_depth,
		limits->members,
		options->job_time,
		options->job_memory,
		content_of_bytes(BYTES(command, strlen(command))).digest,
	};

	return (struct package){
		.path = path,
		.stamp = stamp,
		.loose = !rule && !(uploaded && name_is_archive(path)),
		.uploaded = uploaded,
		.recipe = (int64_t)(content_of_bytes(BYTES_OF(recipe)).digest >> 1),
	};
}

static bool on_store_message(struct collector *collector, struct channel *channel,
			     struct message *message, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct store *store = collector->server->store;
	struct store_key key;

	if (!message_head(message, &key, sizeof key, err))
		return false;
	if (message->type == ASK_WANTED) {
		/* Few files shrink to less than an eighth. */
		uint8_t wanted = !store_contains(store, &key, ENCODING_ZSTD) &&
				 supply_has_spare_room(collector->server, key.content.size / 8,
						       ADMIT_SCANNED);

		return channel_send(channel, ANSWER, BYTES_OF(wanted), NO_BYTES, -1, err);
	}
	if (!stored_init(&entry, TAKE_FD(message->fd), &key, err))
		return false;
	store_admit(store, &key, &entry, ADMIT_SCANNED);
	return true;
}

static bool on_worker_message(void *context, struct channel *channel, struct message *message,
			      struct error *err)
{
	struct collector *collector = context;
	double share;

	if (message->type != TELL_PROGRESS)
		return on_store_message(collector, channel, message, err);
	if (!message_head(message, &share, sizeof share, err))
		return false;
	if (collector->intake->progress && share >= 0 && share <= 1)
		collector->intake->progress(collector->intake, share);
	return writer_write(&collector->records.writer, buffer_bytes(&message->body), err);
}

static void forget_findings(void *context)
{
	spool_reset(&((struct collector *)context)->records);
}

static bool collect(struct collector *collector, struct error *err)
{
	const struct intake *intake = collector->intake;
	const struct package *package = &intake->package;
	AUTO_BUFFER struct buffer last_records = { 0 };
	struct region contents;

	if (!package_file_open(collector->server, intake->lane, package->path, package->stamp,
			       &contents, err))
		return false;

	AUTO_CLOSE int fd = contents.fd;
	struct scan_job head = {
		.size = contents.size,
		.mtime = package->stamp.mtime_ns / 1000000000,
		.key_namespace =
			package->uploaded ? upload_namespace(package->path, package->stamp) : 0,
		.loose = package->loose,
		.threads = intake->threads,
	};
	struct job job = {
		.handler = run_scan_job,
		.head = BYTES_OF(head),
		.body = BYTES(package->path, strlen(package->path)),
		.fd = fd,
		.on_message = on_worker_message,
		.on_retry = forget_findings,
		.context = collector,
		.result = &last_records,
	};
	return pool_run(collector->server->pools[intake->lane], &job, err) &&
	       writer_write(&collector->records.writer, buffer_bytes(&last_records), err);
}

/* Comes before recording, as the index is what remembers which problems have been logged. */
static void report_findings(struct server *server, struct intake *intake, struct bytes records)
{
	const char *path = intake->package.path;
	struct cursor c = cursor_over("records", records, false);
	struct scan_record found;

	scan_metrics_count_file(server, &intake->package);
	while (scan_record_read(&c, &found)) {
		if (found.type == RECORD_ELF) {
			intake->elf_count++;
			scan_metrics_count_elf(server, &intake->package, &found.elf);
		}
		if (found.type != RECORD_PROBLEM)
			continue;
		intake->problem_count++;
		if (!index_has_problem(server->index, path, found.name, found.detail)) {
			log_line(LOG_WARNING, "%s: %s%s%s", path, found.name,
				 *found.name ? ": " : "", found.detail);
			metrics_add(&server->metrics, 1, "error_count{relinfod=\"scan\"}");
		}
	}
}

/*
 * A fault that will pass is not held against the file. One that only may, such as a read error, is
 * recorded, unless that would cost good rows or tell an uploader that its file is bad.
 */
static bool is_left_for_later(struct server *server, const struct intake *intake,
			      const struct error *cause)
{
	/* With much of the disk free again, it is this file that is too large for it. */
	bool will_pass = cause->kind == ERR_BUSY ||
			 (cause->kind == ERR_DISK_FULL &&
			  disk_free_ratio(server->store_dir.text) < DISK_FULL_RATIO);

	if (will_pass || !error_is_transient(cause))
		return will_pass;
	return (intake->package.uploaded && intake->lane == LANE_FILES) ||
	       index_serves(server->index, &intake->package);
}

bool intake_run(struct server *server, struct intake *intake, struct error *err)
{
	SCOPED(collector_fini)
	struct collector collector = { server, intake, spool_in(&server->workspace.scratch) };
	struct package package = intake->package;
	struct error cause;
	bool scanned = collect(&collector, &cause);

	if (!stamp_is_current(package.stamp, package.path))
		return fail(err, ERR_CONFLICT, "it changed while it was being scanned");
	if (!scanned) {
		if (is_left_for_later(server, intake, &cause)) {
			*err = cause;
			return false;
		}
		if (error_is_transient(&cause))
			package.recipe = RECIPE_RETRY;
		forget_findings(&collector);
		if (!scan_record_write(&(struct scan_record){ .type = RECORD_PROBLEM,
							      .detail = cause.message },
				       &collector.records.writer, err))
			return false;
	}
	if (!spool_seal(&collector.records, err))
		return false;
	report_findings(server, intake, spool_bytes(&collector.records));
	return index_record(server->index, &package, spool_bytes(&collector.records), err);
}

bool intake_run_once(struct server *server, struct intake *intake, struct error *err)
{
	SCOPED(claim_fini) struct claim claim;
	int64_t recorded;

	if (!claim_init(&claim, scanner_claims(server->scanner), intake->package.path,
			intake->lane != LANE_SCAN))
		return true;
	if (!index_find_current(server->index, &intake->package, &recorded, err))
		return false;
	if (recorded)
		return true;
	if (!intake_run(server, intake, err))
		return false;
	scanner_advance(server->scanner,
			&(struct scan_status){ .changes = intake->elf_count > 0,
					       .elves = intake->elf_count,
					       .problems = intake->problem_count });
	return true;
}
