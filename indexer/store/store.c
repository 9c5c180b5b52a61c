#include "indexer/store/store.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "indexer/store/lru.h"

enum {
	/* Checking this much takes well under a millisecond. */
	QUICK_CHECK_MAX = 2 << 20,
	/* A use is noted in the file's atime, for the next run, at most this often. */
	USE_NOTE_SECONDS = 600,
	BLOCK_SIZE = 4096,
	/* Left free on the disk, where the index may be too, by all but requests. */
	DISK_RESERVE = 16 << 20,
};

static const char *const suffixes[] = { [ENCODING_ZSTD] = ".zst", [ENCODING_PLAIN] = ".raw" };

struct store {
	char root[PATH_MAX - 128]; /* leaves room for an entry's name */
	const char *dir;           /* borrowed */
	struct store_config config;

	pthread_mutex_t lock; /* guards all below, and the adding and removing of files */
	struct lru lru;
	uint64_t limit;
	bool loaded;
	uint64_t evictions, damaged;
};

static uint64_t disk_free(const struct store *store)
{
	struct statvfs disk;

	return statvfs(store->root, &disk) == 0 ? (uint64_t)disk.f_bavail * disk.f_frsize
						: UINT64_MAX / 2;
}

static uint64_t default_limit(const struct store *store)
{
	return MIN(20 * GIB, (disk_free(store) + lru_bytes(&store->lru)) / 4);
}

bool store_new(const char *dir, struct store_config config, struct store **out, struct error *err)
{
	AUTO_FREE struct store *store = calloc(1, sizeof *store);

	if (!store)
		return fail_no_memory(err);
	if ((size_t)snprintf(store->root, sizeof store->root, "%s/v1", dir) >= sizeof store->root)
		return fail(err, ERR_BAD_REQUEST, "the store's path is too long");
	if (!file_make_dirs(store->root, err))
		return false;
	pthread_mutex_init(&store->lock, NULL);
	lru_init(&store->lru);
	store->dir = dir;
	store->config = config;
	store->limit = config.limit ?: default_limit(store);
	*out = TAKE(store);
	return true;
}

void store_free(struct store *store)
{
	if (store)
		lru_fini(&store->lru);
	free(store);
}

const char *store_dir(const struct store *store)
{
	return store->dir;
}

static struct path path_of(const struct store *store, const struct lru_key *id)
{
	struct store_key_text name = store_key_format(&id->key);
	struct path path;

	snprintf(path.text, sizeof path.text, "%s/%.2s/%s%.4s", store->root, name.text, name.text,
		 suffixes[id->encoding]);
	return path;
}

static struct seal seal_of(const struct stat *status)
{
	return (struct seal){ status->st_ino, stamp_of(status) };
}

static struct lru_entry describe(const struct lru_key *id, const struct stat *status)
{
	return (struct lru_entry){
		.id = *id,
		.size = align_up((uint64_t)status->st_size, BLOCK_SIZE),
		.last_use = MAX(status->st_atime, status->st_mtime),
		.uses = status->st_atime > status->st_mtime,
	};
}

static void discard(struct store *store, const struct lru_key *id)
{
	struct lru_entry *entry = lru_find(&store->lru, id);

	unlink(path_of(store, id).text);
	if (entry)
		lru_remove(&store->lru, entry);
}

/* How many bytes must go before `size` more fit. */
static uint64_t excess(const struct store *store, uint64_t size)
{
	uint64_t total = lru_bytes(&store->lru) + size;

	return total > store->limit ? total - store->limit : 0;
}

static bool has_room(const struct store *store, uint64_t size, enum admission admission)
{
	if (admission != ADMIT_REQUESTED &&
	    (!store->loaded || disk_free(store) < DISK_RESERVE + size))
		return false;
	return lru_can_free(&store->lru, excess(store, size), admission, time(NULL));
}

static void make_room(struct store *store, uint64_t size, enum admission admission)
{
	for (struct lru_entry *victim;
	     excess(store, size) && (victim = lru_victim(&store->lru, admission, time(NULL)));) {
		struct lru_key id = victim->id;

		discard(store, &id);
		store->evictions++;
	}
}

static int newest_first(const void *left, const void *right)
{
	const struct lru_entry *a = left, *b = right;

	return (a->last_use < b->last_use) - (a->last_use > b->last_use);
}

