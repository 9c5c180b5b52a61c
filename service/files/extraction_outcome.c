#include "service/files/extraction_outcome.h"

#include "base/log.h"
#include "indexer/index/damaged_packages.h"

void extraction_succeeded(const struct origin_opener *origins, const struct located_file *file)
{
	struct error err;

	if (file->package_has_problems &&
	    !index_forget_damaged_member(origins->remote->index, file, &err))
		log_line(LOG_DEBUG, "%s", err.message);
}

/* Returns whether it is news. From now on the index prefers other copies. */
static bool report_rot(const struct origin_opener *origins, const struct located_file *file,
		       const char *cause)
{
	bool is_new = false;
	struct error err;

	if (!index_record_damaged_member(origins->remote->index, file, cause, &is_new, &err) ||
	    is_new) {
		log_line(LOG_WARNING, "%s: %s: " DAMAGED_SINCE_SCAN "%s", file->origin.path.text,
			 file->name.text, cause);
		metrics_add(origins->remote->metrics, 1, "error_count{relinfod=\"scan\"}");
	}
	return is_new;
}

void extraction_explain_failure(const struct origin_opener *origins,
				const struct located_file *file, struct error *err)
{
	const struct origin *origin = &file->origin;
	const struct error cause = *err;

	/* Whatever a worker made of a package being overwritten, the scan mends it. */
	if (!origin_is_current(origin) ||
	    (origin->kind == ORIGIN_UPSTREAM && cause.kind == ERR_CONFLICT)) {
		if (origin->kind != ORIGIN_UPSTREAM)
			changed_origins_note(origins->changes, origin);
		error_set(err, ERR_BUSY, "the package has changed or gone since it was scanned");
		return;
	}
	if (origin->kind == ORIGIN_UPSTREAM ||
	    (cause.kind != ERR_CONFLICT && cause.kind != ERR_BAD_INPUT))
		return;

	bool may_pass = report_rot(origins, file, cause.message);
	if (origin->kind == ORIGIN_REPOSITORY)
		may_pass |= read_package_mend(origins->remote, origin);
	error_set(err, may_pass ? ERR_BUSY : ERR_BAD_INPUT, DAMAGED_SINCE_SCAN "%s", cause.message);
}
