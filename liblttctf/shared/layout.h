/*
 * Everything that traced processes and the daemon share: the files of the runtime directory.
 *
 * Rules flow to the processes through the control file, and events flow back through one buffer
 * file each. A runtime may be linked statically, so later daemons must go on serving this layout:
 * give meaning to reserved space, but move nothing. Regions start at multiples of LTTCTF_WINDOW,
 * the largest page size, so that each can be mapped alone.
 *
 * The barrier pairs, writer first:
 *   generation   control_file_publish()              begin_reading() in rules.c
 *   ring_count   claim_ring_entry()                  buffer_file_ring_count()
 *   session_id   lttctf_file_assign_ring()           subscribe_ring()
 *   committed    lttctf_ring_advance()               ring_reader_begin()
 *   overwriting  seek() in ring.c                    was_overwritten() in ring-reader.c
 *   consumed     ring_reader_release()               has_room() in ring.c
 *   is_finished  finish_entry()                      read_finished()
 *   doorbell     lttctf_doorbell_ring()              doorbell_wait()
 *   snapshots    lttctf_doorbell_request_snapshot()  read_requests() in flight.c
 */
#ifndef LTTCTF_SHARED_LAYOUT_H
#define LTTCTF_SHARED_LAYOUT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LTTCTF_LAYOUT_VERSION 1
#define LTTCTF_WINDOW ((uint64_t)64 << 10)
#define LTTCTF_MAX_SESSIONS 8

#define LTTCTF_CONTROL_NAME "control"
#define LTTCTF_BUFFER_PREFIX "buffer-"
/* A draft is a file that is still being set up. It has this prefix until it is renamed. */
#define LTTCTF_DRAFT_PREFIX ".draft-"

/* ---- The control file ---- */

#define LTTCTF_CONTROL_MAGIC UINT64_C(0x4c5254434654544c)
#define LTTCTF_GENERATION_STEP (UINT64_C(1) << 32)
#define LTTCTF_FIRST_GENERATION LTTCTF_GENERATION_STEP

/* The only part of the control file that programs write. */
struct lttctf_doorbell {
	_Atomic uint32_t wakeups; /* a futex, incremented when there is something to collect */
	_Atomic uint32_t listening; /* set while the daemon sleeps on `wakeups` */
	_Atomic uint32_t progress; /* incremented whenever the daemon frees ring space */
	_Atomic uint32_t rotations; /* incremented after each chunk of any session */
	uint32_t reserved[12];
	/* Events of processes that have no buffer file to count them in. */
	_Atomic uint64_t lost_without_file[LTTCTF_MAX_SESSIONS];
	/* Requests for a snapshot that the daemon has not handled yet. */
	_Atomic uint64_t trigger_hits[LTTCTF_MAX_SESSIONS];
	_Atomic uint64_t snapshot_calls[LTTCTF_MAX_SESSIONS];
	/* Who made the first of those: the pid in the high half, and a trigger's event id; or 0. */
	_Atomic uint64_t first_trigger[LTTCTF_MAX_SESSIONS];
	_Atomic uint64_t first_caller[LTTCTF_MAX_SESSIONS];
};

enum lttctf_on_full { LTTCTF_ON_FULL_DISCARD, LTTCTF_ON_FULL_WAIT, LTTCTF_ON_FULL_OVERWRITE };
enum lttctf_clock { LTTCTF_CLOCK_MONOTONIC, LTTCTF_CLOCK_CYCLES };

#define LTTCTF_MIN_BUFFER_SIZE ((uint64_t)4 << 10)
#define LTTCTF_MAX_BUFFER_SIZE ((uint64_t)1 << 30)
#define LTTCTF_MIN_SUB_BUFFER_SIZE ((uint32_t)1 << 10)
#define LTTCTF_MAX_SUB_BUFFER_SIZE ((uint32_t)256 << 10)

#define LTTCTF_MAX_STACK_DEPTH 1024
#define LTTCTF_MAX_DATA ((uint32_t)64 << 10)
#define LTTCTF_MAX_SAMPLE_BYTES ((uint32_t)1 << 30)

/* How a session gets system calls. The shim leaves them to lttctf-probe from EBPF on. */
enum lttctf_syscalls_by {
	LTTCTF_SYSCALLS_BY_AUTO, /* from outside only where the shim does not rewrite them */
	LTTCTF_SYSCALLS_BY_REWRITE,
	LTTCTF_SYSCALLS_BY_EBPF,
	LTTCTF_SYSCALLS_BY_PTRACE,
	LTTCTF_SYSCALLS_BY_OUTSIDE, /* eBPF where that is permitted, and else ptrace */
	LTTCTF_SYSCALLS_BY_COUNT
};

