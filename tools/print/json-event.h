/* An event as one line of JSON. */
#ifndef LTTCTF_PRINT_JSON_EVENT_H
#define LTTCTF_PRINT_JSON_EVENT_H

#include "tools/filter/class-cache.h"

/* Adds the value alone. Inside an object or an array, call json_add_key() first. */
void json_add_value(struct buffer *out, const struct ctf_value *value);

/* `cache` is for this function alone. */
void json_add_event(struct buffer *out, struct class_cache *cache, const struct ctf_item *event);

/* For the field `data`: a JSON string cannot hold every byte, so some data is given twice. */
void json_add_data_hex(struct buffer *out, const struct ctf_value *value);

#endif
