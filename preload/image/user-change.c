#include "preload/image/user-change.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "liblttctf/process/journal.h"
#include "liblttctf/process/process.h"
#include "liblttctf/process/thread-list.h"
#include "liblttctf/shared/call-table.h"
#include "liblttctf/shared/guest.h"
#include "liblttctf/shared/sys.h"
#include "preload/base/seccomp.h"
#include "preload/image/notices.h"

#define ENTRY_PREFIX LTTCTF_RUNDIR_VARIABLE "="
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* The records before the one that serves may be for containers, or for deleted directories. */
#define MAX_RECORDS_TRIED 128

/* The process lock guards changes. */
static struct {
	uid_t uid; /* 0 until there is a guest directory */
	char entry[sizeof(ENTRY_PREFIX) + LTTCTF_RUNDIR_PATH_SIZE];
	char root_entry[sizeof(ENTRY_PREFIX) + LTTCTF_RUNDIR_PATH_SIZE];
	struct lttctf_guest_record record;
} prepared;

/* Root of another user namespace would name users that the daemon does not know. */
static bool may_admit_guests(void)
{
	const struct lttctf_control *control = lttctf_process.control;

	return control && control->header.user_namespace &&
	       control->header.user_namespace == lttctf_namespace_at("/proc/self/ns/user");
}

static int open_if_fit(const struct lttctf_guest_record *record, uid_t uid, uint32_t pid_namespace)
{
	struct stat status;
	int guest;

	if (record->uid != uid || !(record->flags & LTTCTF_GUEST_BY_PROGRAM) ||
	    record->pid_namespace != pid_namespace)
		return -ENOENT;
	guest = (int)lttctf_sys(SYS_openat, AT_FDCWD, record->path, DIRECTORY_FLAGS);
	if (guest < 0 || (lttctf_sys(SYS_fstat, guest, &status) == 0 && status.st_uid == uid &&
			  (status.st_mode & ACCESSPERMS) == S_IRWXU &&
			  status.st_dev == record->device && status.st_ino == record->inode))
		return guest;
	lttctf_sys(SYS_close, guest);
	return -ENOENT;
}

/* -EEXIST means that another process has just taken the name. */
static int make_guest(int rundir, const char *name, uid_t uid, uint32_t pid_namespace)
{
	struct lttctf_guest_record *record = &prepared.record;
	int base = (int)lttctf_sys(SYS_openat, AT_FDCWD, "/dev/shm", DIRECTORY_FLAGS & ~O_NOFOLLOW);
	int result;
	int guest;

	if (base < 0)
		return base;
	*record = (struct lttctf_guest_record){ uid, LTTCTF_GUEST_BY_PROGRAM, pid_namespace,
						.path = "/dev/shm" };
	result = guest = lttctf_guest_make(base, lttctf_process.control, record);
	if (guest >= 0) {
		result = (int)lttctf_sys(SYS_fchown, guest, uid, -1) ?:
				 lttctf_guest_record_store(rundir, name, record);
		if (result < 0) {
			lttctf_guest_unmake(base, guest, record);
			lttctf_sys(SYS_close, guest);
		}
	}
	lttctf_sys(SYS_close, base);
	return result < 0 ? result : guest;
}

static int find_or_make_guest(int rundir, uid_t uid)
{
	uint32_t pid_namespace = lttctf_namespace_at("/proc/self/ns/pid");
	char name[LTTCTF_FILE_NAME_SIZE];
	int guest = -ENOENT;

	for (uint32_t number = 0; guest < 0 && number < MAX_RECORDS_TRIED; number++) {
		lttctf_guest_record_name(name, uid, number);
		if (lttctf_guest_record_load(rundir, name, &prepared.record) == -ENOENT) {
			guest = make_guest(rundir, name, uid, pid_namespace);
			if (guest != -EEXIST)
				return guest;
		}
		if (lttctf_guest_record_load(rundir, name, &prepared.record) == 0)
			guest = open_if_fit(&prepared.record, uid, pid_namespace);
	}
	return guest;
}

