/* Finds files to run. Each result is the caller's to free; a failure has been explained. */
#ifndef LTTCTF_CTL_CLIENT_LOCATE_H
#define LTTCTF_CTL_CLIENT_LOCATE_H

#include <stdbool.h>

/* These search relative to this executable, so any prefix works, and the build tree too. */
char *locate_daemon(void);
char *locate_shim(void);

/* Searches as execvp() does. On failure `status` is what env would exit with. */
char *locate_program(const char *name, int *status);

/* Whether it names a program, here or in PATH. It prints no message. */
bool locate_is_program(const char *name);

/* Says why a program that was found could not be started. Returns the exit status. */
int locate_explain_failed_exec(const char *name, int error);

#endif
