#include "cli/relocate.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/log.h"
#include "base/tasks.h"
#include "base/text.h"
#include "cli/input_file.h"
#include "cli/relocate_plan.h"
#include "relocator/view.h"

enum {
	THREADS_MAX = 256
};

/* While the threads run, only the atomic members change. */
struct batch {
	const struct workspace *workspace;
	enum view view;
	struct layout layout;
	struct relocate_plan plan;
	atomic_size_t next_job, failures;
};

static void batch_fini(struct batch *batch)
{
	layout_fini(&batch->layout);
	relocate_plan_fini(&batch->plan);
}

static bool write_view(const struct batch *batch, const struct relocate_job *job,
		       struct elf_image *image, int fd, struct error *err)
{
	struct fd_writer out = fd_writer_to(fd);
	struct relocation_report report;

	if (!view_write(image, batch->view, &batch->layout, batch->workspace, &out.writer, &report,
			err))
		return false;
	if (report.counts.unsupported)
		log_line(LOG_WARNING, "%s: %s (unsupported relocations left in: %" PRIu64 ")",
			 job->input, report.first_unsupported, report.counts.unsupported);
	return true;
}

static bool run_job(const struct batch *batch, const struct relocate_job *job,
		    struct input_file *input, struct error *err)
{
	AUTO_CLOSE int fd = -1;

	if (!input_file_load(input, job->input, err))
		return false;
	if (text_equal(job->output, "-"))
		return write_view(batch, job, &input->image, STDOUT_FILENO, err);
	return relocate_plan_check_output(&batch->plan, job->output, err) &&
	       file_create_unnamed(path_parent(job->output).text, &fd, err) &&
	       write_view(batch, job, &input->image, fd, err) &&
	       file_publish(fd, job->output, FILE_REPLACE, err);
}

static void *run_jobs(void *shared)
{
	struct batch *batch = shared;
	const struct relocate_job *jobs = batch->plan.jobs.items;
	SCOPED(input_file_fini) struct input_file input = input_file_in(batch->workspace);
	struct error err;

	for (size_t i; (i = batch->next_job++) < batch->plan.jobs.count;)
		if (!run_job(batch, &jobs[i], &input, &err)) {
			log_line(LOG_ERROR, "%s: %s", jobs[i].input, err.message);
			batch->failures++;
		}
	return NULL;
}

/* This thread works too, so the jobs get done even if no other can be started. */
static void run_on_threads(struct batch *batch, size_t wanted)
{
	pthread_t threads[THREADS_MAX];
	size_t started = 0;

	while (started + 1 < MIN(wanted, THREADS_MAX) &&
	       pthread_create(&threads[started], NULL, run_jobs, batch) == 0)
		started++;
	run_jobs(batch);
	while (started)
		pthread_join(threads[--started], NULL);
}

static bool read_view_flags(const struct invocation *call, struct batch *batch, struct error *err)
{
	const char *view = invocation_flag(call, "view", 0);
	const char *base = invocation_flag(call, "base", 0);
	const char *section = invocation_flag(call, "section", 0);

	if (view && (!view_parse(view, &batch->view) || batch->view == VIEW_ORIGINAL))
		return fail(err, ERR_BAD_REQUEST, "--view is portable or linked, not '%.100s'",
			    view);
	if ((base || section) && batch->view != VIEW_LINKED)
		return fail(err, ERR_BAD_REQUEST,
			    "--base and --section place a module, so they need --view linked");
	if (base && section)
		return fail(err, ERR_BAD_REQUEST, "give either --base or --section");
	if (base && !text_parse_address(base, &batch->layout.base))
		return fail(err, ERR_BAD_REQUEST, "--base '%.100s' is not a hexadecimal address",
			    base);
	for (size_t i = 0; (section = invocation_flag(call, "section", i)); i++)
		if (!layout_parse_section(&batch->layout, section, err))
			return false;
	return true;
}

bool relocate_run(const struct invocation *call, struct error *err)
{
	SCOPED(batch_fini) struct batch batch = { &call->workspace, VIEW_PORTABLE };
	const char *output = invocation_flag(call, "output", 0);
	const char *jobs = invocation_flag(call, "jobs", 0);
	uint64_t threads = cpu_count();

	if (!output || !*output)
		return fail(err, ERR_BAD_REQUEST, "say where the output goes, with -o");
	if (jobs && (!text_parse_decimal(jobs, &threads) || !threads))
		return fail(err, ERR_BAD_REQUEST, "--jobs '%.100s' is not a number above 0", jobs);
	if (!read_view_flags(call, &batch, err) ||
	    !relocate_plan_init(&batch.plan, call->operands, call->operand_count, output, err))
		return false;

	size_t count = batch.plan.jobs.count, failures;
	run_on_threads(&batch, MIN(threads, count));
	failures = batch.failures;
	if (failures && count > 1)
		return fail(err, ERR_BAD_INPUT, "%zu of %zu files failed", failures, count);
	*err = (struct error){ ERR_BAD_INPUT };
	return !failures && !batch.plan.incomplete;
}