static void copy_calls(int rundir, int guest, uid_t uid)
{
	int fd = (int)lttctf_sys(SYS_openat, rundir, LTTCTF_CALLS_NAME, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	lttctf_guest_copy_file(fd, guest, LTTCTF_CALLS_NAME, uid);
	lttctf_sys(SYS_close, fd);
}

/* The process keeps its buffer file. The new owner tells the daemon not to trust it any more. */
static void give_file_to(int rundir, uid_t uid)
{
	const struct lttctf_file *file = lttctf_process.file;
	long fd = file->header && !lttctf_process.identity.process_key ?
			  lttctf_sys(SYS_openat, rundir, file->name, O_RDONLY | O_CLOEXEC) :
			  -1;

	if (fd < 0)
		return;
	lttctf_sys(SYS_fchown, fd, uid, -1);
	lttctf_sys(SYS_close, fd);
}

static bool prepare(uid_t uid, bool is_final)
{
	int rundir = lttctf_process_open_rundir();
	int guest;

	if (rundir < 0)
		return false;
	prepared.uid = 0;
	guest = find_or_make_guest(rundir, uid);
	if (guest >= 0) {
		copy_calls(rundir, guest, uid);
		lttctf_sys(SYS_close, guest);
		stpcpy(stpcpy(prepared.entry, ENTRY_PREFIX), prepared.record.path);
		stpcpy(stpcpy(prepared.root_entry, ENTRY_PREFIX), lttctf_process.settings.rundir);
		prepared.uid = uid;
	}
	if (is_final)
		give_file_to(rundir, uid);
	lttctf_sys(SYS_close, rundir);
	/* A user can fill /dev/shm in order to keep root's files, but cannot make it read-only. */
	return is_final && guest != -EROFS;
}

bool user_change_prepare(uid_t uid, bool is_final)
{
	struct lttctf_lock_guard guard;
	bool is_to_move;

	/* Taking the lock gives a forked child a buffer file of its own, while it can make one. */
	if (uid == 0 || uid == (uid_t)-1 || !seccomp_allows_basic_calls() ||
	    lttctf_sys(SYS_geteuid) != 0 || !lttctf_process_lock(&guard))
		return false;
	/* A child of vfork() must leave its parent's memory as it is, and will soon execute. */
	is_to_move = may_admit_guests() && prepare(uid, is_final && !lttctf_vfork_depth);
	lttctf_unlock(&guard);
	return is_to_move;
}

/* Root's control file must not stay mapped, since the mapping could be made writable. */
void user_change_finish(void)
{
	struct lttctf_lock_guard guard;
	int guest;

	if (!lttctf_process_lock(&guard))
		return;
	guest = prepared.uid ? lttctf_rundir_open(prepared.record.path) : -ENOENT;
	if (guest < 0 || !lttctf_process_change_rundir(prepared.record.path, guest)) {
		notice_add(&lttctf_process.identity,
			   "was not traced after it left root, because its new user's directory in "
			   "/dev/shm could not be made or was damaged; make room there, and run "
			   "`lttctf shutdown` once that user's programs have ended");
		lttctf_journal_close();
		lttctf_process_stop();
	}
	if (guest >= 0)
		lttctf_sys(SYS_close, guest);
	lttctf_unlock(&guard);
}

static bool has_changed(void)
{
	return prepared.uid && prepared.uid == (uid_t)lttctf_sys(SYS_geteuid);
}

const char *user_change_rundir(void)
{
	return has_changed() ? prepared.record.path : lttctf_process.settings.rundir;
}

char *user_change_entry(char *entry)
{
	return prepared.uid && strcmp(entry, prepared.root_entry) == 0 && has_changed() ?
		       prepared.entry :
		       entry;
}
