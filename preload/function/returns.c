#include "preload/function/returns.h"

#include <string.h>
#include <sys/mman.h>

#include "liblttctf/shared/sys.h"

/* They are written ahead, since a seccomp filter may forbid mprotect() by the time of a call. */
#define FIRST_STUBS 16384
#define STUBS_PER_FUNCTION 16
#define STUBS_PER_PAGE (4096 / RETURN_STUB_SIZE)
#define MAX_STUBS (RETURN_STUBS_SIZE / RETURN_STUB_SIZE)

_Static_assert(sizeof(struct return_record) == RETURN_STUB_SIZE, "unwinders count on it");
_Static_assert(MAX_STUBS < 1 << RETURN_NUMBER_BITS, "a link holds any stub's number");
_Static_assert(MAX_STUBS < 1 << RETURN_INDEX_BITS, "the index always has an empty place");

struct return_stubs return_stubs;

/*
 * A stub calls the function in its caller's stead, and returns with a ret, so that the processor
 * predicts both returns. The hooks leave each address in the red zone.
 */
static void write_stub(uint32_t number)
{
	/* clang-format off */
	uint8_t code[RETURN_STUB_SIZE] = {
		0xff, 0x54, 0x24, 0xe8,	/* call *-24(%rsp) */
		0xff, 0x15, 0, 0, 0, 0,	/* call *exit_hook(%rip) */
		0xff, 0x74, 0x24, 0xf0,	/* push -16(%rsp) */
		0xc3, 0xcc,		/* ret */
	};
	/* clang-format on */
	uintptr_t start = return_stub_code(number);
	uint32_t distance = (uintptr_t)&return_stubs.records->address - (start + 10);

	memcpy(code + 6, &distance, sizeof(distance));
	memcpy((void *)start, code, sizeof(code));
}

static bool start(uintptr_t exit_hook)
{
	if (!stub_library_load())
		return false;
	return_stubs.index = lttctf_map_private(sizeof(*return_stubs.index) << RETURN_INDEX_BITS);
	if (!return_stubs.index)
		return false;
	return_stubs.code = (uintptr_t)stub_library + RETURN_STUBS_OFFSET;
	return_stubs.records = (void *)(return_stubs.code + RETURN_STUBS_SIZE);
	return_stubs.records[0] =
		(struct return_record){ exit_hook, (uintptr_t)return_stubs.records };
	return_stubs.used = 1;
	return true;
}

bool return_stubs_prepare(size_t function_count, uintptr_t exit_hook)
{
	static size_t wanted = FIRST_STUBS;
	uint32_t ready = return_stubs.ready;
	uint32_t count;

	if (!return_stubs.index && !start(exit_hook))
		return false;
	wanted += function_count * STUBS_PER_FUNCTION;
	count = wanted < MAX_STUBS ? lttctf_round_up(wanted, STUBS_PER_PAGE) : MAX_STUBS;
	for (uint32_t number = ready; number < count; number++)
		write_stub(number);
	if (count > ready &&
	    lttctf_sys(SYS_mprotect, return_stub_code(ready), (count - ready) * RETURN_STUB_SIZE,
		       PROT_READ | PROT_EXEC) == 0)
		/* Pairs with the acquire in return_stub_take(). */
		atomic_store_explicit(&return_stubs.ready, count, memory_order_release);
	return return_stubs.ready != 0;
}
