/* PUT /api/v1/packages/NAME: adds a package to --upload-dir, and scans it before answering. */
#include "service/scan/upload.h"
#include "server/http/body.h"
#include "server/http/guard.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

static bool accept_upload(struct request *request, struct error *err)
{
	const struct scan_config *config = &request->server->options->service.scan;

	if (!config->upload_dir) {
		request->status = MHD_HTTP_FORBIDDEN;
		return fail(err, ERR_UNSUPPORTED,
			    "uploads are off: the server needs --upload-dir and --token-file");
	}
	request->body_dir = config->upload_dir;
	return guard_require(request, ACCESS_WRITE, err) &&
	       upload_check_name(&config->rules, request_capture(request, "name"), err);
}

static bool put_package(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	bool is_new;

	return body_spill(request, err) &&
	       upload_accept(&request->server->service.scanner, request_capture(request, "name"),
			     request->body_fd, &is_new, answer, err) &&
	       reply_json(request, is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK, answer, err);
}

const struct route upload_routes[] = {
	{ "PUT", "/api/v1/packages/{name}", put_package, ROUTE_BLOCKS, .arguments = "",
	  .label = "upload", .accept_body = accept_upload },
	{ 0 },
};
