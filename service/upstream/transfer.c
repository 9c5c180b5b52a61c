#include "service/upstream/transfer.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <strings.h>

#include "base/text.h"

/* In the store's folder. It holds folders named PID-RANDOM, as servers may share a store. */
#define CACHES "upstream"

struct conversation {
	const struct transfer_request *request;
	struct transfer *transfer;
};

void transfer_fini(struct transfer *transfer)
{
	fd_close(&transfer->fd);
	buffer_fini(&transfer->report);
}

static bool create_cache(const struct upstream_context *upstream, struct path *cache,
			 struct error *err)
{
	return path_format(cache, err, "%s/" CACHES "/%d-XXXXXX", store_dir(upstream->store),
			   getpid()) &&
	       file_make_dirs(path_parent(cache->text).text, err) &&
	       (mkdtemp(cache->text) || fail_errno(err, "cannot create %s", cache->text));
}

void transfer_remove_leftovers(const struct upstream_context *upstream)
{
	struct path caches, cache;
	struct error ignored;
	DIR *folder = path_format(&caches, &ignored, "%s/" CACHES, store_dir(upstream->store))
			      ? opendir(caches.text)
			      : NULL;

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		pid_t owner = (pid_t)strtol(entry->d_name, NULL, 10);

		if (owner > 0 && (owner == getpid() || (kill(owner, 0) != 0 && errno == ESRCH)) &&
		    path_format(&cache, &ignored, "%s/%s", caches.text, entry->d_name))
			file_remove_tree(cache.text);
	}
	closedir(folder);
}

static bool on_worker_message(void *context, struct channel *channel, struct message *message,
			      struct error *err)
{
	const struct conversation *conversation = context;
	const struct transfer_request *request = conversation->request;
	uint8_t advanced;

	if (message->type == TELL_DOWNLOADED) {
		fd_close(&conversation->transfer->fd);
		conversation->transfer->fd = TAKE_FD(message->fd);
		return true;
	}
	if (!message_head(message, &advanced, sizeof advanced, err))
		return false;

	uint8_t yes = request->go_on(request->context, advanced);
	return channel_send(channel, ANSWER, BYTES_OF(yes), NO_BYTES, -1, err);
}

static bool measure(struct transfer *transfer, uint64_t size_limit, struct error *err)
{
	struct stat status;

	if (fstat(transfer->fd, &status) != 0 || !S_ISREG(status.st_mode))
		return fail(err, ERR_CRASHED, "the worker gave no file");
	transfer->size = (uint64_t)status.st_size;
	transfer->mtime = status.st_mtime;
	return transfer->size <= size_limit ||
	       fail(err, ERR_LIMIT, "the upstream file is larger than %s",
		    text_of_size(size_limit).text);
}

bool transfer_run(const struct upstream_context *upstream, const struct transfer_request *request,
		  struct transfer *out, struct error *err)
{
	struct transfer_job head = { *request->name, *request->relay,
				     .size_limit = request->size_limit };
	struct job job = {
		.handler = run_transfer_job,
		.head = BYTES_OF(head),
		.body = BYTES_OF_TEXT(request->urls),
		.fd = -1,
		.on_message = on_worker_message,
		.context = &(struct conversation){ request, out },
		.result = &out->report,
	};

	if (!create_cache(upstream, &head.cache, err))
		return false;

	bool done = pool_run(upstream->workers->lanes[LANE_UPSTREAM], &job, err);
	file_remove_tree(head.cache.text);
	return done && measure(out, request->size_limit, err);
}

struct path transfer_header(const struct transfer *transfer, const char *name)
{
	const char *url = transfer_url(transfer);
	const char *line = strlen(url) < transfer->report.size ? url + strlen(url) + 1 : "";
	struct path value = { "" };

	for (; *(line += strspn(line, "\r\n")); line += strcspn(line, "\r\n")) {
		if (strncasecmp(line, name, strlen(name)) != 0 || line[strlen(name)] != ':')
			continue;

		const char *start = line + strlen(name) + 1;
		start += strspn(start, " \t");
		text_copy(value.text, sizeof value.text, start, strcspn(start, "\r\n"));
	}
	return value;
}
