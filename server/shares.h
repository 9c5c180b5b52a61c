/* What each client has of the queue, and has had of the workers. Any thread may call these. */
#pragma once

#include "server/options.h"

/* It must not be moved. */
struct shares {
	struct work_meter meter;
	const struct options *options;
	struct metrics *metrics;

	pthread_mutex_t lock;        /* guards all below */
	ARRAY(struct share) clients; /* those that wait, or have had work done lately */
	uint64_t waiting;
};

enum admittance {
	ADMITTED,
	OVER_SHARE, /* others would still be let in */
	QUEUE_FULL,
};

void shares_init(struct shares *shares, const struct options *options, struct metrics *metrics);
void shares_fini(struct shares *shares);

/* A place in the queue, which shares_leave() gives back if it is ADMITTED. */
enum admittance shares_enter(struct shares *shares, uint64_t client);
void shares_leave(struct shares *shares, uint64_t client);

/* The seconds until the client is within --max-work-rate again; 0 if it is. */
double shares_overdraft(struct shares *shares, uint64_t client);
