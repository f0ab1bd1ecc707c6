#include "tools/protocol/user-rundir.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/rundir.h"
#include "tools/common/io.h"
#include "tools/common/listing.h"
#include "tools/common/message.h"
#include "tools/protocol/protocol.h"

const char *user_rundir_path(void)
{
	static char *path;
	const char *chosen = secure_getenv(LTTCTF_RUNDIR_VARIABLE);

	/* A program that root traces has passed a guest directory on, which is not for us. */
	if (!path)
		path = chosen && *chosen && !lttctf_rundir_is_for_guest(chosen) ?
			       absolute_path(chosen) :
			       xformat(LTTCTF_DEFAULT_RUNDIR_PREFIX "%u", geteuid());
	return path;
}

int user_rundir_open(void)
{
	const char *path = user_rundir_path();
	int rundir =
		strlen(path) < LTTCTF_RUNDIR_PATH_SIZE ? lttctf_rundir_open(path) : -ENAMETOOLONG;
	const char *cause = strerror(-rundir);

	if (rundir >= 0)
		return rundir;
	if (rundir == -EPERM || rundir == -EACCES)
		cause = "it is another user's, or others may write to it";
	else if (rundir == -ENOTDIR || rundir == -ELOOP)
		cause = "it is a symbolic link or a file";
	say("cannot use the runtime directory %s: %s; set %s to a directory that is yours alone",
	    path, cause, LTTCTF_RUNDIR_VARIABLE);
	return -1;
}

bool rundir_has_daemon(int rundir)
{
	int lock = openat(rundir, LOCK_NAME, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	bool is_held = lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) < 0;

	if (lock >= 0)
		close(lock);
	return is_held;
}

/* Root's daemon takes a record lock too, which no daemon of the directory's own does. */
bool rundir_is_borrowed(int rundir)
{
	int fd = openat(rundir, LOCK_NAME, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	bool is_held = fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	if (fd >= 0)
		close(fd);
	return is_held;
}

static bool has_file(int parent, const char *path, const char *prefix)
{
	struct listing files = listing_open(parent, path);
	bool is_found = false;

	for (int i = 0; i < files.count; i++)
		is_found |= strncmp(listing_name(&files, i), prefix, strlen(prefix)) == 0;
	listing_close(&files);
	return is_found;
}

bool rundir_has_sessions(int rundir)
{
	return has_file(rundir, ".", SETTINGS_PREFIX);
}

bool rundir_may_hold_events(const char *path)
{
	return has_file(AT_FDCWD, path, SETTINGS_PREFIX) ||
	       has_file(AT_FDCWD, path, LTTCTF_BUFFER_PREFIX);
}
