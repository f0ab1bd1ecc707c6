#include "tools/protocol/mapped-rundir.h"

#include <limits.h>
#include <unistd.h>

#include "tools/common/alloc.h"
#include "tools/common/procfs.h"
#include "tools/common/task.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/protocol/private-rundir.h"
#include "tools/protocol/user-rundir.h"

struct search {
	int32_t pid;
	const char *rundir; /* unless NULL, only a directory that this one serves will do */
	struct lttctf_guest_record *mapped;
};

/* /proc puts the root of a process that has called chroot() before each of its paths. */
static const char *without_root(int32_t pid, const char *path)
{
	char *link = xformat("/proc/%d/root", procfs_living_thread(pid));
	char root[PATH_MAX];
	ssize_t length = readlink(link, root, sizeof(root));

	free(link);
	return length > 1 && strncmp(path, root, length) == 0 && path[length] == '/' ?
		       path + length :
		       path;
}

static bool has_control_file(int directory, uid_t uid)
{
	int fd = guest_rundir_open_file(directory, uid, LTTCTF_CONTROL_NAME);
	uint64_t magic = 0;

	if (fd < 0)
		return false;
	if (pread(fd, &magic, sizeof(magic), offsetof(struct lttctf_control, header)) < 0)
		magic = 0;
	close(fd);
	return magic == LTTCTF_CONTROL_MAGIC;
}

static bool is_same_directory(const struct lttctf_guest_record *record, void *context)
{
	const struct lttctf_guest_record *mapped = context;

	return record->device == mapped->device && record->inode == mapped->inode;
}

static bool serves(const char *rundir, const struct lttctf_guest_record *mapped)
{
	struct stat status;

	return lstat(rundir, &status) == 0 && status.st_uid == geteuid() &&
	       ((status.st_dev == mapped->device && status.st_ino == mapped->inode) ||
		guest_records_find(rundir, is_same_directory, (void *)mapped));
}

/* A process that has changed its root since may be unable to see the directory any more. */
static bool describe_if_control(const char *path, void *context)
{
	const struct search *search = context;
	struct lttctf_guest_record *mapped = search->mapped;
	const char *own_path;
	struct stat status;
	bool is_found;
	int directory;

	if (strcmp(basename(path), LTTCTF_CONTROL_NAME) != 0)
		return false;
	own_path = without_root(search->pid, path);
	snprintf(mapped->path, sizeof(mapped->path), "%.*s",
		 (int)(basename(own_path) - 1 - own_path), own_path);
	directory = open_directory_of_process(search->pid, mapped->path);
	if (directory < 0)
		directory = open_directory_of_process(getpid(), mapped->path);
	if (directory < 0)
		return false;
	is_found = fstat(directory, &status) == 0 && has_control_file(directory, status.st_uid);
	close(directory);
	mapped->uid = status.st_uid;
	mapped->device = status.st_dev;
	mapped->inode = status.st_ino;
	return is_found && (!search->rundir || serves(search->rundir, mapped));
}

bool rundir_reaches(const char *rundir, int32_t pid, struct lttctf_guest_record *mapped)
{
	*mapped = (struct lttctf_guest_record){ .pid_namespace = task_pid_namespace(pid) };
	return procfs_find_mapping(pid, describe_if_control,
				   &(struct search){ pid, rundir, mapped });
}

bool rundir_mapped_by(int32_t pid, struct lttctf_guest_record *mapped)
{
	return rundir_reaches(NULL, pid, mapped);
}

char *rundir_serving(int32_t pid)
{
	struct lttctf_guest_record mapped;
	struct pairs candidates = { 0 };
	char *found = NULL;
	char *usual;

	if (!rundir_mapped_by(pid, &mapped))
		return NULL;
	usual = xformat(LTTCTF_DEFAULT_RUNDIR_PREFIX "%u", geteuid());
	pairs_add(&candidates, "path", user_rundir_path());
	pairs_adopt(&candidates, "path", usual);
	private_rundir_find_all(NULL, &candidates);
	/* A container's root could have put sessions there, with commands for a daemon to run. */
	if (!lttctf_rundir_is_for_guest(mapped.path) &&
	    mapped.pid_namespace == task_pid_namespace(getpid()))
		pairs_add(&candidates, "path", mapped.path);
	FOR_EACH_PAIR(candidate, &candidates) {
		if (!found && serves(candidate->value, &mapped))
			found = xstrdup(candidate->value);
	}
	pairs_free(&candidates);
	return found;
}
