/* Tells the user, through the journal, what the shim cannot see in this process. */
#ifndef LTTCTF_PRELOAD_IMAGE_NOTICES_H
#define LTTCTF_PRELOAD_IMAGE_NOTICES_H

#include <link.h>
#include <stdbool.h>

#include "liblttctf/shared/layout.h"

/* `text` follows the program's name in a sentence. All need the process lock. */
void notice_add(const struct lttctf_owner *process, const char *text);
void notice_untraced_allocators(const struct lttctf_owner *process);
void notice_go_program(const struct lttctf_owner *process);

/* The same as notice_add() for this process, but it takes the lock. */
void notice_tell(const char *text);

bool module_is_go(const struct link_map *program);

/* Whether it exports the functions of jemalloc, mimalloc or tcmalloc. */
bool module_is_allocator(const struct link_map *module);

/* Unlike a site's own check, this works under the process lock. */
bool allocations_are_recorded(void);

#endif
