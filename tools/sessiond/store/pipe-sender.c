#include "tools/sessiond/store/pipe-sender.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "liblttctf/shared/clock.h"

/* Snapshots and ended processes do not wait for room, so they may fill the outbox this much more.
 */
#define OVERDRAFT_FACTOR 16
#define PIPE_SIZE (1 << 20)

void link_open(struct link *link, int fd, uint64_t comfortable_bytes)
{
	*link = (struct link){ .outbox.fd = fd, .comfortable_bytes = comfortable_bytes };
	fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
	fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}

int link_send(struct link *link, struct frame_head head, const char *body, size_t size,
	      uint64_t events)
{
	struct buffer bytes = { 0 };

	if (link->outbox.fd < 0 || link->outbox.error)
		return -EPIPE;
	if (size && link->outbox.bytes > OVERDRAFT_FACTOR * link->comfortable_bytes)
		return -ENOBUFS;
	head.serial = link->serial++;
	frame_seal(&head, body, size);
	buffer_reserve(&bytes, sizeof(head) + size);
	buffer_add(&bytes, &head, sizeof(head));
	buffer_add(&bytes, body, size);
	outbox_add(&link->outbox, bytes, events);
	outbox_send(&link->outbox);
	return 0;
}

void link_tend(struct link *link, struct totals *totals)
{
	outbox_send(&link->outbox);
	totals->unsent = link->outbox.events;
	if (link->outbox.error) {
		totals_lose_unsent(totals);
		outbox_close(&link->outbox);
	}
}

void link_pause(struct link *link, uint64_t lost)
{
	if (link->paused_at == link->serial)
		return;
	link_send(link, (struct frame_head){ .kind = FRAME_PAUSE, .number = lost }, "", 0, 0);
	link->paused_at = link->serial;
}

bool link_has_unread_bytes(const struct link *link)
{
	int count;

	return ioctl(link->outbox.fd, FIONREAD, &count) == 0 && count > 0;
}

uint64_t link_stalled_ns(const struct link *link)
{
	return link->outbox.first ? lttctf_monotonic_ns() - link->outbox.moved_ns + 1 : 0;
}
