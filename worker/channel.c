#include "worker/channel.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/requester.h"
#include "base/text.h"

enum {
	HEAD_MAX = 64 << 10,
	BODY_MAX = 1 << 30,
	FD_LOST = -2, /* one was sent, and there was no room for it */
};

struct frame {
	uint32_t type, head_size, body_size;
};

union descriptor_control {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

void message_fini(struct message *message)
{
	buffer_fini(&message->head);
	buffer_fini(&message->body);
	fd_close(&message->fd);
}

bool message_head(const struct message *message, void *head, size_t size, struct error *err)
{
	if (message->head.size != size)
		return fail(err, ERR_CRASHED, "malformed message %u between server and worker",
			    message->type);
	memcpy(head, buffer_text(&message->head), size);
	return true;
}

bool message_error(const struct message *message, struct error *err)
{
	if (!message_head(message, err, sizeof *err, err))
		return false;
	err->message[sizeof err->message - 1] = 0;
	if (err->kind <= ERR_NONE || err->kind > ERR_CRASHED || err->kind == ERR_WOULD_BLOCK)
		err->kind = ERR_CRASHED;
	return false;
}

/* Decides what a transfer that moved no bytes means, and waits if it is worth another try. */
static bool wait_to_retry(struct channel *channel, ssize_t result, short events, struct error *err)
{
	if (result < 0 && (errno == ENOMEM || errno == ENOBUFS || errno == ETOOMANYREFS))
		return fail_errno(err, "cannot pass a message between server and worker");
	if (!result || (errno != EAGAIN && errno != EINTR)) {
		channel->closed = true;
		return fail(err, ERR_CRASHED, "the other process has gone");
	}
	return requester_check(err) &&
	       clock_poll(&(struct pollfd){ channel->fd, events },
			  requester_current() ? REQUESTER_CHECK_SECONDS : INFINITY,
			  channel->stop_fd, channel->deadline, err);
}

static void consume(struct msghdr *header, size_t count)
{
	for (; header->msg_iovlen && count >= header->msg_iov->iov_len;
	     header->msg_iov++, header->msg_iovlen--)
		count -= header->msg_iov->iov_len;
	if (header->msg_iovlen)
		*header->msg_iov = (struct iovec){ (char *)header->msg_iov->iov_base + count,
						   header->msg_iov->iov_len - count };
	header->msg_control = NULL;
	header->msg_controllen = 0;
}

static bool send_frame(struct channel *channel, uint32_t type, struct bytes head, struct bytes body,
		       int fd, struct error *err)
{
	struct frame frame = { type, (uint32_t)head.size, (uint32_t)body.size };
	struct iovec parts[] = { { &frame, sizeof frame },
				 { (void *)head.data, head.size },
				 { (void *)body.data, body.size } };
	struct msghdr header = { .msg_iov = parts, .msg_iovlen = COUNT_OF(parts) };
	union descriptor_control control = { .space = { 0 } };

	if (body.size > BODY_MAX)
		return fail(err, ERR_LIMIT, "the answer is larger than %s",
			    text_of_size(BODY_MAX).text);
	if (fd >= 0) {
		control.header = (struct cmsghdr){ CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS };
		memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
		header.msg_control = &control;
		header.msg_controllen = sizeof control;
	}
	while (header.msg_iovlen) {
		ssize_t sent = sendmsg(channel->fd, &header, MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent > 0)
			consume(&header, (size_t)sent);
		else if (!wait_to_retry(channel, sent, POLLOUT, err))
			return false;
	}
	return true;
}

bool channel_send(struct channel *channel, uint32_t type, struct bytes head, struct bytes body,
		  int fd, struct error *err)
{
	LOCK_SCOPE(&channel->lock);

	return send_frame(channel, type, head, body, fd, err);
}

bool channel_send_error(struct channel *channel, uint32_t type, const struct error *cause,
			struct bytes body, struct error *err)
{
	struct error clean = { .kind = cause->kind };

	TEXT_SET(clean.message, cause->message);
	return channel_send(channel, type, BYTES_OF(clean), body, -1, err);
}

/* Keeps the first descriptor that arrives in *fd. */
static bool receive_exactly(struct channel *channel, void *to, size_t size, int *fd,
			    struct error *err)
{
	for (size_t done = 0; done < size;) {
		union descriptor_control control = { .space = { 0 } };
		struct iovec part = { (char *)to + done, size - done };
		/* Room for one descriptor exactly: the kernel closes any more. */
		struct msghdr header = { .msg_iov = &part,
					 .msg_iovlen = 1,
					 .msg_control = &control,
					 .msg_controllen = *fd < 0 ? CMSG_LEN(sizeof *fd) : 0 };
		ssize_t got = recvmsg(channel->fd, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

		if (got <= 0) {
			if (!wait_to_retry(channel, got, POLLIN, err))
				return false;
			continue;
		}
		if (control.header.cmsg_type == SCM_RIGHTS &&
		    control.header.cmsg_len == CMSG_LEN(sizeof *fd))
			memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
		if (*fd < 0 && header.msg_flags & MSG_CTRUNC)
			*fd = FD_LOST;
		done += (size_t)got;
	}
	return true;
}

static bool receive_into(struct channel *channel, struct buffer *buffer, size_t size, int *fd,
			 struct error *err)
{
	void *room = size ? buffer_extend(buffer, size) : NULL;

	return buffer_check(buffer, err) && receive_exactly(channel, room, size, fd, err);
}

bool channel_receive(struct channel *channel, struct message *message, struct error *err)
{
	struct frame frame;

	message_fini(message);
	/* A worker that never stops talking never makes us wait. */
	if (clock_now() > channel->deadline)
		return fail(err, ERR_TIMED_OUT, "took longer than --max-job-time");
	if (!receive_exactly(channel, &frame, sizeof frame, &message->fd, err))
		return false;
	if (frame.head_size > HEAD_MAX || frame.body_size > BODY_MAX)
		return fail(err, ERR_CRASHED, "malformed message between server and worker");
	message->type = frame.type;
	return receive_into(channel, &message->head, frame.head_size, &message->fd, err) &&
	       receive_into(channel, &message->body, frame.body_size, &message->fd, err) &&
	       (message->fd != FD_LOST ||
		fail(err, ERR_SHORTAGE, "too many files are open: raise the limit, ulimit -n"));
}

bool channel_ask(struct channel *channel, uint32_t type, struct bytes head, struct bytes body,
		 struct message *answer, struct error *err)
{
	LOCK_SCOPE(&channel->lock);

	return send_frame(channel, type, head, body, -1, err) &&
	       channel_receive(channel, answer, err) &&
	       (answer->type == ANSWER || message_error(answer, err));
}
