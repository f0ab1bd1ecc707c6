#include "tools/sessiond/collector/process-table.h"

#include <pthread.h>
#include <urcu/urcu-mb.h>
/* The RCU flavour must be included before this. */
#include <urcu/rculfhash.h>

#include "tools/common/listing.h"
#include "tools/sessiond/collector/tsan.h"
#include "tools/sessiond/source/file-makers.h"

#define BUCKETS 256

/* The kernel reports a close before it drops the file's lock, so we keep checking this long. */
#define RECHECK_NS (500 * LTTCTF_NS_PER_MS)

struct entry {
	struct cds_lfht_node node;
	struct entry *next_removed;
	_Atomic uint64_t closed_ns;
	char *name;
	struct process process;
};

void process_table_register_thread(void)
{
	urcu_mb_register_thread();
}

void process_table_unregister_thread(void)
{
	urcu_mb_unregister_thread();
}

void process_table_open(struct process_table *table, int rundir)
{
	table->rundir = rundir;
	table->makers = -1;
	table->hash =
		must_have(cds_lfht_new_flavor(BUCKETS, BUCKETS, BUCKETS, 0, &urcu_mb_flavor, NULL));
}

void process_table_watch_makers(struct process_table *table)
{
	table->makers = file_makers_open(table->rundir);
}

static void remove_entries(struct process_table *table, bool removes_all)
{
	struct entry *removed = NULL;
	struct cds_lfht_iter iterator;
	struct entry *entry;

	urcu_mb_read_lock();
	cds_lfht_for_each_entry(table->hash, &iterator, entry, node) {
		tsan_acquire(entry);
		if (removes_all || process_is_drained(&entry->process)) {
			/* Remove the file first, or a refresh could add it again. */
			process_close(&entry->process);
			cds_lfht_del(table->hash, &entry->node);
			entry->next_removed = removed;
			removed = entry;
		}
	}
	urcu_mb_read_unlock();
	if (removed)
		urcu_mb_synchronize_rcu();
	tsan_acquire(table);
	while (removed) {
		entry = removed;
		removed = entry->next_removed;
		free(entry->name);
		free(entry);
	}
}

void process_table_remove_drained(struct process_table *table)
{
	remove_entries(table, false);
}

void process_table_close(struct process_table *table)
{
	remove_entries(table, true);
	cds_lfht_destroy(table->hash, NULL);
	if (table->makers >= 0)
		close(table->makers);
}

void process_table_walk(struct process_table *table,
			void (*callback)(struct process *process, void *context), void *context)
{
	struct cds_lfht_iter iterator;
	struct entry *entry;

	urcu_mb_read_lock();
	cds_lfht_for_each_entry(table->hash, &iterator, entry, node) {
		tsan_acquire(entry);
		callback(&entry->process, context);
	}
	urcu_mb_read_unlock();
}

bool process_table_may_have_ended(struct process *process)
{
	struct entry *entry = caa_container_of(process, struct entry, process);
	uint64_t since = entry->closed_ns;

	if (since && lttctf_monotonic_ns() - since > RECHECK_NS)
		atomic_compare_exchange_strong(&entry->closed_ns, &since, 0);
	return since;
}

/*
 * The hash is the pid in the name. Entries with equal hashes are walked in the order of their
 * adding, so a process gets its trace directory's name before the program that it executes.
 */
static unsigned long hash_of(const char *name)
{
	return strtoul(name + strlen(LTTCTF_BUFFER_PREFIX), NULL, 10);
}

static int has_name(struct cds_lfht_node *node, const void *name)
{
	struct entry *entry = caa_container_of(node, struct entry, node);

	tsan_acquire(entry);
	return strcmp(entry->name, name) == 0;
}

static bool is_buffer_name(const char *name)
{
	return strncmp(name, LTTCTF_BUFFER_PREFIX, strlen(LTTCTF_BUFFER_PREFIX)) == 0;
}

static struct entry *find_entry(struct process_table *table, const char *name)
{
	struct cds_lfht_iter iterator;
	struct cds_lfht_node *node;

	cds_lfht_lookup(table->hash, hash_of(name), has_name, name, &iterator);
	node = cds_lfht_iter_get_node(&iterator);
	return node ? caa_container_of(node, struct entry, node) : NULL;
}

static struct entry *add_entry(struct process_table *table, const char *name, int pidfd)
{
	struct entry *entry = xcalloc(1, sizeof(*entry));

	entry->name = xstrdup(name);
	process_init(&entry->process, table->rundir, entry->name,
		     exit_watch_start((int32_t)hash_of(name), pidfd));
	cds_lfht_node_init(&entry->node);
	tsan_release(entry);
	cds_lfht_add(table->hash, hash_of(name), &entry->node);
	return entry;
}

static void add_with_maker(void *table, const char *name, int32_t pid, int pidfd)
{
	if (is_buffer_name(name) && hash_of(name) == (unsigned long)pid && !find_entry(table, name))
		add_entry(table, name, pidfd);
	else
		close(pidfd);
}

void process_table_add_file(struct process_table *table, const char *name, bool may_have_ended)
{
	/* Both threads add files, and cds_lfht_add_unique() would not keep the order. */
	static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
	struct entry *entry;

	if (!is_buffer_name(name))
		return;
	urcu_mb_read_lock();
	pthread_mutex_lock(&adding);
	entry = find_entry(table, name);
	if (!entry) {
		file_makers_read(table->makers, add_with_maker, table);
		entry = find_entry(table, name) ?: add_entry(table, name, -1);
	}
	pthread_mutex_unlock(&adding);
	if (may_have_ended)
		entry->closed_ns = lttctf_monotonic_ns();
	tsan_release(table);
	urcu_mb_read_unlock();
}

void process_table_refresh(struct process_table *table)
{
	struct listing files = listing_open(table->rundir, ".");

	for (int i = 0; i < files.count; i++)
		process_table_add_file(table, listing_name(&files, i), false);
	listing_close(&files);
}
