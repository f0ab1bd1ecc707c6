#include "tools/sessiond/store/pipe-sender.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "liblttctf/shared/clock.h"

/* Snapshots and ended processes cannot wait, so they may queue this many times the soft limit. */
#define HARD_LIMIT_FACTOR 16
#define PIPE_SIZE (1 << 20)
#define LONGEST_HOLD_NS (LTTCTF_NS_PER_SECOND / 2)

void pipe_sender_open(struct pipe_sender *sender, int fd, uint64_t soft_limit)
{
	*sender = (struct pipe_sender){ .queue.fd = fd, .soft_limit = soft_limit };
	fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
	fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
	setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ PIPE_SIZE }, sizeof(int));
}

static struct frame_head *head_of(const struct buffer *frame)
{
	return (struct frame_head *)frame->data;
}

static void seal(const struct buffer *frame)
{
	frame_seal(head_of(frame), (const char *)(head_of(frame) + 1),
		   frame->size - sizeof(struct frame_head));
}

static void release(struct pipe_sender *sender, const struct send_item *item)
{
	seal(&item->held_bytes);
	send_queue_release(&sender->queue, head_of(&item->held_bytes)->trace);
}

static bool is_due(const struct pipe_sender *sender, const struct send_item *item)
{
	return item && item->held_bytes.size &&
	       (sender->queue.bytes >= item->held_bytes.size || pipe_sender_is_congested(sender) ||
		lttctf_monotonic_ns() - item->held_since_ns >= LONGEST_HOLD_NS);
}

static void flush(struct pipe_sender *sender)
{
	send_queue_flush(&sender->queue);
	while (is_due(sender, sender->queue.first)) {
		release(sender, sender->queue.first);
		send_queue_flush(&sender->queue);
	}
}

static int make_frame(struct pipe_sender *sender, struct buffer *frame, struct frame_head head,
		      const char *body, size_t size)
{
	if (sender->queue.fd < 0 || sender->queue.error)
		return -EPIPE;
	if (size && sender->queue.bytes > HARD_LIMIT_FACTOR * sender->soft_limit)
		return -ENOBUFS;
	head.serial = sender->serial++;
	buffer_reserve(frame, sizeof(head) + size);
	buffer_add(frame, &head, sizeof(head));
	buffer_add(frame, body, size);
	return 0;
}

int pipe_sender_send(struct pipe_sender *sender, struct frame_head head, const char *body,
		     size_t size, uint64_t events)
{
	struct buffer frame = { 0 };
	int result = make_frame(sender, &frame, head, body, size);
	const struct send_item *held;

	if (result < 0)
		return result;
	if (head.kind == FRAME_TRACE_END &&
	    (held = send_queue_find_held(&sender->queue, head.trace)))
		release(sender, held);
	seal(&frame);
	send_queue_add(&sender->queue, frame, events);
	flush(sender);
	return 0;
}

int pipe_sender_hold(struct pipe_sender *sender, struct frame_head head, const char *body,
		     size_t size)
{
	struct buffer frame = { 0 };
	int result = make_frame(sender, &frame, head, body, size);

	if (result == 0)
		send_queue_hold(&sender->queue, frame, head.trace);
	return result;
}

bool pipe_sender_extend_held(struct pipe_sender *sender, uint64_t trace, const char *bytes,
			     size_t size)
{
	struct send_item *held = send_queue_find_held(&sender->queue, trace);

	if (held)
		buffer_add(&held->held_bytes, bytes, size);
	return held;
}

void pipe_sender_poll(struct pipe_sender *sender, struct totals *totals)
{
	flush(sender);
	totals->unsent = sender->queue.events;
	if (sender->queue.error) {
		totals_lose_unsent(totals);
		send_queue_close(&sender->queue);
	}
}

void pipe_sender_pause(struct pipe_sender *sender, uint64_t time, uint64_t lost,
		       uint32_t rule_changes)
{
	struct frame_head head = {
		.kind = FRAME_PAUSE, .trace = time, .number = lost, .stream = rule_changes
	};

	/* Otherwise these would pile up for a reader that has stopped. */
	if (sender->queue.first && sender->paused_at == sender->serial)
		return;
	pipe_sender_send(sender, head, "", 0, 0);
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
