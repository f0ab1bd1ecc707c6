#include "tools/remote/rules.h"

#include <string.h>

#include "liblttctf/shared/cfi/entry.h"
#include "tools/common/alloc.h"
#include "tools/common/map.h"
#include "tools/remote/go-table.h"

#define ENTRY_CODE_SIZE 256
#define MAX_CACHED_RULES (1 << 18)
#define INDEX_HEADER_WORDS 3
#ifdef __x86_64__
#define RETURN_REGISTER 16
#else
#define RETURN_REGISTER 30
#endif

struct rule_tables {
	struct table_copy index;
	struct table_copy entries;
	struct go_table go;
	struct map cache; /* rules by address */
};

static struct table_copy copy_table(const struct remote_file *file, uint64_t address, uint64_t size)
{
	uint8_t *bytes = remote_file_load(file, address, size);

	return bytes ? (struct table_copy){ bytes, address, size } : (struct table_copy){ 0 };
}

static struct cfi_reader reader_of(const struct table_copy *table)
{
	return (struct cfi_reader){ table->bytes, table->bytes + table->size, false };
}

/* The parser works with addresses in our copy, which differ from the file's by this much. */
static uint64_t shift_of(const struct table_copy *table)
{
	return (uintptr_t)table->bytes - table->address;
}

static int compare_pairs(const void *left, const void *right)
{
	return (*(const int32_t *)left > *(const int32_t *)right) -
	       (*(const int32_t *)left < *(const int32_t *)right);
}

/* gcc links a static program with no index, so make one as the linker would. */
static struct table_copy make_index(const struct table_copy *entries)
{
	static const uint8_t header[] = { CFI_INDEX_VERSION, ENCODED_SDATA4, ENCODED_SDATA4,
					  CFI_INDEX_ENCODING };
	const struct cfi_reader all = reader_of(entries);
	size_t count = INDEX_HEADER_WORDS, capacity = 0;
	int32_t *words = xgrow(NULL, &capacity, count, sizeof(*words));
	struct cfi_program program;

	memcpy(words, header, sizeof(header));
	for (struct cfi_reader rest = all; rest.at < rest.end && !rest.failed;) {
		if (cfi_read_entry(&all, (uintptr_t)rest.at, &program) && program.function_size) {
			words = xgrow(words, &capacity, count + 2, sizeof(*words));
			words[count++] = (int32_t)(program.function_start - (uintptr_t)all.at);
			words[count++] = (int32_t)(rest.at - all.at);
		}
		cfi_read_block(&rest, cfi_read_bytes(&rest, 4));
	}
	words[INDEX_HEADER_WORDS - 1] = (int32_t)((count - INDEX_HEADER_WORDS) / 2);
	qsort(words + INDEX_HEADER_WORDS, (count - INDEX_HEADER_WORDS) / 2, 2 * sizeof(*words),
	      compare_pairs);
	return (struct table_copy){ (uint8_t *)words, entries->address, count * sizeof(*words) };
}

static void load_eh_frame(const struct remote_file *file, struct rule_tables *tables)
{
	const Elf64_Phdr *index = remote_file_segment(file, PT_GNU_EH_FRAME);
	struct cfi_reader header;
	Elf64_Shdr section;

	if (index)
		tables->index = copy_table(file, index->p_vaddr, index->p_filesz);
	if (remote_file_section(file, ".eh_frame", &section)) {
		tables->entries = copy_table(file, section.sh_addr, section.sh_size);
	} else if (tables->index.size > 4) {
		uint64_t start;

		header = reader_of(&tables->index);
		cfi_read_block(&header, 4);
		start = cfi_read_encoded(&header, tables->index.bytes[1]) -
			shift_of(&tables->index);
		tables->entries = copy_table(file, start, remote_file_bytes_from(file, start));
	}
	if (tables->entries.bytes &&
	    (tables->index.size < 4 || tables->index.bytes[3] != CFI_INDEX_ENCODING)) {
		free(tables->index.bytes);
		tables->index = make_index(&tables->entries);
	}
}

