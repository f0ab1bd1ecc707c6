/* Translates the runtime's descriptors into CTF event classes. */
#ifndef LTTCTF_SESSIOND_ENCODE_EVENT_CLASS_H
#define LTTCTF_SESSIOND_ENCODE_EVENT_CLASS_H

#include <stdio.h>

#include "liblttctf/shared/descriptor.h"

/* A bit-field whose value does not fit goes to a second class, which has whole integers for all. */
enum bit_fields { BIT_FIELDS_PACKED, BIT_FIELDS_WHOLE };

/* How many bytes a field of this type takes in the trace; 0 for all but plain numbers. */
unsigned int event_field_bytes(uint8_t type);

/* The descriptor must parse. Whatever its names hold, the result is valid TSDL. */
void event_class_print(FILE *out, const struct lttctf_descriptor *descriptor, uint32_t id,
		       enum bit_fields bit_fields);

#endif
