#include "cli/debug/fetch.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/client/served_files.h"
#include "cli/debug/debug_tree.h"
#include "cli/debug/kept_file.h"
#include "cli/fields.h"
#include "cli/file_name.h"
#include "cli/progress.h"
#include "cli/question.h"

struct pattern {
	struct file_stem stem;
	bool has_matched;
};

struct fetch {
	struct question question;
	const struct client *client;
	struct debug_tree tree;
	ARRAY(struct pattern) patterns;
	cJSON *files; /* the summaries of those that are wanted, vmlinux first */
	uint64_t written, present, problems;
};

static void fetch_fini(struct fetch *fetch)
{
	question_fini(&fetch->question);
	debug_tree_fini(&fetch->tree);
	array_fini(&fetch->patterns);
	cJSON_Delete(fetch->files);
	log_progress("");
}

static bool read_patterns(struct fetch *fetch, const struct invocation *call, struct error *err)
{
	const char *rest;
	char word[256];

	for (size_t i = 0; (rest = invocation_flag(call, "module", i)); i++)
		while (text_next_word(&rest, ", \t\r\n", word, sizeof word))
			array_push(&fetch->patterns, (struct pattern){ local_file_stem(word) });
	if (invocation_flag(call, "module", 0) && invocation_flag(call, "no-modules", 0))
		return fail(err, ERR_BAD_REQUEST, "give --module or --no-modules, not both");
	if (invocation_flag(call, "module", 0) && !fetch->patterns.count)
		return fail(err, ERR_BAD_REQUEST, "--module names no module");
	return array_check(&fetch->patterns, err);
}

static bool is_chosen(struct fetch *fetch, const char *name)
{
	struct file_stem stem = local_file_stem(name);
	bool chosen = !fetch->patterns.count;

	ARRAY_FOREACH(pattern, &fetch->patterns)
		if (fnmatch(pattern->stem.text, stem.text, 0) == 0)
			chosen = pattern->has_matched = true;
	return chosen;
}

static bool add_vmlinux(struct fetch *fetch, const char *name, struct build_id *id,
			struct error *err)
{
	struct file_filter filter =
		file_name_filter(name, invocation_flag(fetch->question.call, "arch", 0));
	SCOPED(answer_fini) struct answer summary = { 0 };
	struct identity found = { filter.near };

	if (!*name || strchr(name, '/'))
		return fail(err, ERR_BAD_REQUEST, "expected a release, or a kernel's build id");
	if (!filter.near.size && !catalog_find_one(&fetch->question.catalog, &filter, &found, err))
		return err->kind == ERR_CONFLICT
			       ? fail_within(err, "choose by --arch, or by build id")
			       : false;
	*id = found.build_id;
	if (!served_files_summary(fetch->client, id, &summary, err))
		return false;
	if (!text_equal(json_get_text(summary.json, "kind") ?: "", "kernel"))
		return fail(err, ERR_BAD_REQUEST, "%s is not the build id of a kernel", name);
	return debug_tree_set_release(&fetch->tree, json_get_text(summary.json, "release") ?: "",
				      err) &&
	       (cJSON_AddItemToArray(fetch->files, TAKE(summary.json)) || fail_no_memory(err));
}

static void report_problem(struct fetch *fetch, const char *name, const char *reason)
{
	log_line(LOG_ERROR, "%s: %s", name, reason);
	fetch->problems++;
}

