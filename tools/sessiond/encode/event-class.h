/* Translates the runtime's descriptors into CTF event classes. */
#ifndef LTTCTF_SESSIOND_ENCODE_EVENT_CLASS_H
#define LTTCTF_SESSIOND_ENCODE_EVENT_CLASS_H

#include <stdio.h>

#include "liblttctf/shared/descriptor.h"
#include "tools/common/arena.h"
#include "tools/ctf/model/printer.h"

/* If a bit-field's value does not fit, the event uses a second class with whole integers. */
enum bit_fields { BIT_FIELDS_PACKED, BIT_FIELDS_WHOLE };

/* Returns the size of this type in the trace, or 0 if it is not a plain number. */
unsigned int event_field_bytes(uint8_t type);

/* The descriptor must parse. Whatever its names hold, the result is valid metadata. */
void event_class_print(const struct ctf_printer *printer, FILE *out,
		       const struct lttctf_descriptor *descriptor, uint32_t id,
		       enum bit_fields bit_fields);

/* The type that the trace gives an event's fields. */
const struct ctf_type *event_class_fields(struct arena *arena,
					  const struct lttctf_event_layout *layout);

#endif
