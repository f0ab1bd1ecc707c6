/* The state of a stream that is being read, and the item that it has reached. See stream.h. */
#ifndef LTTCTF_CTF_READ_STREAM_STATE_H
#define LTTCTF_CTF_READ_STREAM_STATE_H

#include "tools/ctf/read/packet-reader.h"

enum ctf_item_kind { CTF_ITEM_END, CTF_ITEM_EVENT, CTF_ITEM_LOSS, CTF_ITEM_FAULT };

struct ctf_loss {
	uint64_t discarded;
	uint64_t overwritten;
	uint64_t packets; /* missing ones, of an unknown number of events */
};

struct ctf_text {
	const char *bytes; /* NULL when unknown; there may be no terminator */
	size_t length;
};

/* An event, a loss or a fault. It is valid until the next item is asked for. */
struct ctf_item {
	enum ctf_item_kind kind;
	const struct ctf_trace *trace;
	const struct ctf_stream *stream; /* NULL for a fault in metadata */
	int64_t time; /* nanoseconds since the epoch; 0 in a stream without time */
	uint64_t cycles;
	/* Where an event or a loss comes from. The ids are -1 when unknown. */
	int64_t pid;
	int64_t tid;
	struct ctf_text procname;
	struct ctf_text hostname;

	const struct ctf_event_plan *event;
	struct ctf_value stream_context;
	struct ctf_value context;
	struct ctf_value fields;
	struct ctf_loss loss;
	struct ctf_fault fault;
};

/* A clock value with its time, from which that of a slightly later one takes one short division. */
struct ctf_time_base {
	const struct ctf_clock *clock;
	uint64_t cycles;
	int64_t ns;
	uint64_t remainder; /* of the division that gave it */
};

struct ctf_stream {
	struct ctf_item item;
	struct ctf_packet_reader packet;
	uint64_t next_offset; /* after a fault, where the damage ends */
	/* After a fault, how much of the packet is intact: 0 if not even its start is. */
	uint64_t intact_bits;
	uint64_t packet_count;

	struct ctf_cursor cursor;
	struct ctf_pool *pool;
	struct buffer window;
	size_t window_size;
	uint64_t content_end; /* as far as the file has it */
	uint64_t event_start;
	uint64_t packet_end_time; /* UINT64_MAX if it is unknown or unreliable */
	uint64_t earliest_packet_time;
	uint64_t last_event_time;
	uint64_t counters[CTF_PACKET_FIELD_COUNT]; /* as in the packet before */
	/* When that packet ended, and when a loss may have begun. INT64_MAX if unknown. */
	int64_t previous_end_time;
	int64_t loss_begin_time;
	size_t pair_hint;
	struct ctf_time_base time_base;
	int64_t seek_time;
	bool has_counters;
	bool follows_damage;
	bool must_report_truncation;
	char *message;
};

#endif
