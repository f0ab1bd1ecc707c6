/*
 * Makes the shim's own code call libc directly, past any other interposer. A sanitizer's versions
 * crash if called while it is starting, and report our use of the rings as races. libfaketime's
 * would falsify our timestamps. The definitions are hidden, so only the shim is bound to them.
 */
#include "preload/elf/libc-direct.h"

#include <stdatomic.h>
#include <stddef.h>

#include "preload/elf/dynsym.h"
#include "preload/elf/plain-strings.h"

/* clang-format off */

#define EACH_STRING_FUNCTION(X) \
	X(memchr) X(memcmp) X(bcmp) X(memcpy) X(memmove) X(mempcpy) X(memrchr) X(memset) \
	X(stpcpy) X(strchr) X(strcmp) X(strcspn) X(strlen) X(strncmp) X(strnlen) X(strrchr) X(strspn)

/* getauxval() comes first, since finding the others calls it. */
#define EACH_FUNCTION(X) X(getauxval) X(clock_gettime) X(pthread_self) X(dirfd) EACH_STRING_FUNCTION(X)

#define AS_INDEX(name) INDEX_OF_##name,
#define AS_NAME(name) #name,

/* clang-format on */

enum { EACH_FUNCTION(AS_INDEX) INDEX_OF_syscall, FUNCTION_COUNT };

/* Each of them takes and returns words, and ignores those that it has no use for. */
typedef long libc_function(long a, long b, long c, long d, long e, long f, long g);

static libc_function *_Atomic functions[FUNCTION_COUNT];

/* Finds them all at once, before --call can redirect any of libc's symbols. */
static __attribute__((noinline)) libc_function *find_all(int wanted)
{
	static const char *const names[] = { EACH_FUNCTION(AS_NAME) "syscall" };
	const struct link_map *libc = _r_debug.r_map;

	while (libc->l_next && !dynsym_is_libc(libc))
		libc = libc->l_next;
	for (int i = 0; i < FUNCTION_COUNT; i++)
		functions[i] = (libc_function *)dynsym_find_function(libc, names[i]);
	return functions[wanted];
}

static inline libc_function *function_at(int index)
{
	libc_function *function = atomic_load_explicit(&functions[index], memory_order_relaxed);

	return __builtin_expect(!!function, 1) ? function : find_all(index);
}

#define USE_PLAIN(name) functions[INDEX_OF_##name] = (libc_function *)(void (*)(void))plain_##name;

void libc_direct_avoid_vectors(void)
{
	/* Or a later search would put libc's back. */
	function_at(INDEX_OF_syscall);
	EACH_STRING_FUNCTION(USE_PLAIN)
}

#define DEFINE_AS(symbol, name)                                                    \
	__attribute__((used)) libc_function direct_##name __asm__(symbol);         \
	long direct_##name(long a, long b, long c, long d, long e, long f, long g) \
	{                                                                          \
		return function_at(INDEX_OF_##name)(a, b, c, d, e, f, g);          \
	}
#define DEFINE(name) DEFINE_AS(#name, name)

EACH_FUNCTION(DEFINE)

/* The program's wrapper has the plain name, so the linker's --wrap sends the shim's calls here. */
DEFINE_AS("__wrap_syscall", syscall)
