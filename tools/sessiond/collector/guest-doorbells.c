#include "tools/sessiond/collector/guest-doorbells.h"

#include <errno.h>

#include "liblttctf/shared/sys.h"
#include "tools/sessiond/session/control-file.h"
#include "tools/sessiond/source/ids.h"

/* futex_waitv() came with Linux 5.16. Without it we look this often. */
#define WAIT_FOR_SEVERAL 449
#define POLLING_NS (5 * LTTCTF_NS_PER_MS)

struct waiter {
	uint64_t value;
	uint64_t address;
	uint32_t flags;
	uint32_t reserved;
};

#define WAITER(word, seen) \
	((struct waiter){ (seen), (uintptr_t)(word), .flags = 2 /* 32 bits \
										    */ })

void guest_doorbells_note(struct collector *collector)
{
	/* Pairs with lttctf_doorbell_ring(). */
	FOR_EACH_GUEST(guest, &collector->processes)
		guest->wakeups_seen = atomic_load(&guest_use_control(guest)->doorbell.wakeups);
	guest_release_control();
}

void guest_doorbells_wait(struct collector *collector, uint32_t seen, uint64_t timeout_ns)
{
	struct lttctf_doorbell *own = collector->scratch.doorbell;
	struct waiter waiters[1 + MAX_GUESTS] = { WAITER(&own->wakeups, seen) };
	uint64_t end_ns = lttctf_clock_ns(CLOCK_MONOTONIC) + timeout_ns;
	struct timespec end = { (time_t)(end_ns / LTTCTF_NS_PER_SECOND),
				(long)(end_ns % LTTCTF_NS_PER_SECOND) };
	size_t count = 1;
	long result;

	/* These pair with lttctf_doorbell_ring(), as in doorbell_wait(). */
	FOR_EACH_GUEST(guest, &collector->processes) {
		struct lttctf_doorbell *doorbell = &guest_use_control(guest)->doorbell;

		atomic_store(&doorbell->listening, 1);
		waiters[count++] = WAITER(&doorbell->wakeups, guest->wakeups_seen);
	}
	guest_release_control();
	atomic_store(&own->listening, 1);
	result = lttctf_sys(WAIT_FOR_SEVERAL, waiters, count, 0, &end, CLOCK_MONOTONIC);
	if (result < 0 && result != -ETIMEDOUT && result != -EAGAIN && result != -EINTR)
		doorbell_wait(own, seen, timeout_ns < POLLING_NS ? timeout_ns : POLLING_NS);
	atomic_store_explicit(&own->listening, 0, memory_order_relaxed);
}

/* Pairs with lttctf_doorbell_request_snapshot(). */
static uint64_t take_count(_Atomic uint64_t *count)
{
	uint64_t taken = *count ? atomic_exchange(count, 0) : 0;

	return taken <= MAX_PLAUSIBLE_LOSSES ? taken : 0;
}

static void move_requests(struct guest *guest, _Atomic uint64_t *count, _Atomic uint64_t *first,
			  _Atomic uint64_t *own_count, _Atomic uint64_t *own_first)
{
	uint64_t taken = take_count(count);
	uint64_t who = taken ? atomic_exchange(first, 0) : 0;

	if (who)
		atomic_compare_exchange_strong(
			own_first, &(uint64_t){ 0 },
			(uint64_t)ids_pid_of_guest(guest, (int32_t)(who >> 32)) << 32 |
				(uint32_t)who);
	if (taken)
		atomic_fetch_add(own_count, taken);
}

void guest_doorbells_collect(struct collector *collector)
{
	struct lttctf_doorbell *own = collector->scratch.doorbell;

	FOR_EACH_GUEST(guest, &collector->processes) {
		struct lttctf_doorbell *doorbell = &guest_use_control(guest)->doorbell;

		for (int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
			own->lost_without_file[i] += take_count(&doorbell->lost_without_file[i]);
			move_requests(guest, &doorbell->trigger_hits[i],
				      &doorbell->first_trigger[i], &own->trigger_hits[i],
				      &own->first_trigger[i]);
			move_requests(guest, &doorbell->snapshot_calls[i],
				      &doorbell->first_caller[i], &own->snapshot_calls[i],
				      &own->first_caller[i]);
		}
	}
	guest_release_control();
}

void guest_doorbells_update(struct collector *collector)
{
	const struct lttctf_doorbell *own = collector->scratch.doorbell;

	FOR_EACH_GUEST(guest, &collector->processes) {
		struct lttctf_doorbell *doorbell = &guest_use_control(guest)->doorbell;

		atomic_store_explicit(&doorbell->progress, own->progress, memory_order_relaxed);
		atomic_store_explicit(&doorbell->rotations, own->rotations, memory_order_relaxed);
		guest_release_control();
	}
}
