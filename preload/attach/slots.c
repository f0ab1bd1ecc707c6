/*
 * A slot of the kind JUMP_SLOT serves only for calls, and is simply changed. One of the kind
 * GLOB_DAT may also give the function's address. It is changed only if the code does not use it so.
 * Otherwise the jump to which the linker has sent the object's calls is aimed at another word.
 */
#include "preload/attach/slots.h"

#include <string.h>

#include "preload/attach/changes.h"
#include "preload/elf/binding.h"
#include "preload/elf/code-scan.h"
#include "preload/elf/dynsym.h"
#include "preload/elf/segments.h"

#define MAX_SHARED_SLOTS 256

/* The locks guard it, which spares the stack. */
static struct {
	const struct link_map *object;
	const struct redirection *redirection;
	struct dl_phdr_info segments;
	const Elf64_Sym *symbols;
	const char *strings;
	bool may_patch;

	/* The slots that may serve for both calls and addresses. */
	size_t shared_count;
	struct shared_slot {
		const Elf64_Rela *relocation;
		void *replacement;
		const void *jump;
		bool gives_address;
	} shared[MAX_SHARED_SLOTS];
} pass;

struct relocations {
	const Elf64_Rela *first;
	const Elf64_Rela *end;
};

#define FOR_EACH_RELOCATION(relocation, table)                                         \
	for (const Elf64_Rela *relocation = (table).first; (relocation) < (table).end; \
	     (relocation)++)

static struct relocations table_of(Elf64_Sxword tag, Elf64_Sxword size_tag, size_t skipped)
{
	const Elf64_Rela *first = dynamic_table(pass.object, tag);
	size_t count = dynamic_value(pass.object, size_tag) / sizeof(*first);

	return first ? (struct relocations){ first + skipped, first + count } :
		       (struct relocations){ 0 };
}

static struct relocations plt_relocations(void)
{
	return table_of(DT_JMPREL, DT_PLTRELSZ, 0);
}

/* The relative ones come first, and have no symbols. */
static struct relocations other_relocations(void)
{
	return table_of(DT_RELA, DT_RELASZ, dynamic_value(pass.object, DT_RELACOUNT));
}

static const char *name_of(const Elf64_Rela *relocation)
{
	return pass.strings + pass.symbols[ELF64_R_SYM(relocation->r_info)].st_name;
}

static void *const *slot_of(const Elf64_Rela *relocation)
{
	return (void *)(pass.object->l_addr + relocation->r_offset);
}

static void miss(const Elf64_Rela *relocation)
{
	pass.redirection->miss(pass.object, name_of(relocation));
}

/* NULL if the slot is lazy, and it is not known what it will hold. */
static void *function_in(const Elf64_Rela *relocation, void *value)
{
	if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT &&
	    code_is_lazy_stub(&pass.segments, value))
		return binding_predict(pass.object, ELF64_R_SYM(relocation->r_info));
	return value;
}

static bool hook_unload_in(struct relocations table, bool *has_failed)
{
	bool has_slot = false;

	FOR_EACH_RELOCATION(relocation, table)
	{
		void *value;
		void *hook;

		if (ELF64_R_TYPE(relocation->r_info) == R_X86_64_64 ||
		    strcmp(name_of(relocation), "__cxa_finalize") != 0)
			continue;
		has_slot = true;
		value = *slot_of(relocation);
		hook = changes_unload_hook_for(function_in(relocation, value));
		if (!hook || (hook != value && !patch_word(&pass.segments, slot_of(relocation),
							   (uintptr_t)value, (uintptr_t)hook)))
			*has_failed = true;
	}
	return has_slot;
}

/* An object that could be unloaded unnoticed must have no changes, which would outlive it. */
static bool hook_unload(void)
{
	bool has_failed = false;
	bool has_slot = hook_unload_in(plt_relocations(), &has_failed);

	has_slot |= hook_unload_in(other_relocations(), &has_failed);
	return has_slot && !has_failed;
}

static bool is_never_unloaded(void)
{
	return binding_is_initial(pass.object) ||
	       dynamic_value(pass.object, DT_FLAGS_1) & DF_1_NODELETE;
}

/* Done at an object's first change, so that one which needs none is left as it is. */
static bool may_patch(void)
{
	if (!pass.may_patch)
		pass.may_patch = is_never_unloaded() || hook_unload();
	return pass.may_patch;
}

static bool has_plt_slot(const Elf64_Rela *relocation)
{
	struct relocations table = plt_relocations();

	FOR_EACH_RELOCATION(other, table)
	{
		if (ELF64_R_SYM(other->r_info) == ELF64_R_SYM(relocation->r_info))
			return true;
	}
	return false;
}

