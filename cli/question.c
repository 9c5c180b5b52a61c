#include "cli/question.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/client/routes.h"
#include "cli/client/served_files.h"
#include "cli/file_name.h"
#include "cli/input_file.h"
#include "cli/local/operands.h"
#include "cli/merge.h"
#include "inspector/addresses/pasted.h"
#include "inspector/oops/oops.h"

static bool open_either_side(struct catalog *self, const struct build_id *id, enum role role,
			     struct debug_file **out, struct error *err)
{
	struct question *question = (struct question *)self;
	struct catalog *local = &question->local.catalog;
	bool found = local->open(local, id, role, out, err);
	struct debug_file *served;
	struct error cause;

	if (!question_has_server(question) || (!found && err->kind != ERR_NOT_FOUND) ||
	    (found && (role == ROLE_EXECUTABLE || (*out)->identity.debug_grade == DEBUG_FULL)))
		return found;
	if (!served_files_open(&question->client, id, role, &question->call->workspace, &served,
			       &cause)) {
		if (cause.kind != ERR_NOT_FOUND)
			*err = cause;
		return found && cause.kind == ERR_NOT_FOUND;
	}
	*out = served;
	return local_files_keep(&question->local, served, err);
}

static bool find_either_side(struct catalog *self, const struct file_filter *filter,
			     struct identity_array *identities, struct error *err)
{
	struct question *question = (struct question *)self;
	struct catalog *local = &question->local.catalog;
	size_t count = identities->count;
	/* Only a server knows which modules belong to a build. */
	bool by_build = filter->near.size && !*filter->release;

	return (by_build || local->find(local, filter, identities, err)) &&
	       (identities->count > count || !question_has_server(question) ||
		served_files_find(&question->client, filter, identities, err));
}

static bool open_split(struct catalog *self, const struct split_request *request, int *fd,
		       uint64_t *size, struct error *err)
{
	struct catalog *local = &((struct question *)self)->local.catalog;

	return local->open_split(local, request, fd, size, err);
}

/* An empty --server turns the variable off. */
static bool read_implied_url(const struct question *question, char url[static PATH_MAX])
{
	const char *rest = getenv("DEBUGINFOD_URLS") ?: "";

	if (invocation_flag(question->call, "server", 0))
		return false;
	/* It may also hold settings, such as ima:enforcing. */
	while (text_next_word(&rest, " \t\n", url, PATH_MAX) && text_starts_with(url, "ima:"))
		continue;
	return *url;
}

static bool imply_server(struct question *question, struct error *err)
{
	char url[PATH_MAX];

	if (question_has_server(question) || !read_implied_url(question, url))
		return true;
	/* Distributions set it to their own servers, which are not to be sent anybody's log. */
	if (client_init(&question->client, url, question->call, err) &&
	    client_check(&question->client, err))
		return true;
	client_fini(&question->client);
	return fail_within(err, "DEBUGINFOD_URLS");
}

bool question_server(struct question *question, const struct client **client, struct error *err)
{
	*client = &question->client;
	return imply_server(question, err) &&
	       (question_has_server(question) ||
		fail(err, ERR_BAD_REQUEST, "name a relinfod with --server or DEBUGINFOD_URLS"));
}

bool question_init(struct question *question, const struct invocation *call, struct error *err)
{
	const char *server = invocation_flag(call, "server", 0);

	*question = (struct question){ { open_either_side, find_either_side, open_split },
				       call,
				       cJSON_CreateObject(),
				       .local = local_files_in(&call->workspace) };
	question->local.hint = &question->hint;
	for (int i = 0; i < call->operand_count; i++)
		buffer_printf(&question->hint, "%s\n", local_file_stem(call->operands[i]).text);
	return !server || !*server || client_init(&question->client, server, call, err);
}

void question_fini(struct question *question)
{
	local_files_fini(&question->local);
	client_fini(&question->client);
	array_fini(&question->subjects);
	buffer_fini(&question->hint);
	buffer_fini(&question->body);
	cJSON_Delete(question->parameters);
}

bool question_read_body(struct question *question, const char *path, struct error *err)
{
	AUTO_BUFFER struct buffer text = { 0 };

	if (!input_read_all(path, SIZE_MAX, &question->body, err))
		return false;
	pasted_decode(buffer_bytes(&question->body), &text);
	buffer_append(&question->hint, text.data, text.size);
	return true;
}

/* Not in question_init(), so that the hint is whole before a package is read. */
static bool add_companions(struct question *question, struct error *err)
{
	const char *path;

	while ((path = invocation_flag(question->call, "with", question->companions))) {
		question->companions++;
		if (!local_files_add(&question->local, path, NULL, err))
			return false;
	}
	return true;
}

