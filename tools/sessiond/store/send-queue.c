#include "tools/sessiond/store/send-queue.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/sessiond/source/fd.h"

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

void send_queue_hold(struct send_queue *queue, struct buffer bytes, uint64_t key)
{
	send_queue_add(queue, (struct buffer){ 0 }, 0);
	queue->last->held_bytes = bytes;
	queue->last->held_since_ns = lttctf_monotonic_ns();
	*(struct send_item **)map_get(&queue->held, key) = queue->last;
}

struct send_item *send_queue_find_held(const struct send_queue *queue, uint64_t key)
{
	struct send_item **item = map_find(&queue->held, key);

	return item ? *item : NULL;
}

void send_queue_release(struct send_queue *queue, uint64_t key)
{
	struct send_item *item = send_queue_find_held(queue, key);

	map_remove(&queue->held, map_find(&queue->held, key));
	item->bytes = item->held_bytes;
	item->held_bytes = (struct buffer){ 0 };
	queue->bytes += item->bytes.size;
}

static void drop_first(struct send_queue *queue)
{
	struct send_item *item = queue->first;

	queue->first = item->next;
	queue->first_sent = 0;
	queue->bytes -= item->bytes.size;
	queue->events -= item->events;
	free(item->bytes.data);
	free(item->held_bytes.data);
	free(item);
}

void send_queue_flush(struct send_queue *queue)
{
	while (queue->first && !queue->first->held_bytes.size && !queue->error) {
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
	map_free(&queue->held);
	fd_close(&queue->fd);
}
