#include "preload/syscalls/search.h"

#include <emmintrin.h>
#include <string.h>

#include "liblttctf/shared/sys.h"
#include "preload/patch/decode.h"
#include "preload/patch/targets.h"
#include "preload/patch/window.h"

#define CALL_OPCODE 0xe8
#define JUMP_OPCODE 0xe9
/* How far before an instruction that cannot be decoded its number is looked for. */
#define NUMBER_REACH 32

/* mov $15, %rax */
#define SIGRETURN_NUMBER "\x48\xc7\xc0\x0f\0\0\0"
/* The end of glibc's __syscall_cancel_arch: mov %r11, 8(%rsp); syscall; ret */
#define CANCELLABLE_BEFORE "\x4c\x89\x5c\x24\x08"
#define CANCELLABLE_AFTER "\xc3"

struct search {
	struct patch_module *module;
	struct site_list *list;
	struct address_range segment;
	bool is_final;
};

static bool has_bytes(const struct search *search, uintptr_t at, const void *bytes, size_t size)
{
	return at >= search->segment.start && at + size <= search->segment.end &&
	       memcmp((void *)at, bytes, size) == 0;
}

#define FOLLOWS(search, address, text) \
	has_bytes(search, (address) - (sizeof(text) - 1), text, sizeof(text) - 1)

void site_list_miss(struct site_list *list, const struct patch_module *module, uintptr_t address)
{
	if (!list->missed++)
		list->first_missed = address - module->segments.dlpi_addr;
}

/* Fails if the window holds a second system call, which would go unrecorded. */
static bool describe_window(struct search *search, struct patch_window window,
			    struct syscall_site *site)
{
	struct patch_instruction instruction;

	for (uintptr_t at = window.start; at < window.end; at += instruction.size) {
		size_t offset = at - window.start;

		if (!patch_decode(at, window.end, &instruction) ||
		    (instruction.kind == INSTRUCTION_SYSCALL && offset != site->syscall_at))
			return false;
		site->instructions |= 1U << offset;
		if (instruction.target || instruction.kind == INSTRUCTION_CALL ||
		    patch_module_jump_at(search->module, at) ||
		    (instruction.base == BASE_RIP && site->displacement_at))
			site->displacement_at = SITE_NEEDS_DECODER;
		else if (instruction.base == BASE_RIP)
			site->displacement_at = offset + instruction.displacement_offset;
	}
	return true;
}

static bool add_site(struct search *search, struct patch_window window, uintptr_t address,
		     enum site_kind kind)
{
	uintptr_t start = window.start - search->module->range.start;
	size_t size = window.end - window.start;
	struct syscall_site site = { start, 0, size, kind, address - window.start, 0, { 0 } };

	if (search->list->count == MAX_SITES || start > UINT32_MAX || size > sizeof(site.bytes) ||
	    (kind != SITE_CANCELLABLE && !describe_window(search, window, &site)))
		return false;
	memcpy(site.bytes, (void *)window.start, size);
	if (!site_patch(&site, search->module)) {
		search->is_final = false;
		return false;
	}
	search->list->sites[search->list->count++] = site;
	return true;
}

static bool needs_no_decoder(struct search *search, struct patch_window window, uintptr_t address)
{
	struct syscall_site site = { .syscall_at = address - window.start };

	return describe_window(search, window, &site) && site.displacement_at != SITE_NEEDS_DECODER;
}

/* The instructions before one are the first choice, as they are seldom branches. */
static bool patch_in_function(struct search *search, struct address_range function,
			      uintptr_t address)
{
	struct patch_module *module = search->module;
	struct patch_window window;

	return (!patch_window_before(module, function, address + SYSCALL_SIZE, &window) &&
		needs_no_decoder(search, window, address) &&
		add_site(search, window, address, SITE_PLAIN)) ||
	       (!patch_window_around(module, function, address, &window) &&
		add_site(search, window, address, SITE_PLAIN));
}

static bool patch_after_rules(struct search *search, uintptr_t address)
{
	struct patch_module *module = search->module;
	struct patch_window window;

	if (patch_window_before(module, patch_function_at(module, address - 1), address, &window) ||
	    (*patch_module_marks(module, address) & MARK_TARGET))
		return false;
	window.end += SYSCALL_SIZE;
	return add_site(search, window, address, SITE_AFTER_RULES);
}

static bool patch_callers(struct search *search, uintptr_t function)
{
	unsigned int callers = 0;

	for (uintptr_t at = search->segment.start; at + PATCH_JUMP_SIZE <= search->segment.end;
	     at++) {
		struct patch_window window = { at, at + PATCH_JUMP_SIZE };
		uint8_t opcode = *(const uint8_t *)at;
		int32_t distance;

		__builtin_memcpy(&distance, (void *)(at + 1), sizeof(distance));
		if ((opcode != CALL_OPCODE && opcode != JUMP_OPCODE) ||
		    window.end + distance != function ||
		    !patch_is_instruction(search->module, patch_function_at(search->module, at),
					  at))
			continue;
		callers++;
		if (opcode != CALL_OPCODE || !add_site(search, window, at, SITE_CANCELLABLE))
			site_list_miss(search->list, search->module, at);
	}
	return callers;
}

