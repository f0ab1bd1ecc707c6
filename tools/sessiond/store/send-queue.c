#include "tools/sessiond/store/send-queue.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/sessiond/source/fd.h"

struct send_item {
	struct send_item *next;
	struct buffer bytes;
	uint64_t events;
};

void send_queue_add(struct send_queue *queue, struct buffer bytes, uint64_t events)
{
	struct send_item *item = xcalloc(1, sizeof(*item));

	*item = (struct send_item){ .bytes = bytes, .events = events };
	if (queue->first) {
		queue->last->next = item;
	} else {
		queue->first = item;
		queue->last_progress_ns = lttctf_monotonic_ns();
	}
	queue->last = item;
	queue->bytes += bytes.size;
	queue->events += events;
}

static void drop_first(struct send_queue *queue)
{
	struct send_item *item = queue->first;

	queue->first = item->next;
	queue->first_sent = 0;
	queue->bytes -= item->bytes.size;
	queue->events -= item->events;
	free(item->bytes.data);
	free(item);
}

void send_queue_flush(struct send_queue *queue)
{
	while (queue->first && !queue->error) {
		const struct buffer *bytes = &queue->first->bytes;
		long sent = TEMP_FAILURE_RETRY(write(queue->fd, bytes->data + queue->first_sent,
						     bytes->size - queue->first_sent));

		if (sent < 0) {
			queue->error = errno == EAGAIN ? 0 : errno;
			return;
		}
		queue->last_progress_ns = lttctf_monotonic_ns();
		queue->bytes_sent += sent;
		queue->first_sent += sent;
		if (queue->first_sent == bytes->size)
			drop_first(queue);
	}
}

void send_queue_close(struct send_queue *queue)
{
	while (queue->first)
		drop_first(queue);
	fd_close(&queue->fd);
}
