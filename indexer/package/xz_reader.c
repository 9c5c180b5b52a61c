/*
 * liblzma's own threaded decoder holds whole blocks, about two for each thread. Here a thread puts
 * its block out in small chunks, which come from one bounded pool and go back to it as soon as they
 * have been read. The threads soon fall out of step, each a fraction of a block ahead of the
 * reader, so that they keep busy on far less memory.
 *
 * The thread with the block that is being read may go past the pool's bound by a few chunks.
 * Nothing else could free one.
 */
#include "indexer/package/xz_reader.h"

#include <sys/param.h>
#include <sys/queue.h>

enum {
	CHUNK_SIZE = 256 << 10,
	CHUNKS_PER_THREAD = 48,
	SPARE_CHUNKS = 4,
	/* With larger blocks, more threads would mostly wait, each with a dictionary. */
	THREADED_BLOCK_MAX = 64 << 20,
};

/* One that is not full is its block's last. */
struct chunk {
	STAILQ_ENTRY(chunk) link;
	size_t block, size;
	uint8_t data[CHUNK_SIZE];
};

STAILQ_HEAD(chunks, chunk);

/* One thread. Its output is in the order of the blocks. */
struct lane {
	struct xz_reader *owner;
	pthread_t thread;
	struct xz_decoder decoder;

	struct chunks output;
	size_t block;       /* that it works on */
	struct error error; /* why it stopped there, if it did */
};

struct xz_reader {
	struct reader reader;
	struct xz_block_array blocks;
	struct chunk *current;
	struct bytes unread; /* of `current` */
	unsigned lane_count; /* 0: the first lane's decoder is used without a thread */

	pthread_mutex_t lock; /* guards all below, and the lower half of each lane */
	pthread_cond_t chunk_filled, chunk_freed;
	size_t next_block, block_being_read;
	struct chunks pool;
	size_t chunks_out, chunks_max;
	bool stopping;
	struct lane lanes[];
};

static bool read_alone(struct reader *self, void *to, size_t capacity, size_t *got,
		       struct error *err)
{
	struct xz_reader *xz = (struct xz_reader *)self;
	struct xz_decoder *decoder = &xz->lanes[0].decoder;

	for (*got = 0; !*got && (decoder->in_block || xz->next_block < xz->blocks.count);)
		if ((!decoder->in_block &&
		     !xz_decoder_begin(decoder, &xz->blocks.items[xz->next_block++], err)) ||
		    !decoder->reader.read(&decoder->reader, to, capacity, got, err))
			return false;
	return true;
}

static bool may_take_chunk(const struct lane *lane)
{
	const struct xz_reader *xz = lane->owner;

	if (xz->chunks_out < xz->chunks_max)
		return true;
	if (lane->block != xz->block_being_read)
		return false;

	unsigned queued = 0;
	for (const struct chunk *chunk = STAILQ_FIRST(&lane->output);
	     chunk && queued < SPARE_CHUNKS; chunk = STAILQ_NEXT(chunk, link))
		queued++;
	return queued < SPARE_CHUNKS;
}

static bool take_chunk(struct lane *lane, struct chunk **out, struct error *err)
{
	struct xz_reader *xz = lane->owner;
	LOCK_SCOPE(&xz->lock);

	while (!xz->stopping && !may_take_chunk(lane))
		pthread_cond_wait(&xz->chunk_freed, &xz->lock);
	if (xz->stopping)
		return fail(err, ERR_BUSY, "reading has stopped");
	*out = STAILQ_FIRST(&xz->pool);
	if (*out)
		STAILQ_REMOVE_HEAD(&xz->pool, link);
	else if (!(*out = malloc(sizeof **out)))
		return fail_no_memory(err);
	(*out)->block = lane->block;
	xz->chunks_out++;
	return true;
}

static bool decode_block(struct lane *lane, struct error *err)
{
	struct xz_reader *xz = lane->owner;

	if (!xz_decoder_begin(&lane->decoder, &xz->blocks.items[lane->block], err))
		return false;
	for (bool more = true; more;) {
		AUTO_FREE struct chunk *chunk = NULL;

		if (!take_chunk(lane, &chunk, err) ||
		    !reader_fill(&lane->decoder.reader, chunk->data, CHUNK_SIZE, &chunk->size, err))
			return false;
		more = chunk->size == CHUNK_SIZE;

		LOCK_SCOPE(&xz->lock);
		struct chunk *filled = TAKE(chunk);
		STAILQ_INSERT_TAIL(&lane->output, filled, link);
		if (lane->block == xz->block_being_read)
			pthread_cond_signal(&xz->chunk_filled);
	}
	return true;
}

static bool take_block(struct lane *lane)
{
	struct xz_reader *xz = lane->owner;
	LOCK_SCOPE(&xz->lock);

	if (xz->next_block == xz->blocks.count)
		return false;
	lane->block = xz->next_block++;
	return true;
}

