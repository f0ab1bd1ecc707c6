/* The rings in which the kernel leaves its records, one for each CPU, shared by all threads. */
#ifndef LTTCTF_PROBE_PERF_RING_H
#define LTTCTF_PROBE_PERF_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Every event has this sample_type, so a sample starts with these, and any other record ends so. */
#define PERF_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID)

struct perf_id {
	int32_t pid;
	int32_t tid;
	uint64_t time;
	uint64_t event;
};

struct perf_ring {
	int32_t cpu;
	int fd;
	struct perf_event_mmap_page *page;
	const char *data;
	uint64_t size;
	uint64_t tail;
	uint64_t head; /* as of perf_ring_begin() */
	char *scratch; /* for a record that wraps */

	/* The record at the tail, or NULL if that has reached the head. */
	const struct perf_event_header *record;
	const struct perf_id *id;

	/* perf.c keeps these. */
	int32_t last_tid;
	uint64_t check_losses_at; /* a position, or 0 */
	uint64_t lost_in_records;
	uint64_t lost_reported;
	/* perf-set.c keeps this. */
	uint64_t lost_by_closed_sets;
};

struct perf_rings {
	struct perf_ring *items;
	size_t count;
	int32_t cpus; /* how many the machine had when they were opened */
	uint32_t stack_bytes; /* how much of the stack a sample copies */
};

extern struct perf_rings perf_rings;

/* What all events have in common. */
struct perf_event_attr perf_base_attributes(void);

/* Returns a descriptor, or a negative errno value. */
int perf_open(const struct perf_event_attr *attributes, int32_t tid, int32_t cpu);

/*
 * Makes the rings and adds them to the epoll set. Returns NULL, or why there are none, in words
 * that follow a program's name. The caller frees that.
 */
char *perf_rings_open(int epoll);

/* Whether the machine has gained a CPU since. */
bool perf_rings_miss_a_cpu(void);

/* Takes in the records that have been published so far. */
void perf_ring_begin(struct perf_ring *ring);

/* Gives the record's room back to the kernel, and moves to the next. */
void perf_ring_next(struct perf_ring *ring);

#endif
