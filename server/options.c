#include "server/options.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/debian_source.h"

#define FIELD(name) offsetof(struct options, name)

static bool set_true(const struct flag *flag, const char *value, void *field, struct error *err)
{
	return *(bool *)field = true;
}

static bool count_up(const struct flag *flag, const char *value, void *field, struct error *err)
{
	++*(uint64_t *)field;
	return true;
}

static bool set_text(const struct flag *flag, const char *value, void *field, struct error *err)
{
	*(const char **)field = value;
	return *value || fail(err, ERR_BAD_REQUEST, "must not be empty");
}

static bool set_url(const struct flag *flag, const char *value, void *field, struct error *err)
{
	const char *host = text_starts_with(value, "http://")    ? value + strlen("http://")
			   : text_starts_with(value, "https://") ? value + strlen("https://")
								 : "";

	if (!*host || *host == '/' || strpbrk(host, "?# \t\r\n"))
		return fail(err, ERR_BAD_REQUEST,
			    "'%s' is not a URL such as https://example.org/debuginfo", value);
	return set_text(flag, value, field, err);
}

static bool add_text(const struct flag *flag, const char *value, void *field, struct error *err)
{
	return array_add((struct string_array *)field, err, value);
}

static bool set_number(const struct flag *flag, const char *value, void *field, struct error *err)
{
	uint64_t *number = field;

	return !value ||
	       (text_parse_decimal(value, number) && *number >= flag->least &&
		*number <= flag->most) ||
	       fail(err, ERR_BAD_REQUEST, "'%s' is not a number from %" PRIu64 " to %" PRIu64,
		    value, flag->least, flag->most);
}

/* elfutils' manual writes -C=N, and its server takes 0 processors to mean one. */
static bool set_threads(const struct flag *flag, const char *value, void *field, struct error *err)
{
	if (!set_number(flag, value && *value == '=' ? value + 1 : value, field, err))
		return false;
	*(uint64_t *)field += !*(uint64_t *)field;
	return true;
}

static bool set_depth(const struct flag *flag, const char *value, void *field, struct error *err)
{
	struct scan_rules *rules = field;

	rules->limits_depth = true;
	return set_number(flag, value, &rules->max_depth, err);
}

static bool set_size(const struct flag *flag, const char *value, void *field, struct error *err)
{
	uint64_t *size = field;

	return (text_parse_size(value, size) && *size && *size < INT64_MAX) ||
	       fail(err, ERR_BAD_REQUEST, "'%s' is not a size, such as 500M or 20G", value);
}

static bool set_megabytes(const struct flag *flag, const char *value, void *field,
			  struct error *err)
{
	if (!set_number(flag, value, field, err))
		return false;
	/* 0 asks for no cache, where our own 0 means the default. */
	*(uint64_t *)field = *(uint64_t *)field ? *(uint64_t *)field * MIB : 1;
	return true;
}

static bool set_pattern(const struct flag *flag, const char *value, void *field, struct error *err)
{
	return scan_rules_set_pattern(field, value, err);
}

static bool add_archive(const struct flag *flag, const char *value, void *field, struct error *err)
{
	return scan_rules_add_archive(field, value, err);
}

static bool add_network(const struct flag *flag, const char *value, void *field, struct error *err)
{
	struct network network;

	return network_parse(value, &network, err) &&
	       array_add((struct network_array *)field, err, network);
}

static bool add_rpm(const struct flag *flag, const char *value, void *field, struct error *err)
{
	return add_archive(flag, ".rpm", field, err);
}

static bool add_deb(const struct flag *flag, const char *value, void *field, struct error *err)
{
	return add_archive(flag, ".deb", field, err) && add_archive(flag, ".ddeb", field, err) &&
	       add_archive(flag, ".ipk", field, err) && add_archive(flag, DSC_SUFFIX, field, err);
}

/* A number is no URL: before there was this flag, its name was short for --upstream-timeout. */
static bool add_upstream(const struct flag *flag, const char *value, void *field, struct error *err)
{
	struct options *options = field;

	if (*value && !value[strspn(value, DIGITS)])
		return set_number(flag, value, &options->service.upstream.timeout, err);
	if (!*value || strchr("-/", *value))
		return fail(err, ERR_BAD_REQUEST, "'%s' is not a URL, such as http://HOST:8002",
			    value);
	buffer_printf(&options->upstream_urls, "%s ", value);
	return true;
}

#define LIMIT(name) service.workers.workspace.limits.name
#define HEADING(text) { .help = (text) }
#define FLAG(name, letter, argument, apply, field, help, ...)                                      \
	{ name, letter, argument, help, false, apply, FIELD(field), __VA_ARGS__ }
#define REPEATABLE(name, letter, argument, apply, field, help)                                     \
	{ name, letter, argument, help, true, apply, FIELD(field) }
