/* tools/remote/, used on this very process, whose loader and libc know the right answers. */
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/unit/unit.h"
#include "tools/common/io.h"
#include "tools/remote/exports.h"
#include "tools/remote/go-table.h"
#include "tools/remote/memory.h"
#include "tools/remote/unwind.h"

#define PAGE 4096
/* Nothing is mapped here. */
#define NOWHERE UINT64_C(0x200000000000)
#define OWN_FRAME __attribute__((noinline))

static struct remote_space *own_space(void)
{
	struct remote_space *space = remote_space_new(getpid());

	assert_int_equal(remote_space_read_maps(space), 0);
	return space;
}

static struct buffer own_program(void)
{
	int fd = open("/proc/self/exe", O_RDONLY);
	struct buffer bytes = { 0 };

	assert_int_equal(read_all(fd, &bytes, 1 << 30), 0);
	close(fd);
	return bytes;
}

static struct remote_mapping mapping_of(int fd, const char *path)
{
	struct stat status;

	assert_int_equal(fstat(fd, &status), 0);
	return (struct remote_mapping){ NOWHERE,
					(uint64_t)status.st_size + 1,
					0,
					major(status.st_dev),
					minor(status.st_dev),
					status.st_ino,
					0,
					path };
}

/* Copies this program into a new file, and returns a descriptor of that. */
static int copy_program(char *template)
{
	struct buffer bytes = own_program();
	int fd = mkstemp(template);

	assert_int_equal(write_all(fd, bytes.data, bytes.size), 0);
	free(bytes.data);
	return fd;
}

static void exports_are_where_the_loader_finds_them(void **state)
{
	static const char *const names[] = { "dlopen", "realpath", "pthread_cond_wait",
					     "_IO_2_1_stdout_" };
	struct remote_space *space = own_space();
	const struct remote_module *libc = remote_module_named(space, "libc.so");
	void *handle = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
	struct link_map *map;

	(void)state;
	assert_int_equal(dlinfo(handle, RTLD_DI_LINKMAP, &map), 0);
	assert_int_equal(libc->base, map->l_addr);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_int_equal(remote_export(libc, names[i], NULL),
				 (uintptr_t)dlsym(handle, names[i]));
	assert_int_equal(remote_export(libc, "no_such_function", NULL), 0);
	assert_int_equal(remote_export(libc, "errno", NULL), 0);
	remote_space_free(space);
}

static void a_later_mapping_replaces_what_it_overlaps(void **state)
{
	enum { PAGES = 64 };
	/* A file that cannot be opened has a module wherever it is mapped. */
	const struct remote_mapping file = { .inode = UINT64_MAX, .path = "/no/such/file" };

	(void)state;
	for (uint64_t round = 0, seed = 1; round < 200; round++) {
		struct remote_space *space = remote_space_new(getpid()), *child;
		enum { NOTHING, ANONYMOUS, FILE_PAGE } model[PAGES] = { NOTHING };

		for (int i = 0; i < 12; i++) {
			uint64_t first = random_below(&seed, PAGES);
			uint64_t count = 1 + random_below(&seed, PAGES - first) / 3;
			bool is_file = random_below(&seed, 2);
			struct remote_mapping mapping =
				is_file ? file : (struct remote_mapping){ .path = "//anon" };

			mapping.start = NOWHERE + first * PAGE;
			mapping.offset = first * PAGE;
			mapping.size = count * PAGE;
			remote_space_add(space, &mapping);
			while (count--)
				model[first + count] = is_file ? FILE_PAGE : ANONYMOUS;
		}
		child = remote_space_fork(space, getpid());
		remote_space_free(space);
		for (uint64_t page = 0; page < PAGES; page++) {
			const struct remote_module *module;

			assert_int_equal(remote_code_at(child, NOWHERE + page * PAGE, &module),
					 model[page] != NOTHING);
			assert_int_equal(module != NULL, model[page] == FILE_PAGE);
		}
		remote_space_free(child);
	}
}

static bool is_opened(const struct remote_mapping *mapping)
{
	struct remote_space *space = remote_space_new(getpid());
	const struct remote_module *module = remote_space_add(space, mapping);
	bool has_file = module && module->file;

	remote_space_free(space);
	return has_file;
}

