#include "server/server.h"

#include <sys/param.h>

#include "base/cpu.h"
#include "base/text.h"
#include "server/federation/federation.h"
#include "server/flights.h"
#include "server/scan/scanner.h"
#include "server/search/searcher.h"
#include "server/tokens.h"
#include "server/workers/pool.h"

static const char *environment(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

static bool choose_index_path(struct server *server, struct path *path, struct error *err)
{
	const char *given = server->options->database;
	const char *state = environment("XDG_STATE_HOME"), *home = environment("HOME"),
		   *tmp = environment("TMPDIR");

	/* Readers on many threads need WAL, which needs a file. */
	if (given && text_equal(given, ":memory:")) {
		if (!path_format(path, err, "%s/relinfod-XXXXXX", tmp ? tmp : "/tmp"))
			return false;
		if (!mkdtemp(path->text))
			return fail_errno(err, "cannot create %s", path->text);
		server->temporary_dir = *path;
		return path_format(path, err, "%s/index.sqlite", server->temporary_dir.text);
	}
	if (given)
		return path_format(path, err, "%s", given);
	if (!state && !home)
		return fail(err, ERR_BAD_REQUEST,
			    "neither XDG_STATE_HOME nor HOME is set: name an index with -d");
	return path_format(path, err, "%s%s/relinfod/index.sqlite", state ? state : home,
			   state ? "" : "/.local/state");
}

static bool open_index_and_store(struct server *server, struct error *err)
{
	const struct options *options = server->options;
	struct path index;

	if (!choose_index_path(server, &index, err) ||
	    !index_new(index.text, options->passive, &server->index, err))
		return false;
	if (options->store
		    ? !path_format(&server->store_dir, err, "%s", options->store)
		    : !path_format(&server->store_dir, err, "%s.store", index_path(server->index)))
		return false;
	server->workspace = (struct workspace){ options->limits, { server->store_dir.text } };
	return store_new(server->store_dir.text, options->store_size, &server->store, err);
}

static bool create_pools(struct server *server, struct error *err)
{
	enum {
		UPSTREAM_WORKERS = 32
	};
	unsigned processors = MAX(cpu_count(), 2);
	const struct pool_config lanes[LANE_COUNT] = {
		[LANE_FILES] = { "files", .size = processors + 1 },
		[LANE_QUERIES] = { "queries", .size = processors },
		[LANE_SCAN] = { "scan", .size = (unsigned)server->options->concurrency,
				.niceness = 10 },
		[LANE_BACKGROUND] = { "background", .size = 1, .niceness = 19 },
		[LANE_UPSTREAM] = { "upstream", .size = UPSTREAM_WORKERS, .may_use_network = true },
	};

	for (size_t i = 0; i < LANE_COUNT; i++) {
		struct pool_config config = lanes[i];

		config.workspace = &server->workspace;
		config.log_json = server->options->log_json;
		config.metrics = &server->metrics;
		config.job_time = (double)server->options->job_time;
		config.job_memory = server->options->job_memory;
		if (!pool_new(&config, &server->pools[i], err))
			return false;
	}
	return true;
}

bool server_init(struct server *server, const struct options *options, struct error *err)
{
	*server = (struct server){ .options = options, .tasks = TASKS_INIT };
	metrics_init(&server->metrics);
	if (options->token_file && !tokens_new(options->token_file, &server->tokens, err))
		return false;
	if (options->upload_dir && !file_make_dirs(options->upload_dir, err))
		return false;
	return open_index_and_store(server, err) && create_pools(server, err) &&
	       flights_new(&server->tasks, &server->flights, err) &&
	       scanner_new(server, &server->scanner, err) &&
	       federation_new(server, &server->federation, err) &&
	       searcher_new(server, &server->searcher, err);
}

void server_stop_scanning(struct server *server)
{
	scanner_stop(server->scanner);
	pool_stop(server->pools[LANE_SCAN]);
	pool_stop(server->pools[LANE_BACKGROUND]);
}

void server_stop_jobs(struct server *server)
{
	server_stop_scanning(server);
	for (size_t i = 0; i < LANE_COUNT; i++)
		pool_stop(server->pools[i]);
}

void server_fini(struct server *server)
{
	if (!server->options)
		return;
	server_stop_jobs(server);
	tasks_wait(&server->tasks);
	searcher_free(server->searcher);
	federation_free(server->federation);
	scanner_free(server->scanner);
	flights_free(server->flights);
	for (size_t i = 0; i < LANE_COUNT; i++)
		pool_free(server->pools[i]);
	store_free(server->store);
	index_free(server->index);
	tokens_free(server->tokens);
	metrics_fini(&server->metrics);
	if (*server->temporary_dir.text)
		file_remove_tree(server->temporary_dir.text);
}
