#include "cli/dump/kernel_data.h"

#include "base/text.h"
#include "cli/fields.h"
#include "inspector/types/queries.h"

enum {
	PAGES_MAX = 100 /* of variables whose names hold the wanted one */
};

void kernel_data_fini(struct kernel_data *data)
{
	cJSON_Delete(TAKE(data->layouts));
}

void kernel_data_name_vmlinux(struct kernel_data *data, const char *parameter)
{
	struct question *question = data->question;

	cJSON_Delete(question->parameters);
	question->parameters = cJSON_CreateObject();
	if (parameter)
		json_add_build_id(question->parameters, parameter, &data->kernel->build_id);
}

static bool ask(struct kernel_data *data, query_handler *handler, struct answer *answer,
		struct error *err)
{
	bool done = question_ask(data->question, handler, answer, err);

	kernel_data_name_vmlinux(data, NULL);
	return done;
}

/* ERR_NOT_FOUND if there is no such struct. `data` owns the layout. */
static bool find_layout(struct kernel_data *data, const char *name, const cJSON **layout,
			struct error *err)
{
	SCOPED(answer_fini) struct answer answer = { 0 };

	if ((*layout = json_get(data->layouts, name)))
		return true;
	kernel_data_name_vmlinux(data, "build_id");
	json_add_text(data->question->parameters, "kind", "struct");
	json_add_text(data->question->parameters, "name", name);
	if (!ask(data, query_type, &answer, err))
		return false;
	data->layouts = data->layouts ?: cJSON_CreateObject();
	if (!cJSON_AddItemToObject(data->layouts, name, answer.json))
		return fail_no_memory(err);
	*layout = TAKE(answer.json);
	return true;
}

static bool try_vmlinux(struct kernel_data *data, struct error *err)
{
	const cJSON *layout;

	if (question_add_file(data->question, build_id_format(&data->kernel->build_id).text, NULL,
			      NULL, err))
		return find_layout(data, "task_struct", &layout, err);
	return err->kind == ERR_NOT_FOUND && !question_has_server(data->question) &&
	       fail(err, ERR_NOT_FOUND,
		    "give its vmlinux or debug package, or name a relinfod with --server or"
		    " DEBUGINFOD_URLS");
}

static bool find_by_release(struct kernel_data *data, struct build_id *id, struct error *err)
{
	struct file_filter filter = { .kinds = 1U << KIND_KERNEL };
	struct question *question = data->question;
	const struct client *client;
	struct identity found;
	struct error ignored;

	TEXT_SET(filter.release, data->kernel->release);
	TEXT_SET(filter.arch, data->kernel->arch.text);
	if (!*filter.release)
		return fail(err, ERR_NOT_FOUND, "it has no release");
	if (!catalog_find_one(&question->local.catalog, &filter, &found, err) &&
	    (err->kind != ERR_NOT_FOUND ||
	     !question_server(question, &client,
			      local_files_given(&question->local) ? &ignored : err) ||
	     !catalog_find_one(&question->catalog, &filter, &found, err)))
		return false;
	*id = found.build_id;
	return true;
}

static bool find_vmlinux(struct kernel_data *data, struct error *err)
{
	struct build_id *id = &data->kernel->build_id, other;
	struct error cause;

	if (!id->size)
		return find_by_release(data, id, err) && try_vmlinux(data, err);
	if (try_vmlinux(data, err))
		return true;
	/* A server may learn the id only when the release makes it fetch a package. */
	if (err->kind != ERR_NOT_FOUND || !find_by_release(data, &other, &cause))
		return false;
	return build_id_equal(id, &other)
		       ? try_vmlinux(data, err)
		       : fail(err, ERR_NOT_FOUND, "that release is known only as another build, %s",
			      build_id_format(&other).text);
}

bool kernel_data_find_vmlinux(struct kernel_data *data, struct error *err)
{
	const struct booted_kernel *kernel = data->kernel;

	return find_vmlinux(data, err) ||
	       fail_within(err, "no debuginfo for Linux %s (%s, build id %s)", kernel->release,
			   kernel->arch.text,
			   kernel->build_id.size ? build_id_format(&kernel->build_id).text
						 : "unknown");
}