static void only_the_file_that_is_mapped_is_opened(void **state)
{
	char path[] = "/tmp/lttctf-test-XXXXXX", other[] = "/tmp/lttctf-test-XXXXXX";
	int fd = copy_program(path), other_fd = copy_program(other);
	struct remote_mapping mapping = mapping_of(fd, other);

	(void)state;
	assert_false(is_opened(&mapping));
	mapping.path = path;
	assert_true(is_opened(&mapping));

	unlink(other);
	close(other_fd);
	assert_int_equal(mkfifo(other, 0600), 0);
	other_fd = open(other, O_PATH);
	mapping = mapping_of(other_fd, other);
	assert_int_equal(remote_open_mapped(getpid(), 0, &mapping, &(struct stat){ 0 }), -1);
	unlink(other);
	unlink(path);
	close(other_fd);
	close(fd);
}

static void unwind_at(struct remote_space *space, uint64_t pc, const uint64_t *words, size_t size,
		      struct remote_stack *stack)
{
	struct remote_registers registers = remote_registers_from_syscall(NULL, NOWHERE / 2, pc);

	remote_unwind(space, &registers, words, size, stack);
}

static void a_damaged_file_and_a_random_stack_end_a_walk(void **state)
{
	struct buffer good = own_program();
	struct remote_space *own = own_space();
	const struct remote_file *file = remote_module_at(own, (uintptr_t)own_space)->file;
	char path[] = "/tmp/lttctf-test-XXXXXX";
	int fd = mkstemp(path);
	Elf64_Shdr parts[3] = { { .sh_size = PAGE / 4 } }, text = { .sh_size = 1 };
	unsigned int longest = 0;

	(void)state;
	assert_true(remote_file_section(file, ".eh_frame", &parts[1]) &&
		    remote_file_section(file, ".eh_frame_hdr", &parts[2]) &&
		    remote_file_section(file, ".text", &text));
	for (uint64_t round = 0, seed = 2; round < 150; round++) {
		const Elf64_Shdr *part = &parts[round % 3];
		struct remote_space *space = remote_space_new(getpid());
		struct remote_mapping mapping;
		struct remote_stack stack;
		uint64_t words[256];

		assert_int_equal(write_all_at(fd, good.data, good.size, 0), 0);
		for (uint64_t i = 0; i < 1 + part->sh_size / 100; i++)
			write_all_at(fd, &(uint64_t){ random_bits(&seed) }, 1,
				     part->sh_offset + random_below(&seed, part->sh_size));
		futimens(fd, (struct timespec[]){ { (time_t)round, 0 }, { (time_t)round, 0 } });
		mapping = mapping_of(fd, path);
		remote_export(remote_space_add(space, &mapping), "main", NULL);
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = NOWHERE + text.sh_offset + random_below(&seed, text.sh_size);
		for (size_t i = 0; i < 50; i++) {
			unwind_at(space, words[i], words, sizeof(words), &stack);
			longest = stack.count > longest ? stack.count : longest;
		}
		remote_space_free(space);
	}
	assert_true(longest > 3);
	remote_space_free(own);
	free(good.data);
	unlink(path);
	close(fd);
}

static void a_damaged_go_table_is_not_overrun(void **state)
{
	uint8_t *page =
		mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned int found = 0;

	(void)state;
	mprotect(page + PAGE, PAGE, PROT_NONE);
	for (uint64_t round = 0, seed = 3; round < 2000; round++) {
		uint32_t *words = (uint32_t *)page;

		for (size_t i = 0; i < PAGE / sizeof(*words); i++)
			words[i] = i % 2 && i < 18 ? 0 : (uint32_t)random_below(&seed, PAGE);
		words[0] = 0xfffffff0 + round % 2;
		found += go_table_find(&(struct go_table){ page, PAGE, 0 },
				       random_below(&seed, 2 * PAGE), &(struct go_frame){ 0 });
	}
	assert_true(found > 10);
	munmap(page, 2 * PAGE);
}

static void append(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

	assert_int_equal(write_all(fd, text, strlen(text)), 0);
	close(fd);
}

/* The name that is due after a sample at this address, or "". */
static const char *name_after_sample(struct remote_space *space, uint64_t address)
{
	const struct remote_symbol *symbol;
	struct remote_stack stack;

	remote_space_add(space, &(struct remote_mapping){ address, 1, .path = "//anon" });
	unwind_at(space, address, &address, sizeof(address), &stack);
	symbol = remote_next_symbol(space, true);
	return symbol ? symbol->name : "";
}

