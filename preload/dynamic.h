/* Reads a loaded object's dynamic symbol table. It calls nothing that a program could interpose. */
#ifndef LTTCTF_PRELOAD_DYNAMIC_H
#define LTTCTF_PRELOAD_DYNAMIC_H

#include <link.h>
#include <stdbool.h>

enum version_choice { DEFAULT_VERSION, OLDER_VERSION };

/* The chosen version of the function, or else any. NULL if the object does not define it. */
void *dynamic_find_function(const struct link_map *object, const char *name,
			    enum version_choice version);

bool dynamic_imports(const struct link_map *object, const char *name);

#endif
