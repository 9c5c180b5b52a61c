/* Commands that write a file in another tool's format, made here or fetched from a server. */
#include <fcntl.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/question.h"
#include "worker/jobs/derived_formats.h"

#define DERIVED_FLAGS                                                                              \
	{ "output", 'o', "OUT", "a file; or - for standard output" },                              \
		{ "with", 0, "FILE", "more to look in: a file, a folder or a package",             \
		  .repeatable = true },                                                            \
		{ "arch", 0, "CPU", "choose among kernels of one release" }, CLIENT_FLAGS

struct derivation {
	struct question question;
	enum derived_kind kind;
	const char *route;
};

static void derivation_fini(struct derivation *derivation)
{
	question_fini(&derivation->question);
}

static bool download(struct derivation *derivation, const struct derived_request *request,
		     struct derived_file *out, struct error *err)
{
	AUTO_JSON cJSON *parameters = cJSON_CreateObject();
	struct buffer_writer writer = buffer_writer_to(&out->contents);
	const struct client *client;

	json_add_build_id(parameters, "build_id", &request->id);
	json_add_build_id(parameters, "kernel", &request->kernel);
	return question_server(&derivation->question, &client, err) &&
	       client_download_noted(client, derivation->route, parameters,
				     derived_formats[derivation->kind].name, &writer.writer,
				     &out->note, err);
}

static bool obtain(const struct derived_request *request, struct derived_file *out,
		   struct error *err)
{
	struct derivation *derivation = request->context;
	struct question *question = &derivation->question;
	bool is_served = false;

	if (question_has_server(question) &&
	    !question_is_for_server(question, &request->id, &is_served, err))
		return false;
	return (is_served ? download(derivation, request, out, err)
			  : derived_formats[derivation->kind].make_file(request, out, err)) &&
	       buffer_check(&out->contents, err);
}

static bool obtain_base(const struct derived_request *self, const struct build_id *kernel,
			struct derived_file *out, struct error *err)
{
	return obtain(&(struct derived_request){ self->catalog, self->workspace, *kernel,
						 .context = self->context },
		      out, err);
}

static bool check_output(const struct invocation *call, const char *output, struct error *err)
{
	bool is_input;

	if (!output || !*output)
		return fail(err, ERR_BAD_REQUEST, "say where the output goes, with -o");
	is_input = file_is_same(output, call->operands[0]);
	ARRAY_FOREACH(flag, &call->given)
		is_input |=
			flag->value && flag->value != output && file_is_same(output, flag->value);
	return !is_input ||
	       fail(err, ERR_BAD_REQUEST, "%s is an input, and would be overwritten", output);
}

static bool write_output(const char *path, struct bytes contents, struct error *err)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (text_equal(path, "-"))
		return fd_write(STDOUT_FILENO, contents, err);
	/* Such as /dev/null or a FIFO, which must not be replaced. */
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return (fd = open(path, O_WRONLY | O_CLOEXEC)) >= 0
			       ? fd_write(fd, contents, err)
			       : fail_errno(err, "cannot write %s", path);
	return file_create_unnamed(path_parent(path).text, &fd, err) &&
	       fd_write(fd, contents, err) && file_publish(fd, path, FILE_REPLACE, err);
}

/* `route` is as for client_download(). */
static bool write_derived(const struct invocation *call, enum derived_kind kind, const char *route,
			  struct error *err)
{
	SCOPED(derivation_fini) struct derivation derivation = { .kind = kind, .route = route };
	SCOPED(derived_file_fini) struct derived_file file = { 0 };
	struct question *question = &derivation.question;
	const char *output = invocation_flag(call, "output", 0);
	const char *kernel = invocation_flag(call, "kernel", 0);
	struct derived_request request = { &question->catalog, &call->workspace,
					   .get_base = obtain_base, .context = &derivation };

	if (!check_output(call, output, err) || !question_init(question, call, err) ||
	    !question_add_file(question, call->operands[0], NULL, &request.id, err) ||
	    (kernel && !question_add_file(question, kernel, NULL, &request.kernel, err)) ||
	    !obtain(&request, &file, err))
		return false;
	if (*file.note.warning)
		log_line(LOG_WARNING, "%s: %s", call->operands[0], file.note.warning);
	return write_output(output, buffer_bytes(&file.contents), err);
}

static bool btf_run(const struct invocation *call, struct error *err)
{
	return write_derived(call, DERIVED_BTF, "/api/v1/buildid/{build_id}/btf", err);
}

static bool isf_run(const struct invocation *call, struct error *err)
{
	return write_derived(call, DERIVED_ISF, "/api/v1/buildid/{build_id}/isf.json.xz", err);
}

const struct command derived_commands[] = {
	{
		"btf",
		"FILE -o OUT",
		1,
		1,
		"write the raw BTF of a kernel or module: its own, or else made from its DWARF",
		{
			{ "kernel", 'k', "VMLINUX",
			  "the kernel that a module builds on (default: that of its release)" },
			DERIVED_FLAGS,
		},
		btf_run,
		"# The running kernel's, from the server\n"
		"relinfo btf \"$(uname -r)\" -o vmlinux.btf\n"
		"# That of a local module\n"
		"relinfo btf sensor.ko --kernel vmlinux -o sensor.btf\n",
	},
	{
		"isf",
		"FILE -o OUT",
		1,
		1,
		"write the Volatility 3 symbol table of a kernel, as .json.xz",
		{ DERIVED_FLAGS },
		isf_run,
		"# The running kernel's, from the server\n"
		"relinfo isf \"$(uname -r)\" -o kernel.json.xz\n",
	},
	{ 0 },
};
