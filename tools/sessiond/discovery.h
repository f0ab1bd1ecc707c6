/* Learns of processes' births and deaths from their buffer files, and tells the collector. */
#ifndef LTTCTF_SESSIOND_DISCOVERY_H
#define LTTCTF_SESSIOND_DISCOVERY_H

#include "tools/sessiond/collector.h"

struct discovery {
	struct collector *collector;
	int rundir;
	int inotify; /* -1 where the user's inotify instances have run out */
};

void discovery_start(struct discovery *discovery, struct collector *collector, int rundir,
		     const char *rundir_path);
void discovery_stop(struct discovery *discovery);

/* Call discovery_update() when `inotify` is readable, or after this long; -1 is for ever. */
int discovery_timeout_ms(const struct discovery *discovery);
void discovery_update(struct discovery *discovery);

/* Reads the directory itself, and so misses no file that exists now. */
void discovery_scan(struct discovery *discovery);

#endif
