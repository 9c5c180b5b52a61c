#include "server/http/connections.h"

#include <search.h>

struct client {
	uint64_t key; /* address_client() */
	uint64_t count;
};

/* A connection's state is its client, or else NULL for "too many in all", or this. */
static const char too_many_from_client;

static int compare_clients(const void *left, const void *right)
{
	uint64_t first = ((const struct client *)left)->key,
		 second = ((const struct client *)right)->key;

	return COMPARE(first, second);
}

static struct client *find_or_add(struct connections *connections, const struct client *wanted)
{
	struct client **found =
		(struct client **)tfind(wanted, &connections->clients, compare_clients);
	AUTO_FREE struct client *added = found ? NULL : malloc(sizeof *added);

	if (!added)
		return found ? *found : NULL;
	*added = *wanted;
	return tsearch(added, &connections->clients, compare_clients) ? TAKE(added) : NULL;
}

static void *enter(struct connections *connections, struct MHD_Connection *connection)
{
	struct client wanted = { address_client(connection_peer(connection)) };
	LOCK_SCOPE(&connections->lock);
	struct client *client = connections->count < connections->options->connections
					? find_or_add(connections, &wanted)
					: NULL;

	if (client && client->count < connections->options->client_connections) {
		client->count++;
		connections->count++;
		return client;
	}
	return client ? (void *)&too_many_from_client : NULL;
}

static void leave(struct connections *connections, struct client *client)
{
	LOCK_SCOPE(&connections->lock);

	connections->count--;
	if (--client->count)
		return;
	tdelete(client, &connections->clients, compare_clients);
	free(client);
}

void connections_notify(void *context, struct MHD_Connection *connection, void **state,
			enum MHD_ConnectionNotificationCode event)
{
	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		*state = enter(context, connection);
	else if (*state && *state != &too_many_from_client)
		leave(context, *state);
}

bool connections_admit(struct request *request, struct error *err)
{
	const void *state =
		MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;

	if (!state)
		return fail(err, ERR_BUSY,
			    "there are more connections than --max-connections allows");
	if (state != &too_many_from_client)
		return true;
	request->status = MHD_HTTP_TOO_MANY_REQUESTS;
	return fail(err, ERR_BUSY,
		    "your address has more connections than --max-client-connections allows");
}
