#include "tools/sessiond/source/file-makers.h"

#include <fcntl.h>
#include <sys/fanotify.h>

#include "tools/sessiond/source/fd.h"

/* This empties a full queue. A guest could fill it faster than we read. */
#define MAX_READS 4096

int file_makers_open(int rundir)
{
	int makers = fanotify_init(
		FAN_REPORT_DFID_NAME | FAN_REPORT_PIDFD | FAN_NONBLOCK | FAN_CLOEXEC, O_RDONLY);

	if (makers >= 0 && fanotify_mark(makers, FAN_MARK_ADD, FAN_MOVED_TO, rundir, ".") < 0)
		fd_close(&makers);
	return makers;
}

/* An event is aligned only to four bytes, though its type asks for eight. */
typedef struct fanotify_event_metadata event_head __attribute__((aligned(4)));

static const void *find_part(const event_head *event, int type)
{
	for (size_t at = event->metadata_len; at < event->event_len;) {
		const struct fanotify_event_info_header *part =
			(const void *)((const char *)event + at);

		if (part->info_type == type)
			return part;
		at += part->len;
	}
	return NULL;
}

void file_makers_read(int makers,
		      void (*take)(void *context, const char *name, int32_t pid, int pidfd),
		      void *context)
{
	/* Each event opens a descriptor, so only a few are read at once. */
	_Alignas(uint64_t) char events[512];
	ssize_t size;

	for (int reads = 0;
	     makers >= 0 && reads < MAX_READS && (size = read(makers, events, sizeof(events))) > 0;
	     reads++) {
		for (ssize_t at = 0; at < size;) {
			const event_head *event = (const void *)(events + at);
			const struct fanotify_event_info_fid *place =
				find_part(event, FAN_EVENT_INFO_TYPE_DFID_NAME);
			const struct fanotify_event_info_pidfd *maker =
				find_part(event, FAN_EVENT_INFO_TYPE_PIDFD);
			const struct file_handle *directory =
				place ? (const void *)place->handle : NULL;

			if (maker)
				take(context,
				     directory ? (const char *)directory->f_handle +
							 directory->handle_bytes :
						 "",
				     event->pid, maker->pidfd);
			at += event->event_len;
		}
	}
}
