/* Makes marks under unwind rules that lead the walk astray. It is written for x86-64. */
#include <dlfcn.h>
#include <link.h>

#include "common.h"

#define PAGE ((size_t)4096)
#define STACK_SIZE (16 * PAGE)

/* Its rule says that the caller's frame pointer and return address are at `claimed`. */
void call_claiming(void *claimed, void (*function)(void));
void call_on_stack(void *top, void (*function)(void));
/* A return address with which a walk ends as if it were whole, and so is cached. */
extern char in_outermost[];

__asm__(".pushsection .text\n"
	"call_claiming: .cfi_startproc; .cfi_def_cfa %rbp, 16\n"
	"push %rbp; mov %rdi, %rbp; call *%rsi; pop %rbp; ret\n"
	".cfi_endproc\n"
	"call_on_stack: .cfi_startproc\n"
	"push %rbx; mov %rsp, %rbx; mov %rdi, %rsp; call *%rsi; mov %rbx, %rsp; pop %rbx; ret\n"
	".cfi_endproc\n"
	".cfi_startproc; .cfi_undefined %rip; nop; in_outermost: nop; .cfi_endproc\n"
	".popsection");

static char *claimed;

static void mark_under_claim(void)
{
	call_claiming(claimed, mark);
}

static char *map(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void claim_in(char *page)
{
	claimed = page + 256;
	((char **)claimed)[1] = in_outermost;
}

/* Two marks on the lower stack while the upper one is there, and two after it has gone. */
static void lose_upper_stack(char *stacks)
{
	claim_in(stacks + STACK_SIZE);
	for (volatile int i = 0; i < 4; i++) {
		if (i == 2)
			CHECK(syscall(SYS_munmap, stacks + STACK_SIZE, STACK_SIZE) == 0);
		call_on_stack(stacks + STACK_SIZE, mark_under_claim);
	}
}

static void freed_stack(void)
{
	lose_upper_stack(map(2 * STACK_SIZE));
}

static void *in_thread(void *stacks)
{
	free(malloc(1));
	lose_upper_stack(stacks);
	return NULL;
}

/* No guard page parts the thread's own stack from the two below it. */
static void freed_below_thread(void)
{
	char *stacks = map(3 * STACK_SIZE);
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stacks + 2 * STACK_SIZE, STACK_SIZE);
	CHECK(pthread_create(&thread, &attributes, in_thread, stacks) == 0);
	pthread_join(thread, NULL);
}

static void guard_on_own_stack(void)
{
	_Alignas(PAGE) char page[PAGE];

	claim_in(page);
	for (volatile int i = 0; i < 4; i++) {
		if (i == 2)
			CHECK(mprotect(page, PAGE, PROT_NONE) == 0);
		mark_under_claim();
	}
	mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

static void wild_pointers(void)
{
	uintptr_t here = (uintptr_t)__builtin_frame_address(0);

	for (int bit = 0; bit < 64; bit++) {
		call_claiming((void *)((uintptr_t)1 << bit), mark);
		call_claiming((void *)-((uintptr_t)1 << bit), mark);
		call_claiming((void *)(here + ((uintptr_t)1 << bit)), mark);
		call_claiming((void *)(here - ((uintptr_t)1 << bit)), mark);
	}
}

static int find_plugins_tables(struct dl_phdr_info *module, size_t size, void *tables)
{
	(void)size;
	if (!strstr(module->dlpi_name, "libplugin"))
		return 0;
	for (int i = 0; i < module->dlpi_phnum; i++) {
		if (module->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
			*(uintptr_t *)tables = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
	}
	return 1;
}

/* Changes one byte at a time in the unwind tables of ./libplugin.so, and calls through it. */
static void damaged_tables(void)
{
	static const unsigned char values[] = { 0, 0x7f, 0x80 };

	for (size_t i = 0; i < 200 * COUNT(values); i++) {
		void *plugin = dlopen("./libplugin.so", RTLD_NOW);
		void (*call)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(plugin, "call");
		unsigned char *tables = NULL;

		CHECK(dl_iterate_phdr(find_plugins_tables, &tables));
		mprotect(tables - (uintptr_t)tables % PAGE, PAGE, PROT_READ | PROT_WRITE);
		tables[i / COUNT(values)] = values[i % COUNT(values)];
		call(mark);
		dlclose(plugin);
	}
}

SCENARIOS(SCENARIO(freed_stack), SCENARIO(freed_below_thread), SCENARIO(guard_on_own_stack),
	  SCENARIO(wild_pointers), SCENARIO(damaged_tables))
