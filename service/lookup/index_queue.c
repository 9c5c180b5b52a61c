#include "service/lookup/index_queue.h"

enum {
	QUEUED_MAX = 8192
};

void index_queue_fini(struct index_queue *queue)
{
	array_fini(&queue->ids);
}

bool index_queue_await(struct index_queue *queue, struct build_id *id)
{
	LOCK_SCOPE(&queue->lock);

	while (!queue->stopped && !queue->ids.count)
		pthread_cond_wait(&queue->changed, &queue->lock);
	if (!queue->stopped)
		*id = queue->ids.items[0];
	return !queue->stopped;
}

void index_queue_pop(struct index_queue *queue)
{
	LOCK_SCOPE(&queue->lock);

	memmove(queue->ids.items, queue->ids.items + 1,
		--queue->ids.count * sizeof *queue->ids.items);
}

void index_queue_stop(struct index_queue *queue)
{
	LOCK_SCOPE(&queue->lock);

	queue->stopped = true;
	pthread_cond_broadcast(&queue->changed);
}

size_t index_queue_length(struct index_queue *queue)
{
	LOCK_SCOPE(&queue->lock);

	return queue->ids.count;
}

void index_queue_add(struct index_queue *queue, const struct build_id *id)
{
	LOCK_SCOPE(&queue->lock);

	/* Not the first: work on it may have begun before this index went missing. */
	for (size_t i = 1; i < queue->ids.count; i++)
		if (build_id_equal(&queue->ids.items[i], id))
			return;
	if (queue->ids.count < QUEUED_MAX)
		array_push(&queue->ids, *id);
	queue->ids.failed = false;
	pthread_cond_signal(&queue->changed);
}
