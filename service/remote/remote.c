#include "service/remote/remote.h"

#include <ctype.h>
#include <strings.h>
#include <sys/param.h>

#include "base/back_off.h"
#include "base/clock.h"
#include "base/key_map.h"
#include "base/text.h"
#include "service/remote/repo_file.h"
#include "service/remote/sources_list.h"

#define SMALL_FILE_MAX (16 * MIB)

enum {
	STALL_SECONDS = 30,
	/* It holds up every file of the mirror, though perhaps only one of them fails. */
	MIRROR_BACK_OFF_MAX = 4,
	RETRY_AFTER_MAX = 3600,
	RESUMES_MAX = 100,
	MIRRORS_MAX = 4096,
};

static bool read_spec(struct repository_specs *specs, const char *spec, struct error *err)
{
	AUTO_BUFFER struct buffer file = { 0 };
	const char *rest = spec;
	char type[16] = "";

	text_next_word(&rest, " \t\r\n", type, sizeof type);
	if (text_lists_word("deb deb-src rpm", type))
		return sources_read_lines(specs, spec, err);
	if (strstr(spec, "://"))
		return fail(err, ERR_BAD_REQUEST,
			    "a URL needs its type: 'deb URL SUITE COMPONENT' or 'rpm URL'");
	if (!file_read(spec, MIB, &file, err))
		return fail_within(err, "%s", spec);

	const char *text = text_after_bom(buffer_text(&file)),
		   *extension = strrchr(spec, '.') ?: "";
	bool done = strlen(buffer_text(&file)) < file.size
			    ? fail(err, ERR_BAD_REQUEST, "it is not UTF-8 text")
		    : !strcasecmp(extension, ".sources") ? sources_read_deb822(specs, text, err)
		    : !strcasecmp(extension, ".repo")    ? repo_file_read(specs, text, err)
							 : sources_read_lines(specs, text, err);
	return done || fail_within(err, "%s", spec);
}

bool remote_init(struct remote *remote, struct error *err)
{
	const struct remote_config *config = remote->config;

	pthread_mutex_init(&remote->lock, NULL);
	remote->allowance = (double)config->hourly_size;
	remote->allowance_time = clock_now();
	ARRAY_FOREACH(spec, &config->specs)
		if (!read_spec(&remote->specs, *spec, err))
			return fail_within(err, "--repository");
	if (config->specs.count && !remote->specs.list.count)
		return fail(err, ERR_BAD_REQUEST, "--repository: no repository is enabled there");
	if ((config->specs.count || config->auth_file) &&
	    !logins_read(&remote->specs.logins, config->auth_file, err))
		return false;
	return !config->keep_dir || (file_make_dirs(config->keep_dir, err) &&
				     (realpath(config->keep_dir, remote->keep_dir.text) ||
				      fail_errno(err, "--keep-dir %s", config->keep_dir)));
}

void remote_fini(struct remote *remote)
{
	repository_specs_fini(&remote->specs);
	array_fini(&remote->mirrors);
}

/* The caller holds the lock. NULL for one that has not failed since it last answered. */
static struct mirror *find_mirror(struct remote *remote, const char *base)
{
	ARRAY_FOREACH(mirror, &remote->mirrors)
		if (mirror->key == hash_text(0, base))
			return mirror;
	return NULL;
}

static bool check_due(struct remote *remote, const char *base, double when, bool backs_off,
		      struct error *err)
{
	LOCK_SCOPE(&remote->lock);
	const struct mirror *mirror = find_mirror(remote, base);

	return !mirror || when >= (backs_off ? mirror->retry_at : mirror->not_before) ||
	       fail_with(err, &mirror->fault);
}

bool remote_check_due(struct remote *remote, const char *base, double when, struct error *err)
{
	return check_due(remote, base, when, true, err);
}

