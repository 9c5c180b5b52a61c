/* Files in other tools' formats, which are made when they are first asked for. */
#include "server/http/file_reply.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "service/derived/requested_file.h"

static bool send_derived(struct request *request, enum derived_kind kind, struct error *err)
{
	SCOPED(requested_file_fini) struct requested_file file = REQUESTED_FILE_NONE;
	const char *kernel = request_argument(request, "kernel");
	const struct derived_note *note = &file.note;
	struct requested_file_query query = { kind };
	struct served_file served = { .file = &file.source,
				      .variant.view = VIEW_ORIGINAL,
				      .ready = &file.entry,
				      .derived = &file.version };

	if (kernel && !build_id_parse(kernel, &query.kernel, err))
		return fail_within(err, "kernel");
	if (!build_id_parse(request_capture(request, "build_id"), &query.id, err) ||
	    !requested_file_get(&request->server->service.queries, &query, &file, err) ||
	    !reply_file(request, &served, err))
		return false;
	if (*note->source)
		reply_header(request, "X-Relinfod-Source", "%s", note->source);
	if (note->base.size)
		reply_header(request, "X-Relinfod-Base", "%s", build_id_format(&note->base).text);
	if (*note->warning)
		reply_header(request, "X-Relinfod-Warning", "%s", note->warning);
	return true;
}

static bool get_btf(struct request *request, struct error *err)
{
	return send_derived(request, DERIVED_BTF, err);
}

static bool get_isf(struct request *request, struct error *err)
{
	return send_derived(request, DERIVED_ISF, err);
}

const struct route derived_routes[] = {
	API_ROUTE("/buildid/{build_id}/btf", get_btf, "kernel"),
	API_ROUTE("/buildid/{build_id}/isf.json.xz", get_isf, ""),
	{ 0 },
};
