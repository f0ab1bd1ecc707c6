#include "tools/ctl/client/locate.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "install-paths.h"
#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/ctl/cli/status.h"
#include "tools/protocol/preload-list.h"

#define DEFAULT_PATH "/bin:/usr/bin"

static char *own_path(void)
{
	char *path = realpath("/proc/self/exe", NULL);

	return path ? path : realpath((const char *)getauxval(AT_EXECFN), NULL);
}

/* `folders` are relative to this executable's, and end with NULL. */
static char *locate_installed_file(const char *name, const char *const *folders)
{
	char *self = own_path();
	const char *bindir = self ? dirname(self) : ".";
	char *found = NULL;

	for (; *folders && !found; folders++) {
		char *candidate = xformat("%s/%s/%s", bindir, *folders, name);

		found = realpath(candidate, NULL);
		free(candidate);
	}
	if (!found)
		say("cannot find %s, which belongs with %s/lttctf; run `make install` again", name,
		    bindir);
	free(self);
	return found;
}

char *locate_daemon(void)
{
	return locate_installed_file("lttctf-sessiond", (const char *[]){ ".", NULL });
}

char *locate_shim(void)
{
	return locate_installed_file(SHIM_NAME,
				     (const char *[]){ LT_OBJDIR, LIBDIR_FROM_BINDIR, NULL });
}

/* Returns 0 or an errno value. */
static int check_executable(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return errno;
	if (S_ISDIR(status.st_mode))
		return EISDIR;
	return faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) < 0 ? errno : 0;
}

static char *search_path(const char *name, int *error)
{
	const char *variable = getenv("PATH");
	char *folders = xstrdup(variable ? variable : DEFAULT_PATH);
	char *found = NULL;

	*error = ENOENT;
	for (char *rest = folders; rest && !found && *name;) {
		const char *folder = strsep(&rest, ":");
		char *candidate = xformat("%s/%s", *folder ? folder : ".", name);
		int result = check_executable(candidate);

		if (result == EACCES && access(candidate, F_OK) == 0)
			*error = result;
		if (result)
			free(candidate);
		else
			found = candidate;
	}
	free(folders);
	return found;
}

char *locate_program(const char *name, int *status)
{
	const char *slash = strchr(name, '/');
	int error = slash ? check_executable(name) : 0;
	char *path = NULL;

	if (!error)
		path = slash ? xstrdup(name) : search_path(name, &error);
	if (path)
		return path;
	*status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	if (error != ENOENT)
		say("cannot run %s: %s; give a file that you may execute", name, strerror(error));
	else if (slash)
		say("cannot run %s: %s; check the path", name, strerror(error));
	else if (check_executable(name) == 0)
		say("cannot run %s: not found in PATH; for the one here, write ./%s", name, name);
	else
		say("cannot run %s: not found in PATH; check the name, or give its path", name);
	return NULL;
}

bool locate_is_program(const char *name)
{
	char *path = strchr(name, '/') ? NULL : search_path(name, &(int){ 0 });
	bool is_in_path = path;

	free(path);
	return is_in_path || check_executable(name) == 0;
}

int locate_explain_failed_exec(const char *name, int error)
{
	if (error == ENOENT)
		say("cannot run %s: its interpreter or loader is missing; check its first line, or "
		    "what it was built for",
		    name);
	else
		say("cannot run %s: %s", name, strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
