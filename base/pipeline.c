#include "base/pipeline.h"

#include <errno.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/param.h>

enum {
	CHUNK_SIZE = 512 << 10,
	CHUNK_COUNT = 4,
};

struct chunk {
	size_t size; /* 0 if reading failed */
	uint8_t data[CHUNK_SIZE];
};

/* The chunks are a ring, and the semaphores pass each from one thread to the other. */
struct pipeline {
	struct reader *in;
	uint64_t size;
	sem_t empty, filled;
	atomic_bool abandoned;
	struct error read_error;
	struct chunk chunks[CHUNK_COUNT];
};

static bool fill(struct reader *in, struct chunk *chunk, size_t wanted, struct error *err)
{
	size_t got;
	bool done = reader_fill(in, chunk->data, wanted, &got, err) &&
		    (got == wanted || fail(err, ERR_BAD_INPUT, "truncated: bytes are missing"));

	chunk->size = done ? wanted : 0;
	return done;
}

static void *read_chunks(void *context)
{
	struct pipeline *pipeline = context;
	bool going = true;

	for (uint64_t at = 0; going && at < pipeline->size; at += CHUNK_SIZE) {
		TEMP_FAILURE_RETRY(sem_wait(&pipeline->empty));
		going = !pipeline->abandoned &&
			fill(pipeline->in, &pipeline->chunks[at / CHUNK_SIZE % CHUNK_COUNT],
			     MIN(pipeline->size - at, CHUNK_SIZE), &pipeline->read_error);
		sem_post(&pipeline->filled);
	}
	return NULL;
}

static bool write_chunks(struct pipeline *pipeline, struct writer *out, struct error *err)
{
	for (uint64_t at = 0; at < pipeline->size; at += CHUNK_SIZE) {
		const struct chunk *chunk = &pipeline->chunks[at / CHUNK_SIZE % CHUNK_COUNT];

		TEMP_FAILURE_RETRY(sem_wait(&pipeline->filled));
		if (!chunk->size)
			return fail_with(err, &pipeline->read_error);
		if (!writer_write(out, BYTES(chunk->data, chunk->size), err))
			return false;
		sem_post(&pipeline->empty);
	}
	return true;
}

bool pipeline_copy(struct reader *in, uint64_t size, struct writer *out, struct error *err)
{
	AUTO_FREE struct pipeline *pipeline = calloc(1, sizeof *pipeline);
	pthread_t thread;

	if (!pipeline)
		return fail_no_memory(err);
	pipeline->in = in;
	pipeline->size = size;
	sem_init(&pipeline->empty, 0, CHUNK_COUNT);
	sem_init(&pipeline->filled, 0, 0);
	if (pthread_create(&thread, NULL, read_chunks, pipeline) != 0)
		return reader_copy(in, size, out, err);

	bool done = write_chunks(pipeline, out, err);
	pipeline->abandoned = true;
	sem_post(&pipeline->empty);
	pthread_join(thread, NULL);
	return done;
}
