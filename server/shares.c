#include "server/shares.h"

#include "base/clock.h"

#define HOUR_SECONDS 3600.0

struct share {
	uint64_t client;
	uint64_t waiting;
	/* When its allowance, which holds an hour's worth and fills evenly, is whole again. */
	double whole_at;
};

/* Forgets idle clients on the way, and adds this one. NULL if there is no memory for that. */
static struct share *find_share(struct shares *shares, uint64_t client)
{
	double now = clock_now();

	for (size_t i = 0; i < shares->clients.count;) {
		struct share *share = &shares->clients.items[i];

		if (share->client == client)
			return share;
		if (share->waiting || share->whole_at > now)
			i++;
		else
			*share = shares->clients.items[--shares->clients.count];
	}

	struct share *added = array_extend(&shares->clients, 1);
	if (added)
		*added = (struct share){ client };
	shares->clients.failed = false;
	return added;
}

static void charge(struct work_meter *self, uint64_t client, double seconds)
{
	struct shares *shares = (struct shares *)self;
	LOCK_SCOPE(&shares->lock);
	struct share *share = find_share(shares, client);

	if (share)
		share->whole_at = fmax(share->whole_at, clock_now()) +
				  HOUR_SECONDS * seconds / (double)shares->options->hourly_work;
	metrics_add(shares->metrics, seconds, "relinfod_charged_work_seconds_total");
}

void shares_init(struct shares *shares, const struct options *options, struct metrics *metrics)
{
	*shares = (struct shares){ { charge }, options, metrics, PTHREAD_MUTEX_INITIALIZER };
	metrics_add(metrics, 0, "relinfod_requests_waiting");
	metrics_add(metrics, 0, "relinfod_charged_work_seconds_total");
	metrics_add(metrics, 0, "relinfod_slowed_requests_total");
}

void shares_fini(struct shares *shares)
{
	array_fini(&shares->clients);
}

enum admittance shares_enter(struct shares *shares, uint64_t client)
{
	LOCK_SCOPE(&shares->lock);
	struct share *share = find_share(shares, client);
	uint64_t vacant = shares->options->queue_length - shares->waiting;

	if (share && client_has_its_share(share->waiting, vacant))
		return OVER_SHARE;
	if (!share || !vacant)
		return QUEUE_FULL;
	share->waiting++;
	metrics_set(shares->metrics, (double)++shares->waiting, "relinfod_requests_waiting");
	return ADMITTED;
}

void shares_leave(struct shares *shares, uint64_t client)
{
	LOCK_SCOPE(&shares->lock);

	find_share(shares, client)->waiting--;
	metrics_set(shares->metrics, (double)--shares->waiting, "relinfod_requests_waiting");
}

double shares_overdraft(struct shares *shares, uint64_t client)
{
	LOCK_SCOPE(&shares->lock);
	const struct share *share = find_share(shares, client);

	return share ? fmax(0, share->whole_at - HOUR_SECONDS - clock_now()) : 0;
}
