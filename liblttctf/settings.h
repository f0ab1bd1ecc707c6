/* What the runtime learns from its surroundings, copied once: programs overwrite theirs later. */
#ifndef LTTCTF_SETTINGS_H
#define LTTCTF_SETTINGS_H

#include "liblttctf/layout.h"
#include "liblttctf/rundir.h"

struct lttctf_settings {
	char rundir[LTTCTF_RUNDIR_PATH_SIZE]; /* absolute; empty if it does not fit */
	char program[LTTCTF_NAME_SIZE];
};

void lttctf_settings_load(struct lttctf_settings *settings);

/* As secure_getenv(), but it also works before libc has run its constructor. */
const char *lttctf_getenv(const char *name);

#endif
