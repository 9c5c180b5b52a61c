#include "server/http/waiter.h"

#include "base/clock.h"
#include "base/text.h"

/* Well within the patience of libdebuginfod, and of a relinfod that has this one upstream. */
#define DELAY_MAX_SECONDS 5.0

static short socket_events(const struct waiter *waiter)
{
	struct pollfd watched = { waiter->socket, POLLRDHUP | POLLOUT };

	poll(&watched, 1, 0);
	return watched.revents;
}

/*
 * A client that has closed its socket looks like one that has only ended its half, as ncat does,
 * and still reads. But the first answers any bytes with a reset, so it is sent some that the second
 * must skip. HTTP/1.0 has none such.
 */
static bool still_waits(struct requester *self)
{
	static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
	struct waiter *waiter = (struct waiter *)self;

	if (waiter->is_gone || clock_now() < waiter->entered + REQUESTER_CHECK_SECONDS)
		return !waiter->is_gone;

	short events = socket_events(waiter);
	if (events == (POLLRDHUP | POLLOUT) && !waiter->is_probed &&
	    text_equal(waiter->request->version, MHD_HTTP_VERSION_1_1)) {
		waiter->is_probed = true;
		send(waiter->socket, interim, sizeof interim - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
		events = socket_events(waiter);
	}
	waiter->is_gone = events & (POLLERR | POLLHUP);
	return !waiter->is_gone;
}

/*
 * libdebuginfod takes a refusal for a miss, which it remembers. So what it asks for is only slowed.
 * An upload has a token, and has been sent by now.
 */
static bool is_never_refused(const struct request *request)
{
	return request->route->accept_body ||
	       (text_starts_with(request->route->pattern, "/buildid/") &&
		!request->arguments.count);
}

static bool check_rate(struct waiter *waiter, struct error *err)
{
	struct request *request = waiter->request;
	double overdraft = shares_overdraft(&request->server->shares, waiter->requester.client);

	waiter->delay = fmin(overdraft, DELAY_MAX_SECONDS);
	if (overdraft == 0 || is_never_refused(request))
		return true;
	request->status = MHD_HTTP_TOO_MANY_REQUESTS;
	request->retry_after = (uint64_t)overdraft + 1;
	return fail(err, ERR_BUSY, "%s has had more work done than --max-work-rate allows",
		    address_format(request_client(request)).text);
}

bool waiter_enter(struct waiter *waiter, struct request *request, struct error *err)
{
	struct shares *shares = &request->server->shares;
	struct in6_addr address = request_client(request);

	*waiter = (struct waiter){
		{ still_waits, address_client(address), &shares->meter },
		request,
		MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
			->connect_fd,
		clock_now(),
	};
	if (!check_rate(waiter, err))
		return false;

	enum admittance admittance = shares_enter(shares, waiter->requester.client);
	if (admittance != OVER_SHARE)
		return admittance == ADMITTED ||
		       fail(err, ERR_BUSY, "more requests are waiting than --max-queue allows");
	request->status = MHD_HTTP_TOO_MANY_REQUESTS;
	return fail(err, ERR_BUSY, "%s has more requests waiting than its share of --max-queue",
		    address_format(address).text);
}

void waiter_begin(struct waiter *waiter)
{
	requester_replace(&waiter->requester);
	if (waiter->delay == 0)
		return;
	metrics_add(&waiter->request->server->service.metrics, 1, "relinfod_slowed_requests_total");
	while (clock_now() < waiter->entered + waiter->delay && still_waits(&waiter->requester))
		poll(NULL, 0, (int)(1000 * REQUESTER_CHECK_SECONDS));
}

void waiter_leave(struct waiter *waiter)
{
	shares_leave(&waiter->request->server->shares, waiter->requester.client);
}
