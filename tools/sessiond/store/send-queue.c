#include "tools/sessiond/store/send-queue.h"

#include <errno.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "tools/sessiond/source/fd.h"

struct parcel {
	struct parcel *next;
	struct buffer bytes;
	uint64_t events;
};

void outbox_add(struct outbox *outbox, struct buffer bytes, uint64_t events)
{
	struct parcel *parcel = xcalloc(1, sizeof(*parcel));

	*parcel = (struct parcel){ .bytes = bytes, .events = events };
	if (outbox->first) {
		outbox->last->next = parcel;
	} else {
		outbox->first = parcel;
		outbox->moved_ns = lttctf_monotonic_ns();
	}
	outbox->last = parcel;
	outbox->bytes += bytes.size;
	outbox->events += events;
}

static void drop_first(struct outbox *outbox)
{
	struct parcel *parcel = outbox->first;

	outbox->first = parcel->next;
	outbox->first_sent = 0;
	outbox->bytes -= parcel->bytes.size;
	outbox->events -= parcel->events;
	free(parcel->bytes.data);
	free(parcel);
}

void outbox_send(struct outbox *outbox)
{
	while (outbox->first && !outbox->error) {
		const struct buffer *bytes = &outbox->first->bytes;
		long sent = TEMP_FAILURE_RETRY(write(outbox->fd, bytes->data + outbox->first_sent,
						     bytes->size - outbox->first_sent));

		if (sent < 0) {
			outbox->error = errno == EAGAIN ? 0 : errno;
			return;
		}
		outbox->moved_ns = lttctf_monotonic_ns();
		outbox->first_sent += sent;
		if (outbox->first_sent == bytes->size)
			drop_first(outbox);
	}
}

void outbox_close(struct outbox *outbox)
{
	while (outbox->first)
		drop_first(outbox);
	fd_close(&outbox->fd);
}
