#include "server/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/cpu.h"
#include "base/log.h"
#include "base/text.h"

struct flag {
	const char *name;
	char letter;          /* or 0 */
	const char *argument; /* its name in the help; NULL for none; in brackets if optional */
	bool (*apply)(const struct flag *flag, const char *value, struct options *options,
		      struct error *err);
	size_t field;         /* its offset in struct options */
	uint64_t least, most; /* of a number */
	const char *help;     /* a row without a name is a heading */
};

#define FIELD(name) offsetof(struct options, name)
#define FIELD_OF(type) ((type *)(void *)((char *)options + flag->field))

static bool set_true(const struct flag *flag, const char *value, struct options *options,
		     struct error *err)
{
	*FIELD_OF(bool) = true;
	return true;
}

static bool count_up(const struct flag *flag, const char *value, struct options *options,
		     struct error *err)
{
	++*FIELD_OF(uint64_t);
	return true;
}

static bool set_text(const struct flag *flag, const char *value, struct options *options,
		     struct error *err)
{
	*FIELD_OF(const char *) = value;
	return *value || fail(err, ERR_BAD_REQUEST, "must not be empty");
}

static bool add_text(const struct flag *flag, const char *value, struct options *options,
		     struct error *err)
{
	array_push(FIELD_OF(struct string_array), value);
	return array_check(FIELD_OF(struct string_array), err);
}

static bool set_number(const struct flag *flag, const char *value, struct options *options,
		       struct error *err)
{
	uint64_t *number = FIELD_OF(uint64_t);

	return !value ||
	       (text_parse_decimal(value, number) && *number >= flag->least &&
		*number <= flag->most) ||
	       fail(err, ERR_BAD_REQUEST, "'%s' is not a number from %" PRIu64 " to %" PRIu64,
		    value, flag->least, flag->most);
}

/* elfutils' manual writes -C=N, and its server takes 0 processors to mean one. */
static bool set_threads(const struct flag *flag, const char *value, struct options *options,
			struct error *err)
{
	if (!set_number(flag, value && *value == '=' ? value + 1 : value, options, err))
		return false;
	*FIELD_OF(uint64_t) += !*FIELD_OF(uint64_t);
	return true;
}

static bool set_depth(const struct flag *flag, const char *value, struct options *options,
		      struct error *err)
{
	options->rules.limits_depth = true;
	return set_number(flag, value, options, err);
}

static bool set_size(const struct flag *flag, const char *value, struct options *options,
		     struct error *err)
{
	uint64_t *size = FIELD_OF(uint64_t);

	return (text_parse_size(value, size) && *size && *size < INT64_MAX) ||
	       fail(err, ERR_BAD_REQUEST, "'%s' is not a size, such as 500M or 20G", value);
}

static bool set_megabytes(const struct flag *flag, const char *value, struct options *options,
			  struct error *err)
{
	if (!set_number(flag, value, options, err))
		return false;
	/* 0 asks for no cache, where our own 0 means the default. */
	*FIELD_OF(uint64_t) = *FIELD_OF(uint64_t) ? *FIELD_OF(uint64_t) * MIB : 1;
	return true;
}

static bool set_pattern(const struct flag *flag, const char *value, struct options *options,
			struct error *err)
{
	return scan_rules_set_pattern(FIELD_OF(regex_t *), value, err);
}

static bool add_archive(const struct flag *flag, const char *value, struct options *options,
			struct error *err)
{
	return scan_rules_add_archive(&options->rules, value, err);
}

static bool add_rpm(const struct flag *flag, const char *value, struct options *options,
		    struct error *err)
{
	return add_archive(flag, ".rpm", options, err);
}

static bool add_deb(const struct flag *flag, const char *value, struct options *options,
		    struct error *err)
{
	return add_archive(flag, ".deb", options, err) &&
	       add_archive(flag, ".ddeb", options, err) && add_archive(flag, ".ipk", options, err);
}

static bool ignore(const struct flag *flag, const char *value, struct options *options,
		   struct error *err)
{
	return true;
}

#define HEADING(text) { .help = (text) }
#define SWITCH(name, letter, field, help) { name, letter, NULL, set_true, FIELD(field), 0, 0, help }
#define TEXT(name, letter, argument, field, help)                                                  \
	{ name, letter, argument, set_text, FIELD(field), 0, 0, help }