struct lttctf_session_settings {
	uint64_t id; /* never reused; 0 marks an unused entry */
	uint32_t sub_buffer_size; /* a power of two */
	uint32_t sub_buffer_count;
	uint8_t on_full;
	uint8_t clock;
	uint16_t stack_depth;
	uint8_t is_flight;
	uint8_t records_cpu;
	uint16_t frequency; /* of cpu:sample, in Hz */
	uint32_t data_limit; /* how many of a call's bytes are kept, for --data */
	uint8_t syscalls_by;
	uint8_t has_seccomp; /* lttctf runs under a filter, as in a container, and can use sockets
			      */
	uint8_t unused[2];
	uint64_t scanner; /* unless 0, an exiting process waits for it; see exit-scan.h */
	uint8_t reserved[16];
	uint32_t sample_bytes; /* unless 0, one allocation is recorded in so many bytes */
	uint8_t more_reserved[3];
	uint8_t uses_uprobes; /* for USDT probes and --function, so the shim patches none for it */
};

enum lttctf_group {
	LTTCTF_GROUP_NONE,
	LTTCTF_GROUP_MEMORY,
	LTTCTF_GROUP_FILES,
	LTTCTF_GROUP_NET,
	LTTCTF_GROUP_LOCKS,
	LTTCTF_GROUP_PROCESS,
	LTTCTF_GROUP_WAIT,
	LTTCTF_GROUP_FUNCTIONS,
	LTTCTF_GROUP_CPU,
	LTTCTF_GROUP_SCHED,
	LTTCTF_GROUP_SYSCALLS,
	LTTCTF_GROUP_RESIDENT,
	LTTCTF_GROUP_USDT = 126, /* it has no name, as patterns must spell out usdt: */
	LTTCTF_GROUP_JOURNAL = 127, /* these are recorded whatever the rules */
};

/* Only lttctf-probe writes these, from outside the program. */
static inline bool lttctf_group_is_outside(unsigned int group)
{
	return group == LTTCTF_GROUP_CPU || group == LTTCTF_GROUP_SCHED ||
	       group == LTTCTF_GROUP_RESIDENT;
}

/* These are recorded only for a rule that names their group or their provider. */
static inline bool lttctf_group_needs_naming(unsigned int group)
{
	return lttctf_group_is_outside(group) || group == LTTCTF_GROUP_SYSCALLS;
}

/* A runtime skips a rule whose action it does not know. */
enum lttctf_rule_action {
	LTTCTF_RULE_INCLUDE = 1,
	LTTCTF_RULE_EXCLUDE = 2, /* cancels the session's earlier rules for the event */
	LTTCTF_RULE_TRIGGER = 3, /* includes, and asks for a snapshot */
	/* These come first, and choose processes by pid or else by name. The last match decides. */
	LTTCTF_RULE_TRACK = 4,
	LTTCTF_RULE_UNTRACK = 5,
	LTTCTF_RULE_TRACK_DESCENDANTS = 6, /* of a pid, as far as lineage.h knows them */
};

/* Followed by its glob, then by its filter (filter-code.h). */
struct lttctf_rule {
	uint16_t size; /* up to the next rule */
	uint16_t glob_length;
	uint8_t session; /* an index into the bank's sessions */
	uint8_t action;
	uint8_t group; /* unless NONE, the event must be of this group */
	uint8_t wants_stacks;
	uint16_t filter_length;
	uint8_t level_limit; /* unless 0, the event's level must be a smaller number */
	uint8_t fires_while_open; /* a trigger need not wait for the end; see open-spans.h */
	uint32_t sample_period; /* unless 0, one event in so many is recorded */
	uint64_t longer_than_ns; /* unless 0, a trigger waits for the end of so long a span */
	int32_t pid;
	uint32_t more_reserved;
};

#define LTTCTF_RULE_BYTES (LTTCTF_WINDOW - 1024)

struct lttctf_bank {
	struct lttctf_session_settings sessions[LTTCTF_MAX_SESSIONS];
	uint32_t rule_bytes;
	uint8_t reserved[508];
	unsigned char rules[LTTCTF_RULE_BYTES];
};

/* Where a process's CLOCK_MONOTONIC starts. It is all 0 in a file of the first release. */
struct lttctf_clock_origin {
	int64_t time_of_day_ns;
	int64_t offset_ns; /* of its time namespace */
	uint64_t has_offset;
};

struct lttctf_control_header {
	uint64_t magic;
	uint32_t version;
	uint32_t user_namespace; /* the inode of the one whose root may admit guests, or 0 */
	/* Its parity picks the bank in use. The first generation has no rules, and no bank. */
	_Atomic uint64_t generation;
	struct lttctf_clock_origin clock_origin; /* of the process that made the file */
};

