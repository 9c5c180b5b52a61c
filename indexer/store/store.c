#include "indexer/store/store.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>

#include "base/log.h"
#include "base/text.h"

enum {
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

	pthread_mutex_t files_lock; /* is held to add or remove a file, and taken before `lock` */

	pthread_mutex_t lock; /* guards all below, and is never held while the disk is touched */
	struct lru lru;
	bool loaded;
	uint64_t evictions, damaged;
	uint64_t disk_free;
	double disk_free_ratio;
	struct lru_key_array unsaved_uses;
	ARRAY(struct store_key) uncompressed;
	size_t uncompressed_passed;
};

static void measure_disk(struct store *store)
{
	struct statvfs disk;
	bool known = statvfs(store->root, &disk) == 0 && disk.f_blocks;
	LOCK_SCOPE(&store->lock);

	store->disk_free = known ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX / 2;
	store->disk_free_ratio = known ? (double)disk.f_bavail / (double)disk.f_blocks : 1;
}

/* What is evicted at start-up from a full disk could not be made again. */
static uint64_t default_limit(const struct store *store)
{
	uint64_t held = lru_bytes(&store->lru);

	return MIN(20 * GIB, MAX(held, (store->disk_free + held) / 4));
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
	pthread_mutex_init(&store->files_lock, NULL);
	lru_init(&store->lru);
	measure_disk(store);
	store->dir = dir;
	store->config = config;
	store->lru.limit = config.limit ?: default_limit(store);
	*out = TAKE(store);
	return true;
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

static struct seal seal_of(const struct stat *status, const struct stored *contents)
{
	return (struct seal){ status->st_ino, stamp_of(status), *contents };
}

void store_maintain(struct store *store)
{
	measure_disk(store);
	pthread_mutex_lock(&store->lock);
	AUTO_ARRAY struct lru_key_array used = store->unsaved_uses;
	store->unsaved_uses = (struct lru_key_array){ 0 };
	pthread_mutex_unlock(&store->lock);

	ARRAY_FOREACH(id, &used)
		utimensat(AT_FDCWD, path_of(store, id).text,
			  (struct timespec[]){ { time(NULL) }, { .tv_nsec = UTIME_OMIT } }, 0);
}

void store_free(struct store *store)
{
	if (!store)
		return;
	store_maintain(store);
	lru_fini(&store->lru);
	array_fini(&store->uncompressed);
	free(store);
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

static void forget(struct store *store, const struct lru_key *id)
{
	LOCK_SCOPE(&store->lock);
	struct lru_entry *entry = lru_find(&store->lru, id);

	if (entry)
		lru_remove(&store->lru, entry);
}

static bool is_listed(struct store *store, const struct lru_key *id)
{
	LOCK_SCOPE(&store->lock);

	return lru_find(&store->lru, id) != NULL;
}

static bool has_room(struct store *store, uint64_t size, enum admission admission,
		     uint64_t free_percent)
{
	LOCK_SCOPE(&store->lock);

	if (admission != ADMIT_REQUESTED &&
	    (!store->loaded || store->disk_free < DISK_RESERVE + size ||
	     100 * store->disk_free_ratio < (double)free_percent))
		return false;
	return lru_can_fit(&store->lru, size, admission, time(NULL));
}

static bool choose_victim(struct store *store, uint64_t size, enum admission admission,
			  struct lru_key *id)
{
	LOCK_SCOPE(&store->lock);
	struct lru_entry *victim = lru_excess(&store->lru, size)
					   ? lru_victim(&store->lru, admission, time(NULL))
					   : NULL;

	if (!victim)
		return false;
	*id = victim->id;
	lru_remove(&store->lru, victim);
	store->evictions++;
	return true;
}

/* The caller holds files_lock. */
static void make_room(struct store *store, uint64_t size, enum admission admission)
{
	for (struct lru_key id; choose_victim(store, size, admission, &id);)
		unlink(path_of(store, &id).text);
}

static int newest_first(const void *left, const void *right)
{
	const struct lru_entry *a = left, *b = right;

	return COMPARE(b->last_use, a->last_use);
}

static void list_entries(struct store *store, struct lru_entry_array *entries)
{
	AUTO(fts_close)
	FTS *walk = file_walk(store->root, FTS_PHYSICAL | FTS_COMFOLLOW);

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
}

/* The caller holds `lock`. */
static void note_if_uncompressed(struct store *store, const struct lru_key *id)
{
	if (id->encoding == ENCODING_PLAIN && !store_key_is_index(&id->key) &&
	    !lru_find(&store->lru, &(struct lru_key){ id->key, ENCODING_ZSTD }))
		array_push(&store->uncompressed, id->key);
}

void store_load(struct store *store)
{
	AUTO_ARRAY struct lru_entry_array found = { 0 };

	list_entries(store, &found);

	array_sort(&found, newest_first);
	ARRAY_FOREACH(entry, &found) {
		LOCK_SCOPE(&store->lock);

		if (!lru_find(&store->lru, &entry->id))
			lru_add(&store->lru, entry, true);
	}

	LOCK_SCOPE(&store->files_lock);
	pthread_mutex_lock(&store->lock);
	store->lru.limit = store->config.limit ?: default_limit(store);
	store->loaded = true;
	ARRAY_FOREACH(entry, &found)
		note_if_uncompressed(store, &entry->id);
	pthread_mutex_unlock(&store->lock);
	make_room(store, 0, ADMIT_REQUESTED);
}

static bool is_absent(struct store *store, const struct lru_key *id)
{
	LOCK_SCOPE(&store->lock);

	return store->loaded && !lru_find(&store->lru, id);
}

/* Fills `contents` if the file is as it was when it was last checked. */
static bool is_sealed(struct store *store, const struct lru_key *id, const struct stat *status,
		      struct stored *contents)
{
	LOCK_SCOPE(&store->lock);
	const struct lru_entry *entry = lru_find(&store->lru, id);

	if (!entry || entry->seal.inode != status->st_ino ||
	    !stamp_equal(entry->seal.stamp, stamp_of(status)))
		return false;

	int fd = contents->fd;
	*contents = entry->seal.contents;
	contents->fd = fd;
	return true;
}

/* Reads all of an open entry, and then seals or removes it. */
static bool check(struct store *store, const struct lru_key *id, const struct stat *status,
		  struct stored *stored, struct error *err)
{
	bool good = stored_init(stored, stored->fd, &id->key, err) &&
		    (stored->encoding == id->encoding ||
		     fail(err, ERR_BAD_INPUT, "it has the wrong encoding")) &&
		    stored_verify(stored, err);
	struct lru_entry unlisted = describe(id, status);
	struct path path = path_of(store, id);
	struct stat now;
	LOCK_SCOPE(&store->files_lock);

	/* It may have been evicted meanwhile, or found damaged by another thread and made again. */
	if (stat(path.text, &now) == 0 && now.st_ino == status->st_ino) {
		if (!good) {
			log_line(LOG_WARNING, "%s will be made again: %s", path.text, err->message);
			unlink(path.text);
			forget(store, id);
		}
		pthread_mutex_lock(&store->lock);
		struct lru_entry *entry =
			good ? lru_find(&store->lru, id) ?: lru_add(&store->lru, &unlisted, false)
			     : NULL;
		if (entry)
			entry->seal = seal_of(status, stored);
		store->damaged += !good;
		pthread_mutex_unlock(&store->lock);
	}
	return good || fail(err, ERR_NOT_FOUND, "the stored file was damaged");
}

/* Returns how often the entry has been used. */
static unsigned note_use(struct store *store, const struct lru_key *id)
{
	LOCK_SCOPE(&store->lock);
	struct lru_entry *entry = lru_find(&store->lru, id);
	time_t now = time(NULL);

	if (!entry)
		return 1;
	if (now - entry->use_saved > USE_NOTE_SECONDS) {
		entry->use_saved = now;
		array_push(&store->unsaved_uses, *id);
	}
	lru_note_use(&store->lru, entry, now);
	return entry->uses;
}

static bool open_entry(struct store *store, const struct lru_key *id, bool may_block,
		       struct stored *out, struct error *err)
{
	SCOPED(stored_fini) struct stored stored = STORED_NONE;
	struct path path = path_of(store, id);
	struct stat status;

	if (!may_block && is_absent(store, id))
		return fail(err, ERR_NOT_FOUND, "it is not in the store");
	if (may_block ? !file_open(path.text, &stored.fd, &status, err)
		      : !file_open_cached(path.text, O_RDONLY | O_NONBLOCK, &stored.fd, &status,
					  err)) {
		if (err->kind != ERR_NOT_FOUND)
			return fail_within(err, "a stored file");
		/* Someone may have deleted it; its bytes must not go on counting. */
		store_contains(store, &id->key, (enum encoding)id->encoding);
		return false;
	}
	/* The atime is ours to set. */
	fcntl(stored.fd, F_SETFL, O_NOATIME);
	if (!is_sealed(store, id, &status, &stored) &&
	    !(may_block ? check(store, id, &status, &stored, err)
			: fail(err, ERR_WOULD_BLOCK, "the stored file must be checked first")))
		return false;
	*out = stored_take(&stored);
	return true;
}

bool store_open(struct store *store, const struct store_key *key, enum encoding encoding,
		bool may_block, struct stored *out, unsigned *uses, struct error *err)
{
	struct lru_key id = { *key, encoding };

	if (!open_entry(store, &id, may_block, out, err))
		return false;

	unsigned count = note_use(store, &id);
	if (uses)
		*uses = count;
	return true;
}

bool store_peek(struct store *store, const struct store_key *key, enum encoding encoding,
		struct stored *out, struct error *err)
{
	return open_entry(store, &(struct lru_key){ *key, encoding }, true, out, err);
}

void store_remove(struct store *store, const struct store_key *key, enum encoding encoding)
{
	struct lru_key id = { *key, encoding };
	LOCK_SCOPE(&store->files_lock);

	forget(store, &id);
	unlink(path_of(store, &id).text);
}

void store_clear(struct store *store)
{
	LOCK_SCOPE(&store->files_lock);

	make_room(store, store_usage(store).limit, ADMIT_REQUESTED);
}

/* The caller holds files_lock. */
static bool contains(struct store *store, const struct lru_key *id)
{
	if (is_listed(store, id) && access(path_of(store, id).text, F_OK) != 0)
		forget(store, id);
	return is_listed(store, id);
}

bool store_contains(struct store *store, const struct store_key *key, enum encoding encoding)
{
	LOCK_SCOPE(&store->files_lock);

	return contains(store, &(struct lru_key){ *key, encoding });
}

bool store_has_room(struct store *store, uint64_t size, enum admission admission, bool may_block)
{
	if (may_block)
		measure_disk(store);
	return has_room(store, size, admission, store->config.min_free_percent);
}

static bool publish(struct store *store, const struct stored *entry, const char *path,
		    struct error *err)
{
	/* Without its root, the store was deleted as a whole. */
	if (access(store->root, F_OK) != 0) {
		LOCK_SCOPE(&store->lock);

		lru_fini(&store->lru);
	}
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
	added.seal = seal_of(&status, entry);
	measure_disk(store);

	LOCK_SCOPE(&store->files_lock);
	if (contains(store, &id))
		return true;
	if (!has_room(store, added.size, admission, 0))
		return false;
	make_room(store, added.size, admission);
	if (!publish(store, entry, path.text, &err)) {
		log_line(LOG_DEBUG, "cannot add to the store: %s", err.message);
		return false;
	}
	pthread_mutex_lock(&store->lock);
	bool listed = lru_find(&store->lru, &id) || lru_add(&store->lru, &added, false);
	if (admission != ADMIT_REQUESTED)
		note_if_uncompressed(store, &id);
	pthread_mutex_unlock(&store->lock);
	if (!listed)
		unlink(path.text);
	return listed;
}

bool store_first_uncompressed(struct store *store, struct store_key *key)
{
	LOCK_SCOPE(&store->lock);

	if (store->uncompressed.count)
		*key = store->uncompressed.items[store->uncompressed_passed];
	return store->uncompressed.count != 0;
}

void store_pass_uncompressed(struct store *store)
{
	LOCK_SCOPE(&store->lock);

	if (++store->uncompressed_passed < store->uncompressed.count)
		return;
	array_fini(&store->uncompressed);
	store->uncompressed_passed = 0;
}

static bool is_unused(struct store *store, const struct lru_key *id)
{
	LOCK_SCOPE(&store->lock);
	const struct lru_entry *entry = lru_find(&store->lru, id);

	return entry && !entry->uses;
}

void store_admit_compressed(struct store *store, const struct store_key *key,
			    const struct stored *entry)
{
	if (store_admit(store, key, entry, ADMIT_LIKELY) &&
	    is_unused(store, &(struct lru_key){ *key, ENCODING_PLAIN }))
		store_remove(store, key, ENCODING_PLAIN);
}

struct store_usage store_usage(struct store *store)
{
	LOCK_SCOPE(&store->lock);

	return (struct store_usage){
		.bytes = lru_bytes(&store->lru),
		.limit = store->lru.limit,
		.entries = store->lru.count,
		.evictions = store->evictions,
		.damaged = store->damaged,
		.uncompressed = store->uncompressed.count - store->uncompressed_passed,
		.disk_free_ratio = store->disk_free_ratio,
	};
}