#define SIZE(name, field, help) { name, 0, "SIZE", set_size, FIELD(field), 0, 0, help }
#define NUMBER(name, letter, argument, field, least, most, help)                                   \
	{ name, letter, argument, set_number, FIELD(field), least, most, help }
#define SECONDS(name, letter, field, least, help)                                                  \
	NUMBER(name, letter, "SECONDS", field, least, INT32_MAX, help)
#define COUNT(name, field, least, help) NUMBER(name, 0, "N", field, least, INT32_MAX, help)
#define THREADS(name, letter, argument, field, help)                                               \
	{ name, letter, argument, set_threads, FIELD(field), 0, 1024, help }
#define IGNORED(name, letter, argument) { name, letter, argument, ignore, 0, 0, 0, "ignored" }

static const struct flag flags[] = {
	HEADING("What to scan (with none of -F, -R, -U and -Z: every kind)"),
	SWITCH("scan-file-dir", 'F', rules.loose_files, "ELF files"),
	{ "scan-rpm-dir", 'R', NULL, add_rpm, 0, 0, 0, ".rpm packages" },
	{ "scan-deb-dir", 'U', NULL, add_deb, 0, 0, 0, ".deb, .ddeb and .ipk packages" },
	{ "scan-archive", 'Z', "EXT[=CMD]", add_archive, 0, 0, 0,
	  "archives ending in EXT, unpacked by CMD if given" },
	{ "include", 'I', "REGEX", set_pattern, FIELD(rules.include), 0, 0,
	  "only paths that match" },
	{ "exclude", 'X', "REGEX", set_pattern, FIELD(rules.exclude), 0, 0, "no paths that match" },
	SWITCH("logical", 'L', rules.follow_links, "follow symbolic links"),
	{ "max-depth", 'M', "LEVELS", set_depth, FIELD(rules.max_depth), 0, INT32_MAX,
	  "below each PATH, as find -maxdepth counts them (no limit)" },
	SECONDS("rescan-time", 't', rescan_time, 0, "between scans; 0 for only one (300)"),
	SECONDS("groom-time", 'g', groom_time, 0, "between checks for files that are gone (86400)"),
	SWITCH("regex-groom", 'r', regex_groom, "also forget files that -I and -X now rule out"),
	SWITCH("maxigroom", 'G', max_groom, "compact the index at start-up"),
	THREADS("concurrency", 'c', "N", concurrency, "processors to scan with (all)"),
	SWITCH("passive", 0, passive, "scan nothing; serve an index that another server writes"),
	{ "source-root", 0, "DIR", add_text, FIELD(source_roots), 0, 0,
	  "also serve sources from under DIR" },
	SWITCH("disable-source-scan", 0, no_sources, "serve no sources of our own"),
	SWITCH("disable-search", 0, no_search, "build no index of types and functions for /search"),

	HEADING("Index and store"),
	TEXT("database", 'd', "FILE", database,
	     "the index, or :memory: ($XDG_STATE_HOME/relinfod/index.sqlite)"),
	TEXT("store", 0, "DIR", store, "prepared files (the index's name plus .store)"),
	SIZE("store-size", store_size, "its bound (20G, or a quarter of the free space)"),

	HEADING("Serving"),
	NUMBER("port", 'p', "PORT", port, 0, UINT16_MAX, "0 takes a free one (8002)"),
	TEXT("listen-address", 0, "ADDRESS", listen_address, "an IPv4 or IPv6 address (all)"),
	THREADS("connection-pool", 'C', "[N]", http_threads, "HTTP threads (one per processor)"),
	SECONDS("startup-wait", 0, startup_wait, 0, "of the first scan in which a miss waits (30)"),
	SECONDS("metadata-maxtime", 0, metadata_time, 0,
		"for a /metadata search; 0 for no limit (5)"),
	SWITCH("cors", 0, cors, "let web pages of any origin read the answers"),
	TEXT("home-redirect", 0, "URL", home_redirect, "redirect / to URL"),
	TEXT("home-html", 0, "FILE", home_html, "serve FILE as /"),

	HEADING("Upstream servers, from DEBUGINFOD_URLS"),
	SECONDS("upstream-timeout", 0, upstream_timeout, 1, "of silence before giving up (10)"),
	COUNT("forwarded-ttl-limit", forwarded_ttl_limit, 0,
	      "hops after which a miss is not passed on (8)"),

	HEADING("Uploads and tokens"),
	TEXT("upload-dir", 0, "DIR", upload_dir, "take uploads into DIR, and scan it"),
	TEXT("token-file", 0, "FILE", token_file, "lines of 'read TOKEN' or 'write TOKEN'"),
	SWITCH("require-token", 0, require_token, "reading needs a token too"),

	HEADING("Limits"),
	SIZE("max-member-size", limits.member_size, "one file, unpacked (16G)"),
	SIZE("max-package-size", limits.package_size, "one package, unpacked (128G)"),
	SIZE("max-section-size", limits.section_size, "one ELF section, inflated (8G)"),
	NUMBER("max-archive-depth", 0, "N", limits.archive_depth, 0, 16,
	       "archives within a package (2)"),
	COUNT("max-members", limits.members, 1, "entries in a package (1000000)"),
	SECONDS("max-job-time", 0, job_time, 1, "for one job of a worker (1800)"),
	SIZE("max-job-memory", job_memory, "private memory of one worker (8G)"),
	SIZE("max-body-size", body_size, "a request's body (16M)"),
	SIZE("max-upload-size", upload_size, "an uploaded package (16G)"),
	COUNT("max-addresses", limits.addresses, 1, "in one batch (100000)"),
	COUNT("max-frames", limits.frames, 1, "in one unwound stack (1024)"),
	COUNT("max-connections", connections, 1, "in all (4096)"),
	COUNT("max-client-connections", client_connections, 1, "from one address (1024)"),
	SECONDS("max-idle-time", 0, idle_time, 1, "of a connection (60)"),
	COUNT("max-queue", queue_length, 1, "requests waiting for work to be done (1024)"),

	HEADING("For elfutils' debuginfod"),
	{ "fdcache-mbs", 0, "MB", set_megabytes, FIELD(store_size), 0, INT32_MAX,
	  "as --store-size" },
	COUNT("fdcache-prefetch", prefetch, 0,
	      "neighbours to prepare with an extracted file (all)"),
	NUMBER("fdcache-mintmp", 0, "PERCENT", min_free_percent, 0, 100,
	       "of free disk space, below which nothing is prepared unasked (0)"),
	COUNT("scan-checkpoint", scan_checkpoint, 0,
	      "files between extra checkpoints of the index (none)"),
	IGNORED("fdcache-fds", 0, "N"),
	IGNORED("fdcache-prefetch-fds", 0, "N"),
	IGNORED("fdcache-prefetch-mbs", 0, "MB"),
	IGNORED("koji-sigcache", 0, NULL),
	IGNORED("ddl", 'D', "SQL"),

	HEADING("Other"),
	{ "verbose", 'v', NULL, count_up, FIELD(verbosity), 0, 0,
	  "log each request; twice for more" },
	SWITCH("log-json", 0, log_json, "log one JSON object per line"),
	SWITCH("help", 'h', help, "print this text; -? does too"),
	SWITCH("usage", 0, help, "the same"),
	SWITCH("version", 'V', version, "print the version"),
};

