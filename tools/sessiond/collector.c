#include "tools/sessiond/collector.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <urcu/urcu-mb.h>
/* These need the flavour first. */
#include <urcu/rculfhash.h>
#include <urcu/wfcqueue.h>

#include "liblttctf/doorbell.h"
#include "tools/common/alloc.h"
#include "tools/sessiond/control-file.h"
#include "tools/sessiond/process.h"

/* How long the last events of a thread that has gone quiet stay in its ring. */
#define TICK_NS (100 * LTTCTF_NS_PER_MS)
#define BUCKETS 256

struct entry {
	struct cds_lfht_node node;
	struct entry *next_finished;
	atomic_bool may_have_ended;
	char *name;
	struct process process;
};

struct request {
	struct cds_wfcq_node node;
	bool stops_collector;
	sem_t done;
};

struct collector {
	pthread_t thread;
	int rundir;
	struct session_table *sessions;
	struct cds_lfht *processes;
	struct __cds_wfcq_head requests;
	struct cds_wfcq_tail requests_tail;
	struct drain_workspace workspace;
};

static void free_finished(struct entry *finished)
{
	if (finished)
		urcu_mb_synchronize_rcu();
	while (finished) {
		struct entry *entry = finished;

		finished = entry->next_finished;
		free(entry->name);
		free(entry);
	}
}

static void collect(struct collector *collector, enum collection what)
{
	const struct session_table *sessions;
	struct entry *finished = NULL;
	struct cds_lfht_iter iterator;
	struct entry *entry;

	urcu_mb_read_lock();
	sessions = rcu_dereference(collector->sessions);
	cds_lfht_for_each_entry(collector->processes, &iterator, entry, node) {
		/* Every tick looks too: the kernel reports a close before it drops the lock. */
		bool look_for_end = atomic_exchange(&entry->may_have_ended, false) ||
				    what != COLLECT_FULL_SUB_BUFFERS;

		if (process_collect(&entry->process, sessions, &collector->workspace, what,
				    look_for_end)) {
			cds_lfht_del(collector->processes, &entry->node);
			entry->next_finished = finished;
			finished = entry;
		}
	}
	urcu_mb_read_unlock();
	free_finished(finished);
}

/* Returns false when the collector is to stop. */
static bool serve_requests(struct collector *collector)
{
	struct cds_wfcq_node *node;

	while ((node = __cds_wfcq_dequeue_blocking(&collector->requests,
						   &collector->requests_tail))) {
		struct request *request = caa_container_of(node, struct request, node);
		bool stops = request->stops_collector;

		collect(collector, COLLECT_AND_FINISH);
		sem_post(&request->done);
		if (stops)
			return false;
	}
	return true;
}

static void *run(void *argument)
{
	struct collector *collector = argument;
	struct lttctf_doorbell *doorbell = collector->workspace.doorbell;
	uint64_t next_tick = lttctf_monotonic_ns() + TICK_NS;

	urcu_mb_register_thread();
	for (;;) {
		/* Read before looking for work. Pairs with lttctf_doorbell_ring(). */
		uint32_t heard = atomic_load(&doorbell->rings);
		uint64_t now = lttctf_monotonic_ns();
		bool ticks = now >= next_tick;

		if (!serve_requests(collector))
			break;
		if (ticks)
			next_tick = now + TICK_NS;
		collect(collector, ticks ? COLLECT_EVERYTHING : COLLECT_FULL_SUB_BUFFERS);
		doorbell_wait(doorbell, heard, next_tick - now);
	}
	urcu_mb_unregister_thread();
	return NULL;
}

static void destroy(struct collector *collector)
{
	cds_lfht_destroy(collector->processes, NULL);
	urcu_mb_unregister_thread();
	free(collector->sessions);
	free(collector);
}

struct collector *collector_start(int rundir, struct lttctf_doorbell *doorbell)
{
	struct collector *collector = must_have(aligned_alloc(64, sizeof(*collector)));
	int error;

	urcu_mb_register_thread();
	collector->rundir = rundir;
	collector->workspace.doorbell = doorbell;
	collector->sessions = xcalloc(1, sizeof(*collector->sessions));
	collector->processes =
		must_have(cds_lfht_new_flavor(BUCKETS, BUCKETS, BUCKETS, 0, &urcu_mb_flavor, NULL));
	__cds_wfcq_init(&collector->requests, &collector->requests_tail);
	error = pthread_create(&collector->thread, NULL, run, collector);
	if (!error)
		return collector;
	destroy(collector);
	errno = error;
	return NULL;
}

static void make_request(struct collector *collector, bool stops_collector)
{
	struct request request = { .stops_collector = stops_collector };

	cds_wfcq_node_init(&request.node);
	sem_init(&request.done, 0, 0);
	cds_wfcq_enqueue(&collector->requests, &collector->requests_tail, &request.node);
	lttctf_doorbell_ring(collector->workspace.doorbell);
	TEMP_FAILURE_RETRY(sem_wait(&request.done));
	sem_destroy(&request.done);
}

void collector_finish_all(struct collector *collector)
{
	make_request(collector, false);
}

void collector_stop(struct collector *collector)
{
	make_request(collector, true);
	pthread_join(collector->thread, NULL);
	destroy(collector);
}

void collector_set_sessions(struct collector *collector, const struct session_table *table)
{
	struct session_table *copy = xcalloc(1, sizeof(*copy));
	struct session_table *previous = collector->sessions;

	*copy = *table;
	rcu_assign_pointer(collector->sessions, copy);
	urcu_mb_synchronize_rcu();
	free(previous);
}

/*
 * The pid in the name. Entries of equal hash are walked in the order that they were added, so an
 * image takes its directory's name before the one that it executes.
 */
static unsigned long hash_of(const char *name)
{
	return strtoul(name + strlen(LTTCTF_BUFFER_PREFIX), NULL, 10);
}

static int has_name(struct cds_lfht_node *node, const void *name)
{
	return strcmp(caa_container_of(node, struct entry, node)->name, name) == 0;
}

static struct entry *add_entry(struct collector *collector, const char *name)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));

	entry->name = xstrdup(name);
	process_init(&entry->process, collector->rundir, entry->name);
	cds_lfht_node_init(&entry->node);
	cds_lfht_add(collector->processes, hash_of(name), &entry->node);
	return entry;
}

void collector_notice_file(struct collector *collector, const char *name, bool may_have_ended)
{
	struct cds_lfht_iter iterator;
	struct cds_lfht_node *node;
	struct entry *entry;

	urcu_mb_read_lock();
	cds_lfht_lookup(collector->processes, hash_of(name), has_name, name, &iterator);
	node = cds_lfht_iter_get_node(&iterator);
	entry = node ? caa_container_of(node, struct entry, node) : add_entry(collector, name);
	if (may_have_ended)
		entry->may_have_ended = true;
	urcu_mb_read_unlock();
	lttctf_doorbell_ring(collector->workspace.doorbell);
}
