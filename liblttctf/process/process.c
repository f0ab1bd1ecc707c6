#include "liblttctf/process/process.h"

#include <errno.h>
#include <string.h>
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

struct lttctf_process lttctf_process = { .file = &files[0] };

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

static struct lttctf_control *map_control(int rundir)
{
	int fd = lttctf_rundir_open_control(rundir);
	struct lttctf_control *control = NULL;

	if (fd < 0)
		return NULL;
	if (is_usable_control(fd))
		control = lttctf_map_shared(fd, 0, sizeof(*control), PROT_READ);
	lttctf_sys(SYS_close, fd);
	if (control &&
	    lttctf_sys(SYS_mprotect, control, LTTCTF_WINDOW, PROT_READ | PROT_WRITE) < 0) {
		lttctf_unmap(control, sizeof(*control), false);
		return NULL;
	}
	return control;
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

static bool move_to_own_file(int rundir, bool old_in_use)
{
	struct lttctf_process *process = &lttctf_process;
	struct lttctf_file *old = process->file;
	struct lttctf_file *own = &files[old == &files[0]];
	struct lttctf_owner identity = own_identity();
	/* The process lock guards it, which spares the stack. */
	static struct lttctf_buffer_header header;

	header = (struct lttctf_buffer_header){
		.control_refused = refused_control_version,
		.pid = identity.pid,
		.parent_pid = identity.parent_pid,
		.birth_ns = lttctf_monotonic_ns(),
		.flags = (&lttctf_shim_hooks ? LTTCTF_BUFFER_HAS_SHIM : 0) |
			 (started ? LTTCTF_BUFFER_FORKED : 0) |
			 (has_common_clock ? LTTCTF_BUFFER_HAS_COMMON_CLOCK : 0),
	};

	memcpy(header.program, process->settings.program, sizeof(header.program));
	if (!lttctf_file_create(own, rundir, process->settings.rundir, &header))
		return false;
	if (!lttctf_descriptor_table_copy(old, own) || !lttctf_file_publish(own, rundir)) {
		lttctf_file_remove_draft(own, rundir);
		return false;
	}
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
	process->control = map_control(rundir);
	lttctf_process_align_clock();
	if (process->control && lttctf_rules_track_descendants(process->control))
		lttctf_lineage_add_ancestors();
	/* A daemon that has sessions removes stale files itself. */
	if (!process->control || !lttctf_rules_has_sessions(process->control))
		lttctf_remove_stale_files(rundir);
	if (process->control || refused_control_version)
		move_to_own_file(rundir, false);
	lttctf_sys(SYS_close, rundir);
}

static void separate_from_parent(void)
{
	struct lttctf_process *process = &lttctf_process;
	bool interrupted_write = lttctf_threads_drop_inherited();
	int rundir = lttctf_rundir_reopen(process->settings.rundir, &first_rundir);

	lttctf_process_align_clock();
	if (rundir < 0 || !move_to_own_file(rundir, interrupted_write)) {
		lttctf_file_drop_ring_table(process->file, interrupted_write);
		process->identity = lttctf_process_add_child();
	}
	if (rundir >= 0)
		lttctf_sys(SYS_close, rundir);
}

static void begin_epoch(void)
{
	/* getauxval() sets errno for an entry that the kernel did not give. */
	int saved_errno = errno;

	if (!started)
		start();
	else if (lttctf_process.control)
		separate_from_parent();
	lttctf_fork_page.epoch = ++last_epoch;
	if (&lttctf_shim_hooks && lttctf_process.control)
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
