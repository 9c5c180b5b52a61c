#include "server/scan/listed.h"

#include "base/log.h"
#include "indexer/package/declared_ids.h"
#include "server/package_file.h"
#include "server/scan/intake.h"
#include "server/scan/scanner.h"
#include "server/workers/pool.h"

/* The head is the package's size. The result is struct build_id[]. */
static bool run_listing_job(struct worker *worker, struct message *job, struct error *err)
{
	uint64_t size;

	AUTO_ARRAY struct build_id_array ids = { 0 };

	if (!message_head(job, &size, sizeof size, err) ||
	    !package_declared_ids((struct region){ job->fd, 0, size }, &ids, err))
		return false;
	buffer_append(&worker->result, ids.items, array_bytes(&ids).size);
	return true;
}

static bool announce(struct server *server, const char *path, struct stamp stamp, struct error *err)
{
	AUTO_ARRAY struct build_id_array ids = { 0 };
	AUTO_BUFFER struct buffer result = { 0 };
	struct region contents;

	if (!package_file_open(server, LANE_SCAN, path, stamp, &contents, err))
		return false;

	AUTO_CLOSE int fd = contents.fd;
	struct job job = { .handler = run_listing_job,
			   .head = BYTES_OF(contents.size),
			   .fd = fd,
			   .result = &result };
	if (!pool_run(server->pools[LANE_SCAN], &job, err))
		return false;
	array_append_bytes(&ids, buffer_bytes(&result));
	if (!ids.count)
		return true;
	if (!index_announce(server->index, path, stamp, ids.items, ids.count, err))
		return false;
	metrics_add(&server->metrics, 1, "relinfod_listed_packages_total");
	scanner_advance(server->scanner, &(struct scan_status){ .changes = 1 });
	return true;
}

void listed_announce(struct server *server, const char *path, struct stamp stamp)
{
	const struct archive_rule *rule = scan_rules_archive(&server->options->rules, path);
	struct error err;

	/* A -Z command would unpack it all. What is wrong with a package, its scan will report. */
	if (rule && !rule->command && !announce(server, path, stamp, &err))
		log_line(LOG_DEBUG, "%s: no list of build ids: %s", path, err.message);
}

bool listed_take_in(struct server *server, const struct announcement *package, struct error *err)
{
	struct intake intake = {
		.package = intake_describe(server, package->path.text, package->stamp),
		.lane = LANE_FILES,
		.threads = intake_threads(server, package->stamp),
	};

	if (intake_run_once(server, &intake, err))
		return true;
	if (err->kind == ERR_CONFLICT)
		err->kind = ERR_BUSY;
	return fail_within(err, "the package that lists it");
}
