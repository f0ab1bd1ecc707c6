#include "liblttctf/process/settings.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"

/* Set by the dynamic loader to where the kernel put argc, which argv and the environment follow. */
extern void *__libc_stack_end;

static char **given_entries;

char **lttctf_initial_arguments(void)
{
	return (char **)__libc_stack_end + 1;
}

char **lttctf_environment(void)
{
	/* libc's constructor sets both; clearenv() only clears the first. */
	if (environ || *program_invocation_name)
		return environ;
	return lttctf_initial_arguments() + *(long *)__libc_stack_end + 1;
}

static char **secure_environment(void)
{
	return getauxval(AT_SECURE) ? NULL : lttctf_environment();
}

static const char *find_value(char **entry, const char *name)
{
	size_t length = strlen(name);

	for (; entry && *entry; entry++) {
		if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
			return *entry + length + 1;
	}
	return NULL;
}

const char *lttctf_getenv(const char *name)
{
	return find_value(secure_environment(), name);
}

void lttctf_settings_use(char **entries)
{
	given_entries = entries;
}

char **lttctf_settings_entries(void)
{
	return given_entries ?: secure_environment();
}

const char *lttctf_setting(const char *name)
{
	return find_value(lttctf_settings_entries(), name);
}

static void load_rundir(char *path, size_t size)
{
	const char *chosen = lttctf_setting(LTTCTF_RUNDIR_VARIABLE);
	struct lttctf_string_builder text = lttctf_string_start(path, size);

	if (!chosen || !*chosen) {
		lttctf_string_add(&text, LTTCTF_DEFAULT_RUNDIR_PREFIX);
		lttctf_string_add_number(&text, (uint64_t)lttctf_sys(SYS_geteuid), 10);
		return;
	}
	/* Made absolute, because a child looks for it after the program has changed directory. */
	if (chosen[0] != '/') {
		text.truncated = lttctf_sys(SYS_getcwd, path, size) < 0;
		text.next += strlen(path);
		lttctf_string_add(&text, "/");
	}
	lttctf_string_add(&text, chosen);
	if (text.truncated)
		path[0] = '\0';
}

static void load_program(char *name, size_t size)
{
	const char *path = (const char *)getauxval(AT_EXECFN);
	const char *slash = path ? strrchr(path, '/') : NULL;
	struct lttctf_string_builder text = lttctf_string_start(name, size);

	if (path)
		lttctf_string_add(&text, slash ? slash + 1 : path);
}

void lttctf_settings_load(struct lttctf_settings *settings)
{
	load_rundir(settings->rundir, sizeof(settings->rundir));
	load_program(settings->program, sizeof(settings->program));
}
