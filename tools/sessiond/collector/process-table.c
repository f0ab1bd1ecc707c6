#include "tools/sessiond/collector/process-table.h"

#include <pthread.h>
#include <sys/inotify.h>
#include <urcu/urcu-mb.h>
/* The RCU flavour must be included before this. */
#include <urcu/rculfhash.h>

#include "tools/common/listing.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/sessiond/collector/tsan.h"
#include "tools/sessiond/source/file-makers.h"
#include "tools/sessiond/source/ids.h"

#define BUCKETS 256

/* Each file is a mapping, of which a process can have some 65,000. */
#define MAX_FILES_OF_ALL_GUESTS 32768

#define FILE_EVENTS (IN_MOVED_TO | IN_CLOSE_WRITE | IN_EXCL_UNLINK)

/* The kernel reports a close before it drops the file's lock, so we keep checking this long. */
#define RECHECK_NS (500 * LTTCTF_NS_PER_MS)

struct entry {
	struct cds_lfht_node node;
	struct entry *next_removed;
	_Atomic uint64_t closed_ns;
	char *name;
	struct process process;
};

/* Both threads add files, and cds_lfht_add_unique() would not keep the order. */
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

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
	table->makers = table->inotify = table->own_watch = -1;
	table->hash =
		must_have(cds_lfht_new_flavor(BUCKETS, BUCKETS, BUCKETS, 0, &urcu_mb_flavor, NULL));
}

void process_table_watch_makers(struct process_table *table)
{
	table->makers = file_makers_open(table->rundir);
}

/* A deletion wakes the daemon, which then checks that its own files still exist. */
void process_table_watch(struct process_table *table, const char *rundir_path)
{
	table->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	table->own_watch = inotify_add_watch(table->inotify, rundir_path, FILE_EVENTS | IN_DELETE);
	if (table->own_watch < 0)
		fd_close(&table->inotify);
}

