#include "cli/client/waiting.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/workspace.h"
#include "cli/fields.h"
#include "cli/progress.h"
#include "worker/jobs/http_get.h"

#define QUIET_SECONDS 1.0
#define DRAW_SECONDS 0.2
#define POLL_SECONDS 1.0
#define FULL_POLL_SECONDS 3.0 /* for the list of all kernels, which may be long */

struct waiting waiting_for(const char *server, const char *private_headers, const char *release,
			   const char *label)
{
	double now = clock_now();
	struct waiting waiting = { server,
				   private_headers,
				   label,
				   isatty(STDERR_FILENO),
				   release != NULL,
				   .started = now,
				   .last_progress = now,
				   .next_draw = now + QUIET_SECONDS };

	TEXT_SET(waiting.release, release ?: "");
	return waiting;
}

void waiting_fini(struct waiting *waiting)
{
	log_progress("");
}

static bool list_kernels(const struct waiting *waiting, cJSON **list)
{
	AUTO(curl_free) char *release = curl_easy_escape(NULL, waiting->release, 0);
	SCOPED(reply_fini) struct reply reply = { 0 };
	AUTO_BUFFER struct buffer url = { 0 };
	struct error ignored;

	buffer_printf(&url, "%s/api/v1/kernels?limit=100000&release=%s", waiting->server,
		      release ?: "");
	return exchange_run(&(struct exchange){ buffer_text(&url), waiting->private_headers,
						.size_limit = 64 * MIB,
						.silence_limit = FULL_POLL_SECONDS },
			    &reply, &ignored) &&
	       json_parse(buffer_bytes(&reply.body), list, &ignored);
}

/* A question need not name its kernel. Then it is taken to be the first that is being fetched. */
static void poll_fetch(struct waiting *waiting)
{
	AUTO_JSON cJSON *list = NULL;
	const cJSON *kernel = NULL;

	if (clock_now() < waiting->next_poll)
		return;
	if (list_kernels(waiting, &list))
		cJSON_ArrayForEach(kernel, json_get(list, "items"))
			if (has_value(kernel, "progress"))
				break;

	const cJSON *progress = json_get(kernel, "progress");
	if (number_of(progress, "done") > waiting->done)
		waiting->last_progress = clock_now();
	waiting->done = number_of(progress, "done");
	waiting->total = number_of(progress, "total");
	if (!waiting->release_is_given)
		TEXT_SET(waiting->release, json_get_text(kernel, "release") ?: "");
	waiting->next_poll = clock_now() + (*waiting->release ? POLL_SECONDS : FULL_POLL_SECONDS);
}

void waiting_tick(void *context, uint64_t received, uint64_t expected)
{
	struct waiting *waiting = context;
	const char *label = waiting->label ?: "the answer";
	char line[256];

	if (!waiting->is_shown || clock_now() < waiting->next_draw)
		return;
	if (!received)
		poll_fetch(waiting);
	waiting->next_draw = clock_now() + DRAW_SECONDS;
	if (received && expected) {
		progress_show("receiving", label, (double)received / (double)expected);
	} else if (received) {
		snprintf(line, sizeof line, "receiving %s: %s", label, text_of_size(received).text);
		log_progress(line);
	} else if (waiting->total) {
		progress_show("fetching", waiting->release,
			      (double)waiting->done / (double)waiting->total);
	} else {
		snprintf(line, sizeof line, "waiting for the server, %.0f s%s%s",
			 clock_now() - waiting->started, *waiting->reason ? ": " : "",
			 waiting->reason);
		log_progress(line);
	}
}

bool waiting_pause(struct waiting *waiting, uint64_t seconds, uint64_t patience, const char *reason)
{
	/* Retry-After: 0 must not make a busy loop. */
	double until = clock_now() + fmax((double)seconds, DRAW_SECONDS);

	if (!patience)
		return false;
	poll_fetch(waiting);
	if (until - waiting->last_progress > (double)patience)
		return false;
	if (!waiting->is_shown && !*waiting->reason)
		log_line(LOG_INFO, "waiting: %s", reason);
	TEXT_SET(waiting->reason, reason);
	while (clock_now() < until) {
		waiting_tick(waiting, 0, 0);
		poll(NULL, 0, (int)(1000 * DRAW_SECONDS));
	}
	return true;
}
