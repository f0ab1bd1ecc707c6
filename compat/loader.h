/*
 * For the shim: _dl_find_object(), which came with glibc 2.35. Where the running glibc lacks it,
 * the shim keeps a table of modules. A search takes no lock and never walks the loader's list,
 * which dlclose() may be changing.
 */
#ifndef LTTCTF_COMPAT_LOADER_H
#define LTTCTF_COMPAT_LOADER_H

struct dl_find_object {
	unsigned long long dlfo_flags;
	void *dlfo_map_start;
	void *dlfo_map_end;
	struct link_map *dlfo_link_map;
	void *dlfo_eh_frame;
	unsigned long long reserved[7];
};

#define _dl_find_object compat_find_object
int compat_find_object(void *address, struct dl_find_object *found);

/* Call it first when the module that holds the address is initialized. */
#define COMPAT_ON_MODULE_INIT compat_on_module_init
void compat_on_module_init(void *address);

/* The shim calls these only through REAL_FUNCTION(), which needs their types. */
int execveat(int dirfd, const char *path, char *const argv[], char *const envp[], int flags);

#endif
