/* The files whose indexes a question has missed, oldest first. Any thread may call these. */
#pragma once

#include "base/build_id.h"

/* A zeroed struct is empty. */
struct index_queue {
	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	struct build_id_array ids;
	bool stopped;
};

void index_queue_fini(struct index_queue *queue);

/* Waits for the oldest, which stays in the queue until index_queue_pop(). False once stopped. */
bool index_queue_await(struct index_queue *queue, struct build_id *id);
void index_queue_pop(struct index_queue *queue);
void index_queue_stop(struct index_queue *queue);
size_t index_queue_length(struct index_queue *queue);

/* Does nothing if the file is waiting already, or if the queue is full. */
void index_queue_add(struct index_queue *queue, const struct build_id *id);