static void generated_code_is_named_once_by_the_latest_whole_line(void **state)
{
	struct remote_space *space = remote_space_new(getpid());
	char *path = xformat("/tmp/perf-%d.map", getpid());

	(void)state;
	unlink(path);
	append(path,
	       "1000 100 old\nnonsense\n1000 ffffffffffffffff huge\n0x1080 0x10 JS:*new a.js:1\n3000 10 ha");
	assert_string_equal(name_after_sample(space, 0x1085), "JS:*new a.js:1");
	assert_string_equal(name_after_sample(space, 0x1086), "");
	assert_string_equal(name_after_sample(space, 0x1090), "old");
	assert_string_equal(name_after_sample(space, 0x1100), "");
	assert_string_equal(name_after_sample(space, 0x3000), "");
	append(path, "lf\n");
	assert_string_equal(name_after_sample(space, 0x3000), "half");
	remote_space_free(space);

	/* An earlier process with this pid has left this one. */
	utimensat(AT_FDCWD, path, (struct timespec[]){ { 1, 0 }, { 1, 0 } }, 0);
	space = remote_space_new(getpid());
	assert_string_equal(name_after_sample(space, 0x1090), "");
	remote_space_free(space);
	unlink(path);
	free(path);
}

#ifdef __x86_64__
static struct remote_stack walked;
static bool knows_only_sp;

/* The walk starts here, and must go on as libc's does. */
static OWN_FRAME void compare_with_libc(void)
{
	static void *frames[REMOTE_MAX_FRAMES];
	int count = backtrace(frames, REMOTE_MAX_FRAMES);
	struct remote_space *space = own_space();
	struct remote_registers registers;
	static ucontext_t here;
	const greg_t *saved = here.uc_mcontext.gregs;

	getcontext(&here);
	registers = remote_registers_from_syscall(NULL, (uint64_t)saved[REG_RSP],
						  (uint64_t)saved[REG_RIP]);
	if (!knows_only_sp) {
		remote_register_set(&registers, REMOTE_FP, (uint64_t)saved[REG_RBP]);
		remote_register_set(&registers, REMOTE_BX, (uint64_t)saved[REG_RBX]);
		remote_register_set(&registers, 12, (uint64_t)saved[REG_R12]);
	}
	remote_unwind(space, &registers, NULL, 0, &walked);
	remote_space_free(space);
	assert_true(walked.is_complete);
	/* A sanitizer's backtrace() adds a frame of its own. */
	assert_in_range(count - (int)walked.count, 0, 1);
	for (unsigned int i = 1; i < walked.count; i++)
		assert_in_range(walked.frames[walked.count - i] - (uintptr_t)frames[count - i], 0,
				walked.has_signal_frame);
}

/* Its frame is found through r12, which the cached rules do not follow. */
void call_with_frame_in_r12(void (*function)(void));
/* This has a frame pointer, which its callee's registers will not show, and stale return addresses.
 */
void call_with_frame_pointer(void (*function)(void), uint64_t stale);
__asm__(".text\n"
	"call_with_frame_in_r12: .cfi_startproc\n"
	"push %r12; .cfi_def_cfa_offset 16; .cfi_offset r12, -16\n"
	"mov %rsp, %r12; .cfi_def_cfa_register r12\n"
	"sub $64, %rsp; call *%rdi; mov %r12, %rsp; pop %r12; .cfi_def_cfa rsp, 8; ret\n"
	".cfi_endproc\n"
	"call_with_frame_pointer: .cfi_startproc\n"
	"push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16\n"
	"mov %rsp, %rbp; .cfi_def_cfa_register rbp\n"
	"sub $32, %rsp; mov %rsi, 8(%rsp); mov %rsi, 24(%rsp); xor %eax, %eax\n"
	".rept 8; push %rsi; .endr\n"
	"call *%rdi; leave; .cfi_def_cfa rsp, 8; ret\n"
	".cfi_endproc\n");

/* A copy gets other rules in place of these, which do nothing. valgrind could not read the others.
 */
#define PLACEHOLDER "\x2e\x71\x2e\x72\x2e\x73\x2e\x74\x2e\x75\x2e\x76\x2e\x77"
extern const char with_placeholder[];
__asm__(".text\n"
	"with_placeholder: .cfi_startproc\n"
	".irp size, 1, 2, 3, 4, 5, 6, 7; .cfi_escape 0x2e, 0x7\\size; .endr\n"
	"ret; .cfi_endproc\n");

