#include "preload/syscalls/site.h"

#include <string.h>

#include "preload/patch/stub.h"
#include "preload/syscalls/hook.h"

#define LEA_SIZE 7
#define JUMP_SIZE 6
#define TO_HOOK_SIZE (2 * LEA_SIZE + JUMP_SIZE)

_Static_assert(HOOK_IN_PLACE_SIZE == SYSCALL_SIZE + TO_HOOK_SIZE, "the hook relies on it");

bool site_is_in(const struct syscall_site *site, const struct patch_module *module)
{
	uintptr_t start = module->range.start + site->start;

	return site->size >= PATCH_JUMP_SIZE && site->size <= sizeof(site->bytes) &&
	       site->kind <= SITE_CANCELLABLE && site->syscall_at + SYSCALL_SIZE <= site->size &&
	       start + site->size <= patch_module_segment(module, start, PF_R | PF_X).end &&
	       memcmp(site->bytes, (void *)start, site->size) == 0;
}

/* Adds the window's instructions between two offsets. */
static void move(struct patch_stub *stub, const struct syscall_site *site, size_t from, size_t to)
{
	uintptr_t start = stub->window.start;
	uint8_t bytes[sizeof(site->bytes)];
	int32_t displacement;

	if (site->displacement_at == SITE_NEEDS_DECODER) {
		patch_stub_move(stub, start + from, start + to);
		return;
	}
	memcpy(bytes, site->bytes, sizeof(bytes));
	if (site->displacement_at > from && site->displacement_at + sizeof(displacement) <= to) {
		memcpy(&displacement, bytes + site->displacement_at, sizeof(displacement));
		stub->has_failed |= __builtin_add_overflow(
			displacement, (int64_t)(start + from - patch_stub_here(stub)),
			&displacement);
		memcpy(bytes + site->displacement_at, &displacement, sizeof(displacement));
	}
	for (size_t next = from + 1; from < to; next++) {
		if (next < to && !(site->instructions >> next & 1))
			continue;
		patch_stub_add(stub, bytes + from, next - from, start + from);
		from = next;
	}
}

/* `opcode` is that of a lea into one register. A stub is always within reach of its module. */
static void add_lea(struct patch_stub *stub, const char *opcode, uintptr_t address,
		    uintptr_t as_if_at)
{
	int32_t distance = (int32_t)(address - patch_stub_here(stub) - LEA_SIZE);

	patch_stub_add(stub, opcode, LEA_SIZE - sizeof(distance), as_if_at);
	patch_stub_add(stub, &distance, sizeof(distance), as_if_at);
}

static void add_jump_to_hook(struct patch_stub *stub, void (*entry)(void), uintptr_t original,
			     uintptr_t resume, uintptr_t as_if_at)
{
	add_lea(stub, "\x4c\x8d\x1d", original, as_if_at); /* r11 */
	add_lea(stub, "\x48\x8d\x0d", resume, as_if_at); /* rcx */
	patch_stub_add_with_constant(stub, "\xff\x25", 2, (uintptr_t)entry, as_if_at);
}

static void add_syscall(struct patch_stub *stub, const struct syscall_site *site)
{
	uintptr_t resume = patch_stub_here(stub) + TO_HOOK_SIZE + HOOK_IN_PLACE_SIZE;
	uintptr_t before = stub->window.start + site->syscall_at;
	uintptr_t after = before + SYSCALL_SIZE;

	add_jump_to_hook(stub, syscall_entry, site->kind == SITE_AFTER_RULES ? before : after,
			 resume, before);
	patch_stub_add(stub, "\x0f\x05", SYSCALL_SIZE, before);
	add_jump_to_hook(stub, syscall_entry_after, after, resume, after);
}

static void add_cancellable_call(struct patch_stub *stub, const struct syscall_site *site)
{
	cancellable_call *function;
	int32_t distance;

	memcpy(&distance, site->bytes + 1, sizeof(distance));
	function = (cancellable_call *)(stub->window.end + distance);
	stub->has_failed |= hook_real_cancellable && hook_real_cancellable != function;
	if (!stub->has_failed)
		hook_real_cancellable = function;
	patch_stub_add_with_constant(stub, "\xff\x15", 2, (uintptr_t)hook_cancellable,
				     stub->window.start);
}

bool site_patch(const struct syscall_site *site, struct patch_module *module)
{
	uintptr_t start = module->range.start + site->start;
	struct patch_stub stub =
		patch_stub_open(module, (struct patch_window){ start, start + site->size });

	if (site->kind == SITE_CANCELLABLE) {
		add_cancellable_call(&stub, site);
	} else {
		move(&stub, site, 0, site->syscall_at);
		add_syscall(&stub, site);
		move(&stub, site, site->syscall_at + SYSCALL_SIZE, site->size);
	}
	patch_stub_jump(&stub, stub.window.end, stub.window.end);
	return patch_stub_finish(&stub);
}
