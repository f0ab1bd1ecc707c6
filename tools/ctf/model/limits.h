/* What the reader refuses, to bound its time and memory. See doc/reference/limits.md. */
#ifndef LTTCTF_CTF_MODEL_LIMITS_H
#define LTTCTF_CTF_MODEL_LIMITS_H

#define CTF_MAX_METADATA_BYTES (64 << 20)
#define CTF_MAX_NESTING 64
#define CTF_MAX_FIELDS 4096 /* in one structure or variant; also attributes in one block */
#define CTF_MAX_NUMBER_BITS 65536
#define CTF_MAX_EXPONENT_BITS 30
#define CTF_MAX_ALIGNMENT (1 << 30)
#define CTF_MAX_TYPE_NAME 1024
/* Fields in all of a trace's events, once every named type is written out. */
#define CTF_MAX_PLAN_STEPS (1 << 19)
/* So many bytes of metadata allow one more, since fields that are spelled out are no danger. */
#define CTF_BYTES_PER_PLAN_STEP 16
/* In one fragment of CTF 2, since json-c takes hundreds of bytes for each. */
#define CTF_MAX_JSON_VALUES (1 << 19)
#define CTF_MAX_EVENT_BYTES (64 << 20)
/* In one event. An array of whole-byte numbers counts as one. */
#define CTF_MAX_VALUES (1 << 20)
#define CTF_MAX_PACKET_HEAD_BYTES (1 << 20)
/* A packet with a checksum, compression or encryption is read whole. */
#define CTF_MAX_WRAPPED_BYTES (256 << 20)
#define CTF_MAX_FOLDER_DEPTH 32

#endif
