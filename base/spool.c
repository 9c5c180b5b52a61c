#include "base/spool.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	MEMORY_MAX = 16 << 20,
	CHUNK_SIZE = 512 << 10,
};

static bool move_to_file(struct spool *spool, struct error *err)
{
	if (spool->fd >= 0)
		return true;
	if (!scratch_create(spool->scratch, &spool->fd, err) ||
	    !fd_write(spool->fd, buffer_bytes(&spool->memory), err))
		return false;
	buffer_fini(&spool->memory);
	return true;
}

static bool append(struct writer *self, struct bytes bytes, struct error *err)
{
	struct spool *spool = (struct spool *)self;

	spool->size += bytes.size;
	if (spool->fd >= 0 || spool->size > spool->memory_max)
		return move_to_file(spool, err) && fd_write(spool->fd, bytes, err);
	buffer_append(&spool->memory, bytes.data, bytes.size);
	return buffer_check(&spool->memory, err);
}

struct spool spool_in(const struct scratch *scratch)
{
	return (struct spool){
		.writer.write = append, .scratch = scratch, .memory_max = MEMORY_MAX, .fd = -1
	};
}

void spool_fini(struct spool *spool)
{
	spool_reset(spool);
	buffer_fini(&spool->memory);
}

static void unmap(struct spool *spool)
{
	if (spool->fd >= 0 && spool->data && spool->size)
		munmap(spool->data, spool->size);
	spool->data = NULL;
}

void spool_reset(struct spool *spool)
{
	unmap(spool);
	fd_close(&spool->fd);
	buffer_truncate(&spool->memory, 0);
	spool->memory.failed = false;
	spool->size = 0;
}

/* Reads straight into `memory`, which is the contents or else a staging area for the file. */
static bool fill_chunk(struct spool *spool, struct reader *in, size_t wanted, size_t *got,
		       struct error *err)
{
	size_t kept = spool->memory.size;
	uint8_t *room = buffer_extend(&spool->memory, wanted);

	if (!room)
		return fail_no_memory(err);
	if (!reader_fill(in, room, wanted, got, err))
		return false;
	if (spool->fd < 0)
		kept += *got;
	else if (!fd_write(spool->fd, BYTES(room, *got), err))
		return false;
	buffer_truncate(&spool->memory, kept);
	spool->size += *got;
	return true;
}

bool spool_fill(struct spool *spool, struct reader *in, uint64_t expected, uint64_t limit,
		struct error *err)
{
	while (limit) {
		size_t wanted = MIN(limit, CHUNK_SIZE), got;

		if (MAX(expected, spool->size) > spool->memory_max && !move_to_file(spool, err))
			return false;
		if (!fill_chunk(spool, in, wanted, &got, err))
			return false;
		limit = got < wanted ? 0 : limit - got;
	}
	return true;
}

bool spool_seal(struct spool *spool, struct error *err)
{
	if (spool->fd < 0 || !spool->size) {
		spool->data = spool->memory.data;
		return true;
	}

	/* Shared, so that the kernel can write changed pages back instead of keeping them. */
	void *data = mmap(NULL, spool->size, PROT_READ | PROT_WRITE, MAP_SHARED, spool->fd, 0);
	if (data == MAP_FAILED)
		return fail_errno(err, "cannot map %s", text_of_size(spool->size).text);
	spool->data = data;
	return true;
}

bool spool_take_file(struct spool *spool, struct region *region, struct error *err)
{
	unmap(spool);
	if (!move_to_file(spool, err))
		return false;
	*region = (struct region){ TAKE_FD(spool->fd), 0, spool->size };
	return true;
}
