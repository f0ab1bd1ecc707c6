#include "preload/next.h"

#include <errno.h>
#include <stddef.h>

#include "preload/dynamic.h"

void *next_symbol(const char *name)
{
	const struct link_map *object = _r_debug.r_map;

	/* libc comes before anything that dlclose() could take away, and ends most searches. */
	while (object && object->l_ld != _DYNAMIC)
		object = object->l_next;
	while (object && (object = object->l_next)) {
		void *function = dynamic_find_function(object, name);

		if (function)
			return function;
	}
	return NULL;
}

static long not_implemented(void)
{
	errno = ENOSYS;
	return -1;
}

void *next_function_slowly(void **cache, const char *name)
{
	void *function = next_symbol(name);

	if (!function)
		function = (void *)not_implemented;
	__atomic_store_n(cache, function, __ATOMIC_RELAXED);
	return function;
}
