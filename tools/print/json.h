/* An event as one line of JSON. */
#ifndef LTTCTF_PRINT_JSON_H
#define LTTCTF_PRINT_JSON_H

#include "tools/filter/class-cache.h"

/* `cache` is for this function alone. */
void json_add_event(struct buffer *out, struct class_cache *cache, const struct ctf_item *event);

#endif
