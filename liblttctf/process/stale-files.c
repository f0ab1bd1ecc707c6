#include "liblttctf/process/stale-files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/sys.h"

/* Most starts check only a few files, so that many live processes do not slow a start down. */
#define USUAL_PROBES 8
#define STARTS_PER_FULL_SCAN 64

/* A younger draft may be about to get its lock. */
#define STALE_DRAFT_SECONDS 60

static bool has_prefix(const char *name, const char *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool is_stale_draft(int fd)
{
	time_t now = (time_t)(lttctf_clock_ns(CLOCK_REALTIME) / LTTCTF_NS_PER_SECOND);
	struct stat status;

	return lttctf_sys(SYS_fstat, fd, &status) == 0 &&
	       now - status.st_mtime > STALE_DRAFT_SECONDS;
}

static bool holds_no_events(int fd)
{
	struct lttctf_buffer_header header;

	if (lttctf_sys(SYS_pread64, fd, &header, sizeof(header), 0) != sizeof(header) ||
	    header.version != LTTCTF_LAYOUT_VERSION || header.ring_count)
		return false;
	for (int session = 0; session < LTTCTF_MAX_SESSIONS; session++) {
		if (header.lost_without_ring[session] !=
		    header.lost_without_ring_accounted[session])
			return false;
	}
	return true;
}

static void remove_if_abandoned(int rundir, const char *name, bool (*is_stale)(int fd))
{
	int fd = (int)lttctf_sys(SYS_openat, rundir, name,
				 O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return;
	/* Check first so as not to lock a young draft, and again under the lock to be sure. */
	if (is_stale(fd) && lttctf_sys(SYS_flock, fd, LOCK_EX | LOCK_NB) == 0 && is_stale(fd))
		lttctf_sys(SYS_unlinkat, rundir, name, 0);
	lttctf_sys(SYS_close, fd);
}

void lttctf_remove_stale_files(int rundir)
{
	int probes = lttctf_random() % STARTS_PER_FULL_SCAN ? USUAL_PROBES : INT_MAX;
	_Alignas(struct dirent64) char entries[1024];
	long size;

	while (probes > 0 &&
	       (size = lttctf_sys(SYS_getdents64, rundir, entries, sizeof(entries))) > 0) {
		for (long offset = 0; offset < size && probes > 0;) {
			const struct dirent64 *entry = (const void *)(entries + offset);

			offset += entry->d_reclen;
			if (has_prefix(entry->d_name, LTTCTF_BUFFER_PREFIX))
				remove_if_abandoned(rundir, entry->d_name, holds_no_events);
			else if (has_prefix(entry->d_name, LTTCTF_DRAFT_PREFIX))
				remove_if_abandoned(rundir, entry->d_name, is_stale_draft);
			else
				continue;
			probes--;
		}
	}
}
