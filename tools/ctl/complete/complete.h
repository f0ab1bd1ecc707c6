/*
 * lttctf --complete BEFORE AFTER: what the scripts in completion/ ask. It gets the command line on
 * either side of the cursor, and prints:
 *
 *	what the shell is to add: nothing, files, directories or programs
 *	the part of a name that has been typed
 *	the names that begin with it, one a line, perhaps repeated
 */
#ifndef LTTCTF_CTL_COMPLETE_COMPLETE_H
#define LTTCTF_CTL_COMPLETE_COMPLETE_H

#include "tools/common/command-spec.h"

int complete(const struct command_spec *const *commands, size_t count, const char *before,
	     const char *after);

#endif
