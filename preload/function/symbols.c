#include "preload/function/symbols.h"

#include <limits.h>
#include <string.h>

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/elf/dynsym.h"
#include "liblttctf/shared/demangle.h"
#include "preload/patch/file.h"
#include "preload/patch/stub-library.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"
#define BUILD_ID_SECTION ".note.gnu.build-id"
#define DEMANGLER_STACK_SIZE (1 << 20)
#define LONGEST_DEMANGLED 16384

static bool is_function(const Elf64_Sym *symbol)
{
	return (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
		ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) &&
	       symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS;
}

/* Returns whether the file has such a table. It has the local symbols first. */
static bool list_table(const struct patch_file *file, const char *name, bool is_exported,
		       symbol_callback *callback, void *context)
{
	const Elf64_Shdr *section = patch_file_section(file, name);
	const Elf64_Sym *symbols = patch_file_content(file, section);

	for (size_t i = symbols ? section->sh_size / sizeof(*symbols) : 0; i--;) {
		if (is_function(&symbols[i]))
			callback(&symbols[i],
				 patch_file_string(file, section->sh_link, symbols[i].st_name),
				 is_exported, context);
	}
	return symbols != NULL;
}

static void list_loaded(const struct link_map *object, symbol_callback *callback, void *context)
{
	const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
	const char *strings = dynamic_table(object, DT_STRTAB);

	for (size_t i = symbols && strings ? dynsym_count(object) : 0; i--;) {
		if (is_function(&symbols[i]))
			callback(&symbols[i], strings + symbols[i].st_name, true, context);
	}
}

/* The symbols of another build would have us patch the middle of an instruction. */
static bool has_same_build_id(const struct patch_file *file, const struct patch_file *debug)
{
	const Elf64_Shdr *own = patch_file_section(file, BUILD_ID_SECTION);
	const Elf64_Shdr *other = patch_file_section(debug, BUILD_ID_SECTION);

	return patch_file_content(file, own) && patch_file_content(debug, other) &&
	       own->sh_size == other->sh_size &&
	       memcmp(patch_file_content(file, own), patch_file_content(debug, other),
		      own->sh_size) == 0;
}

static bool try_debug_file(struct patch_file *debug, const struct patch_file *file,
			   const char *const *parts)
{
	static char path[PATH_MAX];
	struct lttctf_string_builder text = lttctf_string_start(path, sizeof(path));

	for (; *parts; parts++)
		lttctf_string_add(&text, *parts);
	if (!text.truncated && patch_file_open(debug, path) &&
	    (!has_same_build_id(file, debug) || !patch_file_section(debug, ".symtab")))
		patch_file_close(debug);
	return debug->bytes != NULL;
}

/* It looks where gdb does. */
static bool open_debug_file(struct patch_file *debug, const struct patch_file *file,
			    const struct patch_module *module)
{
#define TRY(...) try_debug_file(debug, file, (const char *const[]){ __VA_ARGS__, NULL })
	const Elf64_Shdr *section = patch_file_section(file, ".gnu_debuglink");
	const char *link = patch_file_content(file, section);
	static char folder[PATH_MAX];
	struct lttctf_string_builder text = lttctf_string_start(folder, sizeof(folder));
	char id[BUILD_ID_TEXT_SIZE];

	segments_build_id(&module->segments, id);
	if (!id[0])
		return false;
	if (TRY(DEBUG_DIRECTORY, "/.build-id/", ((char[]){ id[0], id[1], '/', 0 }), id + 2,
		".debug"))
		return true;
	lttctf_string_add(&text, module->path);
	*basename(folder) = '\0';
	return link && memchr(link, '\0', section->sh_size) &&
	       (TRY(folder, link) || TRY(folder, ".debug/", link) ||
		TRY(DEBUG_DIRECTORY, folder, link));
#undef TRY
}

void symbols_for_each(const struct patch_module *module, bool only_exported,
		      symbol_callback *callback, void *context)
{
	struct patch_file debug = { 0 };
	struct patch_file file;

	/* The file comes first, since --call changes the symbols in memory. */
	patch_file_of_module(&file, module);
	if (!list_table(&file, ".dynsym", true, callback, context))
		list_loaded(module->object, callback, context);
	if (!only_exported && !list_table(&file, ".symtab", false, callback, context) &&
	    open_debug_file(&debug, &file, module))
		list_table(&debug, ".symtab", false, callback, context);
	patch_file_close(&debug);
	patch_file_close(&file);
}

bool demangle_on_stack(const char *symbol, char *name, size_t size,
		       __typeof__(lttctf_demangle) *demangle, void *stack_end)
	__attribute__((visibility("hidden")));

/* clang-format off */
__asm__(".pushsection .text\n"
	".type demangle_on_stack, @function\n"
	"demangle_on_stack:\n"
	"	.cfi_startproc\n"
	"	push %rbp\n"
	"	.cfi_def_cfa_offset 16\n"
	"	.cfi_offset %rbp, -16\n"
	"	mov %rsp, %rbp\n"
	"	.cfi_def_cfa_register %rbp\n"
	"	mov %r8, %rsp\n"
	"	call *%rcx\n"
	"	leave\n"
	"	.cfi_def_cfa %rsp, 8\n"
	"	ret\n"
	"	.cfi_endproc\n"
	".size demangle_on_stack, . - demangle_on_stack\n"
	".popsection\n");
/* clang-format on */

/* The thread that loads a module may have a small stack. */
const char *symbols_demangle(const char *symbol)
{
	static __typeof__(lttctf_demangle) *demangle;
	static char *stack;

	if (!WITH_LIBIBERTY || symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
		return NULL;
	if (!demangle)
		demangle = stub_library_function("lttctf_demangle");
	stack = stack ?: lttctf_map_private(DEMANGLER_STACK_SIZE + LONGEST_DEMANGLED);
	if (!demangle || !stack)
		return NULL;
	return demangle_on_stack(symbol, stack + DEMANGLER_STACK_SIZE, LONGEST_DEMANGLED, demangle,
				 stack + DEMANGLER_STACK_SIZE) ?
		       stack + DEMANGLER_STACK_SIZE :
		       NULL;
}
