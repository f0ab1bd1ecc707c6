#include "preload/elf/code-scan.h"

#include <string.h>

#include "preload/elf/dynsym.h"
#include "preload/elf/segments.h"

#define LARGEST_CODE ((size_t)64 << 20)

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define BND_PREFIX 0xf2
#define CALL_OR_JUMP 0xff
#define CALL_THROUGH_SLOT 0x15
#define JUMP_THROUGH_SLOT 0x25
#define LOAD 0x8b

/* How far a call through a register may be from the load that a compiler moved out of a loop. */
#define LONGEST_LOOP 1024

/* rbx, rbp and r12 to r15 */
#define CALLEE_SAVED_REGISTERS 0xf028

#define STARTS_WITH(code, bytes) (__builtin_memcmp(code, bytes, sizeof(bytes) - 1) == 0)

typedef uint32_t words __attribute__((vector_size(16), aligned(1), may_alias));

static const uint8_t *skip_landing_pad(const uint8_t *code)
{
	return STARTS_WITH(code, ENDBR64) ? code + strlen(ENDBR64) : code;
}

static const uint8_t *end_of_code(const struct dl_phdr_info *object, uintptr_t address)
{
	const Elf64_Phdr *segment = segments_find(object, PT_LOAD, address);

	if (!segment || (segment->p_flags & (PF_R | PF_X)) != (PF_R | PF_X))
		return NULL;
	return (const uint8_t *)(object->dlpi_addr + segment->p_vaddr + segment->p_filesz);
}

/* It pushes the number of its relocation, or with the linker mold, r11 and then the link map. */
bool code_is_lazy_stub(const struct dl_phdr_info *object, const void *value)
{
	const uint8_t *code = value;

	if ((uintptr_t)end_of_code(object, (uintptr_t)code) < (uintptr_t)code + sizeof(uint64_t))
		return false;
	code = skip_landing_pad(code);
	return STARTS_WITH(code, "\x68") || STARTS_WITH(code, "\x41\x53\xff\x35");
}

static const uint8_t *target_of(const uint8_t *displacement)
{
	int32_t distance;

	__builtin_memcpy(&distance, displacement, sizeof(distance));
	return (const uint8_t *)((uintptr_t)displacement + sizeof(distance) + distance);
}

static const uint8_t *displacement_of(const uint8_t *jump)
{
	jump += *jump == BND_PREFIX;
	return jump[0] == CALL_OR_JUMP && jump[1] == JUMP_THROUGH_SLOT ? jump + 2 : NULL;
}

/* Only the GNU linker calls through such slots. It puts the tables right after .init. */
const void *code_find_plt_jump(const struct dl_phdr_info *object, const void *slot)
{
	const size_t entry_size = 16;
	struct link_map map = segments_link_map(object);
	size_t entries = (2 * dynamic_value(&map, DT_PLTRELSZ) + dynamic_value(&map, DT_RELASZ)) /
				 sizeof(Elf64_Rela) -
			 dynamic_value(&map, DT_RELACOUNT);
	uintptr_t start = map.l_addr + dynamic_value(&map, DT_INIT);
	uintptr_t end = (uintptr_t)end_of_code(object, start);

	if (end > start + (entries + 8) * entry_size)
		end = start + (entries + 8) * entry_size;
	for (uintptr_t at = (start + 7) & -8; at + entry_size <= end; at += 8) {
		const uint8_t *jump = at % entry_size ? (void *)at : skip_landing_pad((void *)at);
		const uint8_t *displacement = displacement_of(jump);

		if (displacement && target_of(displacement) == slot)
			return jump;
	}
	return NULL;
}

uint64_t code_word(const void *jump)
{
	uint64_t word;

	__builtin_memcpy(&word, jump, sizeof(word));
	return word;
}

uint64_t code_aim_jump(const void *jump, const void *slot)
{
	const uint8_t *displacement = displacement_of(jump);
	int32_t distance = (int32_t)((const uint8_t *)slot - displacement - sizeof(distance));
	uint64_t word = code_word(jump);

	__builtin_memcpy((uint8_t *)&word + (displacement - (const uint8_t *)jump), &distance,
			 sizeof(distance));
	return word;
}

/* A register that calls may change counts only if the call is the next instruction. */
static bool is_loaded_for_call(const uint8_t *displacement, const uint8_t *end)
{
	unsigned int number = (displacement[-3] & 4) << 1 | (displacement[-1] >> 3 & 7);
	const uint8_t *first = displacement + sizeof(int32_t) + (number >= 8);
	size_t reach = CALLEE_SAVED_REGISTERS >> number & 1 ? LONGEST_LOOP : 1;

	if ((displacement[-3] & 0xfb) != 0x48 || displacement[-2] != LOAD)
		return false;
	for (const uint8_t *at = first; at < first + reach && at + 2 <= end; at++) {
		if (at[0] == CALL_OR_JUMP && at[1] == (0xd0 | (number & 7)) &&
		    (at[-1] == 0x41) == (number >= 8))
			return true;
	}
	return false;
}

static bool takes_address(const uint8_t *displacement, const uint8_t *end)
{
	uint8_t operand = displacement[-1];

	/* Any other byte there means that this is no address relative to the program counter. */
	if ((operand & 0xc7) != 5)
		return false;
	if (displacement[-2] == CALL_OR_JUMP &&
	    (operand == CALL_THROUGH_SLOT || operand == JUMP_THROUGH_SLOT))
		return false;
	return !is_loaded_for_call(displacement, end);
}

/* Whether any of 16 bytes starts a displacement that leads to one of the `size` bytes at `first`.
 */
static bool may_lead_to(const uint8_t *code, uintptr_t first, uint32_t size)
{
	words offsets = (words){ 4, 8, 12, 16 } + (uint32_t)((uintptr_t)code - first);
	words hits = (*(const words *)code + offsets < size) |
		     (*(const words *)(code + 1) + offsets + 1 < size) |
		     (*(const words *)(code + 2) + offsets + 2 < size) |
		     (*(const words *)(code + 3) + offsets + 3 < size);
	uint64_t halves[2];

	__builtin_memcpy(halves, &hits, sizeof(halves));
	return halves[0] | halves[1];
}

static void scan(const uint8_t *code, const uint8_t *end, uintptr_t first, uint32_t size,
		 void (*callback)(const void *slot))
{
	for (code += 3; code < end; code += sizeof(words)) {
		if (code + 2 * sizeof(words) <= end && !may_lead_to(code, first, size))
			continue;
		for (const uint8_t *at = code; at < code + sizeof(words) && at + 4 <= end; at++) {
			if ((uintptr_t)target_of(at) - first < size && takes_address(at, end))
				callback(target_of(at));
		}
	}
}

bool code_find_address_uses(const struct dl_phdr_info *object, const void *first, const void *last,
			    void (*callback)(const void *slot))
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		const uint8_t *code = (const uint8_t *)(object->dlpi_addr + segment->p_vaddr);

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		if (!(segment->p_flags & PF_R) || segment->p_filesz > LARGEST_CODE)
			return false;
		scan(code, code + segment->p_filesz, (uintptr_t)first,
		     (uintptr_t)last - (uintptr_t)first + 1, callback);
	}
	return true;
}
