/* Keeps a decoded value for longer than its packet. */
#ifndef LTTCTF_CTF_MODEL_VALUE_COPY_H
#define LTTCTF_CTF_MODEL_VALUE_COPY_H

#include "tools/common/buffer.h"
#include "tools/ctf/model/value.h"

/* The copy lasts until `storage`, which must be empty, is used again. */
struct ctf_value ctf_value_copy(struct ctf_value value, struct buffer *storage);

#endif
