#include "service/remote/package_ranges.h"

#include <sys/param.h>

#include "base/clock.h"

/* So much is fetched ahead of a reader that means to read on; more once it has read more. */
#define READ_AHEAD (8 * MIB)

/* It counts in chunks. */
struct package_ranges {
	struct byte_supplier supplier;
	struct remote *remote;
	struct remote_file file;
	int fd;
	struct buffer digests;
	uint64_t count, fetched;
	bool server_lacks_ranges;
	bool has[];
};

static uint64_t chunks_in(uint64_t size)
{
	return howmany(size, PACKAGE_CHUNK_SIZE);
}

static uint64_t offset_of(const struct package_ranges *ranges, uint64_t chunk)
{
	return MIN(chunk * PACKAGE_CHUNK_SIZE, ranges->file.size);
}

static bool check_chunk(struct package_ranges *ranges, uint64_t chunk, struct error *err)
{
	uint64_t start = offset_of(ranges, chunk);
	struct checksum found;

	if (!checksum_of_region(
		    (struct region){ ranges->fd, start, offset_of(ranges, chunk + 1) - start },
		    SHA256_DIGEST_SIZE, &found, err))
		return false;
	ranges->has[chunk] =
		memcmp(found.data, ranges->digests.data + chunk * found.size, found.size) == 0;
	return ranges->has[chunk] ||
	       fail(err, ERR_CONFLICT, "its bytes are not those that it had when it was read");
}

static bool go_on(void *remote, uint64_t end)
{
	return !((struct remote *)remote)->stopping;
}

static bool fetch(struct package_ranges *ranges, uint64_t first, uint64_t end, struct error *err)
{
	const struct remote_file *file = &ranges->file;
	struct download_request request = {
		.offset = offset_of(ranges, first),
		.size = offset_of(ranges, end) - offset_of(ranges, first),
		.size_limit = file->size,
		.fd = ranges->fd,
		.go_on = go_on,
		.context = ranges->remote,
	};
	struct download answer;

	if (!remote_check_due(ranges->remote, file->base.text, clock_now(), err) ||
	    (!ranges->fetched && !remote_check_allowance(ranges->remote, err)))
		return false;

	bool done = remote_get(ranges->remote, file->base.text, file->path, request, &answer, err);
	remote_charge(ranges->remote, answer.received);
	if (!done)
		return false;
	ranges->server_lacks_ranges =
		answer.status == 200 && strncmp(file->base.text, "file:", 5) != 0;
	ranges->fetched += end - first;
	for (uint64_t chunk = first; chunk < end; chunk++)
		if (!check_chunk(ranges, chunk, err))
			return false;
	return true;
}

static bool supply(struct byte_supplier *self, struct bytes_wanted wanted, struct span *there,
		   struct error *err)
{
	struct package_ranges *ranges = (struct package_ranges *)self;
	uint64_t ahead = MIN(wanted.likely, MAX(READ_AHEAD, ranges->fetched * PACKAGE_CHUNK_SIZE));
	uint64_t first = MIN(wanted.needed.start, ranges->file.size) / PACKAGE_CHUNK_SIZE;
	uint64_t needed = chunks_in(MIN(wanted.needed.end, ranges->file.size));
	uint64_t end = MIN(MAX(needed, chunks_in(first * PACKAGE_CHUNK_SIZE +
						 wanted.needed.start % PACKAGE_CHUNK_SIZE + ahead)),
			   ranges->count);

	for (uint64_t at = first; at < needed; at++) {
		uint64_t from = at, to = at;

		if (ranges->has[at])
			continue;
		/* Each request to such a server costs all that comes before: so this is the last.
		 */
		while (ranges->server_lacks_ranges && from && !ranges->has[from - 1])
			from--;
		while (to < (ranges->server_lacks_ranges ? ranges->count : end) && !ranges->has[to])
			to++;
		if (!fetch(ranges, from, to, err)) {
			/* The package is listed, so this may pass: it must not look like a miss. */
			if (!error_is_transient(err) && err->kind != ERR_CONFLICT)
				err->kind = ERR_BUSY;
			return fail_within(err, "%s/%s", ranges->file.base.text, ranges->file.path);
		}
	}
	for (end = first; end < ranges->count && ranges->has[end];)
		end++;
	*there = (struct span){ offset_of(ranges, first), offset_of(ranges, end) };
	return true;
}

static void destroy(struct byte_supplier *self)
{
	buffer_fini(&((struct package_ranges *)self)->digests);
	free(self);
}

bool package_ranges_new(struct remote *remote, const struct remote_package *package,
			struct region *contents, struct byte_supplier **supplier, struct error *err)
{
	AUTO_BUFFER struct buffer digests = { 0 };
	uint64_t count = chunks_in(package->file.size);
	AUTO_CLOSE int fd = -1;

	if (!index_read_chunks(remote->index, package->id, &digests, err) ||
	    !scratch_create(&remote->workers->config.workspace.scratch, &fd, err))
		return false;
	if (digests.size != count * SHA256_DIGEST_SIZE)
		return fail(err, ERR_IO, "the index lacks the digests of its package");

	struct package_ranges *ranges = calloc(1, sizeof *ranges + count);
	if (!ranges)
		return fail_no_memory(err);
	*ranges = (struct package_ranges){
		{ supply, destroy }, remote, package->file, fd, digests, count
	};
	digests = (struct buffer){ 0 };
	*supplier = &ranges->supplier;
	*contents = (struct region){ TAKE_FD(fd), 0, package->file.size };
	return true;
}
