#include "service/repository/package_fetch.h"

#include <time.h>

#include "base/log.h"
#include "base/tasks.h"
#include "service/remote/read_package.h"
#include "service/repository/signature.h"

void package_fetch_fini(struct package_fetch *fetch)
{
	if (fetch->is_downloading)
		checked_download_fini(&fetch->download);
}

/* Half for its download and half for its scan, which may be under way together. */
uint64_t package_fetch_progress(struct package_fetch *fetch)
{
	return fetch->is_downloading
		       ? (checked_download_progress(&fetch->download) + fetch->scanned) / 2
		       : 0;
}

static bool begin_download(struct package_fetch *fetch, struct error *err)
{
	bool done =
		checked_download_init(&fetch->download, fetch->remote, &fetch->package.file, err);

	fetch->is_downloading = true;
	return done;
}

static bool check_signature(struct package_fetch *fetch, struct error *err)
{
	struct remote *remote = fetch->remote;

	ARRAY_FOREACH(spec, &remote->specs.list) {
		AUTO_BUFFER struct buffer name = { 0 };

		repository_spec_name(spec, &name);
		if (hash_text(0, buffer_text(&name)) == fetch->package.repository)
			return signature_check_rpm(remote, spec,
						   checked_download_region(&fetch->download), err);
	}
	return fail(err, ERR_BUSY, "its repository is not known");
}

static bool await_sound(struct package_fetch *fetch, struct error *err)
{
	if (!checked_download_result(&fetch->download, err))
		return false;
	if (!fetch->package.needs_signature || check_signature(fetch, err))
		return true;
	if (!error_is_transient(err))
		checked_download_discard(fetch->remote, &fetch->package.file);
	return false;
}

/* An index that has been rebuilt meanwhile may have given the package's id to another. */
static bool check_id(const struct package_fetch *fetch, struct error *err)
{
	const struct remote_package *package = &fetch->package;
	struct remote_package now;
	bool is_found = index_find_remote(fetch->remote->index, package->id, &now, err);

	if (!is_found && err->kind != ERR_NOT_FOUND)
		return false;
	return (is_found && checksum_equal(&now.file.checksum, &package->file.checksum)) ||
	       fail(err, ERR_BUSY, "the index was rebuilt while it was being fetched");
}

/* Its files are served only after this. */
static bool confirm(struct file_scan *self, struct bytes records, struct error *err)
{
	struct package_fetch *fetch = (struct package_fetch *)self;
	const struct remote_package *package = &fetch->package;
	struct remote *remote = fetch->remote;
	struct region contents = checked_download_region(&fetch->download);

	if (!await_sound(fetch, err) || !check_id(fetch, err))
		return false;
	/* It is served all the same, and keeping it is tried again. */
	if (*remote->keep_dir.text && !read_package_keep(remote, package, contents, err))
		log_line(LOG_ERROR, "%s: %s", package->name, err->message);
	if (!*remote->keep_dir.text && package->role == PACKAGE_SOURCES)
		read_package_store(remote, package, contents);
	return index_record_chunks(remote->index, package->id, self->origin->path.text,
				   buffer_bytes(&fetch->download.chunk_digests), err) &&
	       index_record_remote_ids(remote->index, package->id, records, err);
}

static void note_share(struct file_scan *self, double share)
{
	struct package_fetch *fetch = (struct package_fetch *)self;

	fetch->scanned = (uint64_t)(share * (double)fetch->package.file.size);
}

static void download_for_reader(void *download)
{
	checked_download_run(download, true);
}

/*
 * The time sets this attempt's store keys apart (see store/key.h): what a worker makes before the
 * package has proved sound can never be taken for the files of another attempt.
 */
static bool describe(const struct package_fetch *fetch, struct origin *origin, struct error *err)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	*origin = (struct origin){ ORIGIN_REPOSITORY,
				   .stamp = { fetch->package.file.size,
					      now.tv_sec * INT64_C(1000000000) + now.tv_nsec } };
	return index_choose_path(fetch->remote->index, &fetch->package, &origin->path, err);
}

static bool read_new(struct package_fetch *fetch, struct error *err)
{
	struct checked_download *download = &fetch->download;
	struct origin *origin = &fetch->package.origin;
	struct tasks downloading = TASKS_INIT;

	if (!describe(fetch, origin, err) || !begin_download(fetch, err))
		return false;

	/* A worker that waits for the network is worth it only if someone is waiting too. */
	bool streams = fetch->is_awaited && scan_file_is_large(origin->stamp);
	struct region contents = checked_download_region(download);
	fetch->scan_file = (struct file_scan){ origin,
					       fetch->is_awaited ? LANE_REPOSITORY : LANE_SCAN,
					       note_share,
					       .contents = &contents,
					       .supplier = streams ? &download->supplier : NULL,
					       .confirm = confirm };
	if (!streams)
		checked_download_run(download, false);
	if (streams ? !tasks_start(&downloading, download_for_reader, download, err)
		    : !checked_download_result(download, err))
		return false;

	bool done = scan_file_run(fetch->scan, &fetch->scan_file, err);
	struct error cause;
	tasks_wait(&downloading);
	if (done)
		checked_download_discard(fetch->remote, &fetch->package.file);
	else if (!checked_download_result(download, &cause))
		*err = cause;
	return done;
}

static bool keep_now(struct package_fetch *fetch, struct error *err)
{
	if (!begin_download(fetch, err))
		return false;
	checked_download_run(&fetch->download, false);
	if (!checked_download_result(&fetch->download, err) || !check_id(fetch, err) ||
	    !read_package_keep(fetch->remote, &fetch->package,
			       checked_download_region(&fetch->download), err))
		return false;
	checked_download_discard(fetch->remote, &fetch->package.file);
	return true;
}

bool package_fetch_read(struct package_fetch *fetch, struct error *err)
{
	const struct remote_package *package = &fetch->package;
	int64_t row;

	if (!package->origin.row)
		return read_new(fetch, err);
	if (*fetch->remote->keep_dir.text && !*package->kept.text && !package->dropped_at &&
	    !keep_now(fetch, err))
		return false;
	return scan_file_find_current(fetch->scan, &package->origin, &row, err) &&
	       (row || scan_file_run(fetch->scan,
				     &(struct file_scan){ &package->origin, LANE_SCAN }, err));
}

bool package_fetch_learn(struct package_fetch *fetch, struct error *err)
{
	const struct workers *workers = fetch->remote->workers;
	const struct remote_package *package = &fetch->package;
	SCOPED(spool_fini) struct spool records = spool_in(&workers->config.workspace.scratch);
	struct scan_job head = { package->file.size,
				 .threads = (uint32_t)workers->config.concurrency };

	if (!begin_download(fetch, err))
		return false;
	checked_download_run(&fetch->download, false);
	if (!await_sound(fetch, err))
		return false;

	bool done = file_client_scan(workers->lanes[LANE_SCAN], &head, package->file.path,
				     fetch->download.fd, NULL, &records, err) &&
		    check_id(fetch, err) &&
		    index_record_remote_ids(fetch->remote->index, package->id,
					    spool_bytes(&records), err);
	struct remote_package now;
	struct error ignored;
	/* A request may have come for it meanwhile. */
	if (!(done ? index_find_remote(fetch->remote->index, package->id, &now, &ignored) &&
			      now.is_wanted
		   : error_is_transient(err)))
		checked_download_discard(fetch->remote, &package->file);
	return done;
}
