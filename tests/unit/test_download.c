/*
 * The HTTP client's parsers. Given a file and NAME=VALUE words, this is instead a command that
 * makes one download for each url=, for tests/integration/worker/test_download_client.py.
 */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

#include "base/json.h"
#include "worker/jobs/content_range.h"
#include "worker/pool/download.h"

static void a_url_loses_its_credentials_and_nothing_else(void **state)
{
	static const char *const pairs[][2] = {
		{ "https://me:secret@a.example/x", "https://a.example/x" },
		{ "https://token@a.example:8443", "https://a.example:8443" },
		{ "http://me@b.example:se@cret@a.example/", "http://a.example/" },
		{ "http://me:se/cret@a.example/", "http://a.example/" },
		{ "me:secret@a.example:8002", "a.example:8002" },
		{ "http://a.example:80/@group/x?a@b", "http://a.example:80/@group/x?a@b" },
		{ "http://[::1]/@group", "http://[::1]/@group" },
		{ "file:///srv/a@b", "file:///srv/a@b" },
		{ "", "" },
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		struct path clean = url_without_credentials(pairs[i][0]);

		assert_string_equal(clean.text, pairs[i][1]);
	}
}

static void content_ranges_are_read_strictly(void **state)
{
	static const char *const malformed[] = {
		"",
		"bytes ",
		"bytes 1-2",
		"bytes 2-1/9",
		"bytes 0-9/9",
		"bytes -2/9",
		"bytes 1-/9",
		"bytes */*",
		"items 1-2/9",
		"bytes 1-2/9x",
		"bytes *",
		"bytes 0-18446744073709551615/*",
	};
	struct content_range range;

	assert_true(content_range_parse("bytes 42-1233/1234", &range));
	assert_true(range.start == 42 && range.end == 1234 && range.total == 1234);
	assert_true(content_range_parse("Bytes 42-1233/*", &range) && !range.total);
	assert_true(content_range_parse("bytes */1234", &range) && !range.end);
	for (size_t i = 0; i < COUNT_OF(malformed); i++)
		assert_false(content_range_parse(malformed[i], &range));
}

static const char *setting(char **words, const char *prefix)
{
	for (; *words; words++)
		if (text_starts_with(*words, prefix))
			return *words + strlen(prefix);
	return NULL;
}

static uint64_t number(char **words, const char *prefix, uint64_t otherwise)
{
	const char *text = setting(words, prefix);

	return text ? strtoull(text, NULL, 10) : otherwise;
}

struct watcher {
	cJSON *ends;
	uint64_t stop_at;
};

static bool note_end(void *context, uint64_t end)
{
	struct watcher *watcher = context;

	cJSON_AddItemToArray(watcher->ends, cJSON_CreateNumber((double)end));
	return end < watcher->stop_at;
}

static void print_download(const struct workers *workers, char **words, const char *url, int fd)
{
	static const char *const kinds[ERR_CRASHED + 1] = { [ERR_NOT_FOUND] = "not found",
							    [ERR_LIMIT] = "limit",
							    [ERR_BUSY] = "busy",
							    [ERR_DISK_FULL] = "disk full" };
	AUTO_JSON cJSON *json = cJSON_CreateObject();
	AUTO_BUFFER struct buffer headers = { 0 }, line = { 0 };
	const char *alternative = setting(words, "alternative=");
	struct download_request request = {
		.url = url,
		.credentials = setting(words, "credentials="),
		.unless.modified = (int64_t)number(words, "modified=", 0),
		.offset = number(words, "offset=", 0),
		.size = number(words, "size=", 0),
		.size_limit = number(words, "limit=", UINT64_MAX),
		.stall_seconds = (double)number(words, "stall=", 0),
		.fd = fd,
		.go_on = note_end,
		.context = &(struct watcher){ cJSON_AddArrayToObject(json, "ends"),
					      number(words, "stop_at=", UINT64_MAX) },
		.alternatives = { &alternative, alternative != NULL },
		.private_headers = setting(words, "private="),
		.decode = number(words, "decode=", 0),
		.answer_headers = &headers,
	};
	struct download download;
	struct error err;

	text_copy(request.unless.etag, sizeof request.unless.etag, setting(words, "etag=") ?: "",
		  SIZE_MAX);

	bool done = download_run(workers, &request, &download, &err);
	json_add_text(json, "error", done ? NULL : kinds[err.kind] ?: "other");
	json_add_text(json, "message", done ? NULL : err.message);
	json_add_uint(json, "status", download.status);
	json_add_uint(json, "end", download.end);
	json_add_uint(json, "received", download.received);
	json_add_uint(json, "retry_after", download.retry_after);
	json_add_uint(json, "total_size", download.total_size);
	json_add_uint(json, "chosen", download.chosen);
	json_add_text(json, "url", download.url.text);
	json_add_text(json, "etag", download.validators.etag);
	json_add_int(json, "modified", download.validators.modified);
	json_add_text(json, "server", download_header(&headers, "server").text);
	if (json_print(json, &line, &err))
		puts(buffer_text(&line));
}

static int download_each(const char *path, char **words)
{
	struct worker_config config = { .job_time = number(words, "job_time=", 1000),
					.job_memory = 1024 * MIB,
					.concurrency = 1 };
	SCOPED(metrics_fini) struct metrics metrics = METRICS_INIT;
	SCOPED(workers_fini) struct workers workers = { 0 };
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct error err;

	signal(SIGPIPE, SIG_IGN);
	if (fd < 0 || !workers_init(&workers, &config, &metrics, &err))
		return EXIT_FAILURE;
	for (char **word = words; *word; word++)
		if (text_starts_with(*word, "url="))
			print_download(&workers, words, *word + strlen("url="), fd);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_url_loses_its_credentials_and_nothing_else),
		cmocka_unit_test(content_ranges_are_read_strictly),
	};

	json_setup();
	if (argc == 2 && text_equal(argv[1], WORKER_ARGUMENT))
		return worker_main();
	return argc > 1 ? download_each(argv[1], argv + 2)
			: cmocka_run_group_tests(tests, NULL, NULL);
}
