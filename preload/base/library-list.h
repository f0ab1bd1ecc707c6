/*
 * The lists of libraries in LD_PRELOAD and LD_AUDIT. `ours` is lttctf's share of one: paths, each
 * with a terminator, and then one terminator more.
 */
#ifndef LTTCTF_PRELOAD_BASE_LIBRARY_LIST_H
#define LTTCTF_PRELOAD_BASE_LIBRARY_LIST_H

#include <stdbool.h>

/* Takes at most two bytes more than the list. Returns the end of what it wrote. */
char *library_list_copy_ours(char *ours, const char *list);

/* By base name, so that the libraries of a recording within a recording count. */
bool library_list_has_all(const char *list, const char *ours);

/* Whether a program that is executed now could open them all. */
bool library_list_is_readable(const char *ours);

/*
 * Writes the list without those of ours that cannot be opened and, if it `adds_missing`, with the
 * others of ours in front. Returns whether that changed anything.
 */
bool library_list_update(char *out, const char *list, const char *ours, bool adds_missing);

#endif
