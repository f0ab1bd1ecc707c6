/*
 * The lists of libraries in LD_PRELOAD and LD_AUDIT. `ours` holds lttctf's own libraries from one
 * such list: paths, each with a terminator, and then one terminator more.
 */
#ifndef LTTCTF_PRELOAD_BASE_LIBRARY_LIST_H
#define LTTCTF_PRELOAD_BASE_LIBRARY_LIST_H

#include <stdbool.h>

/* `ours` needs at most two bytes more than the list. Returns the end of what it wrote. */
char *library_list_copy_ours(char *ours, const char *list);

/* Compares base names, so that the libraries of a nested recording count too. */
bool library_list_has_all(const char *list, const char *ours);

/* Whether a program that is executed now could open them all. */
bool library_list_is_readable(const char *ours);

/*
 * Copies the list, leaving out our libraries that cannot be opened. With `adds_missing`, it puts
 * our libraries that the list lacks in front. Returns whether that changed anything.
 */
bool library_list_update(char *out, const char *list, const char *ours, bool adds_missing);

#endif
