/* Scans each package in a service of its own, as a server would, and writes what that serves. */
#include "cli/export.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/export_record.h"
#include "indexer/scan_records.h"
#include "service/scan/folders.h"
#include "service/scan/scan_file.h"
#include "service/service.h"
#include "worker/pool/file_client.h"

struct exporter {
	struct folder_visitor visitor;
	enum view view;
	struct path tree;         /* DIR/buildid */
	struct path state, index; /* the service's index and store, for as long as we run */
	struct export_record record;
	struct service_config config;
	struct service service;
	struct key_map exported; /* the paths of the files that this run has chosen */
	uint64_t read, unchanged, written, problems;
};

static void exporter_fini(struct exporter *exporter)
{
	service_fini(&exporter->service);
	if (*exporter->state.text)
		file_remove_tree(exporter->state.text);
	export_record_fini(&exporter->record);
	scan_rules_fini(&exporter->config.scan.rules);
	key_map_fini(&exporter->exported);
}

/* Of a file that an earlier run left in the tree; 0 if it is missing or unreadable. */
static unsigned grade_of(const struct workers *workers, const char *path, enum role role)
{
	SCOPED(spool_fini) struct spool records = spool_in(&workers->config.workspace.scratch);
	struct scan_record found;
	AUTO_CLOSE int fd = -1;
	struct error ignored;
	struct stat status;

	if (!file_open(path, &fd, &status, &ignored) ||
	    !file_client_scan(
		    workers->lanes[LANE_FILES],
		    &(struct scan_job){ (uint64_t)status.st_size, .loose = true, .threads = 1 },
		    path, fd, NULL, &records, &ignored))
		return 0;
	for (struct cursor c = cursor_over("records", spool_bytes(&records), false);
	     scan_record_read(&c, &found);)
		if (found.type == RECORD_ELF)
			return identity_grade(&found.elf.identity, role);
	return 0;
}

static bool write_file(struct exporter *exporter, const struct located_file *file, enum view view,
		       const char *path, struct error *err)
{
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	SCOPED(stored_reader_fini) struct stored_reader in = { 0 };
	AUTO_CLOSE int fd = -1;
	bool same = false;

	if (!file_cache_get(&exporter->service.files, file, &(struct variant){ view },
			    NEED_ZSTD_OR_PLAIN, true, &entry, err) ||
	    !stored_reader_init(&in, &entry, err) ||
	    !file_create_unnamed(path_parent(path).text, &fd, err))
		return false;

	struct fd_writer out = fd_writer_to(fd);
	if (!reader_copy(in.plain, entry.plain_size, &out.writer, err))
		return false;
	if (file_compare(fd, path, &same, err) && same)
		return true;
	if (!file_publish(fd, path, FILE_REPLACE, err))
		return false;
	exporter->written++;
	return true;
}

/* Writes the package's file for `role`, unless another package or the tree has a better one. */
static bool export_role(struct exporter *exporter, const struct origin *package,
			const struct build_id *id, enum role role, struct error *err)
{
	struct located_file best;
	struct path path;

	if (!index_find(exporter->service.index, id, role, NULL, &best, err))
		return err->kind == ERR_NOT_FOUND;
	if (!text_equal(best.origin.path.text, package->path.text))
		return true;
	if (!path_format(&path, err, "%s/%s/%s", exporter->tree.text, build_id_format(id).text,
			 role_name(role)))
		return false;

	/* Debuginfo that is as good is made again: an older relocator may have made the tree's. */
	uint64_t key = hash_text(0, path.text);
	unsigned grade = identity_grade(&best.elf.identity, role);
	unsigned present = key_map_find(&exporter->exported, key)
				   ? 0
				   : grade_of(&exporter->service.workers, path.text, role);
	if (grade < present || (grade == present && role != ROLE_DEBUGINFO))
		return true;
	return (key_map_put(&exporter->exported, key, 0, err) &&
		write_file(exporter, &best, role == ROLE_DEBUGINFO ? exporter->view : VIEW_ORIGINAL,
			   path.text, err)) ||
	       fail_within(err, "%s", best.name.text);
}