/* One page holds the modules of any kernel twenty times over. */
static bool add_modules(struct fetch *fetch, const struct build_id *kernel, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	SCOPED(answer_fini) struct answer list = { 0 };
	const cJSON *item;

	json_add_build_id(parameters, "kernel", kernel);
	json_add_text(parameters, "kind", "module");
	json_add_text(parameters, "limit", "100000");
	if (!client_ask(fetch->client, "/files", parameters, NULL, &list, err) ||
	    !client_expect(fetch->client, &list, "items", err))
		return false;
	if (has_value(list.json, "next") || has_value(list.json, "warning"))
		report_problem(fetch, "modules may be missing",
			       json_get_text(list.json, "warning") ?: "there are too many to list");
	cJSON_ArrayForEach(item, json_get(list.json, "items"))
		if (is_chosen(fetch, json_get_text(item, "name") ?: "") &&
		    !cJSON_AddItemToArray(fetch->files, cJSON_Duplicate(item, true)))
			return fail_no_memory(err);
	ARRAY_FOREACH(pattern, &fetch->patterns)
		if (!pattern->has_matched)
			report_problem(fetch, pattern->stem.text, "the kernel has no such module");
	return true;
}

static bool fetch_file(struct fetch *fetch, const cJSON *summary, const char *name,
		       struct error *err)
{
	bool has_dwarf = cJSON_IsTrue(json_get(json_get(summary, "debuginfo"), "dwarf"));
	struct identity old = { 0 }, new;
	struct path place, path;
	struct build_id id;

	if (!has_value(summary, "debuginfo"))
		return fail(err, ERR_NOT_FOUND, "the server has no debuginfo for it");
	if (!build_id_parse(json_get_text(summary, "build_id") ?: "", &id, err) ||
	    !debug_tree_place(&fetch->tree, summary, &id, &place, err) ||
	    !path_format(&path, err, "%s/%s", fetch->tree.root, place.text))
		return false;
	if (kept_file_identify(path.text, &old) && kept_file_serves(&old, &id) &&
	    (old.debug_grade == DEBUG_FULL || !has_dwarf)) {
		fetch->present++;
	} else {
		if (!kept_file_download(fetch->client, &id, name, path.text, &new, err))
			return false;
		debug_tree_unlink(&fetch->tree, &old.build_id);
		fetch->written++;
	}
	return debug_tree_link(&fetch->tree, place.text, &id, err);
}

static double size_of(const cJSON *summary)
{
	return 1 + (double)number_of(json_get(summary, "debuginfo"), "size");
}

/* A fault of one file spoils no other; one of the disk or the connection ends the run. */
static bool fetch_files(struct fetch *fetch, struct error *err)
{
	double done = 0, total = 0;
	const cJSON *summary;

	cJSON_ArrayForEach(summary, fetch->files)
		total += size_of(summary);
	cJSON_ArrayForEach(summary, fetch->files) {
		const char *name = json_get_text(summary, "name") ?: "a file without a name";

		progress_show("fetching", text_base_name(fetch->tree.modules.text), done / total);
		done += size_of(summary);
		if (fetch_file(fetch, summary, name, err))
			continue;
		if (error_is_transient(err))
			return fail_within(err, "%s", name);
		report_problem(fetch, name, err->message);
	}
	return true;
}

bool fetch_run(const struct invocation *call, struct error *err)
{
	SCOPED(fetch_fini)
	struct fetch fetch = { .tree.root = invocation_flag(call, "output", 0),
			       .files = cJSON_CreateArray() };
	struct build_id kernel;

	if (!fetch.tree.root || !*fetch.tree.root)
		return fail(err, ERR_BAD_REQUEST, "name the tree's folder with -o");
	if (!read_patterns(&fetch, call, err) || !question_init(&fetch.question, call, err) ||
	    !question_server(&fetch.question, &fetch.client, err) ||
	    !add_vmlinux(&fetch, call->operands[0], &kernel, err) ||
	    (!invocation_flag(call, "no-modules", 0) && !add_modules(&fetch, &kernel, err)) ||
	    !fetch_files(&fetch, err))
		return false;
	log_progress("");
	log_line(LOG_INFO,
		 "%s/%s: files written: %" PRIu64 ", already there: %" PRIu64
		 ", problems: %" PRIu64,
		 fetch.tree.root, fetch.tree.modules.text, fetch.written, fetch.present,
		 fetch.problems);
	*err = (struct error){ ERR_BAD_INPUT };
	return !fetch.problems;
}
