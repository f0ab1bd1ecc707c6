/* Encodes fields of any type. encode.c has a faster path for events with only numbers. */
#ifndef LTTCTF_SESSIOND_ENCODE_ENCODE_FIELDS_H
#define LTTCTF_SESSIOND_ENCODE_ENCODE_FIELDS_H

#include "liblttctf/shared/layout.h"
#include "tools/sessiond/encode/event-class.h"

/* Whether each bit-field's value is within its width. The record must have all its slots. */
bool bit_fields_fit(const struct lttctf_event_layout *layout,
		    const struct lttctf_event_record *record);

/*
 * Returns the end of the fields, or NULL unless the strings and lists fill the record exactly.
 * `spare_bits` tells how much of the last byte is unused.
 */
char *encode_fields(char *out, const struct lttctf_event_layout *layout,
		    const struct lttctf_event_record *record, enum bit_fields bit_fields,
		    unsigned int *spare_bits);

#endif