static bool parse_id(const char *text, struct build_id *id)
{
	struct error ignored;

	return build_id_parse(text, id, &ignored);
}

static bool has_local(struct question *question, const struct build_id *id, bool with_dwarf)
{
	struct debug_file *file;
	struct error ignored;

	return catalog_open_either(&question->local.catalog, id, ROLE_DEBUGINFO, &file, &ignored) &&
	       (!with_dwarf || file->identity.debug_grade == DEBUG_FULL);
}

static bool need_server_for(struct question *question, const char *name, struct error *err)
{
	return imply_server(question, err) &&
	       (question_has_server(question) ||
		fail(err, ERR_NOT_FOUND,
		     "%s: there is no such file, and no --server or DEBUGINFOD_URLS to ask", name));
}

static bool find_by_name(struct question *question, const char *name, struct identity *found,
			 struct error *err)
{
	struct file_filter filter =
		file_name_filter(name, invocation_flag(question->call, "arch", 0));

	if (parse_id(name, &found->build_id))
		return has_local(question, &found->build_id, false) ||
		       need_server_for(question, name, err);
	if (*filter.release && catalog_find_one(&question->local.catalog, &filter, found, err))
		return true;
	if (*filter.release && err->kind != ERR_NOT_FOUND)
		return false;
	if (!imply_server(question, err))
		return false;
	if (question_has_server(question))
		return catalog_find_one(&question->catalog, &filter, found, err);
	return local_files_given(&question->local) && *filter.release
		       ? false
		       : need_server_for(question, name, err);
}

/* A mistyped path is reported as one, and not sent to a server that nobody has named. */
bool question_takes_as_name(const struct question *question, const char *operand)
{
	return *(invocation_flag(question->call, "server", 0) ?: "")
		       ? file_name_is_possible(operand)
		       : file_name_is_evident(operand);
}

bool question_add_file(struct question *question, const char *operand, const char *parameter,
		       struct build_id *id, struct error *err)
{
	struct identity file = { 0 };

	if (!add_companions(question, err))
		return false;
	if (!question_takes_as_name(question, operand)) {
		if (!local_files_add(&question->local, operand, parameter || id ? &file : NULL,
				     err))
			return false;
	} else if (!find_by_name(question, operand, &file, err)) {
		return err->kind == ERR_CONFLICT
			       ? fail_within(err, "choose by --arch, or by build id")
			       : false;
	}
	if (parameter)
		json_add_build_id(question->parameters, parameter, &file.build_id);
	if (id)
		*id = file.build_id;
	return !file.build_id.size || array_add(&question->subjects, err, file.build_id);
}

void question_pass_flag(struct question *question, const char *name)
{
	const char *value = invocation_flag(question->call, name, 0);

	if (value)
		cJSON_AddStringToObject(question->parameters, name, value);
}

static bool ask_here(struct question *question, struct catalog *catalog, query_handler *handler,
		     struct answer *answer, struct error *err)
{
	AUTO_JSON cJSON *json = cJSON_CreateObject();
	struct query query = { catalog, &question->call->workspace, question->parameters,
			       buffer_bytes(&question->body), json };
	bool done = handler(&query, err);

	answer->text = query.text;
	if (!done || answer->text.size)
		return done && buffer_check(&answer->text, err);
	return answer_set(answer, json, err);
}

static bool ask_server(struct question *question, const struct api_route *route,
		       struct answer *answer, struct error *err)
{
	struct bytes body = buffer_bytes(&question->body);

	return client_ask(&question->client, route->path, question->parameters,
			  route->posts ? &body : NULL, answer, err) &&
	       client_expect(&question->client, answer, route->keys, err);
}

static bool has_local_kernel(struct question *question)
{
	AUTO_ARRAY struct identity_array kernels = { 0 };
	struct catalog *local = &question->local.catalog;
	struct error ignored;

	return local->find(local, &(struct file_filter){ .kinds = 1U << KIND_KERNEL }, &kernels,
			   &ignored) &&
	       kernels.count;
}

/* The `kernel` that a log is of may be on the server alone. */
static bool ask_local_files(struct question *question, query_handler *handler,
			    struct answer *answer, struct error *err)
{
	const char *text = json_get_text(question->parameters, "kernel");
	cJSON *kernel = NULL;
	struct build_id id;

	if (text && parse_id(text, &id) && !has_local(question, &id, false) &&
	    question_has_server(question))
		kernel = cJSON_DetachItemFromObjectCaseSensitive(question->parameters, "kernel");

