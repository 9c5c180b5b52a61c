#include "service/scan/declared_ids.h"

#include "base/log.h"
#include "service/scan/scan_file.h"
#include "worker/jobs/file_jobs.h"

static bool read_and_record(struct scan_context *scan, const struct origin *package,
			    struct error *err)
{
	AUTO_ARRAY struct build_id_array ids = { 0 };
	AUTO_BUFFER struct buffer result = { 0 };
	struct region contents;

	if (!origin_open(scan->origins, package, LANE_SCAN, &contents, NULL, err))
		return false;

	AUTO_CLOSE int fd = contents.fd;
	struct job job = { run_declared_ids_job, BYTES_OF(contents.size), .fd = fd,
			   .result = &result };
	if (!pool_run(scan->workers->lanes[LANE_SCAN], &job, err))
		return false;
	if (!result.size)
		return true;
	array_append_bytes(&ids, result);
	if (!array_check(&ids, err) || !index_declare_ids(scan->index, package, &ids, err))
		return false;
	metrics_add(scan->metrics, 1, "relinfod_listed_packages_total");
	scan_state_advance(&scan->state, &(struct scan_status){ .changes = 1 });
	return true;
}

void declared_ids_read(struct scan_context *scan, const struct origin *package)
{
	const struct archive_rule *rule =
		scan_rules_archive(&scan->config->rules, package->path.text);
	struct error err;

	/* A -Z command would unpack it all. What is wrong with a package, its scan will report. */
	if (rule && !rule->command && !read_and_record(scan, package, &err))
		log_line(LOG_DEBUG, "%s: no list of build ids: %s", package->path.text,
			 err.message);
}

bool declared_ids_scan_now(struct scan_context *scan, const struct origin *package,
			   struct error *err)
{
	struct origin origin;

	scan_file_describe(scan, package->path.text, package->stamp, &origin);
	if (scan_file_run_once(scan, &(struct file_scan){ &origin, LANE_FILES }, err))
		return true;
	if (err->kind == ERR_CONFLICT)
		err->kind = ERR_BUSY;
	return fail_within(err, "the package that lists it");
}
