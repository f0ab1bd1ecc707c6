#include "tools/sessiond/discovery.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define POLLING_INTERVAL_MS 10

static bool is_buffer_name(const char *name)
{
	return strncmp(name, LTTCTF_BUFFER_PREFIX, strlen(LTTCTF_BUFFER_PREFIX)) == 0;
}

void discovery_start(struct discovery *discovery, struct collector *collector, int rundir,
		     const char *rundir_path)
{
	*discovery =
		(struct discovery){ collector, rundir, inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	if (discovery->inotify >= 0 &&
	    inotify_add_watch(discovery->inotify, rundir_path,
			      IN_MOVED_TO | IN_CLOSE_WRITE | IN_EXCL_UNLINK) < 0)
		discovery_stop(discovery);
}

void discovery_stop(struct discovery *discovery)
{
	if (discovery->inotify >= 0)
		close(discovery->inotify);
	discovery->inotify = -1;
}

int discovery_timeout_ms(const struct discovery *discovery)
{
	return discovery->inotify < 0 ? POLLING_INTERVAL_MS : -1;
}

void discovery_scan(struct discovery *discovery)
{
	struct dirent **entries;
	int count = scandirat(discovery->rundir, ".", &entries, NULL, NULL);

	for (int i = 0; i < count; i++) {
		if (is_buffer_name(entries[i]->d_name))
			collector_notice_file(discovery->collector, entries[i]->d_name, false);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

void discovery_update(struct discovery *discovery)
{
	_Alignas(struct inotify_event) char events[8192];
	ssize_t size;

	if (discovery->inotify < 0) {
		discovery_scan(discovery);
		return;
	}
	size = read(discovery->inotify, events, sizeof(events));
	for (ssize_t offset = 0; offset < size;) {
		const struct inotify_event *event = (const void *)(events + offset);

		if (event->mask & IN_Q_OVERFLOW)
			discovery_scan(discovery);
		else if (event->len && is_buffer_name(event->name))
			collector_notice_file(discovery->collector, event->name,
					      event->mask & IN_CLOSE_WRITE);
		offset += (ssize_t)(sizeof(*event) + event->len);
	}
}
