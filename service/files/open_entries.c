/*
 * Descriptors go to libmicrohttpd and to workers, and neither says when it closes one. So the
 * kernel counts: each user's has a shared flock(), and we keep one that is opened apart from
 * theirs. It gets an exclusive lock only once they are all gone.
 */
#include "service/files/open_entries.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

enum {
	/* A smaller one is soon in its socket's buffer. */
	SIZE_MIN = 1 << 20
};

struct open_entry {
	struct store_key key;
	struct stored file;
	ino_t inode;
	bool is_sound; /* and without a name, so that nothing can change it */
};

static int open_again(int fd)
{
	char path[32];

	snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
	return open(path, O_RDONLY | O_CLOEXEC | O_NOATIME);
}

static bool is_in_use(const struct open_entry *entry)
{
	if (flock(entry->file.fd, LOCK_EX | LOCK_NB) != 0)
		return true;
	flock(entry->file.fd, LOCK_UN);
	return false;
}

static struct open_entry *find(const struct open_entries *entries, const struct store_key *key,
			       enum encoding encoding)
{
	ARRAY_FOREACH(each, &entries->list)
		if (each->file.encoding == encoding && store_key_equal(&each->key, key))
			return each;
	return NULL;
}

void open_entries_fini(struct open_entries *entries)
{
	ARRAY_FOREACH(each, &entries->list)
		stored_fini(&each->file);
	array_fini(&entries->list);
}

/* Returns the file that is to be closed, if any. */
static struct stored keep(struct open_entries *entries, const struct open_entry *entry)
{
	LOCK_SCOPE(&entries->lock);
	struct open_entry *known = find(entries, &entry->key, entry->file.encoding);
	struct open_entry added = *entry;

	if (flock(entry->file.fd, LOCK_SH | LOCK_NB) != 0 ||
	    (known && known->inode == entry->inode) ||
	    (added.file.fd = open_again(entry->file.fd)) < 0)
		return STORED_NONE;
	if (!known)
		return array_add(&entries->list, &(struct error){ 0 }, added) ? STORED_NONE
									      : added.file;

	struct stored replaced = known->file;
	*known = added;
	return replaced;
}

void open_entries_add(struct open_entries *entries, const struct store_key *key,
		      const struct stored *entry)
{
	struct stat status;

	if (entry->body_size < SIZE_MIN || fstat(entry->fd, &status) != 0)
		return;

	/* The last close of a large file takes a while, so it is done outside the lock. */
	struct stored unused = keep(entries, &(struct open_entry){ *key, *entry, status.st_ino,
								   .is_sound = !status.st_nlink });
	stored_fini(&unused);
}

static bool open_nameless(struct open_entries *entries, const struct store_key *key,
			  enum encoding encoding, struct open_entry *out)
{
	LOCK_SCOPE(&entries->lock);
	const struct open_entry *known = find(entries, key, encoding);
	struct stat status;

	if (!known || !is_in_use(known) || fstat(known->file.fd, &status) != 0 || status.st_nlink)
		return false;
	*out = *known;
	out->file.fd = open_again(known->file.fd);
	if (out->file.fd >= 0)
		flock(out->file.fd, LOCK_SH | LOCK_NB);
	return out->file.fd >= 0;
}

bool open_entries_share(struct open_entries *entries, const struct store_key *key,
			enum encoding encoding, struct stored *out)
{
	struct open_entry found;
	struct error ignored;

	if (!open_nameless(entries, key, encoding, &found))
		return false;
	/* It may have lost its name for being damaged. */
	if (!found.is_sound && !stored_verify(&found.file, &ignored)) {
		stored_fini(&found.file);
		return false;
	}
	*out = found.file;

	LOCK_SCOPE(&entries->lock);
	struct open_entry *known = find(entries, key, encoding);
	if (known && known->inode == found.inode)
		known->is_sound = true;
	return true;
}

static bool take_unused(struct open_entries *entries, size_t *next, struct stored *out)
{
	LOCK_SCOPE(&entries->lock);

	for (; *next < entries->list.count; ++*next) {
		struct open_entry *entry = &entries->list.items[*next];

		if (is_in_use(entry))
			continue;
		*out = entry->file;
		*entry = entries->list.items[--entries->list.count];
		return true;
	}
	return false;
}

void open_entries_sweep(struct open_entries *entries)
{
	size_t next = 0;

	for (struct stored unused; take_unused(entries, &next, &unused);)
		stored_fini(&unused);
}