static void *run_lane(void *context)
{
	struct lane *lane = context;
	struct error err;

	while (take_block(lane)) {
		if (decode_block(lane, &err))
			continue;

		LOCK_SCOPE(&lane->owner->lock);
		lane->error = err;
		pthread_cond_signal(&lane->owner->chunk_filled);
		break;
	}
	return NULL;
}

static void give_back_current(struct xz_reader *xz)
{
	struct chunk *chunk = TAKE(xz->current);

	if (!chunk)
		return;
	xz->block_being_read += chunk->size < CHUNK_SIZE;
	STAILQ_INSERT_HEAD(&xz->pool, chunk, link);
	xz->chunks_out--;
	pthread_cond_broadcast(&xz->chunk_freed);
}

/* Leaves `current` NULL at the end. */
static bool next_chunk(struct xz_reader *xz, struct error *err)
{
	LOCK_SCOPE(&xz->lock);

	give_back_current(xz);
	for (; xz->block_being_read < xz->blocks.count;
	     pthread_cond_wait(&xz->chunk_filled, &xz->lock))
		for (struct lane *lane = xz->lanes; lane < xz->lanes + xz->lane_count; lane++) {
			struct chunk *first = STAILQ_FIRST(&lane->output);

			if (first && first->block == xz->block_being_read) {
				STAILQ_REMOVE_HEAD(&lane->output, link);
				xz->current = first;
				xz->unread = BYTES(first->data, first->size);
				return true;
			}
			if (lane->error.kind != ERR_NONE && lane->block == xz->block_being_read)
				return fail_with(err, &lane->error);
		}
	return true;
}

static bool read_from_lanes(struct reader *self, void *to, size_t capacity, size_t *got,
			    struct error *err)
{
	struct xz_reader *xz = (struct xz_reader *)self;

	*got = 0;
	while (!xz->unread.size) {
		if (!next_chunk(xz, err))
			return false;
		if (!xz->current)
			return true;
	}
	*got = MIN(capacity, xz->unread.size);
	memcpy(to, xz->unread.data, *got);
	xz->unread = BYTES(xz->unread.data + *got, xz->unread.size - *got);
	return true;
}

static void chunks_fini(struct chunks *chunks)
{
	for (struct chunk *chunk = STAILQ_FIRST(chunks), *next; chunk; chunk = next) {
		next = STAILQ_NEXT(chunk, link);
		free(chunk);
	}
}

static void destroy(struct reader *self)
{
	struct xz_reader *xz = (struct xz_reader *)self;

	pthread_mutex_lock(&xz->lock);
	xz->stopping = true;
	pthread_cond_broadcast(&xz->chunk_freed);
	pthread_mutex_unlock(&xz->lock);
	for (unsigned i = 0; i < xz->lane_count; i++)
		pthread_join(xz->lanes[i].thread, NULL);
	for (unsigned i = 0; i < MAX(xz->lane_count, 1); i++) {
		xz_decoder_fini(&xz->lanes[i].decoder);
		chunks_fini(&xz->lanes[i].output);
	}
	chunks_fini(&xz->pool);
	free(xz->current);
	array_fini(&xz->blocks);
	free(xz);
}

/* As many as can be started. */
static void start_lanes(struct xz_reader *xz, unsigned wanted)
{
	xz->chunks_max = (size_t)wanted * CHUNKS_PER_THREAD;
	for (; xz->lane_count < wanted; xz->lane_count++) {
		struct lane *lane = &xz->lanes[xz->lane_count];

		lane->owner = xz;
		STAILQ_INIT(&lane->output);
		if (pthread_create(&lane->thread, NULL, run_lane, lane) != 0)
			return;
	}
}

bool xz_reader_new(struct xz_blocks *blocks, unsigned threads, struct reader **out,
		   struct error *err)
{
	size_t count = blocks->list.count;
	bool are_large = (blocks->end - blocks->start) / count > THREADED_BLOCK_MAX;
	unsigned lanes = are_large ? 1 : (unsigned)MIN(MAX(threads, 1), count);
	struct xz_reader *xz = calloc(1, sizeof *xz + lanes * sizeof *xz->lanes);

	if (!xz)
		return fail_no_memory(err);
	xz->blocks = blocks->list;
	blocks->list = (struct xz_block_array){ 0 };
	pthread_mutex_init(&xz->lock, NULL);
	pthread_cond_init(&xz->chunk_filled, NULL);
	pthread_cond_init(&xz->chunk_freed, NULL);
	STAILQ_INIT(&xz->pool);
	if (lanes > 1)
		start_lanes(xz, lanes);
	xz->reader = (struct reader){ xz->lane_count ? read_from_lanes : read_alone, destroy };
	*out = &xz->reader;
	return true;
}
