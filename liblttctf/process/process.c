#include "liblttctf/process/process.h"

#include <errno.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "liblttctf/buffer/descriptor-table.h"
#include "liblttctf/process/shim-hooks.h"
#include "liblttctf/process/stale-files.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/common-clock.h"
#include "liblttctf/shared/lineage.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/sys.h"

/* There are two, so that one store moves a child from the inherited file to its own. */
static struct lttctf_file files[2];
static atomic_bool started;
static bool has_common_clock;
static uint32_t refused_control_version;
/* A child must not put its file in a directory that has since replaced this: no daemon reads it. */
static struct stat first_rundir;
/* A child inherits this, so it never reuses an epoch that an inherited thread state has. */
static uint64_t last_epoch;
/* The last file of a stopped runtime. Its addresses hold scratch memory, for writes under way. */
static struct lttctf_file released;

struct lttctf_process lttctf_process = { .file = &files[0],
					 .idle_generation = LTTCTF_FIRST_GENERATION };

static bool is_usable_control(int fd)
{
	struct lttctf_control_header header;
	struct stat status;

	if (lttctf_sys(SYS_pread64, fd, &header, sizeof(header),
		       offsetof(struct lttctf_control, header)) != sizeof(header) ||
	    header.magic != LTTCTF_CONTROL_MAGIC)
		return false;
	if (header.version != LTTCTF_LAYOUT_VERSION) {
		refused_control_version = header.version;
		return false;
	}
	return lttctf_sys(SYS_fstat, fd, &status) == 0 &&
	       status.st_size >= (off_t)sizeof(struct lttctf_control);
}

/* Maps it anywhere, or over `place`, whose doorbell a thread may be ringing. */
static int map_control(int rundir, struct lttctf_control *place)
{
	int fd = lttctf_rundir_open_control(rundir);
	long address = -EPROTO;

	if (fd < 0)
		return fd;
	/* The lock lasts with the mapping. See is_in_use() in the daemon's guests.c. */
	if (place)
		lttctf_sys(SYS_flock, fd, LOCK_SH | LOCK_NB);
	if (is_usable_control(fd))
		address = lttctf_sys(SYS_mmap, place, sizeof(*place), PROT_READ | PROT_WRITE,
				     MAP_SHARED | (place ? MAP_FIXED : 0), fd, 0);
	lttctf_sys(SYS_close, fd);
	if (address < 0)
		return (int)address;
	lttctf_sys(SYS_mprotect, address + LTTCTF_WINDOW, sizeof(*place) - LTTCTF_WINDOW,
		   PROT_READ);
	lttctf_process.control = (struct lttctf_control *)address;
	return 0;
}

static bool move_mapping(void *from, size_t size, void *to)
{
	return lttctf_sys(SYS_mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) >= 0;
}

static struct lttctf_owner own_identity(void)
{
	return (struct lttctf_owner){
		.pid = (int32_t)lttctf_sys(SYS_getpid),
		.parent_pid = (int32_t)lttctf_sys(SYS_getppid),
	};
}

struct lttctf_owner lttctf_process_add_child(void)
{
	struct lttctf_buffer_header *header = lttctf_process.file->header;
	struct lttctf_owner child = own_identity();

	if (header)
		child.process_key = atomic_fetch_add(&header->last_child_key, 1) + 1;
	return child;
}

void lttctf_process_align_clock(void)
{
	const struct lttctf_control *control = lttctf_process.control;

	has_common_clock = control && lttctf_use_common_clock(&control->header.clock_origin);
}

