#include "worker/jobs/download_job.h"

#include <errno.h>
#include <sys/param.h>

#include "base/text.h"
#include "worker/jobs/download_body.h"
#include "worker/jobs/http_answer.h"

enum {
	/* So much of an error page is read, for the sake of keeping its connection. */
	PAGE_SIZE_MAX = 64 << 10,
	COPY_SIZE = 256 << 10,
	/* libcurl's default follows the number of requests, which between jobs is none. */
	CONNECTIONS_KEPT = 16,
};

/* One of the URLs. */
struct candidate {
	struct race *race;
	struct http_get get;
	struct http_answer answer;
	struct download download;
	struct error error; /* ERR_NONE while it has not failed */
	bool is_running;
	double heard_at; /* by download_body_clock() */
	size_t page_size;
};
DEFINE_ARRAY(candidate);

struct race {
	struct http_options options;
	struct download_body body;
	CURLM *multi;
	struct candidate_array candidates;
	struct candidate *winner; /* the only one that writes */
};

/* One for the life of the worker, as it keeps connections open from one job to the next. */
static CURLM *shared_multi(void)
{
	static CURLM *multi;

	if (!multi && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK &&
	    (multi = curl_multi_init()))
		curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, (long)CONNECTIONS_KEPT);
	return multi;
}

static void stop(struct candidate *candidate)
{
	if (candidate->is_running)
		curl_multi_remove_handle(candidate->race->multi, candidate->get.easy);
	candidate->is_running = false;
}

static void race_fini(struct race *race)
{
	ARRAY_FOREACH(candidate, &race->candidates) {
		stop(candidate);
		http_get_fini(&candidate->get);
	}
	array_fini(&race->candidates);
}

static void read_answer(struct candidate *candidate)
{
	if (candidate->answer.kind == ANSWER_UNREAD)
		candidate->answer = http_answer_read(&candidate->get, candidate->race->options.job,
						     &candidate->download, &candidate->error);
}

static bool claim(struct candidate *candidate)
{
	struct race *race = candidate->race;

	if (!race->winner) {
		race->winner = candidate;
		race->body.position = candidate->answer.start;
	}
	return race->winner == candidate;
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
	struct candidate *candidate = context;

	candidate->heard_at = download_body_clock(&candidate->race->body);
	return size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
	struct candidate *candidate = context;
	struct download_body *body = &candidate->race->body;

	candidate->heard_at = download_body_clock(body);
	read_answer(candidate);
	if (candidate->answer.kind != ANSWER_WITH_FILE)
		return (candidate->page_size += size) <= PAGE_SIZE_MAX ? size : 0;
	if (!claim(candidate))
		return 0;
	if (!range_fits(body->position, size, candidate->answer.end)) {
		error_set(&candidate->error, ERR_BUSY, "the answer runs past its Content-Range");
		return 0;
	}
	if (!download_body_write(body, BYTES(data, size), &candidate->error))
		return 0;
	/* An answer that ends with the Range is left to do so, which keeps its connection. */
	return download_body_is_full(body) && body->position != candidate->answer.due ? 0 : size;
}

static void start(struct candidate *candidate, const char *location)
{
	struct race *race = candidate->race;

	if (!http_get_prepare(&candidate->get, &race->options, location, &candidate->error))
		return;

	CURL *easy = candidate->get.easy;
	candidate->answer = (struct http_answer){ 0 };
	candidate->page_size = 0;
	candidate->heard_at = download_body_clock(&race->body);
	candidate->is_running = !curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header) &&
				!curl_easy_setopt(easy, CURLOPT_HEADERDATA, candidate) &&
				!curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body) &&
				!curl_easy_setopt(easy, CURLOPT_WRITEDATA, candidate) &&
				!curl_multi_add_handle(race->multi, easy);
	if (!candidate->is_running)
		error_set(&candidate->error, ERR_BUSY, "libcurl cannot start the request");
}

static void follow_redirect(struct candidate *candidate, const char *fault)
{
	char *location = NULL;

	curl_easy_getinfo(candidate->get.easy, CURLINFO_REDIRECT_URL, &location);
	if (location)
		start(candidate, location);
	else
		error_set(&candidate->error, ERR_BUSY, "%s", fault ?: "a redirect has no Location");
}

static bool has_succeeded(struct candidate *candidate, const char *fault, struct error *err)
{
	const struct race *race = candidate->race;

	/* A refusal, or our own failure to write, is the cause of whatever libcurl saw next. */
	if (err->kind != ERR_NONE && (candidate->download.status >= 200 || !fault))
		return false;
	if (fault && !(race->winner == candidate && download_body_is_full(&race->body)))
		return fail(err, ERR_BUSY, "%s", fault);
	return !claim(candidate) || candidate->answer.kind == ANSWER_WITHOUT_FILE ||
	       download_body_check(&race->body, candidate->answer.due, err);
}

/* `fault` is NULL if the answer has come to its end. */
static void finish(struct candidate *candidate, const char *fault)
{
	stop(candidate);
	read_answer(candidate);
	if (candidate->answer.kind == ANSWER_REDIRECT)
		follow_redirect(candidate, fault);
	else if (has_succeeded(candidate, fault, &candidate->error))
		candidate->error.kind = ERR_NONE;
}

