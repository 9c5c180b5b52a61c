/* Messages over the socket between the server and one worker. */
#pragma once

#include "worker/protocol.h"

struct channel {
	int fd;
	int stop_fd;          /* once readable, waiting ends in ERR_BUSY; or -1 */
	double deadline;      /* by clock_now(); after it, waiting ends in ERR_TIMED_OUT */
	bool closed;          /* the other end has gone, which is ERR_CRASHED */
	pthread_mutex_t lock; /* lets several threads send and ask */
};

struct message {
	uint32_t type; /* enum message_type, or one of the job's own */
	struct buffer head, body;
	int fd; /* owned; or -1 */
};

#define MESSAGE_NONE ((struct message){ .fd = -1 })

void message_fini(struct message *message);

/* Copies out the head, which must have exactly this size. */
MUST_CHECK bool message_head(const struct message *message, void *head, size_t size,
			     struct error *err);

/* Fills `err` from a JOB_FAILED or ANSWER_FAILED, and is false. */
bool message_error(const struct message *message, struct error *err);

/* `fd`, unless it is -1, is sent along and stays the caller's. */
MUST_CHECK bool channel_send(struct channel *channel, uint32_t type, struct bytes head,
			     struct bytes body, int fd, struct error *err);

/* Sends `cause` as the head. */
MUST_CHECK bool channel_send_error(struct channel *channel, uint32_t type,
				   const struct error *cause, struct bytes body, struct error *err);

/* Replaces the contents of `message`. */
MUST_CHECK bool channel_receive(struct channel *channel, struct message *message,
				struct error *err);

/* Sends a question and receives its ANSWER. */
MUST_CHECK bool channel_ask(struct channel *channel, uint32_t type, struct bytes head,
			    struct bytes body, struct message *answer, struct error *err);
