#include "tools/sessiond/source/fault-guard.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "liblttctf/shared/sys.h"

static _Thread_local struct guarded_mapping *volatile watched;
static uintptr_t page_size;

static void on_bus_error(int number, siginfo_t *info, void *context)
{
	struct guarded_mapping *mapping = watched;
	uintptr_t address = (uintptr_t)info->si_addr & ~(page_size - 1);

	(void)context;
	/* All the rest is replaced, since single pages could use up the number of mappings. */
	if (mapping && address - (uintptr_t)mapping->start < mapping->size &&
	    lttctf_sys(SYS_mmap, address, (uintptr_t)mapping->start + mapping->size - address,
		       PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) >= 0)
		mapping->faulted = 1;
	else
		signal(number, SIG_DFL);
}

void fault_guard_install(void)
{
	struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO };

	page_size = sysconf(_SC_PAGESIZE);
	sigaction(SIGBUS, &action, NULL);
}

void fault_guard_watch(struct guarded_mapping *mapping)
{
	/* Pairs with on_bus_error(), on this same thread. */
	atomic_signal_fence(memory_order_seq_cst);
	watched = mapping;
	atomic_signal_fence(memory_order_seq_cst);
}
