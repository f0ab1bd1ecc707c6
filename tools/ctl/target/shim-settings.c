#include "tools/ctl/target/shim-settings.h"

#include <inttypes.h>

#include "liblttctf/shared/attach-entry.h"
#include "liblttctf/shared/call-table.h"
#include "liblttctf/shared/rundir.h"
#include "tools/attach/shim-file.h"
#include "tools/common/procfs.h"
#include "tools/ctl/client/environment.h"

#define TRUST_SECCOMP_VARIABLE "LTTCTF_TRUST_SECCOMP"

/* In a container, the same path may lead to nothing, or to another release. */
static bool can_preload(int32_t pid, const char *shim)
{
	return shim_path_is_shared(shim, procfs_living_thread(pid)) &&
	       !strpbrk(shim, LOADER_SPECIALS "\n");
}

char *shim_settings_make(const struct shim_settings *settings)
{
	const struct connection *daemon = settings->daemon;
	const char *trust = getenv(TRUST_SECCOMP_VARIABLE);
	char *text = NULL;
	size_t size;
	FILE *out = must_have(open_memstream(&text, &size));

	fprintf(out, LTTCTF_RUNDIR_VARIABLE "=%s\n", settings->rundir);
	if (daemon->session)
		fprintf(out, LTTCTF_ATTACH_SESSION_SETTING "=%" PRIu64 "\n", daemon->session_id);
	if (can_preload(settings->pid, settings->shim))
		fprintf(out, "LD_PRELOAD=%s\n", settings->shim);
	if (settings->no_follow)
		fputs(LTTCTF_NO_FOLLOW_VARIABLE "=1\n", out);
	if (settings->has_calls)
		fputs(LTTCTF_CALLS_VARIABLE "=1\n", out);
	if (trust)
		fprintf(out, TRUST_SECCOMP_VARIABLE "=%.*s\n", (int)strcspn(trust, "\n"), trust);
	fclose(out);
	return text;
}
