#include "server/budgets.h"

#include <errno.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/tasks.h"

enum {
	REPLIES_IN_MEMORY_MAX = 16 << 20,
	RECODERS_MAX = 48 << 20,
	SHORT_LIST_MAX = 1000,
	/* Each fills SQLite's caches, and one that is merged with upstream's is held as a tree. */
	LONG_LISTS_AT_ONCE = 2,
	SORTS_AT_ONCE_MIN = 4,
	TURN_WAIT_SECONDS = 50,
};

void budgets_init(struct budgets *budgets, const struct options *options)
{
	budgets->replies_in_memory.limit = REPLIES_IN_MEMORY_MAX;
	budgets->replies_on_disk.limit = options->reply_space;
	budgets->recoders.limit = RECODERS_MAX;
	sem_init(&budgets->long_lists, 0, LONG_LISTS_AT_ONCE);
	sem_init(&budgets->sorts, 0, MAX(SORTS_AT_ONCE_MIN, cpu_count()));
}

bool charge_add(struct charge *charge, struct budget *budget, uint64_t size)
{
	if (budget->used >= budget->limit)
		return false;
	charge_add_always(charge, budget, size);
	return true;
}

void charge_add_always(struct charge *charge, struct budget *budget, uint64_t size)
{
	budget->used += size;
	*charge = (struct charge){ budget, charge->size + size };
}

void charge_release(struct charge *charge)
{
	if (charge->budget)
		charge->budget->used -= charge->size;
	*charge = (struct charge){ 0 };
}

static bool await_turn(struct list_turn *turn, sem_t *turns)
{
	struct timespec until = { (time_t)clock_now() + TURN_WAIT_SECONDS };

	while (sem_clockwait(turns, CLOCK_MONOTONIC, &until) != 0)
		if (errno != EINTR)
			return false;
	turn->turns = turns;
	return true;
}

bool list_turn_take(struct list_turn *turn, struct budgets *budgets, uint64_t items,
		    struct error *err)
{
	return items <= SHORT_LIST_MAX || await_turn(turn, &budgets->long_lists) ||
	       fail(err, ERR_BUSY,
		    "too many long lists are being made; a limit of up to %d needs no wait",
		    SHORT_LIST_MAX);
}

bool list_turn_take_sort(struct list_turn *turn, struct budgets *budgets, struct error *err)
{
	return await_turn(turn, &budgets->sorts) ||
	       fail(err, ERR_BUSY,
		    "too many lists are being sorted; one by name or release needs no wait");
}

void list_turn_end(struct list_turn *turn)
{
	if (turn->turns)
		sem_post(TAKE(turn->turns));
}
