#include "preload/elf/real-function.h"

#include <errno.h>
#include <stddef.h>

#include "preload/elf/dynsym.h"

bool shim_is_late(void)
{
	static _Atomic enum { UNKNOWN, PRELOADED, LATE } answer;
	const struct link_map *object = _r_debug.r_map;

	if (answer == UNKNOWN) {
		while (object->l_ld != _DYNAMIC && !dynsym_is_libc(object))
			object = object->l_next;
		answer = object->l_ld == _DYNAMIC ? PRELOADED : LATE;
	}
	return answer == LATE;
}

const struct link_map *real_function_object(const char *name, void **function)
{
	bool is_old = name[0] == 'o' && name[1] == 'l' && name[2] == 'd' && name[3] == '_';
	const struct link_map *object = _r_debug.r_map;
	void *found = NULL;

	/* Most searches end at libc, which comes before anything that dlclose() could unload. */
	while (!shim_is_late() && object->l_ld != _DYNAMIC)
		object = object->l_next;
	while (!found && (object = object->l_next) && object->l_ld != _DYNAMIC)
		found = dynsym_find_version(object, is_old ? name + 4 : name, is_old);
	/* One store, since at a second attach other threads are calling through that word. */
	__atomic_store_n(function, found, __ATOMIC_RELAXED);
	return found ? object : NULL;
}

void *real_function_find(const char *name)
{
	void *function;

	real_function_object(name, &function);
	return function;
}

static long not_implemented(void)
{
	errno = ENOSYS;
	return -1;
}

void *real_function_resolve(void **cache, const char *name)
{
	void *function = real_function_find(name);

	if (!function)
		function = (void *)not_implemented;
	__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	return function;
}
