/* The kernels that are served or listed, and the repositories that list them. */
#include "base/text.h"
#include "indexer/index/repositories.h"
#include "inspector/history/release.h"
#include "inspector/warning.h"
#include "server/http/reply.h"
#include "server/routes/kernel_order.h"
#include "server/routes/routes.h"
#include "server/routes/scope.h"
#include "service/repository/kernel_states.h"

static bool describe(struct index *index, const struct merged_kernel *kernel, cJSON *item,
		     struct error *err)
{
	const struct kernel_status *status = kernel->local;
	struct release release = release_parse(kernel->kernel.release);

	if (!kernel_describe(index, kernel, item, err))
		return false;
	json_add_text(item, "flavour", release.flavour);
	/* A server from before there were states has only kernels that are ready. */
	if (!json_get(item, "state"))
		json_add_text(item, "state",
			      kernel_state_name(status ? status->state : KERNEL_READY));
	if (status && status->state == KERNEL_FETCHING) {
		cJSON *progress = cJSON_AddObjectToObject(item, "progress");

		json_add_uint(progress, "done", status->done);
		json_add_uint(progress, "total", status->total);
	}
	return true;
}

struct kernel_listing {
	struct kernel scope;
	struct inquiry inquiry;
	struct kernel_status_array local;
	struct merged_kernel_array merged;
	bool may_grow;
};

static void listing_fini(struct kernel_listing *listing)
{
	inquiry_fini(&listing->inquiry);
	array_fini(&listing->local);
	array_fini(&listing->merged);
}

static bool list_kernels(struct service *service, struct kernel_listing *listing, struct error *err)
{
	listing->local.count = listing->merged.count = 0;
	listing->may_grow = service->fetcher.remote->expects_listing ||
			    scan_state_status(&service->scanner.context.state).first_scan_pending;
	return kernel_states_list(&service->fetcher, &listing->scope, &listing->local, err) &&
	       inquiry_list_kernels(&listing->inquiry, &listing->scope, err) &&
	       kernels_merge(&listing->inquiry, &listing->scope, service->index, &listing->local,
			     &listing->merged, err);
}

static bool reply_kernels(struct request *request, unsigned status,
			  const struct kernel_listing *listing, struct error *err)
{
	SCOPED(list_reply_fini) struct list_reply reply;
	struct page *page = &reply.page;

	if (!list_reply_init(&reply, request, request_argument(request, "cursor"), err))
		return false;
	for (size_t i = page->first; i < listing->merged.count && !page->full; i++) {
		cJSON *item = page_add(page, i);

		if (item &&
		    !describe(request->server->service.index, &listing->merged.items[i], item, err))
			return false;
	}
	inquiry_report(&listing->inquiry, reply.list);
	if (listing->may_grow)
		result_warn(
			reply.list,
			"kernels may be missing, as not all packages and repositories are read yet");
	return reply_stream(request, status, &reply.stream, reply.list, err);
}

static bool sort_kernels(const struct request *request, struct merged_kernel_array *kernels,
			 struct error *err)
{
	const char *order = request_argument(request, "sort") ?: "";
	struct file_filter near;

	file_filter_set_release(&near, request_argument(request, "near") ?: "");
	if (*order && !text_equal(order, "newest"))
		return fail(err, ERR_BAD_REQUEST, "sort: '%.100s' is not newest", order);
	if (*order && *near.release)
		return fail(err, ERR_BAD_REQUEST,
			    "near: it is an order, so it cannot go with sort");
	if (*near.release)
		return kernels_sort_near(kernels, near.release, err);
	return !*order || kernels_sort_newest(kernels, err);
}

static bool get_kernels(struct request *request, struct error *err)
{
	SCOPED(listing_fini) struct kernel_listing listing = { 0 };

	request_inquire(request, &listing.inquiry);
	if (!listing.inquiry.is_loop && (!scope_read(request, &listing.scope, err) ||
					 !list_kernels(&request->server->service, &listing, err)))
		return false;
	return sort_kernels(request, &listing.merged, err) &&
	       reply_kernels(request, MHD_HTTP_OK, &listing, err);
}

static bool post_fetch(struct request *request, struct error *err)
{
	struct service *service = &request->server->service;
	SCOPED(listing_fini) struct kernel_listing listing = { 0 };
	struct kernel *scope = &listing.scope;

	request_inquire(request, &listing.inquiry);
	if (listing.inquiry.is_loop)
		return reply_kernels(request, MHD_HTTP_ACCEPTED, &listing, err);
	if (!scope_read(request, scope, err))
		return false;
	if (!*scope->release)
		return fail(err, ERR_BAD_REQUEST, "release: the kernel's release is required");
	if (!demand_release_soon(&service->fetcher, scope->release, scope->arch.text, err) ||
	    !list_kernels(service, &listing, err) ||
	    !inquiry_fetch_kernels(&listing.inquiry, scope, &listing.merged, err) ||
	    !list_kernels(service, &listing, err))
		return false;
	if (listing.merged.count)
		return reply_kernels(request, MHD_HTTP_ACCEPTED, &listing, err);
	error_set(err, service->fetcher.remote->expects_listing ? ERR_BUSY : ERR_NOT_FOUND,
		  "no repository lists a kernel of release %s%s%s", scope->release,
		  *scope->arch.text ? " for " : "", scope->arch.text);
	return inquiry_doubt_miss(&listing.inquiry, err);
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
	API_ROUTE("/kernels", get_kernels, "release kernel arch sort near limit cursor"),
	{ "POST", "/api/v1/kernels/fetch", post_fetch, ROUTE_BLOCKS, .arguments = "release arch",
	  .label = "api" },
	API_ROUTE("/repositories", get_repositories, ""),
	{ 0 },
};