static bool move_to_own_file(int rundir, bool is_forked, bool old_in_use)
{
	struct lttctf_process *process = &lttctf_process;
	struct lttctf_file *old = process->file;
	struct lttctf_file *own = &files[old == &files[0]];
	struct lttctf_owner identity = own_identity();
	/* The process lock guards them, which spares the stack. */
	static struct lttctf_buffer_header header;
	static int32_t ancestors[LTTCTF_MAX_SESSIONS];

	header = (struct lttctf_buffer_header){
		.control_refused = refused_control_version,
		.pid = identity.pid,
		.parent_pid = identity.parent_pid,
		.birth_ns = lttctf_monotonic_ns(),
		.flags = (&lttctf_shim_hooks ? LTTCTF_BUFFER_HAS_SHIM : 0) |
			 (is_forked ? LTTCTF_BUFFER_FORKED : 0) |
			 (process->is_attached ? LTTCTF_BUFFER_ATTACHED : 0) |
			 (process->stays_attached ? LTTCTF_BUFFER_STAYS_ATTACHED : 0) |
			 (has_common_clock ? LTTCTF_BUFFER_HAS_COMMON_CLOCK : 0),
	};

	if (process->control)
		header.flags |= (uint64_t)LTTCTF_BUFFER_FIRST_DESCENDANT *
				lttctf_rules_ancestors(process->control, ancestors);
	memcpy(header.program, process->settings.program, sizeof(header.program));
	if (!lttctf_file_create(own, rundir, process->settings.rundir, &header))
		return false;
	if (!lttctf_descriptor_table_copy(old, own) || !lttctf_file_publish(own, rundir)) {
		lttctf_file_remove_draft(own, rundir);
		return false;
	}
	/* A thread may yet count a loss at the last header's address, so that is never given up. */
	if (released.header && move_mapping(own->header, sizeof(header), released.header))
		own->header = released.header;
	released.header = NULL;
	process->identity = identity;
	lttctf_lineage_add(identity.pid);
	process->file = own;
	lttctf_file_close(old, old_in_use);
	return true;
}

/* Not inlined, so that only the start of a program needs its stack. */
static __attribute__((noinline)) void start(void)
{
	struct lttctf_process *process = &lttctf_process;
	int rundir;

	lttctf_settings_load(&process->settings);
	rundir = lttctf_rundir_open(process->settings.rundir);
	if (rundir < 0)
		return;
	lttctf_sys(SYS_fstat, rundir, &first_rundir);
	map_control(rundir, NULL);
	lttctf_process_align_clock();
	if (process->control && lttctf_rules_track_descendants(process->control))
		lttctf_lineage_add_ancestors(lttctf_getenv(LTTCTF_ANCESTORS_VARIABLE));
	/* A daemon that has sessions removes stale files itself. */
	if (!process->control || !lttctf_rules_has_sessions(process->control))
		lttctf_remove_stale_files(rundir);
	if (process->control || refused_control_version)
		move_to_own_file(rundir, false, false);
	lttctf_sys(SYS_close, rundir);
}

int lttctf_process_open_rundir(void)
{
	return lttctf_rundir_reopen(lttctf_process.settings.rundir, &first_rundir);
}

bool lttctf_process_change_rundir(const char *path, int rundir)
{
	if (!lttctf_process.control || lttctf_process.is_stopped ||
	    map_control(rundir, lttctf_process.control) < 0)
		return false;
	memcpy(lttctf_process.settings.rundir, path, strlen(path) + 1);
	lttctf_sys(SYS_fstat, rundir, &first_rundir);
	return true;
}

static void separate_from_parent(void)
{
	struct lttctf_process *process = &lttctf_process;
	bool interrupted_write = lttctf_threads_drop_inherited();
	int rundir = lttctf_process_open_rundir();

	lttctf_process_align_clock();
	if (rundir < 0 || !move_to_own_file(rundir, true, interrupted_write)) {
		lttctf_file_drop_ring_table(process->file, interrupted_write);
		process->identity = lttctf_process_add_child();
	}
	if (rundir >= 0)
		lttctf_sys(SYS_close, rundir);
}

static bool is_running(void)
{
	return lttctf_process.control && !lttctf_process.is_stopped;
}

static void begin_epoch(void)
{
	/* getauxval() sets errno for an entry that the kernel did not give. */
	int saved_errno = errno;

	if (started && &lttctf_shim_hooks)
		lttctf_shim_hooks.before_child();
	if (!started && !(&lttctf_shim_hooks && lttctf_shim_hooks.is_late()))
		start();
	else if (is_running())
		separate_from_parent();
	else
		lttctf_threads_drop_inherited();
	lttctf_fork_page.epoch = ++last_epoch;
	if (&lttctf_shim_hooks && is_running())
		lttctf_shim_hooks.record_process(&lttctf_process.identity,
						 started ? LTTCTF_ORIGIN_FORK : LTTCTF_ORIGIN_EXEC);
	/* Publishes `control`. Pairs with the load in lttctf_process_start(). */
	started = true;
	errno = saved_errno;
}

bool lttctf_process_lock(struct lttctf_lock_guard *guard)
{
	if (!lttctf_lock(guard))
		return false;
	if (!lttctf_fork_page.epoch)
		begin_epoch();
	return true;
}

