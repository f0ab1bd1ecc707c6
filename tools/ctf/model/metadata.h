/* One trace's metadata: parsed, checked, and made into decoding plans. */
#ifndef LTTCTF_CTF_MODEL_METADATA_H
#define LTTCTF_CTF_MODEL_METADATA_H

#include "tools/common/arena.h"
#include "tools/ctf/model/limits.h"
#include "tools/ctf/model/plan.h"

/* The fields of a packet's context that mean something to the reader (section 5). */
enum ctf_packet_field {
	CTF_TIME_BEGIN,
	CTF_TIME_END,
	CTF_CONTENT_SIZE,
	CTF_PACKET_SIZE,
	CTF_SEQUENCE_NUMBER,
	CTF_DISCARDED,
	CTF_OVERWRITTEN,
	CTF_COMPRESSION_SCHEME,
	CTF_ENCRYPTION_SCHEME,
	CTF_CHECKSUM_SCHEME,
	CTF_PLAIN_SIZE,
	CTF_CHECKSUM,
	CTF_PACKET_FIELD_COUNT,
};

extern const char *const ctf_packet_field_names[CTF_PACKET_FIELD_COUNT];
/* 0 for those that CTF 2 lacks. */
extern const unsigned int ctf_packet_field_roles[CTF_PACKET_FIELD_COUNT];

/* In place of an index: CTF 2 lets a field with a role lie deeper in a header or a context. */
#define CTF_NESTED_FIELD CTF_MAX_FIELDS

/* A field of the packet's or the stream's event context. Its index is -1 if there is none. */
struct ctf_location {
	enum ctf_scope scope;
	int index;
};

/* The compact form of a type-1 or type-2 header (section 6.1), which needs no plan. */
struct ctf_compact_header {
	uint64_t id_count; /* 0 if the header is of another kind */
	unsigned int id_bits;
	unsigned int time_bits;
};

enum ctf_skip_kind { CTF_SKIP_END, CTF_SKIP_STRING, CTF_SKIP_LENGTH, CTF_SKIP_SEQUENCE };

/* One step in skipping an event: a fixed number of bytes, and then what `kind` names. */
struct ctf_skip_step {
	uint32_t bytes; /* these include a length field itself */
	enum ctf_skip_kind kind;
	uint32_t size; /* in bytes, of the length or of the sequence's element */
	uint32_t reg; /* the length's register */
};

struct ctf_event_plan {
	struct ctf_event_class class;
	/* These skip its contexts and fields. It is NULL if only the plans can find its end. */
	const struct ctf_skip_step *skip_steps;
	struct ctf_plan context;
	struct ctf_plan fields;
	size_t index; /* among the metadata's events */
	unsigned int line;
	bool has_stream_id;
};

struct ctf_stream_plan {
	struct ctf_stream_class class;
	struct ctf_plan packet_context;
	struct ctf_plan event_header;
	struct ctf_plan event_context;
	struct ctf_compact_header compact;
	bool has_time;
	bool has_event_id;
	int packet_fields[CTF_PACKET_FIELD_COUNT]; /* indexes in the context, or -1 */
	struct ctf_location pid;
	struct ctf_location tid;
	struct ctf_location procname;
	struct ctf_location hostname;
	/* In the order of their ids. The low ids are in a table as well. */
	const struct ctf_event_plan *events;
	size_t event_count;
	const struct ctf_event_plan **by_id;
	size_t by_id_count;
	unsigned int line; /* 0 if no block declares it */
};

struct ctf_metadata {
	struct arena arena;
	bool is_ctf2;
	enum ctf_byte_order byte_order; /* not in CTF 2 */
	bool has_uuid;
	uint8_t uuid[CTF_UUID_SIZE];
	const struct ctf_type *packet_header;
	struct ctf_plan packet_header_plan;
	/* Indexes in the packet header, or -1. */
	int magic_field;
	int uuid_field;
	int stream_id_field;
	int instance_id_field;

	struct ctf_env_entry *env;
	size_t env_count;
	/* Where the last env block is in the text; in CTF 2, all up to the trace class. */
	size_t env_start;
	size_t env_end;
	const char *types_around_env; /* in CTF 2, what else that part says, in some form */
	struct ctf_clock *clocks;
	size_t clock_count;
	struct ctf_stream_plan *streams; /* at least one, in the order of their ids */
	size_t stream_count;
	struct ctf_event_plan *events;
	size_t event_count;

	uint32_t register_count;
	/* For writers that move fields. A bit is set for each scope that another one refers to. */
	unsigned int referenced_scopes;
	/* Whether a path would find another field if its named type were written in place. */
	bool has_shadowed_references;
};

/* Appends a zeroed item to one of the metadata's arrays. */
#define CTF_METADATA_APPEND(metadata, array, count)                                       \
	((metadata)->array = arena_extend(&(metadata)->arena, (metadata)->array,          \
					  (metadata)->count, sizeof(*(metadata)->array)), \
	 &(metadata)->array[(metadata)->count++])

void ctf_metadata_free(struct ctf_metadata *metadata);

/* These return NULL when there is no such thing. */
const struct ctf_env_entry *ctf_metadata_env(const struct ctf_metadata *metadata, const char *name);
const char *ctf_metadata_env_text(const struct ctf_metadata *metadata, const char *name);
const struct ctf_clock *ctf_metadata_clock(const struct ctf_metadata *metadata, const char *name);
const struct ctf_stream_plan *ctf_metadata_stream(const struct ctf_metadata *metadata, uint64_t id);
const struct ctf_event_plan *ctf_stream_plan_event(const struct ctf_stream_plan *stream,
						   uint64_t id);

/* The enum ctf_packet_field that has this name, or -1. */
int ctf_packet_field_named(const char *name);

/* Whether this field of the packet context is one of the stream's `packet_fields`. */
bool ctf_is_standard_field(const struct ctf_stream_plan *stream, int index);

/* Whether the field gives the process, the thread or the host. */
bool ctf_is_origin_field(const struct ctf_stream_plan *stream, struct ctf_location place);

#endif
