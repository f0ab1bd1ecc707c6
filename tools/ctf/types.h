/* The type model of CTF 1.8 (section 4), and the classes that metadata declares with it. */
#ifndef LTTCTF_CTF_TYPES_H
#define LTTCTF_CTF_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CTF_UUID_SIZE 16

enum ctf_kind { CTF_INTEGER, CTF_FLOAT, CTF_STRING, CTF_ENUM, CTF_STRUCT, CTF_VARIANT, CTF_ARRAY };

struct ctf_type;

struct ctf_field {
	const char *name; /* an identifier, as readers show it */
	const struct ctf_type *type;
};

struct ctf_mapping {
	const char *label;
	uint64_t low;
	uint64_t high;
};

/* Sizes and alignments are in bits. */
struct ctf_type {
	enum ctf_kind kind;
	unsigned int align;
	union {
		struct {
			unsigned int size;
			unsigned int base; /* 0 is decimal */
			bool is_signed;
			bool is_text;
			const char *clock; /* the clock whose value it holds, if any */
		} integer;
		struct {
			unsigned int exponent_bits;
			unsigned int mantissa_bits;
		} floating;
		struct {
			const struct ctf_type *container;
			const struct ctf_mapping *mappings;
			size_t count;
		} enumeration;
		struct {
			const struct ctf_field *fields;
			size_t count;
			const char *tag; /* of a variant */
		} compound;
		struct {
			const struct ctf_type *element;
			uint64_t length;
			const char *length_field; /* makes it a sequence */
		} array;
	};
};

struct ctf_clock {
	const char *name;
	const char *description;
	uint8_t uuid[CTF_UUID_SIZE];
	uint64_t frequency;
	/* The clock's zero, after the epoch. */
	uint64_t offset_seconds;
	uint64_t offset_cycles;
};

struct ctf_env_entry {
	const char *name;
	const char *text; /* NULL for a number */
	int64_t number;
};

struct ctf_stream_class {
	uint64_t id;
	const struct ctf_type *packet_context;
	const struct ctf_type *event_header;
};

struct ctf_event_class {
	const char *name;
	uint64_t id;
	uint64_t stream_id;
	int log_level;
	const struct ctf_type *fields;
};

#endif
