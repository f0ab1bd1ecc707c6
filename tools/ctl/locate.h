/* Finds files to run. Each result is the caller's to free; a failure has been explained. */
#ifndef LTTCTF_CTL_LOCATE_H
#define LTTCTF_CTL_LOCATE_H

/* Relative to this executable, so any prefix works, and the build tree too. */
char *locate_daemon(void);
char *locate_shim(void);

/* As execvp() would. On failure `status` is set as env would set it. */
char *locate_program(const char *name, int *status);

/* For a program that was found and still could not be started. Returns that status. */
int locate_explain_failed_exec(const char *name, int error);

#endif
