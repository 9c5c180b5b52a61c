/* The OpenAPI document, put together from the parts in server/openapi/. */
#include "base/text.h"
#include "server/embedded.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

/* Moves the members of `part` into `whole`, joining the objects that both have. */
static void merge(cJSON *whole, cJSON *part)
{
	while (part->child) {
		AUTO_JSON cJSON *member = cJSON_DetachItemViaPointer(part, part->child);
		cJSON *existing = json_get(whole, member->string);

		if (cJSON_IsObject(existing))
			merge(existing, member);
		else if (cJSON_AddItemToObject(whole, member->string, member))
			member = NULL;
	}
}

static bool get_openapi(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *document = cJSON_CreateObject();

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		AUTO_JSON cJSON *part = NULL;

		if (!text_starts_with(file->path, "server/openapi/"))
			continue;
		if (!json_parse(file->contents, &part, err))
			return fail_within(err, "%s", file->path);
		merge(document, part);
	}
	json_add_text(json_get(document, "info"), "version", PACKAGE_VERSION);
	return reply_json(request, MHD_HTTP_OK, document, err);
}

const struct route openapi_routes[] = {
	API_ROUTE("/openapi.json", get_openapi, ""),
	{ 0 },
};
