/* Appends fields in the wire format of protocol buffers, of which the exports need three kinds. */
#ifndef LTTCTF_ANALYSIS_EXPORTS_PROTOBUF_H
#define LTTCTF_ANALYSIS_EXPORTS_PROTOBUF_H

#include "tools/common/buffer.h"

void proto_add_number(struct buffer *out, unsigned int field, uint64_t number);
void proto_add_fixed(struct buffer *out, unsigned int field, uint64_t bits);
void proto_add_double(struct buffer *out, unsigned int field, double number);

/* What is not printable UTF-8 is escaped, since decoders may refuse it. */
void proto_add_text(struct buffer *out, unsigned int field, const char *text);

/* What is added between these two is a message. */
size_t proto_open(struct buffer *out, unsigned int field);
void proto_close(struct buffer *out, size_t start);

#endif