struct lttctf_control {
	/* Padded and not aligned, since a mapping is aligned only to a page. */
	union {
		struct lttctf_doorbell doorbell;
		char doorbell_window[LTTCTF_WINDOW];
	};
	union {
		struct lttctf_control_header header;
		char header_window[LTTCTF_WINDOW];
	};
	struct lttctf_bank banks[2];
};

_Static_assert(sizeof(struct lttctf_control) == 4 * (size_t)LTTCTF_WINDOW,
	       "each part takes one window");

static inline unsigned int lttctf_bank_index(uint64_t generation)
{
	return (generation / LTTCTF_GENERATION_STEP) % 2;
}

/* ---- A buffer file: header, ring table, descriptors, journal, then the rings' data ---- */

#define LTTCTF_BUFFER_MAGIC UINT64_C(0x524655424654544c)
#define LTTCTF_NAME_SIZE 64

struct lttctf_extent {
	uint64_t offset;
	uint64_t size;
};

enum lttctf_buffer_flag {
	LTTCTF_BUFFER_HAS_SHIM = 1 << 0,
	LTTCTF_BUFFER_FORKED = 1 << 1, /* made by a forked child, not by a new program */
	LTTCTF_BUFFER_HAS_COMMON_CLOCK = 1 << 2, /* see common-clock.h */
	LTTCTF_BUFFER_ATTACHED = 1 << 3, /* the process was running before its writer came */
	LTTCTF_BUFFER_FROM_OUTSIDE = 1 << 4, /* another process writes it */
	/* A tool sets it and then changes the generation, to end the attachment of a late shim. */
	LTTCTF_BUFFER_DETACH = 1 << 5,
	LTTCTF_BUFFER_STAYS_ATTACHED = 1 << 6, /* only that ends it */
	/* One bit for each session: when the file was made, that tracked one of its ancestors. */
	LTTCTF_BUFFER_FIRST_DESCENDANT = 1 << 16,
};

/* The daemon notes here, for the next one, which of a file's processes a session has counted. */
struct lttctf_count_mark {
	uint64_t key;
	uint32_t has_own_process;
	uint32_t last_child_key;
};

struct lttctf_buffer_header {
	uint64_t magic;
	uint32_t version;
	uint32_t control_refused; /* the control file's version, if the runtime cannot read it */
	int32_t pid;
	int32_t parent_pid;
	char program[LTTCTF_NAME_SIZE];
	uint64_t birth_ns; /* CLOCK_MONOTONIC */
	uint64_t flags;
	struct lttctf_extent ring_table;
	struct lttctf_extent descriptors;
	struct lttctf_extent journal;
	struct lttctf_extent data;

	_Atomic uint32_t ring_count;
	/* Each child that shares this file gets a key. The file's own process has key 0. */
	_Atomic uint32_t last_child_key;
	_Atomic uint64_t descriptor_bytes;
	_Atomic uint64_t journal_bytes;
	_Atomic uint64_t journal_losses;
	_Atomic uint64_t data_bytes;
	/* Events of threads that could get no ring. */
	_Atomic uint64_t lost_without_ring[LTTCTF_MAX_SESSIONS];
	/* The daemon writes here how many of those it has accounted for. */
	uint64_t lost_without_ring_accounted[LTTCTF_MAX_SESSIONS];
	struct lttctf_count_mark counted[LTTCTF_MAX_SESSIONS];
	/* In a file from outside, which may be closed earlier: when the image ended, or 0. */
	_Atomic uint64_t ended_ns;
	_Atomic uint64_t has_executed; /* that is how it ended */
};

/* Descriptors lie one after another, each at a multiple of this. */
#define LTTCTF_DESCRIPTOR_ALIGNMENT 8

enum lttctf_loss_cause {
	LTTCTF_LOSS_FULL = 1 << 0,
	LTTCTF_LOSS_OVERSIZED = 1 << 1,
	LTTCTF_LOSS_NO_MEMORY = 1 << 2,
	LTTCTF_LOSS_STALLED = 1 << 3,
	LTTCTF_LOSS_IN_KERNEL = 1 << 4, /* before lttctf-probe could read them */
	LTTCTF_LOSS_THROTTLED = 1 << 5,
	LTTCTF_LOSS_IN_EBPF = 1 << 6,
};

/*
 * An entry of the ring table. Positions count bytes since the ring was assigned to its session, and
 * never wrap. Once that session is over, the thread reuses the ring for the next one at its index.
 */
