/* Paths that still lead to their files when read later, from another directory. */
#ifndef LTTCTF_PRELOAD_BASE_ABSOLUTE_PATH_H
#define LTTCTF_PRELOAD_BASE_ABSOLUTE_PATH_H

#include <stddef.h>
#include <stdint.h>

/* Less than PATH_MAX, for the sake of small stacks. A longer path is cut, and ends in "...". */
#define PATH_TEXT_SIZE 1024

void path_copy(char path[PATH_TEXT_SIZE], const char *name);
void path_make_absolute(char path[PATH_TEXT_SIZE], const char *name);
void path_of_executable(char path[PATH_TEXT_SIZE]);

/* The file of the mapping that has just this range. Returns the length, or 0 if /proc has none. */
size_t path_of_mapping(char path[PATH_TEXT_SIZE], uintptr_t start, uintptr_t end);

/* Resolves the name as the *at() calls do. An empty name means the descriptor itself. */
void path_from_descriptor(char path[PATH_TEXT_SIZE], int fd, const char *name);

/* Searches PATH as execvp() does. */
void path_search(char path[PATH_TEXT_SIZE], const char *name);

#endif