static void a_rule_that_cannot_be_evaluated_ends_a_walk(void **state)
{
	static const char rules[][sizeof(PLACEHOLDER)] = {
		"\x0f\x0c\x0e\0\0\0\0\0\0\0\x80\x09\xff\x1b", /* the lowest number by -1 */
		"\x0f\x03\x2f\xfd\xff", /* a jump to itself */
	};
	struct remote_space *own = own_space();
	const struct remote_module *program = remote_module_at(own, (uintptr_t)with_placeholder);
	struct buffer bytes = own_program();
	Elf64_Shdr entries = { 0 };
	const char *place;

	(void)state;
	assert_true(remote_file_section(program->file, ".eh_frame", &entries));
	place = memmem(bytes.data + entries.sh_offset, entries.sh_size, PLACEHOLDER,
		       strlen(PLACEHOLDER));
	assert_non_null(place);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		struct remote_space *space = remote_space_new(getpid());
		char path[] = "/tmp/lttctf-test-XXXXXX";
		int fd = copy_program(path);
		struct remote_mapping mapping = mapping_of(fd, path);
		uint64_t pc;

		write_all_at(fd, rules[i], strlen(PLACEHOLDER), (uint64_t)(place - bytes.data));
		pc = remote_space_add(space, &mapping)->base + (uintptr_t)with_placeholder -
		     program->base;
		/* With the placeholder, this would be a return address. */
		unwind_at(space, pc, &(uint64_t){ pc + 1 }, sizeof(uint64_t), &walked);
		assert_int_equal(walked.count, 1);
		remote_space_free(space);
		unlink(path);
		close(fd);
	}
	remote_space_free(own);
	free(bytes.data);
}

static void add_to_space(const struct remote_mapping *mapping, void *space)
{
	remote_space_add(space, mapping);
}

static void a_process_that_has_ended_is_unwound_from_its_files(void **state)
{
	static ucontext_t here;
	static char copy[1 << 16];
	const greg_t *saved = here.uc_mcontext.gregs;
	struct remote_registers registers;
	struct remote_space *space;
	pid_t child = fork();
	size_t size;

	(void)state;
	if (!child)
		_exit(0);
	assert_int_equal(waitpid(child, NULL, 0), child);
	space = remote_space_new(child);
	assert_int_equal(remote_visit_code(getpid(), add_to_space, space), 0);
	getcontext(&here);
	registers = remote_registers_from_syscall(NULL, (uint64_t)saved[REG_RSP],
						  (uint64_t)saved[REG_RIP]);
	remote_register_set(&registers, REMOTE_FP, (uint64_t)saved[REG_RBP]);
	size = remote_read(getpid(), (uint64_t)saved[REG_RSP], copy, sizeof(copy));
	remote_unwind(space, &registers, copy, size, &walked);
	assert_true(walked.is_complete && walked.count > 3);
	remote_unwind(space, &registers, copy, sizeof(uint64_t), &walked);
	assert_false(walked.is_complete);
	remote_space_free(space);
}

static void on_signal(int number)
{
	(void)number;
	compare_with_libc();
	__asm__ volatile("");
}

static void a_walk_passes_a_signal_handler(void **state)
{
	(void)state;
	knows_only_sp = false;
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	raise(SIGUSR1);
	assert_true(walked.has_signal_frame);
	assert_false(walked.has_guess);
}

static void libunwind_takes_what_the_rules_cannot_express(void **state)
{
	(void)state;
	knows_only_sp = false;
	call_with_frame_in_r12(compare_with_libc);
	assert_false(walked.has_guess);
}

static void an_unknown_frame_pointer_is_found_past_stale_return_addresses(void **state)
{
	(void)state;
	knows_only_sp = true;
	/* cmocka calls a test through a pointer, so this address follows a call to anywhere. */
	call_with_frame_pointer(compare_with_libc, (uintptr_t)__builtin_return_address(0));
	__asm__ volatile("");
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exports_are_where_the_loader_finds_them),
		cmocka_unit_test(a_later_mapping_replaces_what_it_overlaps),
		cmocka_unit_test(only_the_file_that_is_mapped_is_opened),
		cmocka_unit_test(a_damaged_file_and_a_random_stack_end_a_walk),
		cmocka_unit_test(a_damaged_go_table_is_not_overrun),
		cmocka_unit_test(generated_code_is_named_once_by_the_latest_whole_line),
#ifdef __x86_64__
		cmocka_unit_test(a_process_that_has_ended_is_unwound_from_its_files),
		cmocka_unit_test(a_rule_that_cannot_be_evaluated_ends_a_walk),
		cmocka_unit_test(a_walk_passes_a_signal_handler),
		cmocka_unit_test(libunwind_takes_what_the_rules_cannot_express),
		cmocka_unit_test(an_unknown_frame_pointer_is_found_past_stale_return_addresses),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