#define SWITCH(name, letter, field, help) FLAG(name, letter, NULL, set_true, field, help)
#define TEXT(name, letter, argument, field, help)                                                  \
	FLAG(name, letter, argument, set_text, field, help)
#define SIZE(name, field, help) FLAG(name, 0, "SIZE", set_size, field, help)
#define NUMBER(name, letter, argument, field, least, most, help)                                   \
	FLAG(name, letter, argument, set_number, field, help, least, most)
#define SECONDS(name, letter, field, least, help)                                                  \
	NUMBER(name, letter, "SECONDS", field, least, INT32_MAX, help)
#define COUNT(name, field, least, help) NUMBER(name, 0, "N", field, least, INT32_MAX, help)
#define THREADS(name, letter, argument, field, help)                                               \
	FLAG(name, letter, argument, set_threads, field, help, 0, 1024)
#define IGNORED(name, letter, argument) { name, letter, argument, "ignored" }
#define UPSTREAM_TIMEOUT(name, help) SECONDS(name, 0, service.upstream.timeout, 1, help)

static const struct flag flags[] = {
	HEADING("What to scan (with none of -F, -R, -U and -Z: every kind)"),
	SWITCH("scan-file-dir", 'F', service.scan.rules.loose_files, "ELF files"),
	FLAG("scan-rpm-dir", 'R', NULL, add_rpm, service.scan.rules, ".rpm packages"),
	FLAG("scan-deb-dir", 'U', NULL, add_deb, service.scan.rules,
	     ".deb, .ddeb and .ipk packages, and .dsc sources"),
	REPEATABLE("scan-archive", 'Z', "EXT[=CMD]", add_archive, service.scan.rules,
		   "archives ending in EXT, unpacked by CMD if given"),
	FLAG("include", 'I', "REGEX", set_pattern, service.scan.rules.include,
	     "only paths that match"),
	FLAG("exclude", 'X', "REGEX", set_pattern, service.scan.rules.exclude,
	     "no paths that match"),
	SWITCH("logical", 'L', service.scan.rules.follow_links, "follow symbolic links"),
	FLAG("max-depth", 'M', "LEVELS", set_depth, service.scan.rules,
	     "below each PATH, as find -maxdepth counts them (no limit)", 0, INT32_MAX),
	SECONDS("rescan-time", 't', service.scan.rescan_time, 0,
		"between scans; 0 for only one (300)"),
	SECONDS("groom-time", 'g', service.scan.groom_time, 0,
		"between checks for files that are gone (86400)"),
	SWITCH("regex-groom", 'r', service.scan.regex_groom,
	       "also forget files that -I and -X now rule out"),
	SWITCH("maxigroom", 'G', service.scan.max_groom, "compact the index at start-up"),
	THREADS("concurrency", 'c', "N", service.workers.concurrency,
		"processors to scan with (all)"),
	SWITCH("passive", 0, service.scan.passive,
	       "scan nothing; serve an index that another server writes"),
	REPEATABLE("source-root", 0, "DIR", add_text, service.sources.roots,
		   "also serve sources from under DIR"),
	SWITCH("disable-source-scan", 0, service.sources.disabled, "serve no sources of our own"),
	SWITCH("disable-indexes", 0, service.no_indexes,
	       "answer questions about types and addresses from the DWARF each time"),
	SWITCH("disable-search", 0, service.no_search,
	       "build no index of types and functions for /search"),

	HEADING("Repositories"),
	REPEATABLE("repository", 0, "SPEC", add_text, service.remote.specs,
		   "a deb or rpm line, or a .list, .sources or .repo file"),
	REPEATABLE("repository-packages", 0, "GLOB", add_text, service.remote.globs,
		   "serve the packages with such a name (the kernels)"),
	COUNT("repository-prefetch", service.remote.prefetch, 0,
	      "newest kernels of each flavour to read unasked (0)"),
	SECONDS("repository-wait", 0, service.remote.wait, 0,
		"for which a request waits for a package (55)"),
	TEXT("repository-auth", 0, "FILE", service.remote.auth_file,
	     "credentials, as in /etc/apt/auth.conf (apt's own)"),
	TEXT("keep-dir", 0, "DIR", service.remote.keep_dir,
	     "keep the packages that have been read, and serve them for good"),

	HEADING("Index and store"),
	TEXT("database", 'd', "FILE", service.database,
	     "the index, or :memory: ($XDG_STATE_HOME/relinfod/index.sqlite)"),
	TEXT("store", 0, "DIR", service.store_dir, "prepared files (the index's name plus .store)"),
	SIZE("store-size", service.store.limit, "its bound (20G, or a quarter of the free space)"),

	HEADING("Serving"),
	NUMBER("port", 'p', "PORT", port, 0, UINT16_MAX, "0 takes a free one (8002)"),
	TEXT("listen-address", 0, "ADDRESS", listen_address, "an IPv4 or IPv6 address (all)"),
	THREADS("connection-pool", 'C', "[N]", http_threads, "HTTP threads (one per processor)"),
	SECONDS("startup-wait", 0, service.scan.startup_wait, 0,
		"of the first scan in which a miss waits (30)"),
	SECONDS("metadata-maxtime", 0, metadata_time, 0,
		"for a /metadata search; 0 for no limit (5)"),
	SWITCH("cors", 0, cors, "let web pages of any origin read the answers"),
	FLAG("public-url", 0, "URL", set_url, public_url,
	     "of this server, for links that must be absolute (as each request says)"),
	{ "reverse-proxy", 0, "ADDRESS[/BITS]", "believe its X-Forwarded-For", true, add_network,
	  FIELD(proxies) },
	TEXT("home-redirect", 0, "URL", home_redirect, "redirect / to URL"),
	TEXT("home-html", 0, "FILE", home_html, "serve FILE as /"),

	HEADING("Upstream servers"),
	{ "upstream", 0, "URL", "ask it for what is missing, like those of DEBUGINFOD_URLS", true,
	  add_upstream, .least = 1, .most = INT32_MAX },
	UPSTREAM_TIMEOUT("upstream-timeout", "of silence before giving up (10)"),
	/* Its abbreviations, which --upstream would make ambiguous. */
	UPSTREAM_TIMEOUT("ups", NULL),
	UPSTREAM_TIMEOUT("upst", NULL),
	UPSTREAM_TIMEOUT("upstr", NULL),
	UPSTREAM_TIMEOUT("upstre", NULL),
	UPSTREAM_TIMEOUT("upstrea", NULL),
	COUNT("forwarded-ttl-limit", service.upstream.hop_limit, 0,
	      "hops after which a miss is not passed on (8)"),

	HEADING("Uploads and tokens"),
	TEXT("upload-dir", 0, "DIR", service.scan.upload_dir, "take uploads into DIR, and scan it"),
	TEXT("token-file", 0, "FILE", token_file, "lines of 'read TOKEN' or 'write TOKEN'"),
	SWITCH("require-token", 0, require_token, "reading needs a token too"),

	HEADING("Limits"),
	SIZE("max-member-size", LIMIT(member_size), "one file, unpacked (16G)"),
	SIZE("max-package-size", LIMIT(package_size), "one package, unpacked (128G)"),
	SIZE("max-section-size", LIMIT(section_size), "one ELF section, inflated (8G)"),
	NUMBER("max-archive-depth", 0, "N", LIMIT(archive_depth), 0, 16,
	       "archives within a package (2)"),
	COUNT("max-members", LIMIT(members), 1, "entries in a package (1000000)"),
	SECONDS("max-job-time", 0, service.workers.job_time, 1, "for one job of a worker (1800)"),
	SIZE("max-job-memory", service.workers.job_memory, "private memory of one worker (8G)"),
	SIZE("max-body-size", body_size, "a request's body (16M)"),
	SIZE("max-upload-size", upload_size, "an uploaded package (16G)"),
	SIZE("max-total-upload-size", service.scan.total_upload_size, "all of --upload-dir (1T)"),
	SIZE("max-reply-space", reply_space, "long answers that wait on disk to be read (4G)"),
	COUNT("max-addresses", LIMIT(addresses), 1, "in one batch (100000)"),
	COUNT("max-frames", LIMIT(frames), 1, "in one unwound stack (1024)"),
	COUNT("max-connections", connections, 1, "in all (4096)"),
	COUNT("max-client-connections", client_connections, 1, "from one address (1024)"),
	SECONDS("max-idle-time", 0, idle_time, 1, "of a connection (60)"),
	COUNT("max-queue", queue_length, 1, "requests waiting for work to be done (1024)"),
	SECONDS("max-work-rate", 0, hourly_work, 1,
		"of workers' time for one client in an hour (1800 for each processor)"),
	NUMBER("max-downloads", 0, "N", service.remote.downloads, 1, 8,
	       "packages fetched for requests at once (2)"),
	SIZE("max-download-rate", service.remote.hourly_size,
	     "that requests have fetched from repositories in an hour (32G)"),

	HEADING("For elfutils' debuginfod"),
	FLAG("fdcache-mbs", 0, "MB", set_megabytes, service.store.limit, "as --store-size", 0,
	     INT32_MAX),
	COUNT("fdcache-prefetch", service.prefetch, 0,
	      "neighbours to prepare with an extracted file (all)"),
	NUMBER("fdcache-mintmp", 0, "PERCENT", service.store.min_free_percent, 0, 100,
	       "of free disk space, below which nothing is prepared unasked (0)"),
	COUNT("scan-checkpoint", service.scan.checkpoint_files, 0,
	      "files between extra checkpoints of the index (none)"),
	IGNORED("fdcache-fds", 0, "N"),
	IGNORED("fdcache-prefetch-fds", 0, "N"),
	IGNORED("fdcache-prefetch-mbs", 0, "MB"),
	IGNORED("koji-sigcache", 0, NULL),
	IGNORED("ddl", 'D', "SQL"),

	HEADING("Other"),
	FLAG("verbose", 'v', NULL, count_up, verbosity, "log each request; twice for more"),
	SWITCH("log-json", 0, service.workers.log_json, "log one JSON object per line"),
	SWITCH("help", 'h', help, "print this text; -? does too"),
	SWITCH("usage", 0, help, "the same"),
	SWITCH("version", 'V', version, "print the version"),
};

