#include "cli/export.h"

#include <inttypes.h>

#include "base/cpu.h"
#include "base/file.h"
#include "base/log.h"
#include "cli/export_record.h"
#include "indexer/folders.h"
#include "indexer/package/scan.h"
#include "indexer/scan_records.h"

struct exporter {
	struct scan_output output;
	struct folder_visitor visitor;
	const char *dir;
	struct path tree; /* DIR/buildid */
	enum view view;
	struct workspace workspace;
	struct scan_rules rules;
	struct preparer preparer;
	struct export_record record;
	uint64_t read, unchanged, written, problems;
};

static void exporter_fini(struct exporter *exporter)
{
	export_record_fini(&exporter->record);
	if (exporter->preparer.writer)
		preparer_fini(&exporter->preparer);
	scan_rules_fini(&exporter->rules);
}

/* Maps the tree's file, and gives its grade: 0 if it is missing or unreadable. */
static unsigned open_present(const char *path, enum role role, struct mapping *file)
{
	SCOPED(elf_image_fini) struct elf_image image = { 0 };
	struct identity present = { 0 };
	AUTO_CLOSE int fd = -1;
	struct error ignored;
	struct stat status;

	if (file_open(path, &fd, &status, &ignored) &&
	    mapping_init(file, fd, (uint64_t)status.st_size, false, &ignored) &&
	    elf_image_init(&image, file->data, file->size, &ignored))
		identity_read(&image, path, &present);
	return identity_grade(&present, role);
}

static bool has_contents(int fd, const struct mapping *contents)
{
	SCOPED(mapping_fini) struct mapping file = { 0 };
	struct error ignored;
	struct stat status;

	return contents->size && fstat(fd, &status) == 0 &&
	       (uint64_t)status.st_size == contents->size &&
	       mapping_init(&file, fd, contents->size, false, &ignored) &&
	       memcmp(file.data, contents->data, file.size) == 0;
}

static bool export_role(struct exporter *exporter, const struct identity *identity,
			struct elf_image *image, enum role role, struct error *err)
{
	enum view view =
		role == ROLE_DEBUGINFO ? view_in_effect(exporter->view, identity) : VIEW_ORIGINAL;
	SCOPED(mapping_fini) struct mapping present = { 0 };
	struct relocation_report report;
	AUTO_CLOSE int fd = -1;
	struct path path;

	if (!path_format(&path, err, "%s/%s/%s", exporter->tree.text,
			 build_id_format(&identity->build_id).text, role_name(role)))
		return false;

	/* Debuginfo that is as good is made again: an older relocator may have made the tree's. */
	unsigned grade = identity_grade(identity, role);
	unsigned present_grade = open_present(path.text, role, &present);
	if (!grade || grade < present_grade || (grade == present_grade && role != ROLE_DEBUGINFO))
		return true;
	if (!file_create_unnamed(exporter->dir, &fd, err))
		return false;

	struct fd_writer out = fd_writer_to(fd);
	if (!view_write(image, view, NULL, &exporter->workspace, &out.writer, &report, err))
		return false;
	if (has_contents(fd, &present))
		return true;
	if (!file_make_dirs(path_parent(path.text).text, err) ||
	    !file_publish(fd, path.text, FILE_REPLACE, err))
		return false;
	if (report.counts.unsupported)
		log_line(LOG_WARNING, "%s: %s", path.text, report.first_unsupported);
	exporter->written++;
	return true;
}

/* The executable goes first, as relocating spoils the image. */
static bool export_elf(struct scan_output *self, const struct identity *identity,
		       struct elf_image *image, struct error *err)
{
	struct exporter *exporter = (struct exporter *)self;

	return export_role(exporter, identity, image, ROLE_EXECUTABLE, err) &&
	       export_role(exporter, identity, image, ROLE_DEBUGINFO, err);
}

static void report_problem(struct exporter *exporter, const char *path, const char *member,
			   const char *reason)
{
	log_line(LOG_ERROR, "%s: %s%s%s", path, member, *member ? ": " : "", reason);
	exporter->problems++;
}

static bool export_file(struct exporter *exporter, const char *path, struct error *err)
{
	SCOPED(spool_fini) struct spool records = spool_in(&exporter->workspace.scratch);
	uint64_t earlier_problems = exporter->problems;
	AUTO_CLOSE int fd = -1;
	struct scan_record found;
	struct stat status;

	if (!file_open(path, &fd, &status, err))
		return false;

	struct scan_input input = { { fd, 0, (uint64_t)status.st_size },
				    path,
				    !scan_rules_archive(&exporter->rules, path) };
	exporter->output.records = &records.writer;
	if (!scan_package(&input, &exporter->preparer, &exporter->output, err) ||
	    !spool_seal(&records, err))
		return false;
	for (struct cursor c = cursor_over("records", spool_bytes(&records), false);
	     scan_record_read(&c, &found);)
		if (found.type == RECORD_PROBLEM)
			report_problem(exporter, path, found.name, found.detail);
	exporter->read++;
	return exporter->problems > earlier_problems ||
	       export_record_add(&exporter->record, path, stamp_of(&status), err);
}

static struct exporter *exporter_of(struct folder_visitor *visitor)
{
	return (struct exporter *)(void *)((char *)visitor - offsetof(struct exporter, visitor));
}

static bool on_file(struct folder_visitor *self, const char *path, struct stamp stamp)
{
	struct exporter *exporter = exporter_of(self);
	struct error err;

	if (export_record_has(&exporter->record, path, stamp))
		exporter->unchanged++;
	else if (!export_file(exporter, path, &err))
		report_problem(exporter, path, "", err.message);
	return true;
}

static void on_unreadable(struct folder_visitor *self, const char *path, const char *reason)
{
	report_problem(exporter_of(self), path, "", reason);
}

bool export_run(const struct invocation *call, struct error *err)
{
	const char *dir = invocation_flag(call, "output", 0),
		   *view = invocation_flag(call, "view", 0);
	SCOPED(exporter_fini)
	struct exporter exporter = {
		.output.take_elf = export_elf,
		.visitor = { on_file, on_unreadable },
		.dir = dir,
		.view = VIEW_PORTABLE,
		.workspace = { call->workspace.limits, { dir } },
		.record.fd = -1,
	};

	if (!dir || !*dir)
		return fail(err, ERR_BAD_REQUEST, "name the tree's folder with -o");
	if (view && !view_parse(view, &exporter.view))
		return fail(err, ERR_BAD_REQUEST,
			    "--view: '%s' is not portable, linked or original", view);
	if (!path_format(&exporter.tree, err, "%s/buildid", dir) ||
	    !export_record_init(&exporter.record, dir, exporter.view, err) ||
	    !file_make_dirs(exporter.tree.text, err) ||
	    !scan_rules_default_to_all(&exporter.rules, err) ||
	    !preparer_init(&exporter.preparer, &exporter.workspace, NULL, cpu_count(), err))
		return false;

	for (int i = 0; i < call->operand_count; i++)
		folders_search(call->operands[i], &exporter.rules, exporter.tree.text,
			       &exporter.visitor);
	log_line(LOG_INFO,
		 "%" PRIu64 " read, %" PRIu64 " unchanged; files written: %" PRIu64
		 ", problems: %" PRIu64,
		 exporter.read, exporter.unchanged, exporter.written, exporter.problems);
	*err = (struct error){ ERR_BAD_INPUT };
	return !exporter.problems;
}
