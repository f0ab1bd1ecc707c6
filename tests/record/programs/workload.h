#ifndef TESTS_RECORD_WORKLOAD_H
#define TESTS_RECORD_WORKLOAD_H

#include <stdint.h>

/* The source of a numbered series of test:count events. */
struct writer {
	uint32_t id;
	_Atomic uint64_t serial;
};

extern struct writer main_writer;

struct writer new_writer(void);
void emit_one(struct writer *writer);

void step_emit(long count);
void step_together(long threads);
void step_in_turn(long threads);
void step_each(long count);
void step_kinds(long rounds);
void step_text(long length);
void step_clock(long unused);

void step_interrupt(long signals);
void step_jump(long jumps);

void step_flood(long pause_us);
void step_calm(long unused);
void step_span(long ms);
void step_slow(long ms);
void step_levels(long unused);
void step_snapshot(long expected);
void step_cpus(long unused);
void step_mixed(long count);
void step_crashing_child(long signal_number);

void step_scribble(long seed);
void step_wipe(long unused);

void step_lock_memory(long unused);
void step_old_kernel(long unused);
void step_use_descriptors_up(long unused);
void step_user(long id);
void step_truncate(long size);

#endif