static bool parse_flags(struct options *options, int argc, char **argv, struct error *err)
{
	AUTO_ARRAY struct given_flag_array given = { 0 };
	unsigned warned[COUNT_OF(flags)] = { 0 };
	int first_operand;

	if (!flags_parse(flags, COUNT_OF(flags), argc, argv, &given, &first_operand, err))
		return false;
	ARRAY_FOREACH(each, &given) {
		const struct flag *flag = each->flag;

		if (flag->apply &&
		    !flag->apply(flag, each->value, (char *)options + flag->offset, err))
			return fail_within(err, "--%s", flag->name);
	}
	/* After all flags have been read, as one of them may say how to log. */
	log_setup(LOG_INFO, options->service.workers.log_json ? LOG_AS_JSON : LOG_AS_TEXT);
	ARRAY_FOREACH(each, &given)
		if (!each->flag->apply && !warned[each->flag - flags]++)
			log_line(LOG_WARNING, "--%s has no meaning for relinfod, and is ignored",
				 each->flag->name);
	for (int i = first_operand; i < argc; i++)
		array_push(&options->service.scan.paths, argv[i]);
	return array_check(&options->service.scan.paths, err);
}

static bool check_combination(const struct options *options, struct error *err)
{
	if (options->service.scan.passive && options->service.scan.max_groom)
		return fail(err, ERR_BAD_REQUEST, "a --passive server cannot compact the index");
	if (options->service.scan.passive && options->service.scan.upload_dir)
		return fail(err, ERR_BAD_REQUEST, "a --passive server cannot take uploads");
	if (options->service.scan.passive && options->service.remote.keep_dir)
		return fail(err, ERR_BAD_REQUEST, "a --passive server cannot keep packages");
	if (!options->token_file && (options->service.scan.upload_dir || options->require_token))
		return fail(err, ERR_BAD_REQUEST,
			    "--upload-dir and --require-token need --token-file");
	return true;
}