static void list_entries(struct store *store, struct lru_entry_array *entries)
{
	FTS *walk = fts_open((char *[]){ store->root, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

	for (FTSENT *file; walk && (file = fts_read(walk));) {
		struct lru_key id;
		const char *suffix =
			file->fts_info == FTS_F ? store_key_parse(file->fts_name, &id.key) : NULL;

		for (id.encoding = 0; suffix && id.encoding < COUNT_OF(suffixes); id.encoding++)
			if (text_equal(suffix, suffixes[id.encoding])) {
				struct lru_entry entry = describe(&id, file->fts_statp);

				array_push(entries, entry);
			}
		if (file->fts_info == FTS_F && file_is_leftover(file->fts_name))
			unlink(file->fts_path);
	}
	if (walk)
		fts_close(walk);
}

void store_load(struct store *store)
{
	AUTO_ARRAY struct lru_entry_array found = { 0 };

	list_entries(store, &found);

	struct lru_entry *entries = found.items;
	size_t count = found.count;
	array_sort(&found, newest_first);
	for (size_t i = 0; i < count; i++) {
		LOCK_SCOPE(&store->lock);

		if (!lru_find(&store->lru, &entries[i].id))
			lru_add(&store->lru, &entries[i], true);
	}

	LOCK_SCOPE(&store->lock);
	if (!store->config.limit)
		store->limit = default_limit(store);
	make_room(store, 0, ADMIT_REQUESTED);
	store->loaded = true;
}

static bool is_sealed(struct store *store, const struct lru_key *id, struct seal seal)
{
	LOCK_SCOPE(&store->lock);
	const struct lru_entry *entry = lru_find(&store->lru, id);

	return entry && entry->seal.inode == seal.inode &&
	       stamp_equal(entry->seal.stamp, seal.stamp);
}

/* Marks the entry as good and, if `is_use`, as used. Returns how often it has been used. */
static unsigned note_opening(struct store *store, const struct lru_key *id, int fd,
			     const struct stat *status, bool is_use)
{
	time_t now = time(NULL);

	if (is_use &&
	    (status->st_atime <= status->st_mtime || now - status->st_atime > USE_NOTE_SECONDS))
		futimens(fd, (struct timespec[]){ { .tv_sec = MAX(now, status->st_mtime + 1) },
						  { .tv_nsec = UTIME_OMIT } });

	LOCK_SCOPE(&store->lock);
	struct lru_entry *entry = lru_find(&store->lru, id);
	/* Either it has not been loaded yet, or it was evicted just now and must not come back. */
	if (!entry && access(path_of(store, id).text, F_OK) == 0) {
		struct lru_entry unlisted = describe(id, status);

		entry = lru_add(&store->lru, &unlisted, false);
	}
	if (!entry)
		return 1;
	entry->seal = seal_of(status);
	if (is_use)
		lru_note_use(&store->lru, entry, now);
	return entry->uses;
}

/* Another thread may have found the same damage, and the entry may have been made again since. */
static void discard_damaged(struct store *store, const struct lru_key *id, ino_t inode,
			    const char *reason)
{
	LOCK_SCOPE(&store->lock);
	struct path path = path_of(store, id);
	struct stat status;

	if (stat(path.text, &status) != 0 || status.st_ino != inode)
		return;
	log_line(LOG_WARNING, "%s will be made again: %s", path.text, reason);
	discard(store, id);
	store->damaged++;
}

/* With no `uses` to fill, the opening does not count as a use. */
static bool open_entry(struct store *store, const struct lru_key *id, bool may_block,
		       struct stored *out, unsigned *uses, struct error *err)
{
	SCOPED(stored_fini) struct stored stored = STORED_NONE;
	struct path path = path_of(store, id);
	struct stat status;
	int fd;

	if (!file_open(path.text, &fd, &status, err)) {
		if (err->kind != ERR_NOT_FOUND)
			return fail_within(err, "a stored file");
		/* Someone may have deleted it; its bytes must not go on counting. */
		store_contains(store, &id->key, (enum encoding)id->encoding);
		return false;
	}
	/* The atime is ours to set. */
	fcntl(fd, F_SETFL, O_NOATIME);

	bool good = stored_init(&stored, fd, &id->key, err) &&
		    (stored.encoding == id->encoding ||
		     fail(err, ERR_BAD_INPUT, "it has the wrong encoding"));
	if (good && !is_sealed(store, id, seal_of(&status))) {
		if (!may_block && stored.body_size > QUICK_CHECK_MAX)
			return fail(err, ERR_WOULD_BLOCK, "the stored file must be checked first");
		good = stored_verify(&stored, err);
	}
	if (!good) {
		discard_damaged(store, id, status.st_ino, err->message);
		return fail(err, ERR_NOT_FOUND, "the stored file was damaged");
	}

	unsigned count = note_opening(store, id, stored.fd, &status, uses != NULL);
	if (uses)
		*uses = count;
	*out = stored_take(&stored);
	return true;
}

bool store_open(struct store *store, const struct store_key *key, enum encoding encoding,
		bool may_block, struct stored *out, unsigned *uses, struct error *err)
{
	unsigned unwanted;

	return open_entry(store, &(struct lru_key){ *key, encoding }, may_block, out,
			  uses ? uses : &unwanted, err);
}

bool store_peek(struct store *store, const struct store_key *key, enum encoding encoding,
		struct stored *out, struct error *err)
{
	return open_entry(store, &(struct lru_key){ *key, encoding }, true, out, NULL, err);
}

void store_remove(struct store *store, const struct store_key *key, enum encoding encoding)
{
	LOCK_SCOPE(&store->lock);

	discard(store, &(struct lru_key){ *key, encoding });
}

void store_clear(struct store *store)
{
	LOCK_SCOPE(&store->lock);

	make_room(store, store->limit, ADMIT_REQUESTED);
}

static bool contains(struct store *store, const struct lru_key *id)
{
	struct lru_entry *entry = lru_find(&store->lru, id);

	if (entry && access(path_of(store, id).text, F_OK) != 0) {
		lru_remove(&store->lru, entry);
		return false;
	}
	return entry != NULL;
}

bool store_contains(struct store *store, const struct store_key *key, enum encoding encoding)
{
	LOCK_SCOPE(&store->lock);

	return contains(store, &(struct lru_key){ *key, encoding });
}

bool store_has_room(struct store *store, uint64_t size, enum admission admission)
{
	uint64_t percent = store->config.min_free_percent;

	if (percent && 100 * file_system_free_ratio(store->root) < (double)percent)
		return false;

	LOCK_SCOPE(&store->lock);
	return has_room(store, size, admission);
}

static bool publish(struct store *store, const struct stored *entry, const char *path,
		    struct error *err)
{
	/* Without its root, the store was deleted as a whole. */
	if (access(store->root, F_OK) != 0)
		lru_fini(&store->lru);
	return (access(path_parent(path).text, F_OK) == 0 ||
		file_make_dirs(path_parent(path).text, err)) &&
	       file_publish(entry->fd, path, FILE_REPLACE, err);
}

bool store_admit(struct store *store, const struct store_key *key, const struct stored *entry,
		 enum admission admission)
{
	struct lru_key id = { *key, entry->encoding };
	struct path path = path_of(store, &id);
	/* Whole seconds, so that a later write changes the time however soon it comes. */
	struct timespec made = { .tv_sec = time(NULL) - 1 };
	struct timespec used = { .tv_sec = made.tv_sec + (admission == ADMIT_REQUESTED) };
	struct stat status;
	struct error err;

	if (futimens(entry->fd, (struct timespec[]){ used, made }) != 0 ||
	    fstat(entry->fd, &status) != 0)
		return false;

	struct lru_entry added = describe(&id, &status);
	added.seal = seal_of(&status);

	LOCK_SCOPE(&store->lock);
	if (contains(store, &id))
		return true;
	if (!has_room(store, added.size, admission))
		return false;
	make_room(store, added.size, admission);
	if (!publish(store, entry, path.text, &err)) {
		log_line(LOG_DEBUG, "cannot add to the store: %s", err.message);
		return false;
	}
	if (lru_add(&store->lru, &added, false))
		return true;
	unlink(path.text);
	return false;
}

struct store_usage store_usage(struct store *store)
{
	LOCK_SCOPE(&store->lock);

	return (struct store_usage){
		.bytes = lru_bytes(&store->lru),
		.limit = store->limit,
		.entries = store->lru.count,
		.evictions = store->evictions,
		.damaged = store->damaged,
	};
}
