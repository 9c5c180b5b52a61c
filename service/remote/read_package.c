#include "service/remote/read_package.h"

#include <errno.h>
#include <time.h>

#include "base/log.h"
#include "base/text.h"
#include "indexer/index/locations.h"
#include "indexer/index/packages.h"

static struct store_key key_of(const struct remote_file *file)
{
	struct store_key key = { .content = { load_uint(file->checksum.data, 8, true),
					      file->size } };

	return store_key_derive(key, BYTES_OF(file->checksum));
}

static bool open_kept(const struct remote_package *package, struct region *contents)
{
	AUTO_CLOSE int fd = -1;
	struct stat status;
	struct error ignored;

	if (!*package->kept.text || !file_open(package->kept.text, &fd, &status, &ignored))
		return false;
	*contents = (struct region){ TAKE_FD(fd), 0, (uint64_t)status.st_size };
	return true;
}

/* False if no repository has it any more. Otherwise the fetcher will keep it anew. */
static bool let_go_of_kept(struct remote *remote, const struct remote_package *package)
{
	struct error err;

	if (!*package->file.base.text)
		return false;
	/* A --passive server cannot, and leaves the file alone. */
	if (index_set_kept(remote->index, package->id, NULL, &err)) {
		log_line(LOG_WARNING, "%s is damaged, and will be fetched again",
			 package->kept.text);
		unlink(package->kept.text);
	}
	return true;
}

bool read_package_mend(struct remote *remote, const struct origin *origin)
{
	struct remote_package package;
	struct region kept;
	struct checksum found;
	struct error err;

	if (!index_find_remote_origin(remote->index, origin, &package, &err))
		return true;
	if (!*package.file.base.text)
		return false;
	if (!open_kept(&package, &kept))
		return true;

	AUTO_CLOSE int fd = kept.fd;
	if (checksum_of_region(kept, package.file.checksum.size, &found, &err) &&
	    !checksum_equal(&found, &package.file.checksum))
		let_go_of_kept(remote, &package);
	return true;
}

bool read_package_open(struct remote *remote, const struct origin *origin, struct region *contents,
		       struct byte_supplier **supplier, struct error *err)
{
	struct remote_package package;
	struct stored whole;
	/* Before the look-up, so that no listing can slip between the two. */
	bool may_be_offered = remote->expects_listing;

	/* The file was found in the index, so that has been replaced or groomed since. */
	if (!index_find_remote_origin(remote->index, origin, &package, err))
		return err->kind == ERR_NOT_FOUND &&
		       fail(err, ERR_BUSY, "the index has just changed");
	if (open_kept(&package, contents)) {
		if (contents->size == package.file.size)
			return true;
		fd_close(&contents->fd);
		if (!let_go_of_kept(remote, &package))
			return fail(err, ERR_BAD_INPUT, "%s, its only copy, has the wrong size",
				    package.kept.text);
	}

	struct store_key key = key_of(&package.file);
	if (store_open(remote->store, &key, ENCODING_PLAIN, true, &whole, NULL, err)) {
		*contents = stored_body(&whole);
		return true;
	}
	if (*package.file.base.text)
		return package_ranges_new(remote, &package, contents, supplier, err);
	if (*package.kept.text)
		return fail(err, ERR_BUSY, "cannot read %s, which is its only copy",
			    package.kept.text);
	if (may_be_offered)
		return fail(
			err, ERR_BUSY,
			"the store no longer has it, and not all repositories have been read yet");
	return fail(
		err, ERR_NOT_FOUND,
		"the store no longer has it, and its repository has dropped %s (see --keep-dir)",
		package.name);
}

/* In a folder of its own, as two packages may have one name. */
bool read_package_keep(struct remote *remote, const struct remote_package *package,
		       struct region contents, struct error *err)
{
	struct region_reader in = region_reader_over(contents);
	AUTO_CLOSE int fd = -1;
	struct path path;

	if (!path_format(&path, err, "%s/%.16s/%s", remote->keep_dir.text,
			 checksum_format(&package->file.checksum).text,
			 text_base_name(package->file.path)) ||
	    !file_create_unnamed(path_parent(path.text).text, &fd, err))
		return false;

	struct fd_writer out = fd_writer_to(fd);
	/* The index first, or a scan of the folder might take the file for a local one. */
	if (!reader_copy(&in.reader, contents.size, &out.writer, err) ||
	    (fsync(fd) != 0 && !fail_errno(err, "cannot write")) ||
	    !index_set_kept(remote->index, package->id, path.text, err) ||
	    !file_publish(fd, path.text, FILE_REPLACE, err))
		return fail_within(err, "cannot keep it as %s", path.text);
	return true;
}

void read_package_store(struct remote *remote, const struct remote_package *package,
			struct region contents)
{
	SCOPED(mapping_fini) struct mapping whole = { 0 };
	SCOPED(stored_fini) struct stored entry = STORED_NONE;
	struct store_key key = key_of(&package->file);
	struct error err;

	if (mapping_init(&whole, contents.fd, contents.size, false, &err) &&
	    stored_from_bytes(&entry, BYTES(whole.data, whole.size), &key,
			      &remote->workers->config.workspace.scratch, &err))
		store_admit(remote->store, &key, &entry, ADMIT_REQUESTED);
	else
		log_line(LOG_DEBUG, "cannot store %s: %s", package->name, err.message);
}

/* In doubt, it has. */
static bool store_has_some(struct remote *remote, const struct remote_package *package,
			   stored_file_test *is_stored)
{
	AUTO_ARRAY struct build_id_array ids = { 0 };
	struct store_key key = key_of(&package->file);
	struct located_file file;
	struct error err;

	if (store_contains(remote->store, &key, ENCODING_PLAIN) ||
	    !index_list_build_ids(remote->index, package->origin.path.text, &ids, &err))
		return true;
	ARRAY_FOREACH(id, &ids) {
		if (!index_find(remote->index, id,
				package->role == PACKAGE_DEBUG ? ROLE_DEBUGINFO : ROLE_EXECUTABLE,
				NULL, &file, &err) ||
		    file.origin.row != package->origin.row)
			continue;
		if (is_stored(remote->store, &remote->workers->config, &file))
			return true;
	}
	return false;
}

bool read_package_is_lost(struct remote *remote, const struct origin *origin,
			  stored_file_test *is_stored,
			  bool (*may_return)(void *context, const char *path), void *context)
{
	struct remote_package package;
	struct error err;

	if (!index_find_remote_origin(remote->index, origin, &package, &err))
		return err.kind == ERR_NOT_FOUND;
	if (*package.kept.text) {
		if (access(package.kept.text, F_OK) != 0 && errno == ENOENT &&
		    !may_return(context, package.kept.text) &&
		    !index_set_kept(remote->index, package.id, NULL, &err))
			log_line(LOG_ERROR, "%s", err.message);
		return false;
	}
	return package.dropped_at && package.dropped_at < time(NULL) - DROPPED_PACKAGE_SECONDS &&
	       !store_has_some(remote, &package, is_stored);
}
