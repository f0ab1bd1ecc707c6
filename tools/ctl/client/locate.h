/* Finds files to run. Each result is the caller's to free; a failure has been explained. */
#ifndef LTTCTF_CTL_CLIENT_LOCATE_H
#define LTTCTF_CTL_CLIENT_LOCATE_H

#include <stdbool.h>

/* Relative to this executable, so any prefix works, and the build tree too. */
char *locate_daemon(void);
char *locate_shim(void);

/* As execvp() would. On failure `status` is set as env would set it. */
char *locate_program(const char *name, int *status);

/* Whether it names a program, here or in PATH. This one says nothing. */
bool locate_is_program(const char *name);

/* For a program that was found and still could not be started. Returns that status. */
int locate_explain_failed_exec(const char *name, int error);

#endif