struct lttctf_ring {
	/* Set once for each session, whose settings it repeats so that the file is enough. */
	_Atomic uint64_t session_id; /* written last, so 0 means not ready */
	uint64_t data_offset;
	uint32_t sub_buffer_size;
	uint32_t sub_buffer_count;
	uint8_t on_full;
	uint8_t clock;
	uint8_t records_cpu;
	uint8_t reserved_byte;
	int32_t pid; /* of the process that maps it */
	uint64_t reserved_setup[4];

	/* The writer sets these. */
	_Atomic uint64_t committed;
	_Atomic uint64_t events;
	_Atomic uint64_t discarded;
	_Atomic uint32_t loss_causes;
	_Atomic uint32_t waiting; /* set while it sleeps on `releases` */
	_Atomic uint32_t has_exited; /* its process has called exit or exec, and so did not crash */
	uint32_t reserved_writer[7];

	/* The reader sets these. */
	_Atomic uint64_t consumed;
	_Atomic uint32_t releases; /* a futex, incremented when `consumed` changes */
	uint32_t reserved_reader;
	unsigned char checkpoint[112]; /* for a daemon that restarts, in a form of its own */
};

/* ---- Records in a ring. Each is a multiple of 8 bytes and stays within one sub-buffer. ---- */

enum lttctf_record_id {
	LTTCTF_RECORD_SYNC = 1,
	LTTCTF_RECORD_PAD = 2, /* only a head: continue at the next sub-buffer */
	LTTCTF_RECORD_WRAP = 3, /* only a head: continue at the start of the ring */
	LTTCTF_RECORD_CHILD_DONE = 4, /* in the journal: a child that shares the file is done */
	LTTCTF_FIRST_EVENT_ID = 16,
};

/* Added to an event's id when its record has one more slot, for the id of a stack. */
#define LTTCTF_ID_WITH_STACK 1U

/* An event's id tells where its descriptor lies in the extent. */
static inline uint32_t lttctf_id_of_offset(uint64_t offset)
{
	return LTTCTF_FIRST_EVENT_ID + offset / LTTCTF_DESCRIPTOR_ALIGNMENT * 2;
}

static inline uint64_t lttctf_offset_of_id(uint32_t id)
{
	return (uint64_t)(id - LTTCTF_FIRST_EVENT_ID) / 2 * LTTCTF_DESCRIPTOR_ALIGNMENT;
}

struct lttctf_record_head {
	uint32_t size;
	uint32_t id;
};

/*
 * In the first slot of a string or list the address is replaced by the length. Their bytes follow
 * the slots, in order, a string's without its terminator, and those of a list of strings each with
 * one.
 */
struct lttctf_event_record {
	struct lttctf_record_head head;
	uint64_t time;
	uint64_t slots[];
};

#define LTTCTF_MAX_RECORD_SIZE ((uint32_t)128 << 10)
#define LTTCTF_THREAD_NAME_SIZE 16

struct lttctf_owner {
	uint32_t process_key;
	int32_t pid;
	int32_t parent_pid;
	int32_t tid;
	char thread_name[LTTCTF_THREAD_NAME_SIZE];
};

/*
 * Opens every sub-buffer, and follows a loss or a change of owner or CPU. With it any one
 * sub-buffer tells whose events it holds and exactly how many came before them.
 */
struct lttctf_sync_record {
	struct lttctf_record_head head;
	uint64_t position;
	uint64_t events;
	uint64_t discarded;
	struct lttctf_owner owner;
	int32_t cpu; /* if the session records it */
	uint32_t reserved;
};

/* Followed by one event record, whose time is CLOCK_MONOTONIC's. */
struct lttctf_journal_entry {
	uint32_t size; /* with the record */
	_Atomic uint32_t is_finished;
	uint64_t cycles;
	struct lttctf_owner process;
};

/* Journal events that the daemon acts on, besides storing them. */
#define LTTCTF_EVENT_NOTICE "lttctf:notice" /* text */
#define LTTCTF_EVENT_EXEC "lttctf:exec" /* pid, since_ns, state, path */

enum lttctf_exec_state {
	LTTCTF_EXEC_FOLLOWED,
	LTTCTF_EXEC_FAILED, /* cancels the entry with the same pid and since_ns */
	LTTCTF_EXEC_NOT_FOLLOWED, /* the environment lacks the shim, and was left so */
	LTTCTF_EXEC_NO_ACCESS, /* no access to the shim or to the runtime directory */
};

_Static_assert(sizeof(struct lttctf_session_settings) == 64, "the layout is fixed");
_Static_assert(sizeof(struct lttctf_rule) == 32, "the layout is fixed");
_Static_assert(sizeof(struct lttctf_bank) == LTTCTF_WINDOW, "the layout is fixed");
_Static_assert(sizeof(struct lttctf_ring) == 256, "the layout is fixed");
_Static_assert(sizeof(struct lttctf_sync_record) == 72, "the layout is fixed");

#endif
