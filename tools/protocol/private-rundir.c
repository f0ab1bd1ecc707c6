#include "tools/protocol/private-rundir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/rundir.h"
#include "tools/common/listing.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/protocol/user-rundir.h"

#define OUTER_PREFIX "lttctf-record-"
#define INNER_NAME "/run"

/* A descendant that outlives the recording may add a file while we remove the others. */
#define REMOVAL_TRIES 8

/* Commands lock these bytes of the outer directory. */
enum { BYTE_OF_OWNER, BYTE_OF_VISITORS };

static char *make_outer(const char *base)
{
	char *absolute = realpath(base, NULL);
	char *outer;

	if (!absolute)
		return NULL;
	outer = xformat("%s/" OUTER_PREFIX "XXXXXX", absolute);
	free(absolute);
	if (strlen(outer) + strlen(INNER_NAME) >= LTTCTF_RUNDIR_PATH_SIZE)
		errno = ENAMETOOLONG;
	else if (mkdtemp(outer))
		return outer;
	free(outer);
	return NULL;
}

static const char *usual_base(void)
{
	const char *chosen = secure_getenv(LTTCTF_RUNDIR_VARIABLE);

	return chosen && *chosen && !lttctf_rundir_is_for_guest(chosen) ? chosen : "/dev/shm";
}

void private_rundir_find_all(const char *base, struct pairs *paths)
{
	char *real = realpath(base ?: usual_base(), NULL);
	struct listing holders = listing_open(AT_FDCWD, real ?: "");

	for (int i = 0; i < holders.count; i++) {
		if (fnmatch(OUTER_PREFIX "??????", listing_name(&holders, i), 0) == 0)
			pairs_adopt(paths, "path",
				    xformat("%s/%s" INNER_NAME, real, listing_name(&holders, i)));
	}
	listing_close(&holders);
	free(real);
}

/* The descriptor stays open. Unlike flock(), F_SETLK's lock is not passed on to children. */
static void lock_byte(const char *outer, int command, off_t byte)
{
	int fd = open(outer, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		fcntl(fd, command,
		      &(struct flock){ .l_type = F_RDLCK, .l_start = byte, .l_len = 1 });
}

char *private_rundir_make(char **error)
{
	const char *base = usual_base();
	char *outer;
	char *path;

	mkdir(base, S_IRWXU);
	outer = make_outer(base);
	if (!outer) {
		*error = xformat("cannot make a runtime directory in %s: %s; set %s to a directory "
				 "that you can write to, best on a tmpfs",
				 base, strerror(errno), LTTCTF_RUNDIR_VARIABLE);
		return NULL;
	}
	/* The umask may have removed our own permissions. */
	chmod(outer, S_IRWXU);
	lock_byte(outer, F_SETLK, BYTE_OF_OWNER);
	path = xformat("%s" INNER_NAME, outer);
	free(outer);
	return path;
}

static void remove_files(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;

	if (!directory)
		return;
	/* It goes before the daemon's lock, so that a command finds either that or no control file.
	 */
	unlinkat(dirfd(directory), LTTCTF_CONTROL_NAME, 0);
	while ((entry = readdir(directory)))
		unlinkat(dirfd(directory), entry->d_name, 0);
	closedir(directory);
}

/* Returns NULL if the directory is not a private one. */
static char *outer_of(const char *path)
{
	if (fnmatch("/*" OUTER_PREFIX "??????" INNER_NAME, path, 0) != 0)
		return NULL;
	return must_have(strndup(path, strlen(path) - strlen(INNER_NAME)));
}

static bool is_byte_locked(const char *path, off_t byte)
{
	char *outer = outer_of(path);
	int fd = outer ? open(outer, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	struct flock lock = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };
	bool is_locked = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	if (fd >= 0)
		close(fd);
	free(outer);
	return is_locked;
}

bool private_rundir_is_in_use(const char *path)
{
	return is_byte_locked(path, BYTE_OF_OWNER);
}

/* A visitor looks at the locks too, and closing that descriptor would drop one of F_SETLK. */
void private_rundir_visit(const char *path)
{
	char *outer = outer_of(path);

	if (outer)
		lock_byte(outer, F_OFD_SETLK, BYTE_OF_VISITORS);
	free(outer);
}

bool private_rundir_is_ending(const char *path)
{
	char *outer = outer_of(path);
	int rundir = outer ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	bool is_ending = rundir >= 0 && rundir_has_daemon(rundir);

	if (rundir >= 0)
		close(rundir);
	free(outer);
	return is_ending && !is_byte_locked(path, BYTE_OF_OWNER) &&
	       !is_byte_locked(path, BYTE_OF_VISITORS);
}

static bool remove_guest(const struct lttctf_guest_record *record, void *unused)
{
	int guest = guest_rundir_open(record);

	(void)unused;
	if (guest >= 0) {
		guest_rundir_remove(guest, record);
		close(guest);
	}
	return false;
}

void private_rundir_remove(const char *path)
{
	char *outer = outer_of(path);

	if (outer)
		guest_records_find(path, remove_guest, NULL);
	for (int try = 0; outer && try < REMOVAL_TRIES; try++) {
		remove_files(path);
		rmdir(path);
		remove_files(outer);
		if (rmdir(outer) == 0 || errno != ENOTEMPTY)
			break;
	}
	free(outer);
}
