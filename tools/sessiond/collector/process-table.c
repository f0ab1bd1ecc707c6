#include "tools/sessiond/collector/process-table.h"

#include <pthread.h>
#include <urcu/urcu-mb.h>
/* This needs the flavour first. */
#include <urcu/rculfhash.h>

#include "tools/common/listing.h"
#include "tools/sessiond/collector/tsan.h"

#define BUCKETS 256

/* The kernel reports a close before it drops the lock, so one look is not enough. */
#define SUSPICION_NS (500 * LTTCTF_NS_PER_MS)

struct entry {
	struct cds_lfht_node node;
	struct entry *next_removed;
	_Atomic uint64_t suspected_ns;
	char *name;
	struct process process;
};

void fleet_register_thread(void)
{
	urcu_mb_register_thread();
}

void fleet_unregister_thread(void)
{
	urcu_mb_unregister_thread();
}

void fleet_open(struct fleet *fleet, int rundir)
{
	fleet->rundir = rundir;
	fleet->processes =
		must_have(cds_lfht_new_flavor(BUCKETS, BUCKETS, BUCKETS, 0, &urcu_mb_flavor, NULL));
}

static void remove_entries(struct fleet *fleet, bool removes_all)
{
	struct entry *removed = NULL;
	struct cds_lfht_iter iterator;
	struct entry *entry;

	urcu_mb_read_lock();
	cds_lfht_for_each_entry(fleet->processes, &iterator, entry, node) {
		handoff_take(entry);
		if (removes_all || process_is_spent(&entry->process)) {
			/* The file goes first, or a scan meanwhile would add it again. */
			process_close(&entry->process);
			cds_lfht_del(fleet->processes, &entry->node);
			entry->next_removed = removed;
			removed = entry;
		}
	}
	urcu_mb_read_unlock();
	if (removed)
		urcu_mb_synchronize_rcu();
	handoff_take(fleet);
	while (removed) {
		entry = removed;
		removed = entry->next_removed;
		free(entry->name);
		free(entry);
	}
}

void fleet_remove_spent(struct fleet *fleet)
{
	remove_entries(fleet, false);
}

void fleet_close(struct fleet *fleet)
{
	remove_entries(fleet, true);
	cds_lfht_destroy(fleet->processes, NULL);
}

void fleet_walk(struct fleet *fleet, void (*visit)(struct process *process, void *context),
		void *context)
{
	struct cds_lfht_iter iterator;
	struct entry *entry;

	urcu_mb_read_lock();
	cds_lfht_for_each_entry(fleet->processes, &iterator, entry, node) {
		handoff_take(entry);
		visit(&entry->process, context);
	}
	urcu_mb_read_unlock();
}

bool fleet_suspects_end(struct process *process)
{
	struct entry *entry = caa_container_of(process, struct entry, process);
	uint64_t since = entry->suspected_ns;

	if (since && lttctf_monotonic_ns() - since > SUSPICION_NS)
		atomic_compare_exchange_strong(&entry->suspected_ns, &since, 0);
	return since;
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
	struct entry *entry = caa_container_of(node, struct entry, node);

	handoff_take(entry);
	return strcmp(entry->name, name) == 0;
}

static struct entry *add_entry(struct fleet *fleet, const char *name)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));

	entry->name = xstrdup(name);
	process_init(&entry->process, fleet->rundir, entry->name);
	cds_lfht_node_init(&entry->node);
	handoff_give(entry);
	cds_lfht_add(fleet->processes, hash_of(name), &entry->node);
	return entry;
}

void fleet_notice_file(struct fleet *fleet, const char *name, bool may_have_ended)
{
	/* Both threads notice files, and cds_lfht_add_unique() would not keep the order. */
	static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
	struct cds_lfht_iter iterator;
	struct cds_lfht_node *node;
	struct entry *entry;

	if (strncmp(name, LTTCTF_BUFFER_PREFIX, strlen(LTTCTF_BUFFER_PREFIX)) != 0)
		return;
	urcu_mb_read_lock();
	pthread_mutex_lock(&adding);
	cds_lfht_lookup(fleet->processes, hash_of(name), has_name, name, &iterator);
	node = cds_lfht_iter_get_node(&iterator);
	entry = node ? caa_container_of(node, struct entry, node) : add_entry(fleet, name);
	pthread_mutex_unlock(&adding);
	if (may_have_ended)
		entry->suspected_ns = lttctf_monotonic_ns();
	handoff_give(fleet);
	urcu_mb_read_unlock();
}

void fleet_scan(struct fleet *fleet)
{
	struct listing files = listing_open(fleet->rundir, ".");

	for (int i = 0; i < files.count; i++)
		fleet_notice_file(fleet, listing_name(&files, i), false);
	listing_close(&files);
}