static void report_problem(struct folder_visitor *self, const char *path, const char *reason)
{
	log_line(LOG_ERROR, "%s: %s", path, reason);
	((struct exporter *)self)->problems++;
}

static bool export_package(struct exporter *exporter, const char *path, struct stamp stamp,
			   struct error *err)
{
	struct service *service = &exporter->service;
	AUTO_ARRAY struct build_id_array ids = { 0 };
	uint64_t earlier_problems = exporter->problems;
	struct origin package;
	struct file_scan scan = { &package, LANE_FILES };

	scan_file_describe(&service->scanner.context, path, stamp, &package);
	if (!scan_file_run(&service->scanner.context, &scan, err) ||
	    !index_list_build_ids(service->index, path, &ids, err))
		return false;
	exporter->read++;
	/* The scan has logged them. */
	exporter->problems += scan.problem_count - scan.warning_count;
	for (enum role role = ROLE_DEBUGINFO; role <= ROLE_EXECUTABLE; role++)
		ARRAY_FOREACH(id, &ids)
			if (!export_role(exporter, &package, id, role, err))
				report_problem(&exporter->visitor, path, err->message);
	store_clear(service->store);
	return exporter->problems > earlier_problems ||
	       export_record_add(&exporter->record, path, stamp, err);
}

static bool on_file(struct folder_visitor *self, const char *path, struct stamp stamp)
{
	struct exporter *exporter = (struct exporter *)self;
	struct error err;

	if (export_record_has(&exporter->record, path, stamp))
		exporter->unchanged++;
	else if (!export_package(exporter, path, stamp, &err))
		report_problem(self, path, err.message);
	return true;
}

/* The record's lock makes the folder ours. It is private, as the tree may be published. */
static bool start_service(struct exporter *exporter, struct error *err)
{
	if (!file_make_dirs(exporter->tree.text, err) ||
	    !path_format(&exporter->state, err, "%s/.exporting", exporter->tree.text) ||
	    !path_format(&exporter->index, err, "%s/index", exporter->state.text))
		return false;
	file_remove_tree(exporter->state.text);
	if (mkdir(exporter->state.text, 0700) != 0)
		return fail_errno(err, "cannot create %s", exporter->state.text);
	exporter->config.database = exporter->index.text;
	if (!scan_rules_default_to_all(&exporter->config.scan.rules, err) ||
	    !service_init(&exporter->service, &exporter->config, err))
		return false;
	store_load(exporter->service.store);
	return true;
}

bool export_run(const struct invocation *call, struct error *err)
{
	const char *dir = invocation_flag(call, "output", 0),
		   *view = invocation_flag(call, "view", 0);
	SCOPED(exporter_fini)
	struct exporter exporter = { { on_file, report_problem },
				     VIEW_PORTABLE,
				     .record.fd = -1,
				     .config = service_config_default() };

	if (!dir || !*dir)
		return fail(err, ERR_BAD_REQUEST, "name the tree's folder with -o");
	if (view && !view_parse(view, &exporter.view))
		return fail(err, ERR_BAD_REQUEST,
			    "--view: '%s' is not portable, linked or original", view);
	if (!path_format(&exporter.tree, err, "%s/buildid", dir) ||
	    !export_record_init(&exporter.record, dir, exporter.view, err) ||
	    !start_service(&exporter, err))
		return false;

	for (int i = 0; i < call->operand_count; i++)
		folders_search(call->operands[i], &exporter.config.scan.rules, exporter.tree.text,
			       &exporter.visitor);
	log_line(LOG_INFO,
		 "%" PRIu64 " read, %" PRIu64 " unchanged; files written: %" PRIu64
		 ", problems: %" PRIu64,
		 exporter.read, exporter.unchanged, exporter.written, exporter.problems);
	*err = (struct error){ ERR_BAD_INPUT };
	return !exporter.problems;
}
