/* What all requests together may hold of the server's memory and disk. Any thread may use it. */
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "server/options.h"

struct budget {
	_Atomic uint64_t used;
	uint64_t limit;
};

struct budgets {
	struct budget replies_in_memory, replies_on_disk;
	struct budget recoders;  /* the buffers of downloads that are decoded as they are sent */
	struct budget uploads;   /* those that are still arriving; it only counts */
	sem_t long_lists, sorts; /* count the free turns */
};

void budgets_init(struct budgets *budgets, const struct options *options);

/* One request's part of a budget. A zeroed struct is none. */
struct charge {
	struct budget *budget;
	uint64_t size;
};

/* False if the budget is used up. So the last charge may pass its limit, and any size can be had.
 */
MUST_CHECK bool charge_add(struct charge *charge, struct budget *budget, uint64_t size);
void charge_add_always(struct charge *charge, struct budget *budget, uint64_t size);
void charge_release(struct charge *charge);

/* Hands the charge on, as TAKE does a pointer. */
static inline struct charge charge_take(struct charge *charge)
{
	struct charge taken = *charge;

	*charge = (struct charge){ 0 };
	return taken;
}

/* A zeroed struct is no turn. */
struct list_turn {
	sem_t *turns;
};

/* Waits for a turn to make a list of `items`, if that is long; ERR_BUSY if none comes soon. */
MUST_CHECK bool list_turn_take(struct list_turn *turn, struct budgets *budgets, uint64_t items,
			       struct error *err);
/* The same for a list of any length, for which the index may sort all of its files. */
MUST_CHECK bool list_turn_take_sort(struct list_turn *turn, struct budgets *budgets,
				    struct error *err);
void list_turn_end(struct list_turn *turn);
