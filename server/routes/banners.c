/* The index that Volatility's --remote-isf-url reads: the URL of a table for each banner. */
#include "service/derived/banners.h"
#include "inspector/isf/banner.h"
#include "server/http/public_url.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"

static bool add_banner(cJSON *banners, const struct kernel_banner *banner, const char *server,
		       struct error *err)
{
	AUTO_BUFFER struct buffer key = { 0 }, url = { 0 };

	banner_encode(banner->text, &key);
	buffer_printf(&url, "%s/api/v1/buildid/%s/isf.json.xz", server,
		      build_id_format(&banner->id).text);

	cJSON *urls = json_get(banners, buffer_text(&key))
			      ?: cJSON_AddArrayToObject(banners, buffer_text(&key));
	if (urls)
		json_append_text(urls, buffer_text(&url));
	return buffer_check(&key, err) && buffer_check(&url, err);
}

static bool get_banners(struct request *request, struct error *err)
{
	SCOPED(banner_list_fini) struct banner_list list = { 0 };
	AUTO_JSON cJSON *index = cJSON_CreateObject();
	AUTO_BUFFER struct buffer server = { 0 };

	if (!request_public_url(request, &server, err) ||
	    !banners_list(&request->server->service.queries, &list, err))
		return false;
	json_add_uint(index, "version", 1);

	/* Volatility passes over any key that is not the name of a system. */
	cJSON *counts = cJSON_AddObjectToObject(index, "kernels");
	json_add_uint(counts, "listed", list.known.count);
	json_add_uint(counts, "pending", list.pending);
	json_add_uint(counts, "unfetched", list.unfetched);
	json_add_uint(counts, "unusable", list.unusable);

	cJSON *banners = cJSON_AddObjectToObject(index, "linux");
	ARRAY_FOREACH(banner, &list.known)
		if (!add_banner(banners, banner, buffer_text(&server), err))
			return false;
	if (!reply_json(request, MHD_HTTP_OK, index, err))
		return false;
	reply_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
	return true;
}

const struct route banner_routes[] = {
	API_ROUTE("/isf/banners.json", get_banners, ""),
	{ 0 },
};
