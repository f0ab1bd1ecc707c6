/*
 * Finds the function that a wrapper stands in front of. Unlike dlsym() this takes no lock, calls no
 * allocator and leaves dlerror() alone, so it is safe in an allocator's start-up and in a signal
 * handler, and each wrapper can wait until its first call.
 */
#ifndef LTTCTF_PRELOAD_ELF_REAL_FUNCTION_H
#define LTTCTF_PRELOAD_ELF_REAL_FUNCTION_H

#include <link.h>

/*
 * The function in the first object after the shim that has it, or NULL. That is its default
 * version, or its older one when the name is given with the prefix old_.
 */
void *next_symbol(const char *name);
const struct link_map *next_definer(const char *name, void **function);

/* Fills the cache. A function that does not exist is replaced by one that fails with ENOSYS. */
void *next_function_slowly(void **cache, const char *name);

static inline void *next_function_if_known(void **cache)
{
	return __atomic_load_n(cache, __ATOMIC_RELAXED);
}

static inline void *next_function(void **cache, const char *name)
{
	void *function = next_function_if_known(cache);

	return __builtin_expect(!!function, 1) ? function : next_function_slowly(cache, name);
}

/* The real function behind a name that the headers declare. */
#define NEXT(name)                                                  \
	({                                                          \
		static void *cache_;                                \
		(__typeof__(&(name)))next_function(&cache_, #name); \
	})

#endif
