#include "tools/attach/place.h"

#include <string.h>
#include <sys/ptrace.h>

#include "tools/common/alloc.h"
#include "tools/remote/file.h"

#define PAGE 4096
/* The vDSO's section headers follow its code, and may end in zeros. */
#define MARGIN 32

static size_t stub_size(void)
{
	return (uintptr_t)stub_end - (uintptr_t)stub_start;
}

static uint64_t stub_word(size_t offset)
{
	uint64_t word;

	memcpy(&word, stub_start + offset, sizeof(word));
	return word;
}

/* An attacher that was killed may have left any part. Another release's stub may be in use. */
static bool is_free_or_ours(const struct tracee *tracee, uint64_t address)
{
	uint64_t words[PAGE / 8];
	bool is_whole = true;

	if (!tracee_read(tracee, address - MARGIN, words, MARGIN + stub_size()))
		return false;
	for (size_t at = STUB_DATA_SIZE; at < stub_size(); at += 8) {
		uint64_t word = words[(MARGIN + at) / 8];

		if (word && word != stub_word(at))
			return false;
		is_whole &= word == stub_word(at);
	}
	for (size_t at = 0; at < MARGIN + (is_whole ? 0 : STUB_DATA_SIZE); at += 8) {
		if (words[at / 8])
			return false;
	}
	return true;
}

static uint64_t find_in(const struct tracee *tracee, const struct remote_module *module)
{
	for (size_t i = 0; module && module->file && i < module->file->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &module->file->segments[i];
		uint64_t end = module->base + segment->p_vaddr + segment->p_memsz;
		uint64_t room = -end % PAGE;

		if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X) &&
		    room >= MARGIN + stub_size() && remote_is_code(tracee->space, end) &&
		    is_free_or_ours(tracee, end + room - stub_size()))
			return end + room - stub_size();
	}
	return 0;
}

struct range place_find(const struct tracee *tracee)
{
	const struct remote_module *modules[] = { tracee->libc, tracee->loader, tracee->executable,
						  tracee->vdso };

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++) {
		uint64_t address = find_in(tracee, modules[i]);

		if (address)
			return (struct range){ address, stub_size() };
	}
	return (struct range){ 0 };
}

/* Some kernels do not let /proc/PID/mem write to code. */
bool place_write_word(struct range place, int32_t tid, size_t offset, uint64_t word)
{
	return ptrace(PTRACE_POKETEXT, tid, place.start + offset, word) == 0;
}

bool place_write_stub(const struct tracee *tracee, struct range place, int32_t tid)
{
	uint64_t words[PAGE / 8];

	if (!tracee_read(tracee, place.start, words, place.size))
		return false;
	for (size_t at = STUB_DATA_SIZE; at < place.size; at += 8) {
		if (words[at / 8] != stub_word(at) &&
		    !place_write_word(place, tid, at, stub_word(at)))
			return false;
	}
	return true;
}
