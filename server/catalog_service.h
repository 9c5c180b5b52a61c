/* Answers a worker's remote_catalog during one job: finds the files that it asks for. */
#pragma once

#include "server/server.h"
#include "server/workers/channel.h"

struct catalog_service {
	struct server *server;
	/*
	 * Whether to refuse a file that needs a wait for the scan or for upstream, so that the wait
	 * holds no worker. The job must then be run again for as long as catalog_service_await()
	 * says.
	 */
	bool defers;
	ARRAY(struct deferred) deferred;
};

void catalog_service_fini(struct catalog_service *service);

/* A job's on_message, whose context is the service. */
MUST_CHECK bool catalog_service_answer(void *service, struct channel *channel,
				       struct message *message, struct error *err);

/* Waits for the files that the last run was refused. Returns whether there were any. */
bool catalog_service_await(struct catalog_service *service);
