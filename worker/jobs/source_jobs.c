#include "worker/jobs/source_jobs.h"

#include <sys/param.h>

#include "indexer/package/dsc.h"
#include "indexer/package/patch_series.h"
#include "indexer/package/patched_file.h"

static bool read_head(const struct message *job, struct source_job *head, struct region *input,
		      struct error *err)
{
	if (!message_head(job, head, sizeof *head, err))
		return false;
	*input = (struct region){ job->fd, 0, head->size };
	return true;
}

bool run_dsc_job(struct worker *worker, struct message *job, struct error *err)
{
	AUTO_ARRAY struct debian_part_array parts = { 0 };
	SCOPED(deb822_fini) struct deb822 fields = { 0 };
	struct source_job head;
	struct region dsc;

	if (!read_head(job, &head, &dsc, err) || !dsc_read(dsc, &fields, err) ||
	    !dsc_list_parts(&fields, &parts, err))
		return false;
	buffer_append(&worker->result, parts.items, array_bytes(&parts).size);
	return true;
}

bool run_quilt_series_job(struct worker *worker, struct message *job, struct error *err)
{
	struct source_job head;
	struct region tarball;

	return read_head(job, &head, &tarball, err) &&
	       patch_series_of_tarball(tarball, head.choice, &worker->workspace.limits,
				       &worker->result, err);
}

bool run_single_patch_job(struct worker *worker, struct message *job, struct error *err)
{
	struct source_job head;
	struct region patch;

	return read_head(job, &head, &patch, err) &&
	       patch_series_of_file(patch, buffer_text(&job->body), &worker->result, err);
}

static bool map_series(const struct message *job, struct mapping *series, struct error *err)
{
	struct source_job head;

	return message_head(job, &head, sizeof head, err) &&
	       (!head.size || mapping_init(series, job->fd, head.size, false, err));
}

bool run_patch_inputs_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(mapping_fini) struct mapping series = { 0 };

	return map_series(job, &series, err) &&
	       patched_file_inputs(BYTES(series.data, series.size), buffer_text(&job->body),
				   &worker->result, err);
}

bool run_patch_job(struct worker *worker, struct message *job, struct error *err)
{
	SCOPED(mapping_fini) struct mapping series = { 0 };

	return map_series(job, &series, err) &&
	       patched_file_make(BYTES(series.data, series.size), buffer_bytes(&job->body),
				 &worker->result, err);
}

static bool read_variable(const char *makefile, const char *line_start, uint64_t *value)
{
	const char *line = strstr(makefile, line_start);

	if (line)
		*value = strtoull(line + strlen(line_start), NULL, 10);
	return line != NULL;
}

bool run_kernel_version_job(struct worker *worker, struct message *job, struct error *err)
{
	char start[1024] = "\n";
	struct kernel_version found;
	struct source_job head;
	struct region makefile;

	if (!read_head(job, &head, &makefile, err) ||
	    !region_read(makefile, 0, start + 1, MIN(makefile.size, sizeof start - 2), err))
		return false;
	if (!read_variable(start, "\nVERSION =", &found.version) ||
	    !read_variable(start, "\nPATCHLEVEL =", &found.patchlevel) ||
	    !read_variable(start, "\nSUBLEVEL =", &found.sublevel))
		found = (struct kernel_version){ 0 };
	buffer_append(&worker->result, &found, sizeof found);
	return true;
}