static void remove_entries(struct process_table *table, bool removes_all,
			   const struct guest *leaving)
{
	struct entry *removed = NULL;
	struct cds_lfht_iter iterator;
	struct entry *entry;

	urcu_mb_read_lock();
	cds_lfht_for_each_entry(table->hash, &iterator, entry, node) {
		struct guest *guest;

		tsan_acquire(entry);
		guest = entry->process.file.guest;
		if (removes_all || (leaving && guest == leaving) ||
		    process_is_drained(&entry->process)) {
			if (guest)
				guest->file_count--;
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
	remove_entries(table, false, NULL);
}

void process_table_close(struct process_table *table)
{
	remove_entries(table, true, NULL);
	FOR_EACH_GUEST(guest, table)
		guest_close(guest);
	fd_close(&table->inotify);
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

/* Where files are being added from. */
struct place {
	struct process_table *table;
	struct guest *guest; /* NULL for our own directory */
};

static bool has_room(const struct process_table *table, const struct guest *guest)
{
	size_t count = 0;

	FOR_EACH_GUEST(other, table)
		count += other->file_count;
	return guest->file_count < MAX_GUEST_FILES && count < MAX_FILES_OF_ALL_GUESTS;
}

/* Returns NULL if the file is not taken. `maker` is 0 unless the kernel has named it. */
static struct entry *add_entry(const struct place *place, const char *name, int32_t maker,
			       int pidfd)
{
	struct guest *guest = place->guest;
	struct entry *entry;

	if (guest && !has_room(place->table, guest)) {
		guest->has_too_many_files = true;
		fd_close(&pidfd);
		return NULL;
	}
	if (!maker)
		maker = guest ? ids_find_pid(guest, (int32_t)hash_of(name)) :
				(int32_t)hash_of(name);
	entry = xcalloc(1, sizeof(*entry));
	entry->name = xstrdup(name);
	process_init(&entry->process, place->table->rundir, entry->name,
		     exit_watch_start(maker, pidfd));
	entry->process.file.guest = guest;
	entry->process.file.maker = maker;
	if (guest)
		guest->file_count++;
	cds_lfht_node_init(&entry->node);
	tsan_release(entry);
	cds_lfht_add(place->table->hash, hash_of(name), &entry->node);
	return entry;
}

static void add_with_maker(void *context, const char *name, int32_t pid, int pidfd)
{
	const struct place *place = context;
	struct short_name of_guest;

	if (place->guest && is_buffer_name(name)) {
		of_guest = guest_file_name(place->guest, name);
		name = of_guest.text;
	}
	if (is_buffer_name(name) && (place->guest || hash_of(name) == (unsigned long)pid) &&
	    !find_entry(place->table, name))
		add_entry(place, name, pid, pidfd < 0 ? -1 : pidfd);
	else
		fd_close(&pidfd);
}

/* The caller has the lock for adding. */
static struct entry *find_or_add(struct place *place, const char *name)
{
	struct process_table *table = place->table;
	struct short_name of_guest;
	struct entry *entry;

	if (!place->guest && is_guest_record(name))
		table->has_guest_records = true;
	if (place->guest && is_buffer_name(name)) {
		of_guest = guest_file_name(place->guest, name);
		name = of_guest.text;
	}
	if (!is_buffer_name(name))
		return NULL;
	entry = find_entry(table, name);
	if (entry)
		return entry;
	file_makers_read(place->guest ? place->guest->makers : table->makers, add_with_maker,
			 place);
	return find_entry(table, name) ?: add_entry(place, name, 0, -1);
}

static void begin_adding(void)
{
	urcu_mb_read_lock();
	pthread_mutex_lock(&adding);
}

static void end_adding(struct process_table *table)
{
	pthread_mutex_unlock(&adding);
	tsan_release(table);
	urcu_mb_read_unlock();
}

static void add_file(struct place place, const char *name, bool may_have_ended)
{
	struct entry *entry = find_or_add(&place, name);

	if (entry && may_have_ended)
		entry->closed_ns = lttctf_monotonic_ns();
}

void process_table_add_file(struct process_table *table, const char *name, bool may_have_ended)
{
	begin_adding();
	add_file((struct place){ table, NULL }, name, may_have_ended);
	end_adding(table);
}

void process_table_add_guest_file(struct process_table *table, int watch, const char *name,
				  bool may_have_ended)
{
	begin_adding();
	FOR_EACH_GUEST(guest, table) {
		if (guest->watch == watch)
			add_file((struct place){ table, guest }, name, may_have_ended);
	}
	end_adding(table);
}

static void add_listed(const char *name, void *place)
{
	find_or_add(place, name);
}

static void add_files_of(struct process_table *table, struct guest *guest)
{
	if (!guest_rundir_list(guest->directory, add_listed, &(struct place){ table, guest }))
		guest->has_too_many_files = true;
}

void process_table_refresh(struct process_table *table)
{
	struct listing files = listing_open(table->rundir, ".");

	for (int i = 0; i < files.count; i++)
		process_table_add_file(table, listing_name(&files, i), false);
	listing_close(&files);
	begin_adding();
	FOR_EACH_GUEST(guest, table)
		add_files_of(table, guest);
	end_adding(table);
}

void process_table_add_guest(struct process_table *table, struct guest *guest)
{
	char *path = xformat("/proc/self/fd/%d", guest->directory);

	guest->makers = file_makers_open(guest->directory);
	begin_adding();
	for (bool is_taken = true; is_taken;) {
		guest->number++;
		is_taken = false;
		FOR_EACH_GUEST(other, table)
			is_taken |= other->number == guest->number;
	}
	guest->watch = inotify_add_watch(table->inotify, path, FILE_EVENTS);
	table->guests[table->guest_count++] = guest;
	add_files_of(table, guest);
	end_adding(table);
	free(path);
}

void process_table_remove_guest(struct process_table *table, struct guest *guest)
{
	size_t kept = 0;

	begin_adding();
	for (size_t i = 0; i < table->guest_count; i++) {
		if (table->guests[i] != guest)
			table->guests[kept++] = table->guests[i];
	}
	table->guest_count = kept;
	end_adding(table);
	inotify_rm_watch(table->inotify, guest->watch);
	remove_entries(table, false, guest);
}