static void load_go_table(const struct remote_file *file, struct rule_tables *tables)
{
	Elf64_Shdr section, text;

	if ((remote_file_section(file, GO_TABLE_SECTION, &section) ||
	     remote_file_section(file, GO_TABLE_RELOCATED_SECTION, &section)) &&
	    remote_file_section(file, ".text", &text)) {
		struct table_copy copy = copy_table(file, section.sh_addr, section.sh_size);

		tables->go = (struct go_table){ copy.bytes, copy.size, text.sh_addr };
	}
}

static void free_tables(struct rule_tables *tables)
{
	free(tables->index.bytes);
	free(tables->entries.bytes);
	free((void *)tables->go.bytes);
	map_free(&tables->cache);
	free(tables);
}

static bool find_in_eh_frame(const struct rule_tables *tables, uint64_t address, struct rule *rule)
{
	uint64_t shift = shift_of(&tables->entries);
	struct cfi_reader entries;
	struct cfi_machine machine;
	uint64_t entry;

	if (!tables->entries.bytes)
		return false;
	entries = reader_of(&tables->entries);
	entry = cfi_find_entry(reader_of(&tables->index), address + shift_of(&tables->index));
	if (!entry)
		return false;
	entry -= shift_of(&tables->index);
	if (!cfi_read_entry(&entries, entry + shift, &machine.program) ||
	    address + shift - machine.program.function_start >= machine.program.function_size)
		return false;
	rule->function_start = machine.program.function_start - shift;
	rule->function_size = machine.program.function_size;
	/* libunwind would use any other number as an index, unchecked. */
	rule->entry = machine.program.return_register == RETURN_REGISTER ? entry : 0;
	rule->frame = cfi_program_run(&machine, address + shift);
	return true;
}

static bool find_in_go_table(const struct rule_tables *tables, uint64_t address, struct rule *rule)
{
	struct go_frame frame;

	if (!tables->go.bytes || !go_table_find(&tables->go, address, &frame))
		return false;
	rule->function_start = frame.function_start;
	/* The scheduler's stack starts afresh at mcall, which never returns. */
	if (frame.is_outermost || strcmp(frame.function, "runtime.mcall") == 0)
		rule->frame.kind = FRAME_OUTERMOST;
#ifdef __x86_64__
	else if (frame.size >= 0 && frame.size < INT32_MAX - 8 && !frame.switches_stacks)
		rule->frame = (struct frame_rule){ .kind = FRAME_FROM_SP,
						   .cfa_offset = frame.size + 8,
						   .return_offset = -8,
						   .fp_offset = frame.size ? -16 : 0,
						   .bx_offset = BX_IS_LOST };
#endif
	return true;
}

struct rule rule_at(struct remote_file *file, uint64_t address)
{
	struct rule_tables *tables = file->tables;
	struct rule *rule;

	if (!tables) {
		tables = file->tables = xcalloc(1, sizeof(*tables));
		file->free_tables = free_tables;
		tables->cache = MAP_OF(struct rule);
		load_eh_frame(file, tables);
		load_go_table(file, tables);
	}
	rule = map_find(&tables->cache, address);
	if (rule)
		return *rule;
	if (tables->cache.count == MAX_CACHED_RULES)
		map_free(&tables->cache);
	rule = map_get(&tables->cache, address);
	/* The loader runs the libraries' constructors from its entry code, which may have no rule.
	 */
	if (!find_in_eh_frame(tables, address, rule) && !find_in_go_table(tables, address, rule) &&
	    file->header.e_entry && address - file->header.e_entry < ENTRY_CODE_SIZE &&
	    !remote_file_segment(file, PT_INTERP))
		rule->frame.kind = FRAME_OUTERMOST;
	return *rule;
}

const struct table_copy *rule_entries(const struct remote_file *file)
{
	return &file->tables->entries;
}