bool lttctf_process_start(void)
{
	struct lttctf_lock_guard guard;

	if (!started && lttctf_process_lock(&guard))
		lttctf_unlock(&guard);
	return started;
}

/* Sites go on reading the generation, so it is replaced in one step. */
static void release_control(struct lttctf_control *control)
{
	struct lttctf_control *blank = lttctf_map_private(sizeof(*blank));

	if (!blank)
		return;
	blank->header.generation = LTTCTF_STOPPED_GENERATION;
	if (!move_mapping(blank, sizeof(*blank), control))
		lttctf_unmap(blank, sizeof(*blank), false);
}

static void release_file(struct lttctf_file *file)
{
	/* The ring table goes first, so that no write into scratch memory is committed. */
	memcpy(released.ring_windows, file->ring_windows, sizeof(file->ring_windows));
	lttctf_file_drop_ring_table(file, true);
	lttctf_threads_release_rings();
	if (lttctf_descriptor_table_keep(file)) {
		released.header = file->header;
		lttctf_file_close(file, true);
	}
}

void lttctf_process_stop(void)
{
	if (is_running()) {
		/* Or a flight recorder would take the file's end for a crash. */
		lttctf_threads_set_exiting(true);
		release_control(lttctf_process.control);
	}
	if (!lttctf_fork_page.epoch)
		lttctf_threads_drop_inherited();
	if (lttctf_process.file->header)
		release_file(lttctf_process.file);
	lttctf_fork_page.epoch = ++last_epoch;
	lttctf_process.stays_attached = false;
	lttctf_process.is_stopped = true;
}

static int restart_in(int rundir, bool reuses_address)
{
	struct lttctf_process *process = &lttctf_process;
	int result = map_control(rundir, reuses_address ? process->control : NULL);

	if (result < 0)
		return result;
	process->is_stopped = false;
	process->is_attached = true;
	lttctf_sys(SYS_fstat, rundir, &first_rundir);
	lttctf_process_align_clock();
	if (!move_to_own_file(rundir, false, true)) {
		lttctf_process_stop();
		return -ENOSPC;
	}
	lttctf_shim_hooks.record_process(&process->identity, LTTCTF_ORIGIN_ATTACH);
	return 0;
}

int lttctf_process_restart(bool reuses_address)
{
	int rundir;
	int result;

	lttctf_settings_load(&lttctf_process.settings);
	rundir = lttctf_rundir_open(lttctf_process.settings.rundir);
	if (rundir < 0)
		return rundir;
	if (!lttctf_threads_have_stale_write())
		lttctf_file_drop_ring_table(&released, false);
	refused_control_version = 0;
	/* Every thread that now finds a site on must wait for the lock. */
	lttctf_fork_page.epoch = ++last_epoch;
	started = true;
	result = restart_in(rundir, reuses_address);
	lttctf_sys(SYS_close, rundir);
	return result;
}

bool lttctf_process_uses_rundir(const char *path)
{
	int rundir = lttctf_rundir_reopen(path, &first_rundir);

	if (rundir >= 0)
		lttctf_sys(SYS_close, rundir);
	return rundir >= 0;
}

struct lttctf_process_id lttctf_process_get_id(void)
{
	/* Until a forked child is set up, the identity is its parent's. */
	return (struct lttctf_process_id){ lttctf_fork_page.epoch ? lttctf_process.identity.pid :
								    (int32_t)lttctf_sys(SYS_getpid),
					   lttctf_process.settings.program };
}

struct lttctf_buffer_header *lttctf_process_header(void)
{
	/* Until a forked child is set up, another thread may be unmapping the inherited file. */
	return lttctf_fork_page.epoch ? lttctf_process.file->header : NULL;
}

void lttctf_process_count_lost(uint32_t sessions)
{
	struct lttctf_buffer_header *header = lttctf_process_header();
	_Atomic uint64_t *counters = header ? header->lost_without_ring :
					      lttctf_process.control->doorbell.lost_without_file;

	for (; sessions; sessions &= sessions - 1)
		atomic_fetch_add_explicit(&counters[__builtin_ctz(sessions)], 1,
					  memory_order_relaxed);
}

bool lttctf_process_is_scanned_by(unsigned int index, struct lttctf_session_settings *session)
{
	const struct lttctf_control *control = lttctf_process.control;

	if (!control)
		return false;
	lttctf_rules_get_session(control, index, session);
	return session->id && session->scanner &&
	       lttctf_rules_tracking(control, lttctf_process_get_id()) & 1U << index;
}
