#include "tools/sessiond/control/discovery.h"

#include <sys/inotify.h>
#include <unistd.h>

#define POLLING_INTERVAL_MS 20

int discovery_timeout_ms(const struct process_table *processes)
{
	return processes->inotify < 0 ? POLLING_INTERVAL_MS : -1;
}

bool discovery_update(struct process_table *processes)
{
	_Alignas(struct inotify_event) char events[8192];
	bool has_changes = false;
	ssize_t size;

	if (processes->inotify < 0) {
		process_table_refresh(processes);
		return true;
	}
	size = read(processes->inotify, events, sizeof(events));
	for (ssize_t offset = 0; offset < size;) {
		const struct inotify_event *event = (const void *)(events + offset);

		if (event->mask & IN_Q_OVERFLOW)
			process_table_refresh(processes);
		else if (event->len && event->wd != processes->own_watch)
			process_table_add_guest_file(processes, event->wd, event->name,
						     event->mask & IN_CLOSE_WRITE);
		else if (event->len && !(event->mask & IN_DELETE))
			process_table_add_file(processes, event->name,
					       event->mask & IN_CLOSE_WRITE);
		has_changes |= !(event->mask & IN_DELETE);
		offset += (ssize_t)(sizeof(*event) + event->len);
	}
	return has_changes;
}
