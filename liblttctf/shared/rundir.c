#include "liblttctf/shared/rundir.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "liblttctf/shared/common-clock.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

static int open_directory(const char *path)
{
	return (int)lttctf_sys(SYS_openat, AT_FDCWD, path,
			       O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool is_private(int rundir, struct stat *status)
{
	return lttctf_sys(SYS_fstat, rundir, status) == 0 &&
	       status->st_uid == (uid_t)lttctf_sys(SYS_geteuid) &&
	       !(status->st_mode & (S_IWGRP | S_IWOTH));
}

const char *lttctf_rundir_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool lttctf_rundir_is_for_guest(const char *path)
{
	return !strncmp(lttctf_rundir_name(path), LTTCTF_GUEST_PREFIX, strlen(LTTCTF_GUEST_PREFIX));
}

uint32_t lttctf_namespace_at(const char *link)
{
	char text[32] = "";
	uint32_t inode = 0;

	lttctf_sys(SYS_readlinkat, AT_FDCWD, link, text, sizeof(text) - 1);
	for (const char *at = text; *at; at++) {
		if (*at >= '0' && *at <= '9')
			inode = inode * 10 + (uint32_t)(*at - '0');
	}
	return inode;
}

int lttctf_rundir_open(const char *path)
{
	int rundir = open_directory(path);
	struct stat status;

	if (rundir == -ENOENT && !lttctf_rundir_is_for_guest(path)) {
		long result = lttctf_sys(SYS_mkdirat, AT_FDCWD, path, S_IRWXU);

		if (result < 0 && result != -EEXIST)
			return (int)result;
		rundir = open_directory(path);
	}
	if (rundir < 0)
		return rundir;
	if (!is_private(rundir, &status)) {
		lttctf_sys(SYS_close, rundir);
		return -EPERM;
	}
	return rundir;
}

int lttctf_rundir_reopen(const char *path, const struct stat *known)
{
	int rundir = open_directory(path);
	struct stat status;

	if (rundir < 0 || (is_private(rundir, &status) && status.st_dev == known->st_dev &&
			   status.st_ino == known->st_ino))
		return rundir;
	lttctf_sys(SYS_close, rundir);
	return -EPERM;
}

int lttctf_rundir_make_draft(int rundir, char name[LTTCTF_FILE_NAME_SIZE])
{
	struct lttctf_string_builder text = lttctf_string_start(name, LTTCTF_FILE_NAME_SIZE);
	int fd;

	lttctf_string_add(&text, LTTCTF_DRAFT_PREFIX);
	lttctf_string_add_number(&text, (uint64_t)lttctf_sys(SYS_getpid), 10);
	lttctf_string_add(&text, "-");
	lttctf_string_add_number(&text, lttctf_random(), 16);
	fd = (int)lttctf_sys(SYS_openat, rundir, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
			     S_IRUSR | S_IWUSR);
	/* The program's umask may have shut the daemon out. */
	if (fd >= 0)
		lttctf_sys(SYS_fchmod, fd, S_IRUSR | S_IWUSR);
	return fd;
}

/* Writing both parts populates their pages, so reading them on a full tmpfs raises no SIGBUS. */
static bool fill_control(int fd)
{
	static const struct lttctf_doorbell doorbell;
	const struct lttctf_control_header header = {
		.magic = LTTCTF_CONTROL_MAGIC,
		.version = LTTCTF_LAYOUT_VERSION,
		.user_namespace = lttctf_namespace_at("/proc/self/ns/user"),
		.generation = LTTCTF_FIRST_GENERATION,
		.clock_origin = lttctf_own_clock_origin(),
	};

	return lttctf_sys(SYS_ftruncate, fd, sizeof(struct lttctf_control)) == 0 &&
	       lttctf_sys(SYS_pwrite64, fd, &doorbell, sizeof(doorbell), 0) == sizeof(doorbell) &&
	       lttctf_sys(SYS_pwrite64, fd, &header, sizeof(header),
			  offsetof(struct lttctf_control, header)) == sizeof(header);
}

/* The file appears only once it is complete: mapping a half-made one would raise SIGBUS. */
static int make_control(int rundir)
{
	char draft[LTTCTF_FILE_NAME_SIZE];
	long result = -ENOSPC;
	int fd;

	if (lttctf_file_size_limit() < sizeof(struct lttctf_control))
		return -EFBIG;
	fd = lttctf_rundir_make_draft(rundir, draft);
	if (fd < 0)
		return fd;
	if (fill_control(fd))
		result = lttctf_sys(SYS_linkat, rundir, draft, rundir, LTTCTF_CONTROL_NAME, 0);
	lttctf_sys(SYS_unlinkat, rundir, draft, 0);
	lttctf_sys(SYS_close, fd);
	return result == -EEXIST ? 0 : (int)result;
}

static int open_file(int rundir, const char *name)
{
	return (int)lttctf_sys(SYS_openat, rundir, name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
}

int lttctf_rundir_open_file(const char *path, const char *name)
{
	int rundir = lttctf_rundir_open(path);
	int fd;

	if (rundir < 0)
		return rundir;
	fd = open_file(rundir, name);
	lttctf_sys(SYS_close, rundir);
	return fd;
}

int lttctf_rundir_open_control(int rundir)
{
	int result = open_file(rundir, LTTCTF_CONTROL_NAME);

	if (result != -ENOENT)
		return result;
	result = make_control(rundir);
	return result < 0 ? result : open_file(rundir, LTTCTF_CONTROL_NAME);
}
