#include "cli/relocate_plan.h"

#include <errno.h>
#include <fts.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/input_file.h"
#include "elf/module_file.h"

static uint64_t inode_key(const struct stat *status)
{
	return hash_number(status->st_dev, status->st_ino);
}

static void job_fini(struct relocate_job *job)
{
	free(job->input);
	free(job->output);
}

void relocate_plan_fini(struct relocate_plan *plan)
{
	ARRAY_FOREACH(each, &plan->jobs)
		job_fini(each);
	array_fini(&plan->jobs);
	key_map_fini(&plan->inputs);
}

static bool add_job(struct relocate_plan *plan, const char *input, const char *output,
		    struct error *err)
{
	struct relocate_job *job = array_extend(&plan->jobs, 1);
	struct stat status;

	if (!job)
		return fail_no_memory(err);
	*job = (struct relocate_job){ strdup(input), strdup(output) };
	if (!job->input || !job->output)
		return fail_no_memory(err);
	return stat(input, &status) != 0 || key_map_put(&plan->inputs, inode_key(&status), 0, err);
}

/* The result is not compressed, so its name does not say that it is. */
static bool add_job_in_folder(struct relocate_plan *plan, const char *input, const char *folder,
			      const char *name, struct error *err)
{
	struct path output;

	return path_format(&output, err, "%s%s%.*s", folder, text_ends_with(folder, "/") ? "" : "/",
			   (int)(strlen(name) - module_file_suffix_length(name)), name) &&
	       add_job(plan, input, output.text, err);
}

/* What is named like a module, or cannot be read, is wanted, so that its fault gets reported. */
static bool is_wanted(const char *path)
{
	return text_ends_with(path, ".ko") || input_file_format(path) == FORMAT_ELF ||
	       access(path, R_OK) != 0;
}

static bool add_tree(struct relocate_plan *plan, char *root, const char *folder, struct error *err)
{
	AUTO(fts_close)
	FTS *walk = file_walk(root, FTS_PHYSICAL | FTS_COMFOLLOW);
	size_t jobs_before = plan->jobs.count;
	struct stat results = { 0 };

	if (!walk)
		return fail_errno(err, "cannot read %s", root);
	stat(folder, &results);
	for (FTSENT *file; (file = fts_read(walk));) {
		int type = file->fts_info;
		const char *name = file->fts_path + strlen(root);

		if (type == FTS_D && file->fts_level && file->fts_statp->st_ino == results.st_ino &&
		    file->fts_statp->st_dev == results.st_dev) {
			fts_set(walk, file, FTS_SKIP);
		} else if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
			log_line(LOG_ERROR, "%s: %s", file->fts_path, strerror(file->fts_errno));
			plan->incomplete = true;
		} else if (type == FTS_F && is_wanted(file->fts_path) &&
			   !add_job_in_folder(plan, file->fts_path, folder,
					      name + strspn(name, "/"), err)) {
			return false;
		}
	}
	if (plan->jobs.count == jobs_before) {
		log_line(LOG_ERROR, "%s: holds no ELF file", root);
		plan->incomplete = true;
	}
	return true;
}

static int compare_jobs(const void *left, const void *right)
{
	const struct relocate_job *a = left, *b = right;

	return strcmp(a->output, b->output) ?: strcmp(a->input, b->input);
}

static void drop_clashing_jobs(struct relocate_plan *plan)
{
	struct relocate_job *jobs = plan->jobs.items;
	size_t kept = 1;

	if (!plan->jobs.count)
		return;
	array_sort(&plan->jobs, compare_jobs);
	for (size_t i = 1; i < plan->jobs.count; i++) {
		const struct relocate_job *winner = &jobs[kept - 1];

		if (!text_equal(jobs[i].output, winner->output)) {
			jobs[kept++] = jobs[i];
			continue;
		}
		if (!text_equal(jobs[i].input, winner->input)) {
			log_line(LOG_ERROR, "%s: %s is already the output for %s", jobs[i].input,
				 winner->output, winner->input);
			plan->incomplete = true;
		}
		job_fini(&jobs[i]);
	}
	plan->jobs.count = kept;
}

bool relocate_plan_init(struct relocate_plan *plan, char *const *operands, int count,
			const char *output, struct error *err)
{
	bool one_file = count == 1 && !file_is_folder(operands[0]);

	if (text_equal(output, "-"))
		return one_file ? add_job(plan, operands[0], output, err)
				: fail(err, ERR_BAD_REQUEST, "standard output takes only one file");
	if (one_file && !text_ends_with(output, "/") && !file_is_folder(output))
		return add_job(plan, operands[0], output, err);
	if (access(output, F_OK) == 0 && !file_is_folder(output))
		return fail(err, ERR_BAD_REQUEST, "%s is not a folder", output);

	for (int i = 0; i < count; i++)
		if (file_is_folder(operands[i])
			    ? !add_tree(plan, operands[i], output, err)
			    : !add_job_in_folder(plan, operands[i], output,
						 text_base_name(operands[i]), err))
			return false;
	drop_clashing_jobs(plan);
	return true;
}

bool relocate_plan_check_output(const struct relocate_plan *plan, const char *output,
				struct error *err)
{
	struct stat status;

	if (lstat(output, &status) != 0)
		return errno == ENOENT || fail_errno(err, "cannot create %s", output);
	if (!S_ISREG(status.st_mode))
		return fail(err, ERR_CONFLICT, "will not replace %s, which is not a regular file",
			    output);
	if (key_map_find(&plan->inputs, inode_key(&status)))
		return fail(err, ERR_CONFLICT, "will not replace %s, which is an input", output);
	return true;
}