/* Whether straight code leads from `start` to just that address. Without a decoder, it may. */
static bool leads_to(uintptr_t start, uintptr_t address)
{
	struct patch_instruction instruction;

	for (; start < address && patch_decoder_load(); start += instruction.size) {
		/* Zeros decode, but only data has them. */
		if (!patch_decode(start, address, &instruction) ||
		    !patch_falls_through(&instruction) || memcmp((void *)start, "\0", 2) == 0)
			return false;
	}
	return true;
}

/* Without the function's start, the bytes may be data or part of a longer instruction. */
static bool seems_to_be_call(const struct search *search, uintptr_t address)
{
	if (FOLLOWS(search, address, "\x31\xc0")) /* xor %eax, %eax */
		return true;
	for (uintptr_t at = address - 4; address - at <= NUMBER_REACH && at > search->segment.start;
	     at--) {
		uint32_t number;

		__builtin_memcpy(&number, (void *)at, sizeof(number));
		if (number < 1024 &&
		    (FOLLOWS(search, at, "\xb8") || FOLLOWS(search, at, "\xc7\xc0")) &&
		    leads_to(at + sizeof(number), address))
			return true;
	}
	return false;
}

static bool is_runtimes_own(const struct search *search, uintptr_t address)
{
	const uint32_t mark = LTTCTF_OWN_SYSCALL_MARK;

	return has_bytes(search, address + SYSCALL_SIZE, "\x0f\x1f\x80", 3) &&
	       has_bytes(search, address + SYSCALL_SIZE + 3, &mark, sizeof(mark));
}

/* Unwinders that find no rules for it would know it by its bytes. */
static bool is_signal_return(const struct search *search, uintptr_t address)
{
	struct cfi_program program;

	return FOLLOWS(search, address, SIGRETURN_NUMBER) &&
	       patch_unwind_entry_at(search->module, address, &program) && program.is_signal_frame;
}

/* Returns false if there is a system call here that will go unrecorded. */
static bool examine(struct search *search, uintptr_t address)
{
	struct patch_module *module = search->module;
	struct address_range function = patch_function_at(module, address);
	uintptr_t end = address + SYSCALL_SIZE;

	if (is_runtimes_own(search, address))
		return true;
	if (module->may_be_running || !patch_decoder_load() ||
	    !patch_module_marks(module, address)) {
		search->is_final = false;
		return !seems_to_be_call(search, address);
	}
	if (is_signal_return(search, address))
		return add_site(
			search,
			(struct patch_window){ address - sizeof(SIGRETURN_NUMBER) + 1, end },
			address, SITE_PLAIN);
	if (!function.end && patch_function_at(module, address - 1).end &&
	    patch_after_rules(search, address))
		return true;
	/* A function's first byte counts as an instruction only if all of the function decodes. */
	if (!patch_is_instruction(module, function, function.start))
		return !seems_to_be_call(search, address);
	if (!patch_is_instruction(module, function, address))
		return true;
	if (FOLLOWS(search, address, CANCELLABLE_BEFORE) &&
	    FOLLOWS(search, end + 1, CANCELLABLE_AFTER))
		return patch_callers(search, function.start);
	return patch_in_function(search, function, address);
}

/* A bit for each of up to sixteen places at which the instruction's two bytes start. */
static unsigned int find_bytes(const uint8_t *at, size_t left)
{
	unsigned int found = 0;

	if (left > sizeof(__m128i))
		return _mm_movemask_epi8(_mm_and_si128(
			_mm_cmpeq_epi8(_mm_loadu_si128((const void *)at), _mm_set1_epi8(0x0f)),
			_mm_cmpeq_epi8(_mm_loadu_si128((const void *)(at + 1)),
				       _mm_set1_epi8(0x05))));
	for (size_t i = 0; i + 1 < left; i++)
		found |= (unsigned int)(at[i] == 0x0f && at[i + 1] == 0x05) << i;
	return found;
}

static void search_segment(struct search *search)
{
	for (uintptr_t at = search->segment.start; at < search->segment.end;
	     at += sizeof(__m128i)) {
		for (unsigned int found = find_bytes((const void *)at, search->segment.end - at);
		     found; found &= found - 1) {
			uintptr_t address = at + __builtin_ctz(found);

			if (!examine(search, address))
				site_list_miss(search->list, search->module, address);
		}
	}
}

bool search_and_patch(struct patch_module *module, struct site_list *list)
{
	struct search search = { module, list, .is_final = true };

	for (size_t i = 0; i < module->segments.dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->segments.dlpi_phdr[i];
		uintptr_t start = module->segments.dlpi_addr + segment->p_vaddr;

		search.segment = (struct address_range){ start, start + segment->p_filesz };
		if (patch_is_code(segment))
			search_segment(&search);
	}
	return search.is_final;
}
