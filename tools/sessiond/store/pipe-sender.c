#include "tools/sessiond/store/pipe-sender.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "liblttctf/shared/clock.h"

/* Snapshots and ended processes cannot wait, so they may queue this many times the soft limit. */
#define HARD_LIMIT_FACTOR 16
#define PIPE_SIZE (1 << 20)

void pipe_sender_open(struct pipe_sender *sender, int fd, uint64_t soft_limit)
{
	*sender = (struct pipe_sender){ .queue.fd = fd, .soft_limit = soft_limit };
	fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
	fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}

int pipe_sender_send(struct pipe_sender *sender, struct frame_head head, const char *body,
		     size_t size, uint64_t events)
{
	struct buffer bytes = { 0 };

	if (sender->queue.fd < 0 || sender->queue.error)
		return -EPIPE;
	if (size && sender->queue.bytes > HARD_LIMIT_FACTOR * sender->soft_limit)
		return -ENOBUFS;
	head.serial = sender->serial++;
	frame_seal(&head, body, size);
	buffer_reserve(&bytes, sizeof(head) + size);
	buffer_add(&bytes, &head, sizeof(head));
	buffer_add(&bytes, body, size);
	send_queue_add(&sender->queue, bytes, events);
	send_queue_flush(&sender->queue);
	return 0;
}

void pipe_sender_poll(struct pipe_sender *sender, struct totals *totals)
{
	send_queue_flush(&sender->queue);
	totals->unsent = sender->queue.events;
	if (sender->queue.error) {
		totals_lose_unsent(totals);
		send_queue_close(&sender->queue);
	}
}

void pipe_sender_pause(struct pipe_sender *sender, uint64_t lost)
{
	if (sender->paused_at == sender->serial)
		return;
	pipe_sender_send(sender, (struct frame_head){ .kind = FRAME_PAUSE, .number = lost }, "", 0,
			 0);
	sender->paused_at = sender->serial;
}

uint64_t pipe_sender_bytes_read(const struct pipe_sender *sender)
{
	int in_pipe;

	return sender->queue.bytes_sent -
	       (ioctl(sender->queue.fd, FIONREAD, &in_pipe) == 0 ? in_pipe : 0);
}

bool pipe_sender_has_unread_bytes(const struct pipe_sender *sender)
{
	return sender->queue.first || pipe_sender_bytes_read(sender) != sender->queue.bytes_sent;
}

uint64_t pipe_sender_stalled_ns(const struct pipe_sender *sender)
{
	return sender->queue.first ? lttctf_monotonic_ns() - sender->queue.last_progress_ns + 1 : 0;
}