/* `fault` is NULL if the mirror is well. */
static void note_outcome(struct remote *remote, const char *base, const struct error *fault,
			 uint64_t retry_after)
{
	LOCK_SCOPE(&remote->lock);
	struct mirror *mirror = find_mirror(remote, base);

	if (mirror && !fault && clock_now() >= mirror->not_before)
		*mirror = remote->mirrors.items[--remote->mirrors.count];
	if (!fault)
		return;
	if (!mirror && remote->mirrors.count < MIRRORS_MAX &&
	    (mirror = array_extend(&remote->mirrors, 1)))
		*mirror = (struct mirror){ hash_text(0, base) };
	if (!mirror)
		return;
	mirror->fault = *fault;
	mirror->not_before =
		fmax(mirror->not_before, clock_now() + (double)MIN(retry_after, RETRY_AFTER_MAX));

	double delay = fmin(back_off_seconds(++mirror->failures), MIRROR_BACK_OFF_MAX);
	mirror->retry_at = fmax(mirror->not_before, clock_now() + delay);
}

/* Nothing in a path, such as %2e or ?, can mean anything but itself. */
static bool join_url(const char *base, const char *path, struct buffer *url, struct error *err)
{
	if (path && !listing_path_is_safe(path))
		return fail(err, ERR_BAD_INPUT, "the path does not stay within the repository");
	buffer_printf(url, "%s%s", base, path ? "/" : "");
	for (const char *at = path ?: ""; *at; at++)
		buffer_printf(url, isalnum((uint8_t)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X",
			      (uint8_t)*at);
	return buffer_check(url, err);
}

/* Such a status is about one file. */
static bool refuses_file(unsigned status)
{
	return status >= 400 && status < 500 && status != 407 && status != 408 && status != 429;
}

static bool get_with_resumes(struct remote *remote, struct download_request request,
			     struct download *out, struct error *err)
{
	for (unsigned resumes = 0;; resumes++) {
		bool done = download_run(remote->workers, &request, out, err);
		uint64_t gained = out->end - request.offset;

		metrics_add(remote->metrics, (double)out->received,
			    "relinfod_repository_download_bytes_total");
		/* Without a checksum to come, the rest might be that of a newer file. */
		if (done || err->kind != ERR_BUSY || !gained || gained == request.size ||
		    !request.go_on || resumes == RESUMES_MAX || remote->stopping)
			return done;
		request.offset += gained;
		request.size -= request.size ? gained : 0;
	}
}

bool remote_get(struct remote *remote, const char *base, const char *path,
		struct download_request request, struct download *out, struct error *err)
{
	AUTO_BUFFER struct buffer url = { 0 };

	*out = (struct download){ .end = request.offset };
	if (!join_url(base, path, &url, err) || !check_due(remote, base, clock_now(), false, err))
		return false;
	request.url = buffer_text(&url);
	request.credentials = logins_find(&remote->specs.logins, request.url);
	request.stall_seconds = STALL_SECONDS;

	bool done = get_with_resumes(remote, request, out, err);
	if (!done && err->kind == ERR_BUSY && refuses_file(out->status))
		err->kind = ERR_BAD_INPUT;
	note_outcome(remote, base, !done && err->kind == ERR_BUSY ? err : NULL, out->retry_after);
	return done;
}

bool remote_get_small(struct remote *remote, const char *base, const char *path,
		      struct validators unless, struct region *file, struct download *out,
		      struct error *err)
{
	AUTO_CLOSE int fd = -1;

	*out = (struct download){ 0 };
	if (!scratch_create(&remote->workers->config.workspace.scratch, &fd, err) ||
	    !remote_get(remote, base, path,
			(struct download_request){
				.unless = unless, .size_limit = SMALL_FILE_MAX, .fd = fd },
			out, err))
		return fail_within(err, "%s", path ?: url_without_credentials(base).text);
	*file = (struct region){ TAKE_FD(fd), 0, out->end };
	return true;
}

bool remote_check_allowance(struct remote *remote, struct error *err)
{
	LOCK_SCOPE(&remote->lock);
	double hourly = (double)remote->config->hourly_size, now = clock_now();

	remote->allowance =
		fmin(hourly, remote->allowance + hourly * (now - remote->allowance_time) / 3600);
	remote->allowance_time = now;
	return remote->allowance > 0 ||
	       fail(err, ERR_BUSY, "requests have used up --max-download-rate for now");
}

void remote_charge(struct remote *remote, uint64_t size)
{
	LOCK_SCOPE(&remote->lock);

	remote->allowance -= (double)size;
}