enum {
	FIRST_LONG_CODE = 256
};

static int code_of(const struct flag *flag)
{
	return flag->letter ? flag->letter : FIRST_LONG_CODE + (int)(flag - flags);
}

static int argument_need(const struct flag *flag)
{
	return !flag->argument            ? no_argument
	       : flag->argument[0] == '[' ? optional_argument
					  : required_argument;
}

static const struct flag *flag_with_code(int code)
{
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (flags[i].name && code_of(&flags[i]) == code)
			return &flags[i];
	return NULL;
}

/* After all flags have been read, as one of them may say how to log. */
static void warn_of_ignored(const struct options *options, const bool *given)
{
	log_setup(LOG_INFO, options->log_json ? LOG_AS_JSON : LOG_AS_TEXT);
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (given[i] && flags[i].apply == ignore)
			log_line(LOG_WARNING, "--%s has no meaning for relinfod, and is ignored",
				 flags[i].name);
}

static bool parse_flags(struct options *options, int argc, char **argv, struct error *err)
{
	struct option long_options[COUNT_OF(flags) + 1] = { 0 }, *next = long_options;
	AUTO_BUFFER struct buffer letters = { 0 };
	bool given[COUNT_OF(flags)] = { 0 };

	buffer_append_text(&letters, ":");
	for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
		if (flag->name)
			*next++ = (struct option){ flag->name, argument_need(flag), NULL,
						   code_of(flag) };
		if (flag->letter)
			buffer_printf(&letters, "%c%.*s", flag->letter, argument_need(flag), "::");
	}
	for (int code;
	     (code = getopt_long(argc, argv, buffer_text(&letters), long_options, NULL)) != -1;) {
		const struct flag *flag = flag_with_code(code == '?' && optopt == '?' ? 'h' : code);

		if (code == ':')
			return fail(err, ERR_BAD_REQUEST, "%s needs a value", argv[optind - 1]);
		if (!flag && optopt && !flag_with_code(optopt))
			return fail(err, ERR_BAD_REQUEST, "unknown flag -%c", optopt);
		if (!flag)
			return fail(err, ERR_BAD_REQUEST, "unknown or misused flag %s",
				    argv[optind - 1]);
		if (!flag->apply(flag, optarg, options, err))
			return fail_within(err, "--%s", flag->name);
		given[flag - flags] = true;
	}
	warn_of_ignored(options, given);
	array_append_bytes(&options->paths, BYTES((const void *)(argv + optind),
						  (size_t)(argc - optind) * sizeof *argv));
	return array_check(&options->paths, err);
}