static void note_address_use(const void *slot)
{
	for (size_t i = 0; i < pass.shared_count; i++)
		pass.shared[i].gives_address |= slot_of(pass.shared[i].relocation) == slot;
}

/* Code that calls through the linkage table has such slots only for addresses, and is not read. */
static void find_address_uses(void)
{
	void *const *first = slot_of(pass.shared[0].relocation);
	void *const *last = first;
	bool has_direct_calls = false;

	for (size_t i = 0; i < pass.shared_count; i++) {
		struct shared_slot *shared = &pass.shared[i];
		void *const *slot = slot_of(shared->relocation);

		shared->jump = code_find_plt_jump(&pass.segments, slot);
		has_direct_calls |= !shared->jump && !has_plt_slot(shared->relocation);
		first = slot < first ? slot : first;
		last = slot > last ? slot : last;
	}
	if (has_direct_calls &&
	    code_find_address_uses(&pass.segments, first, last, note_address_use))
		return;
	for (size_t i = 0; i < pass.shared_count; i++)
		pass.shared[i].gives_address = true;
}

/* The other word is the relocation's addend, which is unused, near enough, and goes with it. */
static void aim_jump(const struct shared_slot *shared)
{
	const Elf64_Sxword *word = &shared->relocation->r_addend;
	uintptr_t function = (uintptr_t)*slot_of(shared->relocation);

	if (patch_word(&pass.segments, word, *word, function) &&
	    changes_plan(&pass.segments, word, function, (uintptr_t)shared->replacement))
		changes_plan(&pass.segments, shared->jump, code_word(shared->jump),
			     code_aim_jump(shared->jump, word));
}

static void plan_shared_slots(void)
{
	if (pass.shared_count)
		find_address_uses();
	for (size_t i = 0; i < pass.shared_count; i++) {
		const struct shared_slot *shared = &pass.shared[i];
		void *const *slot = slot_of(shared->relocation);

		if (!shared->gives_address) {
			changes_plan(&pass.segments, slot, (uintptr_t)*slot,
				     (uintptr_t)shared->replacement);
			continue;
		}
		miss(shared->relocation);
		if (shared->jump)
			aim_jump(shared);
	}
	pass.shared_count = 0;
}

static void plan_slot(const Elf64_Rela *relocation)
{
	uint32_t type = ELF64_R_TYPE(relocation->r_info);
	bool is_aimed = type == R_X86_64_GLOB_DAT && relocation->r_addend &&
			changes_include(&relocation->r_addend);
	void *const *slot = is_aimed ? (void *)&relocation->r_addend : slot_of(relocation);
	void *value = __atomic_load_n(slot, __ATOMIC_RELAXED);
	void *function = function_in(relocation, value);
	void *replacement =
		function ? pass.redirection->replace(pass.object, name_of(relocation), function) :
			   NULL;

	if (value && (!function || is_aimed))
		miss(relocation);
	if (!replacement)
		return;
	if (type == R_X86_64_64 || !may_patch()) {
		miss(relocation);
	} else if (type == R_X86_64_JUMP_SLOT || is_aimed || dynsym_is_libc(pass.object) ||
		   changes_include(slot)) {
		/* libc neither compares nor gives out its pointers to malloc() and free(). */
		changes_plan_lazy(&pass.segments, slot, (uintptr_t)value, (uintptr_t)function,
				  (uintptr_t)replacement);
	} else {
		pass.shared[pass.shared_count++] =
			(struct shared_slot){ .relocation = relocation,
					      .replacement = replacement };
		if (pass.shared_count == MAX_SHARED_SLOTS)
			plan_shared_slots();
	}
}

static void plan_table(struct relocations table)
{
	FOR_EACH_RELOCATION(relocation, table)
	{
		uint32_t type = ELF64_R_TYPE(relocation->r_info);
		const Elf64_Sym *symbol = &pass.symbols[ELF64_R_SYM(relocation->r_info)];

		if ((type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
		     type == R_X86_64_64) &&
		    ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT &&
		    relocation->r_offset % sizeof(void *) == 0 &&
		    pass.redirection->may_replace(name_of(relocation)))
			plan_slot(relocation);
	}
}

void slots_redirect(const struct link_map *object, const struct redirection *redirection)
{
	pass.object = object;
	pass.redirection = redirection;
	pass.symbols = dynamic_table(object, DT_SYMTAB);
	pass.strings = dynamic_table(object, DT_STRTAB);
	pass.may_patch = false;
	pass.shared_count = 0;
	if (!pass.symbols || !pass.strings || !segments_of(object, &pass.segments))
		return;
	plan_table(plt_relocations());
	plan_table(other_relocations());
	plan_shared_slots();
}