/* Some drivers have a static variable of a name that the core exports. */
static const cJSON *choose_variable(const cJSON *items, const char *name)
{
	const cJSON *item, *best = NULL;

	cJSON_ArrayForEach(item, items)
		if (text_equal(json_get_text(item, "name") ?: "", name) &&
		    json_get_text(item, "address") &&
		    (!best || cJSON_IsTrue(json_get(item, "external"))))
			best = item;
	return best;
}

static bool place_variable(const struct booted_kernel *kernel, const cJSON *variable,
			   uint64_t *address, struct error *err)
{
	if (!text_parse_address(json_get_text(variable, "address"), address))
		return fail(err, ERR_BAD_INPUT, "a variable's address is malformed");
	/* Per-CPU variables that are linked at 0 do not move. */
	if (!text_equal(json_get_text(variable, "section") ?: "", ".data..percpu") ||
	    *address != number_of(variable, "offset"))
		*address += kernel->offset;
	return true;
}

bool kernel_data_optional_variable(struct kernel_data *data, const char *name, uint64_t *address,
				   bool *found, struct error *err)
{
	SCOPED(answer_fini) struct answer answer = { 0 };
	const char *cursor = NULL;

	*found = false;
	for (int page = 0; page < PAGES_MAX && (!page || cursor); page++) {
		kernel_data_name_vmlinux(data, "build_id");
		json_add_text(data->question->parameters, "q", name);
		if (cursor)
			json_add_text(data->question->parameters, "cursor", cursor);
		if (!ask(data, query_variables, &answer, err))
			return false;

		const cJSON *variable = choose_variable(json_get(answer.json, "items"), name);
		if ((*found = variable))
			return place_variable(data->kernel, variable, address, err);
		cursor = json_get_text(answer.json, "next");
	}
	return true;
}

bool kernel_data_variable(struct kernel_data *data, const char *name, uint64_t *address,
			  struct error *err)
{
	bool found;

	return kernel_data_optional_variable(data, name, address, &found, err) &&
	       (found || fail(err, ERR_NOT_FOUND, "vmlinux has no variable %s", name));
}

/* Also in unnamed members, whose own have offsets from the start of the struct. */
static const cJSON *find_member(const cJSON *record, const char *name)
{
	const cJSON *member, *found;

	cJSON_ArrayForEach(member, json_get(record, "members")) {
		const char *own = json_get_text(member, "name");

		if (own && text_equal(own, name))
			return member;
		if (!own && (found = find_member(member, name)))
			return found;
	}
	return NULL;
}

/* ERR_NOT_FOUND if the kernel lacks it. */
static bool find_field(struct kernel_data *data, const char *path, struct kernel_field *field,
		       struct error *err)
{
	const cJSON *place = NULL;
	uint64_t base = 0;
	char name[64];

	text_next_word(&path, ".", name, sizeof name);
	if (!find_layout(data, name, &place, err))
		return false;
	while (text_next_word(&path, ".", name, sizeof name)) {
		const char *inner = json_get_text(json_get(place, "ref"), "name");

		if (inner && !json_get(place, "members")) {
			base += number_of(place, "offset");
			if (!find_layout(data, inner, &place, err))
				return false;
		}
		if (!(place = find_member(place, name)))
			return fail(err, ERR_NOT_FOUND, "no member %s", name);
	}
	*field = (struct kernel_field){ base + number_of(place, "offset"),
					number_of(place, "size") };
	return true;
}

static bool find_wanted(struct kernel_data *data, const struct wanted_field *wanted,
			struct error *err)
{
	const char *rest = wanted->paths;
	char path[128];

	*wanted->field = (struct kernel_field){ 0 };
	while (text_next_word(&rest, " ", path, sizeof path)) {
		if (find_field(data, path, wanted->field, err))
			return true;
		if (err->kind != ERR_NOT_FOUND)
			return false;
	}
	return wanted->is_optional ||
	       fail(err, ERR_NOT_FOUND, "vmlinux's types have no %s", wanted->paths);
}

bool kernel_data_fields(struct kernel_data *data, const struct wanted_field *wanted, size_t count,
			struct error *err)
{
	for (size_t i = 0; i < count; i++)
		if (!find_wanted(data, &wanted[i], err))
			return false;
	return true;
}
