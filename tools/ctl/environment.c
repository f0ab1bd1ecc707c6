#include "tools/ctl/environment.h"

#include <string.h>
#include <unistd.h>

#include "liblttctf/rundir.h"
#include "tools/common/alloc.h"
#include "tools/common/message.h"

/* The loader splits LD_PRELOAD at the first two and expands the third, and has no escape. */
#define LOADER_SPECIALS " :$"

static char *path_for_loader(const char *shim, const char *rundir)
{
	char *link;

	if (!strpbrk(shim, LOADER_SPECIALS))
		return xstrdup(shim);
	link = xformat("%s/%s", rundir, basename(shim));
	if (!strpbrk(link, LOADER_SPECIALS) && symlink(shim, link) == 0)
		return link;
	say("the loader cannot preload %s, since its path has a space, a colon or a dollar sign; "
	    "install lttctf elsewhere",
	    shim);
	free(link);
	return NULL;
}

/* First, to see the calls that a preloaded allocator answers. An outer recording's shim goes. */
static char *make_preload_list(const char *shim)
{
	const char *inherited = getenv("LD_PRELOAD");
	char *others = xstrdup(inherited ? inherited : "");
	char *list = xstrdup(shim);
	char *rest;

	for (char *other = strtok_r(others, " :", &rest); other;
	     other = strtok_r(NULL, " :", &rest)) {
		char *shorter = list;

		if (strcmp(basename(other), basename(shim)) == 0)
			continue;
		list = xformat("%s:%s", shorter, other);
		free(shorter);
	}
	free(others);
	return list;
}

bool environment_add_shim(const char *shim, const char *rundir)
{
	char *path = path_for_loader(shim, rundir);
	char *preload;

	if (!path)
		return false;
	preload = make_preload_list(path);
	if (setenv("LD_PRELOAD", preload, 1) < 0 || setenv(LTTCTF_RUNDIR_VARIABLE, rundir, 1) < 0)
		must_have(NULL);
	free(preload);
	free(path);
	return true;
}
