#include "tools/sessiond/control/discovery.h"

#include <sys/inotify.h>
#include <unistd.h>

#define POLLING_INTERVAL_MS 20

void discovery_start(struct discovery *discovery, struct process_table *processes,
		     const char *rundir_path)
{
	*discovery = (struct discovery){ processes, inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	/* A deletion wakes the daemon, which then checks that its own files still exist. */
	if (discovery->inotify >= 0 &&
	    inotify_add_watch(discovery->inotify, rundir_path,
			      IN_MOVED_TO | IN_CLOSE_WRITE | IN_DELETE | IN_EXCL_UNLINK) < 0)
		fd_close(&discovery->inotify);
}

int discovery_timeout_ms(const struct discovery *discovery)
{
	return discovery->inotify < 0 ? POLLING_INTERVAL_MS : -1;
}

bool discovery_update(struct discovery *discovery)
{
	_Alignas(struct inotify_event) char events[8192];
	bool has_changes = false;
	ssize_t size;

	if (discovery->inotify < 0) {
		process_table_refresh(discovery->processes);
		return true;
	}
	size = read(discovery->inotify, events, sizeof(events));
	for (ssize_t offset = 0; offset < size;) {
		const struct inotify_event *event = (const void *)(events + offset);

		if (event->mask & IN_Q_OVERFLOW)
			process_table_refresh(discovery->processes);
		else if (event->len && !(event->mask & IN_DELETE))
			process_table_add_file(discovery->processes, event->name,
					       event->mask & IN_CLOSE_WRITE);
		has_changes |= !(event->mask & IN_DELETE);
		offset += (ssize_t)(sizeof(*event) + event->len);
	}
	return has_changes;
}
