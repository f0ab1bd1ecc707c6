/*
 * Plans the changes that make an object call other functions in place of some. It changes nothing
 * from which the program could get a function's address, so pointers compare as they did, and
 * dlsym() finds what it found. Callers hold the loader's lock and the process lock.
 */
#ifndef LTTCTF_PRELOAD_ATTACH_SLOTS_H
#define LTTCTF_PRELOAD_ATTACH_SLOTS_H

#include <link.h>
#include <stdbool.h>

struct redirection {
	bool (*may_replace)(const char *name);
	/* Returns what the object should call in place of this function, or NULL. */
	void *(*replace)(const struct link_map *object, const char *name, void *function);
	/* Is told that some of the object's calls of that name cannot be redirected. */
	void (*miss)(const struct link_map *object, const char *name);
};

void slots_redirect(const struct link_map *object, const struct redirection *redirection);

#endif
