/* The kernels that are served or listed, and the repositories that list them. */
#include "indexer/index/repositories.h"
#include "server/http/reply.h"
#include "server/routes/routes.h"
#include "server/routes/scope.h"
#include "service/repository/kernel_states.h"

static bool describe(struct index *index, const struct kernel_status *status, cJSON *item,
		     struct error *err)
{
	if (!kernel_describe(index, &status->kernel, item, err))
		return false;
	json_add_text(item, "state", kernel_state_name(status->state));
	if (status->state == KERNEL_FETCHING) {
		cJSON *progress = cJSON_AddObjectToObject(item, "progress");

		json_add_uint(progress, "done", status->done);
		json_add_uint(progress, "total", status->total);
	}
	return true;
}

static bool reply_kernels(struct request *request, unsigned status,
			  const struct kernel_status_array *kernels, struct error *err)
{
	AUTO_JSON cJSON *list = cJSON_CreateObject();
	struct page page;

	if (!request_page(request, &page, list, err))
		return false;
	for (size_t i = page.first; i < kernels->count && !page.full; i++) {
		cJSON *item = page_add(&page, i);

		if (item &&
		    !describe(request->server->service.index, &kernels->items[i], item, err))
			return false;
	}
	return reply_json(request, status, list, err);
}

static bool get_kernels(struct request *request, struct error *err)
{
	AUTO_ARRAY struct kernel_status_array kernels = { 0 };
	struct kernel scope;

	return scope_read(request, &scope, err) &&
	       kernel_states_list(&request->server->service.fetcher, &scope, &kernels, err) &&
	       reply_kernels(request, MHD_HTTP_OK, &kernels, err);
}

static bool post_fetch(struct request *request, struct error *err)
{
	struct fetcher *fetcher = &request->server->service.fetcher;
	AUTO_ARRAY struct kernel_status_array kernels = { 0 };
	struct kernel scope;

	if (!scope_read(request, &scope, err))
		return false;
	if (!*scope.release)
		return fail(err, ERR_BAD_REQUEST, "release: the kernel's release is required");
	if (!demand_release_soon(fetcher, scope.release, scope.arch.text, err) ||
	    !kernel_states_list(fetcher, &scope, &kernels, err))
		return false;
	if (!kernels.count)
		return fail(err, fetcher->remote->expects_listing ? ERR_BUSY : ERR_NOT_FOUND,
			    "no repository lists a kernel of release %s%s%s", scope.release,
			    *scope.arch.text ? " for " : "", scope.arch.text);
	return reply_kernels(request, MHD_HTTP_ACCEPTED, &kernels, err);
}

static bool get_repositories(struct request *request, struct error *err)
{
	AUTO_JSON cJSON *list = cJSON_CreateObject();

	if (!index_describe_repositories(request->server->service.index,
					 cJSON_AddArrayToObject(list, "items"), err))
		return false;
	cJSON_AddNullToObject(list, "next");
	return reply_json(request, MHD_HTTP_OK, list, err);
}

const struct route kernel_routes[] = {
	API_ROUTE("/kernels", get_kernels, "release kernel arch limit cursor"),
	{ "POST", "/api/v1/kernels/fetch", post_fetch, ROUTE_BLOCKS, .arguments = "release arch",
	  .label = "api" },
	API_ROUTE("/repositories", get_repositories, ""),
	{ 0 },
};
