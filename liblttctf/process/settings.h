/* The runtime directory and the program's name. They are copied: programs overwrite the source. */
#ifndef LTTCTF_PROCESS_SETTINGS_H
#define LTTCTF_PROCESS_SETTINGS_H

#include "liblttctf/shared/layout.h"
#include "liblttctf/shared/rundir.h"

struct lttctf_settings {
	char rundir[LTTCTF_RUNDIR_PATH_SIZE]; /* absolute; empty if it does not fit */
	char program[LTTCTF_NAME_SIZE];
};

void lttctf_settings_load(struct lttctf_settings *settings);

/* The argv that the kernel gave the process, ending with NULL. Not for static executables. */
char **lttctf_initial_arguments(void);

/* As `environ`, but it also works before libc has run its constructor. */
char **lttctf_environment(void);

/* As secure_getenv(), with that environment. */
const char *lttctf_getenv(const char *name);

/* Where the settings come from: the environment, or NAME=VALUE entries that replace it. */
void lttctf_settings_use(char **entries);
char **lttctf_settings_entries(void);
const char *lttctf_setting(const char *name);

#endif