bool options_init(struct options *options, int argc, char **argv, struct error *err)
{
	*options = (struct options){
		.service = service_config_default(),
		.port = 8002,
		.http_threads = cpu_count(),
		.metadata_time = 5,
		.body_size = 16 * MIB,
		.upload_size = 16 * GIB,
		.reply_space = 4 * GIB,
		.connections = 4096,
		.client_connections = 1024,
		.idle_time = 60,
		.queue_length = 1024,
		.hourly_work = 1800 * (uint64_t)cpu_count(),
	};
	if (!parse_flags(options, argc, argv, err) || !check_combination(options, err))
		return false;
	options->service.sources.secret_file = options->token_file;
	buffer_append_text(&options->upstream_urls, getenv("DEBUGINFOD_URLS") ?: "");
	options->service.upstream.urls = buffer_text(&options->upstream_urls);
	options->service.upstream.fetch_wait = options->service.remote.wait;
	options->service.upstream.waiting_max = options->queue_length / 2;
	return buffer_check(&options->upstream_urls, err) &&
	       scan_rules_default_to_all(&options->service.scan.rules, err);
}

void options_fini(struct options *options)
{
	scan_rules_fini(&options->service.scan.rules);
	array_fini(&options->service.scan.paths);
	array_fini(&options->service.sources.roots);
	array_fini(&options->service.remote.specs);
	array_fini(&options->service.remote.globs);
	array_fini(&options->proxies);
	buffer_fini(&options->upstream_urls);
}

void options_print_help(void)
{
	puts("usage: relinfod [FLAG]... [PATH]...\n"
	     "Serves the debuginfo in each repository and under each PATH to debuginfod clients,\n"
	     "with relocations resolved.");
	flags_print_help(flags, COUNT_OF(flags), 32);
	puts("\nExamples:\n"
	     "  # The distribution's kernels\n"
	     "  relinfod --repository /etc/apt/sources.list.d/debian.sources\n"
	     "  # A folder of packages, for this machine only\n"
	     "  relinfod --listen-address 127.0.0.1 /srv/packages");
}
