/* PUT /api/v1/packages/NAME: adds a package to --upload-dir, and scans it before answering. */
#include "service/scan/upload.h"
#include "base/text.h"
#include "server/http/body.h"
#include "server/http/guard.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

/* Of an upload, between measurements of the folder. */
#define STEP_SIZE (64 * MIB)

/* Keeps uploads that are still arriving from filling the disk. upload_accept() has the last word.
 */
static bool check_room(struct request *request, uint64_t more, struct error *err)
{
	const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
	struct budget *arriving = &request->server->budgets.uploads;
	uint64_t before = request->body_charge.size, size = before + more;

	charge_add_always(&request->body_charge, arriving, more);
	if (before && before / STEP_SIZE == size / STEP_SIZE)
		return true;

	uint64_t others = arriving->used - size, announced;
	if (length && text_parse_decimal(length, &announced))
		size = announced;
	return upload_check_room(&request->server->service.scanner.context,
				 request_capture(request, "name"), size, others, err);
}

static bool accept_upload(struct request *request, struct error *err)
{
	const struct scan_config *config = &request->server->options->service.scan;

	if (!config->upload_dir) {
		request->status = MHD_HTTP_FORBIDDEN;
		return fail(err, ERR_UNSUPPORTED,
			    "uploads are off: the server needs --upload-dir and --token-file");
	}
	request->body_dir = config->upload_dir;
	request->check_spill = check_room;
	return guard_require(request, ACCESS_WRITE, err) &&
	       upload_check_name(&config->rules, request_capture(request, "name"), err);
}

static bool put_package(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *answer = cJSON_CreateObject();
	bool is_new;

	if (!body_spill(request, err))
		return false;
	charge_release(&request->body_charge);
	return upload_accept(&request->server->service.scanner, request_capture(request, "name"),
			     request->body_fd, &is_new, answer, err) &&
	       reply_json(request, is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK, answer, err);
}

const struct route upload_routes[] = {
	{ "PUT", "/api/v1/packages/{name}", put_package, ROUTE_BLOCKS, .arguments = "",
	  .label = "upload", .accept_body = accept_upload },
	{ 0 },
};
