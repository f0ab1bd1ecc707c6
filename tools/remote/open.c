#include "tools/remote/open.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tools/common/procfs.h"

#define PROC_PATH_SIZE 80

struct code_visit {
	void (*visit)(const struct remote_mapping *, void *);
	void *context;
	bool has_code;
};

static bool visit_if_code(const struct procfs_mapping *mapping, void *context)
{
	struct code_visit *code = context;

	code->has_code |= mapping->is_executable;
	if (mapping->is_executable)
		code->visit(&(struct remote_mapping){ mapping->start, mapping->size,
						      mapping->offset, mapping->major,
						      mapping->minor, mapping->inode,
						      .path = mapping->path },
			    code->context);
	return false;
}

int remote_visit_code(int32_t pid, void (*visit)(const struct remote_mapping *, void *),
		      void *context)
{
	struct code_visit code = { visit, context, false };

	return procfs_visit_mappings(pid, visit_if_code, &code) ?: code.has_code ? 0 : -ESRCH;
}

int remote_open_root(int32_t pid)
{
	char path[PROC_PATH_SIZE];

	snprintf(path, sizeof(path), "/proc/%d/root", pid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

/* Gives an O_PATH descriptor, which has no effect on the file. */
static int locate_in(int root, const char *path)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS };
	static bool lacks_openat2;
	char *names, *rest, *name;
	int at;

	if (!lacks_openat2) {
		at = (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
		lacks_openat2 = at < 0 && errno == ENOSYS;
		if (at >= 0 || (errno != ENOSYS && errno != EPERM && errno != EAGAIN))
			return at;
	}
	/* Before Linux 5.6, and under some filters, follow no link at all. */
	rest = names = strdup(path);
	at = names ? fcntl(root, F_DUPFD_CLOEXEC, 0) : -1;
	while (at >= 0 && (name = strtok_r(rest, "/", &rest))) {
		int next = strcmp(name, "..") == 0 ?
				   -1 :
				   openat(at, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

		close(at);
		at = next;
	}
	free(names);
	return at;
}

/* overlayfs and btrfs give stat() another device than they give a mapping. */
static bool is_mapped_inode(int fd, const struct stat *status, const struct remote_mapping *mapping)
{
	struct statfs system;

	return status->st_ino == mapping->inode &&
	       (status->st_dev == makedev(mapping->major, mapping->minor) ||
		(fstatfs(fd, &system) == 0 &&
		 (system.f_type == OVERLAYFS_SUPER_MAGIC || system.f_type == BTRFS_SUPER_MAGIC)));
}

/* Closes `located`. The file must be the mapping's, if one is given. */
static int reopen(int located, const struct remote_mapping *mapping, struct stat *status)
{
	char path[PROC_PATH_SIZE];
	uint64_t generation = 0;
	int fd = -1;

	if (located < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", located);
	if (fstat(located, status) == 0 && S_ISREG(status->st_mode) &&
	    (!mapping || is_mapped_inode(located, status, mapping)))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(located);
	/* Once a process has ended, a new file may get the number of its program's inode. */
	if (fd >= 0 && mapping && mapping->generation &&
	    ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 && generation != mapping->generation) {
		close(fd);
		return -1;
	}
	return fd;
}

int remote_open_in(int root, const char *path, struct stat *status)
{
	return reopen(locate_in(root, path), NULL, status);
}

static int open_in_root_of(int32_t pid, const struct remote_mapping *mapping, struct stat *status)
{
	int root = remote_open_root(pid);
	int fd;

	if (root < 0)
		return -1;
	fd = reopen(locate_in(root, mapping->path), mapping, status);
	close(root);
	return fd;
}

int remote_open_mapped(int32_t pid, int32_t parent_pid, const struct remote_mapping *mapping,
		       struct stat *status)
{
	int fd = open_in_root_of(pid, mapping, status);
	char path[PROC_PATH_SIZE];

	if (fd < 0)
		fd = reopen(open(mapping->path, O_PATH | O_CLOEXEC), mapping, status);
	/* These two reach a deleted file. The first needs privilege. */
	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
		 mapping->start + mapping->size);
	if (fd < 0)
		fd = reopen(open(path, O_PATH | O_CLOEXEC), mapping, status);
	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	if (fd < 0)
		fd = reopen(open(path, O_PATH | O_CLOEXEC), mapping, status);
	return fd < 0 && parent_pid ? open_in_root_of(parent_pid, mapping, status) : fd;
}
