/*
 * @process: dlopen(), and why it failed.
 *
 * The loader takes the return address for the caller, whose RUNPATH it searches and whose folder is
 * $ORIGIN. So the wrapper is in assembly. It calls dlopen() only where the caller makes no
 * difference, and otherwise jumps to it. It then cannot see the result, and looks for a failure
 * when the thread next calls dlerror() or dlopen(), or exits the process.
 */
#include <dlfcn.h>
#include <string.h>

#include "liblttctf/shared/string-builder.h"
#include "preload/elf/dynsym.h"
#include "preload/event/wrap.h"

#if defined(__x86_64__) || defined(__aarch64__)

#define ERROR_TEXT_SIZE 512
#define ERROR_TEXT ((char[ERROR_TEXT_SIZE]){ "" })

/* glibc's struct dl_action_result, since 2.34. Unlike dlerror(), reading it changes nothing. */
struct loader_error {
	int number;
	char text_source;
	bool was_returned;
	const char *object;
	const char *text;
};

static LTTCTF_THREAD_LOCAL bool has_unseen_result;

/* clang-format off */
#define BEGIN_FIELDS STRING("filename", filename) HEX("flags", int, flags)
#define ERROR_FIELDS INT("errno", int, error ? error->number : 0) STRING("error", text)
#define END_FIELDS POINTER("ret", ret) ERROR_FIELDS
#define LATE_FIELDS STRING("filename", safe_read_string(error->object)) ERROR_FIELDS
/* clang-format on */

DEFINE_SPAN(dlopen, dlopen, PROCESS, (BEGIN_FIELDS), (END_FIELDS))
DEFINE_SITE(late_site, "libc:dlopen", PROCESS, POINT, LATE_FIELDS)
DEFINE_SITE(unclear_site, "libc:dlerror", PROCESS, POINT, ERROR_FIELDS)

/* What dlerror() would report, or NULL. The variable is found by its distance from errno. */
static const struct loader_error *find_error(void)
{
	const struct link_map *libc = real_function_object("gnu_get_libc_version", &(void *){ 0 });
	const Elf64_Sym *wanted =
		libc ? dynsym_find_thread_local(libc, "__libc_dlerror_result") : NULL;
	const Elf64_Sym *known = wanted ? dynsym_find_thread_local(libc, "errno") : NULL;
	const struct loader_error *error;

	if (!known)
		return NULL;
	error = *(struct loader_error **)((uintptr_t)&errno + wanted->st_value - known->st_value);
	if (!safe_can_read(error, sizeof(*error)) || error->was_returned)
		return NULL;
	return error->object && error->text ? error : NULL;
}

static const char *format_error(char *buffer, const struct loader_error *error)
{
	struct lttctf_string_builder text = lttctf_string_start(buffer, ERROR_TEXT_SIZE);

	lttctf_string_add(&text, safe_read_string(error->object));
	lttctf_string_add(&text, *buffer ? ": " : "");
	lttctf_string_add(&text, safe_read_string(error->text));
	return buffer;
}

static __attribute__((noinline)) void record_end(void *ret, int flags,
						 struct lttctf_span_start span_start)
{
	const struct loader_error *error = ret ? NULL : find_error();
	const char *text = error ? format_error(ERROR_TEXT, error) : NULL;

	if (!ret && !error && !(flags & RTLD_NOLOAD))
		text = "unknown reason";
	RECORD_END(dlopen_end, END_FIELDS);
}

static void *traced_dlopen(const char *filename, int flags)
{
	void *ret;

	RECORD_BEGIN(dlopen_begin, BEGIN_FIELDS);
	ret = REAL_FUNCTION(dlopen)(filename, flags);
	record_end(ret, flags, span_start);
	return ret;
}

static __attribute__((noinline)) void record_late(const struct loader_error *error)
{
	const char *text = format_error(ERROR_TEXT, error);

	/* A dlsym() since then could have left this text too. */
	if (strncmp(safe_read_string(error->text), "undefined symbol",
		    strlen("undefined symbol")) == 0)
		RECORD(unclear_site, ERROR_FIELDS);
	else
		RECORD(late_site, LATE_FIELDS);
}

