/*
 * Finds the function that a wrapper stands in front of. Unlike dlsym() this takes no lock, calls no
 * allocator and leaves dlerror() alone, so it is safe in an allocator's start-up and in a signal
 * handler, and each wrapper can wait until its first call.
 */
#ifndef LTTCTF_PRELOAD_ELF_REAL_FUNCTION_H
#define LTTCTF_PRELOAD_ELF_REAL_FUNCTION_H

#include <link.h>
#include <stdbool.h>

/* Whether the shim comes after libc, as when dlopen() has loaded it. Nothing is then bound to it.
 */
bool shim_is_late(void);

/*
 * The function in the first object after the shim that has it, or NULL. A late shim counts as
 * standing right after the program. That is the function's default version, or its older one when
 * the name is given with the prefix old_.
 */
void *real_function_find(const char *name);
const struct link_map *real_function_object(const char *name, void **function);

/* Fills the cache. A function that does not exist is replaced by one that fails with ENOSYS. */
void *real_function_resolve(void **cache, const char *name);

static inline void *real_function_cached(void **cache)
{
	return __atomic_load_n(cache, __ATOMIC_RELAXED);
}

static inline void *real_function(void **cache, const char *name)
{
	void *function = real_function_cached(cache);

	return __builtin_expect(!!function, 1) ? function : real_function_resolve(cache, name);
}

/* The real function behind a name that the headers declare. */
#define REAL_FUNCTION(name)                                         \
	({                                                          \
		static void *cache_;                                \
		(__typeof__(&(name)))real_function(&cache_, #name); \
	})

#endif