	bool done = ask_here(question, &question->local.catalog, handler, answer, err);
	if (kernel && !cJSON_AddItemToObject(question->parameters, "kernel", kernel))
		cJSON_Delete(kernel);
	return done;
}

/* Files alone never send a log anywhere. The URL is not printed, as it may hold a password. */
static void suggest_server(struct question *question)
{
	char url[PATH_MAX];

	if (read_implied_url(question, url) && !has_local_kernel(question))
		log_line(LOG_INFO, "no vmlinux was given, and DEBUGINFOD_URLS is not asked beside "
				   "files: add --server URL to send the log to a relinfod");
}

/* The server is asked only if it could add something. */
static bool ask_both(struct question *question, const struct api_route *route,
		     struct answer *answer, struct error *err)
{
	SCOPED(answer_fini) struct answer served = { 0 };

	if (!ask_local_files(question, route->handler, answer, err))
		return false;
	if (merge_is_needless(answer->json))
		return true;
	if (!question_has_server(question)) {
		if (route->handler == query_oops &&
		    cJSON_GetArraySize(json_get(answer->json, "results")))
			suggest_server(question);
		return true;
	}
	if (!ask_server(question, route, &served, err))
		return false;
	merge_answers(&question->local.catalog, &answer->json, &served.json);
	return answer_update_text(answer, err);
}

/* A request names its files itself. One that is malformed is left for its handler to refuse. */
static void add_placed_subjects(struct question *question)
{
	AUTO_BUFFER struct buffer text = { 0 };
	AUTO_JSON cJSON *request = NULL;
	const cJSON *module;
	struct error ignored;
	struct build_id id;

	pasted_decode(buffer_bytes(&question->body), &text);
	if (json_parse(buffer_bytes(&text), &request, &ignored))
		cJSON_ArrayForEach(module, json_get(request, "modules"))
			if (parse_id(json_get_text(module, "build_id") ?: "", &id))
				array_push(&question->subjects, id);
}

bool question_is_for_server(struct question *question, const struct build_id *id, bool *yes,
			    struct error *err)
{
	SCOPED(answer_fini) struct answer summary = { 0 };

	*yes = !has_local(question, id, true);
	if (!*yes || !has_local(question, id, false) ||
	    served_files_summary(&question->client, id, &summary, err))
		return true;
	*yes = false;
	return err->kind == ERR_NOT_FOUND;
}

static bool is_for_server(struct question *question, bool *yes, struct error *err)
{
	*yes = true;
	ARRAY_FOREACH(id, &question->subjects)
		*yes = *yes && !has_local(question, id, true);
	ARRAY_FOREACH(id, &question->subjects)
		if (*yes && !question_is_for_server(question, id, yes, err))
			return false;
	return true;
}

/* A question has failed. Whoever set the variable may expect what gdb does for a stripped file. */
static void suggest_server_for_dwarf(struct question *question)
{
	char url[PATH_MAX];
	bool lacks_dwarf = false;

	if (question_has_server(question) || !read_implied_url(question, url))
		return;
	ARRAY_FOREACH(id, &question->subjects)
		lacks_dwarf = lacks_dwarf || !has_local(question, id, true);
	if (lacks_dwarf)
		log_line(LOG_INFO, "a file is stripped, and DEBUGINFOD_URLS is not asked beside "
				   "files: add --server URL to use a relinfod's debuginfo");
}

bool question_ask(struct question *question, query_handler *handler, struct answer *answer,
		  struct error *err)
{
	const struct api_route *route = api_route_of(handler);
	bool for_server = false;

	answer_fini(answer);
	if (!add_companions(question, err))
		return false;
	if (route && !local_files_given(&question->local)) {
		if (!imply_server(question, err))
			return false;
		return question_has_server(question)
			       ? ask_server(question, route, answer, err)
			       : fail(err, ERR_BAD_REQUEST,
				      "expected vmlinux or a module to look in, or a relinfod in"
				      " --server or DEBUGINFOD_URLS");
	}
	if (route && route->merges)
		return ask_both(question, route, answer, err);
	if (route && route->posts)
		add_placed_subjects(question);
	if (route && question_has_server(question) && !is_for_server(question, &for_server, err))
		return false;
	if (for_server)
		return ask_server(question, route, answer, err);
	if (ask_here(question, &question->catalog, handler, answer, err))
		return true;
	suggest_server_for_dwarf(question);
	return false;
}

bool question_print(struct question *question, query_handler *handler, answer_printer *printer,
		    struct error *err)
{
	SCOPED(answer_fini) struct answer answer = { 0 };

	return question_ask(question, handler, &answer, err) &&
	       answer_print(&answer, question->call, printer, err);
}