__attribute__((destructor)) static void record_unseen_failure(void)
{
	const struct loader_error *error = has_unseen_result ? find_error() : NULL;

	has_unseen_result = false;
	if (error)
		record_late(error);
}

/* Whether the loader searches just the usual places for it, the program's RPATH among them. */
static bool has_usual_search(const struct link_map *object)
{
	return !dynamic_value(object, DT_RUNPATH) &&
	       !(object->l_prev && dynamic_value(object, DT_RPATH)) &&
	       !(dynamic_value(object, DT_FLAGS_1) & DF_1_NODEFLIB);
}

static bool may_call(const char *filename, void *return_address)
{
	const struct link_map shim = { .l_ld = _DYNAMIC, .l_prev = _r_debug.r_map };
	struct dl_find_object caller;

	if (safe_read_string(filename) != filename || (filename && strchr(filename, '$')))
		return false;
	if (!filename || strchr(filename, '/'))
		return true;
	/* A library also searches the RPATH of those that loaded it, which are not known here. */
	return _dl_find_object(return_address, &caller) == 0 &&
	       caller.dlfo_link_map == _r_debug.r_map && has_usual_search(_r_debug.r_map) &&
	       has_usual_search(&shim);
}

/* Returns the function to jump to. */
__attribute__((used)) static void *dlopen_choose(const char *filename, void *return_address)
{
	record_unseen_failure();
	if ((IS_ON(dlopen_begin) || IS_ON(dlopen_end)) && may_call(filename, return_address))
		return traced_dlopen;
	has_unseen_result = IS_ON(late_site);
	return REAL_FUNCTION(dlopen);
}

WRAPPER(char *, dlerror, void)
{
	record_unseen_failure();
	return REAL_FUNCTION(dlerror)();
}

#endif

/* clang-format off */
#if defined(__x86_64__)

__asm__(".pushsection .text\n"
	".globl dlopen\n"
	".type dlopen, @function\n"
	"dlopen:\n"
	"	.cfi_startproc\n"
	"	endbr64\n"
	"	sub $24, %rsp\n"
	"	.cfi_adjust_cfa_offset 24\n"
	"	mov %rdi, (%rsp)\n"
	"	mov %rsi, 8(%rsp)\n"
	"	mov 24(%rsp), %rsi\n"
	"	call dlopen_choose\n"
	"	mov (%rsp), %rdi\n"
	"	mov 8(%rsp), %rsi\n"
	"	add $24, %rsp\n"
	"	.cfi_adjust_cfa_offset -24\n"
	"	jmp *%rax\n"
	"	.cfi_endproc\n"
	".size dlopen, . - dlopen\n"
	".popsection\n");

#elif defined(__aarch64__)

__asm__(".pushsection .text\n"
	".balign 4\n"
	".globl dlopen\n"
	".type dlopen, %function\n"
	"dlopen:\n"
	"	.cfi_startproc\n"
	"	hint 34\n" /* bti c */
	"	stp x29, x30, [sp, -32]!\n"
	"	.cfi_def_cfa_offset 32\n"
	"	.cfi_offset x29, -32\n"
	"	.cfi_offset x30, -24\n"
	"	stp x0, x1, [sp, 16]\n"
	"	mov x1, x30\n"
	"	bl dlopen_choose\n"
	"	mov x16, x0\n"
	"	ldp x0, x1, [sp, 16]\n"
	"	ldp x29, x30, [sp], 32\n"
	"	.cfi_restore x29\n"
	"	.cfi_restore x30\n"
	"	.cfi_def_cfa_offset 0\n"
	"	br x16\n"
	"	.cfi_endproc\n"
	".size dlopen, . - dlopen\n"
	".popsection\n");

#endif
/* clang-format on */
