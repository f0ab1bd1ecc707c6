#include "tools/ctl/client/environment.h"

#include <string.h>
#include <unistd.h>

#include "liblttctf/shared/rundir.h"
#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/protocol/preload-list.h"

/* A link that is there may be from an installation that has moved. It is replaced in one step. */
static bool replace_link(const char *link, const char *shim)
{
	char *temporary = xformat("%s.%d", link, getpid());
	bool is_made;

	unlink(temporary);
	is_made = symlink(shim, temporary) == 0 && rename(temporary, link) == 0;
	if (!is_made)
		unlink(temporary);
	free(temporary);
	return is_made;
}

static char *path_for_loader(const char *shim, const char *rundir)
{
	char *link;

	if (!strpbrk(shim, LOADER_SPECIALS))
		return xstrdup(shim);
	link = xformat("%s/%s", rundir, basename(shim));
	if (!strpbrk(link, LOADER_SPECIALS) && replace_link(link, shim))
		return link;
	say("the loader cannot preload %s, since its path has a space, a colon or a dollar sign; "
	    "install lttctf elsewhere",
	    shim);
	free(link);
	return NULL;
}

bool environment_add_shim(const char *shim, const char *rundir, bool no_follow)
{
	char *path = path_for_loader(shim, rundir);
	char *preload;
	char *others;

	if (!path)
		return false;
	/* The shim goes first, so that it sees the calls that a preloaded allocator answers. */
	others = preload_list_of_others();
	preload = xformat("%s%s", path, others);
	free(others);
	if (setenv("LD_PRELOAD", preload, 1) < 0 || setenv(LTTCTF_RUNDIR_VARIABLE, rundir, 1) < 0 ||
	    (no_follow && setenv(LTTCTF_NO_FOLLOW_VARIABLE, "1", 1) < 0))
		must_have(NULL);
	free(preload);
	free(path);
	return true;
}

char **environment_copy(void)
{
	size_t count = 0;
	char **copy;

	while (environ && environ[count])
		count++;
	copy = xcalloc(count + 1, sizeof(*copy));
	return count ? memcpy(copy, environ, count * sizeof(*copy)) : copy;
}
