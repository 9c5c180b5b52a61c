#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/flags.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/index/page_caches.h"
#include "server/http/daemon.h"
#include "server/routes/routes.h"
#include "server/tokens.h"
#include "worker/jobs/worker.h"

/* Blocks them in all threads to come, and in the workers, which stop when we tell them. */
static void take_signals(sigset_t *signals)
{
	sigemptyset(signals);
	sigaddset(signals, SIGINT);
	sigaddset(signals, SIGTERM);
	sigaddset(signals, SIGHUP);
	sigaddset(signals, SIGUSR1);
	sigaddset(signals, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* By default, each large block that is freed raises the size of those that glibc keeps. */
static void return_large_blocks(void)
{
	mallopt(M_MMAP_THRESHOLD, 4 * MIB);
	mallopt(M_TRIM_THRESHOLD, 4 * MIB);
}

static bool server_init(struct server *server, const struct options *options, struct error *err)
{
	server->options = options;
	budgets_init(&server->budgets, options);
	if ((options->token_file && !tokens_new(options->token_file, &server->tokens, err)) ||
	    !service_init(&server->service, &options->service, err))
		return false;
	response_tallies_init(&server->responses, &server->service.metrics);
	shares_init(&server->shares, options, &server->service.metrics);
	return true;
}

static void server_fini(struct server *server)
{
	service_fini(&server->service);
	response_tallies_fini(&server->responses);
	shares_fini(&server->shares);
	tokens_free(server->tokens);
}

static bool serve(const struct options *options, struct error *err)
{
	SCOPED(server_fini) struct server server = { 0 };
	AUTO(http_free) struct http *http = NULL;
	sigset_t signals;

	take_signals(&signals);
	raise_descriptor_limit();
	return_large_blocks();
	index_bound_caches();
	if (!server_init(&server, options, err) || !http_new(&server, route_tables, &http, err))
		return false;
	log_line(LOG_INFO, "listening on %s", http_url(http));
	metrics_set(&server.service.metrics, 1, "ready");
	if (!service_start(&server.service, err))
		return false;

	for (int number;
	     sigwait(&signals, &number) == 0 && (number == SIGUSR1 || number == SIGUSR2);)
		scanner_request(&server.service.scanner,
				number == SIGUSR1 ? CHORE_SCAN : CHORE_GROOM);
	log_line(LOG_INFO, "stopping");
	service_stop_scanning(&server.service);
	return true;
}

int main(int argc, char **argv)
{
	SCOPED(options_fini) struct options options = { 0 };
	struct error err;

	json_setup();
	if (argc == 2 && text_equal(argv[1], WORKER_ARGUMENT))
		return worker_main();
	if (!options_init(&options, argc, argv, &err)) {
		log_line(LOG_ERROR, "%s (see relinfod --help)", err.message);
		return EXIT_USAGE;
	}
	log_setup(options.verbosity > 1 ? LOG_DEBUG
		  : options.verbosity   ? LOG_DETAIL
					: LOG_INFO,
		  options.service.workers.log_json ? LOG_AS_JSON : LOG_AS_TEXT);
	if (options.help) {
		options_print_help();
	} else if (options.version) {
		puts("relinfod " PACKAGE_VERSION);
	} else if (!serve(&options, &err)) {
		log_line(LOG_ERROR, "%s", err.message);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