/* Not by libcurl, which takes a folder for an empty file, and an unreadable file for none. */
static bool copy_local_file(struct candidate *candidate, const char *path, struct error *err)
{
	struct download_body *body = &candidate->race->body;
	const struct download_job *job = body->job;
	AUTO_CLOSE int fd = -1;
	struct stat status;

	if (stat(path, &status) != 0 ? errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG
				     : S_ISDIR(status.st_mode))
		return fail(err, ERR_NOT_FOUND, "there is no such file");
	if (!file_open(path, &fd, &status, err)) {
		err->kind = ERR_BUSY;
		return false;
	}

	struct region file = { fd, 0, (uint64_t)status.st_size };
	AUTO_FREE uint8_t *chunk = malloc(COPY_SIZE);
	candidate->download = (struct download){ 200, .validators.modified = status.st_mtime,
						 .total_size = file.size };
	candidate->answer.start = MIN(job->offset, file.size);
	if (!chunk)
		return fail_no_memory(err);
	if (!download_check_size(job, file.size, err))
		return false;
	claim(candidate);
	for (uint64_t end = job->size ? MIN(job->offset + job->size, file.size) : file.size;
	     body->position < end;) {
		size_t size = MIN(end - body->position, COPY_SIZE);

		if (!region_read(file, body->position, chunk, size, err)) {
			err->kind = ERR_BUSY;
			return false;
		}
		if (!download_body_write(body, BYTES(chunk, size), err))
			return false;
	}
	return download_body_check(body, 0, err);
}

static void enter(struct candidate *candidate, const char *url)
{
	if (!http_get_init(&candidate->get, url, &candidate->error))
		return;

	AUTO(curl_free) char *path = http_get_local_path(&candidate->get);
	if (!path)
		start(candidate, NULL);
	else if (copy_local_file(candidate, path, &candidate->error))
		candidate->error.kind = ERR_NONE;
}

static void collect_finished(struct race *race)
{
	int left;

	for (const CURLMsg *message; (message = curl_multi_info_read(race->multi, &left));) {
		CURLcode code = message->data.result;

		ARRAY_FOREACH(candidate, &race->candidates) {
			if (candidate->is_running && candidate->get.easy == message->easy_handle) {
				finish(candidate,
				       code ? http_get_fault(&candidate->get, code) : NULL);
				break;
			}
		}
	}
}

/* Ends those that have lost or stalled. Returns whether any is left. */
static bool prune(struct race *race)
{
	double patience = race->options.job->stall_seconds;
	bool is_any_running = false;

	ARRAY_FOREACH(candidate, &race->candidates) {
		if (race->winner && race->winner != candidate)
			stop(candidate);
		if (candidate->is_running && patience > 0 &&
		    download_body_clock(&race->body) > candidate->heard_at + patience)
			finish(candidate, "the server has been silent for too long");
		is_any_running |= candidate->is_running;
	}
	return is_any_running;
}

static bool run_race(struct race *race, struct error *err)
{
	for (int running; prune(race);) {
		if (!download_body_report(&race->body, err))
			return false;

		CURLMcode code =
			curl_multi_poll(race->multi, NULL, 0, (int)(REPORT_SECONDS * 1000), NULL)
				?: curl_multi_perform(race->multi, &running);
		if (code)
			return fail(err, ERR_BUSY, "libcurl: %s", curl_multi_strerror(code));
		collect_finished(race);
	}
	return true;
}

/* A server that has the file says more than one that fails, and that more than one without it. */
static int significance(const struct candidate *candidate)
{
	enum error_kind kind = candidate->error.kind;

	return candidate == candidate->race->winner ? 3
	       : kind == ERR_LIMIT                  ? 2
						    : kind != ERR_NOT_FOUND;
}

static const struct candidate *report_outcome(const struct race *race, struct buffer *result)
{
	const struct candidate *chosen = race->candidates.items;

	ARRAY_FOREACH(candidate, &race->candidates)
		if (significance(candidate) > significance(chosen))
			chosen = candidate;

	struct download download = chosen->download;
	download.end = race->body.progress.end;
	download.received = race->body.progress.received;
	download.chosen = (size_t)(chosen - race->candidates.items);
	TEXT_SET(download.url.text, chosen->get.url ?: "");
	buffer_append(result, &download, sizeof download);
	for (struct curl_header *header = NULL;
	     chosen->get.easy &&
	     (header = curl_easy_nextheader(chosen->get.easy, CURLH_HEADER, -1, header));)
		buffer_printf(result, "%s:%s\n", header->name, header->value);
	return chosen;
}

bool run_download_job(struct worker *worker, struct message *message, struct error *err)
{
	enum {
		FIRST_URL = 3
	};
	AUTO_ARRAY struct string_array strings = { 0 };
	const char *text = buffer_text(&message->body);
	struct download_job job;

	for (size_t at = 0; at < message->body.size; at += strlen(text + at) + 1)
		array_push(&strings, text + at);
	if (!message_head(message, &job, sizeof job, err) || !array_check(&strings, err))
		return false;
	if (strings.count <= FIRST_URL)
		return fail(err, ERR_BAD_REQUEST, "a download needs a URL");

	SCOPED(race_fini)
	struct race race = {
		.options = { &job, strings.items[0], strings.items[1], strings.items[2] },
		.body = { &job, &worker->channel, message->fd, .progress.end = job.offset },
		.multi = shared_multi(),
	};
	for (size_t i = FIRST_URL; i < strings.count; i++)
		array_push(&race.candidates, (struct candidate){ .race = &race });
	if (!race.multi || race.candidates.failed)
		return fail_no_memory(err);

	bool ran = download_body_report(&race.body, err);
	for (size_t i = 0; ran && !race.winner && i < race.candidates.count; i++)
		enter(&race.candidates.items[i], strings.items[FIRST_URL + i]);
	ran = ran && run_race(&race, err);

	const struct candidate *chosen = report_outcome(&race, &worker->result);
	if (ran)
		*err = chosen->error;
	return ran && err->kind == ERR_NONE;
}
