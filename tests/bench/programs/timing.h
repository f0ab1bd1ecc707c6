/* The main() of every timed program: reads the counts, warms up, times the loop and prints. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdint.h>

/* Does the work `count` times. Turns are numbered from `first`, across warm-up and timed run. */
typedef void bench_loop(uint64_t first, uint64_t count);

/* Takes WARM-UP COUNT THREADS, and prints the nanoseconds for one turn on the slowest thread. */
int bench_main(int argc, char **argv, bench_loop *loop);

#define BENCH_PATH "/api/v2/orders/1234567/items.json"

/* Makes the compiler produce the value, at the cost of no instruction. */
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

#endif
