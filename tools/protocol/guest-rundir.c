#include "tools/protocol/guest-rundir.h"

#include <errno.h>
#include <limits.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/listing.h"
#include "tools/common/procfs.h"
#include "tools/common/task.h"

static int open_at(int parent, const char *name, int flags)
{
	int fd = openat(parent, name, flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/* Takes one part at a time, since a link would be resolved from our root and not the process's. */
int open_directory_of_process(int32_t pid, const char *path)
{
	char *root = pid == getpid() ? xstrdup("/") :
				       xformat("/proc/%d/root", procfs_living_thread(pid));
	int directory = open_at(AT_FDCWD, root, O_PATH | O_DIRECTORY);
	char *parts = xstrdup(path);
	char *rest = parts;

	for (const char *part; directory >= 0 && (part = strsep(&rest, "/"));) {
		int parent = directory;

		directory = strcmp(part, "..") == 0 ?
				    -EXDEV :
				    open_at(parent, *part ? part : ".",
					    (rest ? O_PATH : O_RDONLY) | O_DIRECTORY | O_NOFOLLOW);
		close(parent);
	}
	free(parts);
	free(root);
	return directory;
}

static int open_as_seen_by(const struct lttctf_guest_record *record, int32_t pid)
{
	int guest = open_directory_of_process(pid, record->path);
	struct stat status;

	if (guest < 0 || (fstat(guest, &status) == 0 && status.st_dev == record->device &&
			  status.st_ino == record->inode && status.st_uid == record->uid &&
			  !(status.st_mode & (S_IWGRP | S_IWOTH))))
		return guest;
	close(guest);
	return -ENOENT;
}

bool guest_rundir_is_seen_by(const struct lttctf_guest_record *record, int32_t pid)
{
	int guest = open_as_seen_by(record, pid);

	return guest >= 0 && close(guest) == 0;
}

/* A container's files can be reached only through one of its processes. */
int guest_rundir_open(const struct lttctf_guest_record *record)
{
	int guest = open_as_seen_by(record, getpid());
	struct listing processes;

	if (guest >= 0 || guest == -EMFILE || guest == -ENFILE)
		return guest;
	guest = -ENOENT;
	processes = listing_open(AT_FDCWD, "/proc");
	for (int i = 0; guest < 0 && i < processes.count; i++) {
		int32_t pid = (int32_t)strtol(listing_name(&processes, i), NULL, 10);
		struct task ids;

		if (pid > 0 && task_pid_namespace(pid) == record->pid_namespace &&
		    task_read_status(pid, &ids) && (ids.uid == record->uid || ids.uid == 0))
			guest = open_as_seen_by(record, pid);
	}
	listing_close(&processes);
	return guest < 0 ? -ENOENT : guest;
}

/* It is looked at before it is opened, since opening a device or a FIFO has effects. */
int guest_rundir_open_file(int guest, uid_t uid, const char *name)
{
	int handle = open_at(guest, name, O_PATH | O_NOFOLLOW);
	struct stat status;
	int fd = -EPERM;

	if (handle < 0)
		return handle;
	if (fstat(handle, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == uid) {
		char *link = xformat("/proc/self/fd/%d", handle);

		/* Without O_NONBLOCK a lease would make us wait. */
		fd = open_at(AT_FDCWD, link, O_RDWR | O_NONBLOCK);
		free(link);
	}
	close(handle);
	return fd;
}

bool guest_rundir_list(int guest, void (*take)(const char *name, void *context), void *context)
{
	int fd = open_at(guest, ".", O_RDONLY | O_DIRECTORY);
	DIR *directory = fd < 0 ? NULL : must_have(fdopendir(fd));
	const struct dirent *entry;

	if (!directory)
		return true;
	for (int count = 0; (entry = readdir(directory)) && count < MAX_GUEST_FILES; count++)
		take(entry->d_name, context);
	closedir(directory);
	return !entry;
}

bool guest_records_find(const char *rundir,
			bool (*take)(const struct lttctf_guest_record *record, void *context),
			void *context)
{
	struct listing files = listing_open(AT_FDCWD, rundir);
	struct lttctf_guest_record record;
	bool is_found = false;

	for (int i = 0; !is_found && i < files.count; i++) {
		const char *name = listing_name(&files, i);

		is_found = is_guest_record(name) &&
			   lttctf_guest_record_load(files.fd, name, &record) == 0 &&
			   take(&record, context);
	}
	listing_close(&files);
	return is_found;
}

static _Thread_local struct {
	gid_t *items; /* NULL unless they have been dropped */
	int count;
} own_groups;

/* libc's setgroups() would change all threads. */
bool act_as_user(uid_t uid, gid_t gid)
{
	if (uid == geteuid())
		return true;
	own_groups.count = getgroups(0, NULL);
	own_groups.items = xcalloc(own_groups.count + 1, sizeof(gid_t));
	own_groups.count = getgroups(own_groups.count, own_groups.items);
	syscall(SYS_setgroups, 0, NULL);
	setfsgid(gid);
	setfsuid(uid);
	return (uid_t)setfsuid(uid) == uid;
}

void act_as_self(void)
{
	if (!own_groups.items)
		return;
	setfsuid(geteuid());
	setfsgid(getegid());
	syscall(SYS_setgroups, own_groups.count, own_groups.items);
	free(own_groups.items);
	own_groups.items = NULL;
}

static void remove_file(const char *name, void *guest)
{
	unlinkat(*(int *)guest, name, 0);
}

void guest_rundir_remove(int guest, const struct lttctf_guest_record *record)
{
	/* A process that is still running may add a file while we remove the others. */
	const int tries = 4;
	struct stat status;
	int base;

	if ((record->flags & LTTCTF_GUEST_BORROWED) || fstat(guest, &status) < 0)
		return;
	base = open_at(guest, "..", O_PATH | O_DIRECTORY);
	for (int try = act_as_user(record->uid, status.st_gid) ? 0 : tries; try < tries; try++) {
		guest_rundir_list(guest, remove_file, &guest);
		if (unlinkat(base, lttctf_rundir_name(record->path), AT_REMOVEDIR) == 0 ||
		    errno != ENOTEMPTY)
			break;
	}
	act_as_self();
	if (base >= 0)
		close(base);
}
