#include "tools/protocol/private-rundir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "liblttctf/shared/rundir.h"
#include "tools/common/listing.h"
#include "tools/protocol/guest-rundir.h"

#define OUTER_PREFIX "lttctf-record-"
#define INNER_NAME "/run"

/* A descendant that outlives the recording may add a file while we remove the others. */
#define REMOVAL_TRIES 8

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

/* The descriptor stays open. Unlike flock(), this lock is not passed on to children. */
static void mark_as_in_use(const char *outer)
{
	int fd = open(outer, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_RDLCK });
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
	mark_as_in_use(outer);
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

bool private_rundir_is_in_use(const char *path)
{
	char *outer = outer_of(path);
	int fd = outer ? open(outer, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	struct flock lock = { .l_type = F_WRLCK };
	bool is_locked = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	if (fd >= 0)
		close(fd);
	free(outer);
	return is_locked;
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