static bool check_combination(const struct options *options, struct error *err)
{
	if (options->passive && options->max_groom)
		return fail(err, ERR_BAD_REQUEST, "a --passive server cannot compact the index");
	if (options->passive && options->upload_dir)
		return fail(err, ERR_BAD_REQUEST, "a --passive server cannot take uploads");
	if (!options->token_file && (options->upload_dir || options->require_token))
		return fail(err, ERR_BAD_REQUEST,
			    "--upload-dir and --require-token need --token-file");
	return true;
}

bool options_init(struct options *options, int argc, char **argv, struct error *err)
{
	*options = (struct options){
		.rescan_time = 300,
		.groom_time = 86400,
		.concurrency = cpu_count(),
		.prefetch = UINT64_MAX,
		.port = 8002,
		.http_threads = cpu_count(),
		.startup_wait = 30,
		.metadata_time = 5,
		.upstream_timeout = 10,
		.forwarded_ttl_limit = 8,
		.limits = LIMITS_DEFAULT,
		.job_time = 1800,
		.job_memory = 8 * GIB,
		.body_size = 16 * MIB,
		.upload_size = 16 * GIB,
		.connections = 4096,
		.client_connections = 1024,
		.idle_time = 60,
		.queue_length = 1024,
	};
	return parse_flags(options, argc, argv, err) && check_combination(options, err) &&
	       scan_rules_default_to_all(&options->rules, err);
}

void options_fini(struct options *options)
{
	scan_rules_fini(&options->rules);
	array_fini(&options->paths);
	array_fini(&options->source_roots);
}

void options_print_help(void)
{
	puts("usage: relinfod [FLAG]... [PATH]...\n"
	     "Serves the debuginfo under each PATH to debuginfod clients, with relocations resolved.");
	for (const struct flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
		AUTO_BUFFER struct buffer usage = { 0 };

		if (!flag->name) {
			printf("\n%s:\n", flag->help);
			continue;
		}
		if (flag->letter)
			buffer_printf(&usage, "-%c, ", flag->letter);
		buffer_printf(&usage, "%s--%s", flag->letter ? "" : "    ", flag->name);
		if (argument_need(flag) == optional_argument)
			buffer_printf(&usage, "[=%s", flag->argument + 1);
		else if (flag->argument)
			buffer_printf(&usage, " %s", flag->argument);
		printf("  %-32s %s\n", buffer_text(&usage), flag->help);
	}
}
