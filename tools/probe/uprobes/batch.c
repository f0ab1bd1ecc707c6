#include "tools/probe/uprobes/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "liblttctf/shared/rules.h"
#include "tools/common/io.h"
#include "tools/probe/rules.h"
#include "tools/remote/tracefs.h"

#define GROUP_PREFIX "lttctf_"
#define LONGEST_ARRAY 64
#define LONGEST_LIST (16 << 20)
/* Fewer layouts need fewer descriptors. */
#define WORDS_STEP 4

static int tracefs = -1;
/* The pid is for finding leftovers, and the rest tells apart the probes of several containers. */
static char group[48];

static int write_and_free(char *line)
{
	int fd = openat(tracefs, TRACEFS_UPROBES, O_WRONLY | O_APPEND | O_CLOEXEC);
	int error = fd < 0 || write(fd, line, strlen(line)) < 0 ? errno : 0;

	if (fd >= 0)
		close(fd);
	free(line);
	return error;
}

static char *read_file(const char *path)
{
	int fd = openat(tracefs, path, O_RDONLY | O_CLOEXEC);
	struct buffer text = { 0 };

	if (fd >= 0) {
		read_all(fd, &text, LONGEST_LIST);
		close(fd);
	}
	buffer_add_byte(&text, '\0');
	return text.data;
}

/* A line starts "p:GROUP/EVENT". The kernel refuses to remove an event that is open. */
static void remove_leftovers(const char *own_prefix)
{
	char *list = read_file(TRACEFS_UPROBES);

	for (char *rest = list, *line; (line = strsep(&rest, "\n"));) {
		char *name = line + strcspn(line, ":");

		if (*name++ && strncmp(name, own_prefix, strlen(own_prefix)) == 0) {
			long pid = strtol(name + strlen(own_prefix), NULL, 10);

			if (pid == getpid() ||
			    (pid > 0 && kill((pid_t)pid, 0) < 0 && errno == ESRCH))
				write_and_free(xformat("-:%.*s\n", (int)strcspn(name, " "), name));
		}
	}
	free(list);
}

const char *batches_init(void)
{
	struct stat pid_namespace = { 0 };
	const char *need = NULL;
	int length;

	if (tracefs >= 0 || (tracefs = tracefs_open(&need)) < 0)
		return need;
	stat("/proc/self/ns/pid", &pid_namespace);
	length = snprintf(group, sizeof(group), GROUP_PREFIX "%ju_",
			  (uintmax_t)pid_namespace.st_ino);
	remove_leftovers(group);
	snprintf(group + length, sizeof(group) - length, "%d", getpid());
	return NULL;
}

static void add_and_free(struct buffer *line, char *text)
{
	buffer_add_text(line, text);
	free(text);
}

/* How the kernel is to read the memory that lies `more` bytes after the argument's address. */
static char *memory_at(const struct uprobe *uprobe, const struct lttctf_usdt_argument *argument,
		       uint64_t more)
{
	static const char *const names[LTTCTF_USDT_REGISTERS] = { "ax",	 "cx",	"dx",  "bx",
								  "sp",	 "bp",	"si",  "di",
								  "r8",	 "r9",	"r10", "r11",
								  "r12", "r13", "r14", "r15" };
	uint64_t offset = argument->offset + more;

	/* A symbol beside a register is in a program that is not moved. */
	if (argument->base != LTTCTF_USDT_NO_REGISTER)
		return xformat("%+" PRId64 "(%%%s)", (int64_t)offset, names[argument->base]);
	if (argument->symbol)
		return xformat("%+" PRId64 "(%%ip)", (int64_t)(offset - uprobe->address));
	return xformat("@0x%" PRIx64, offset);
}

/* The kernel's own type for strings cannot be limited, and a long one makes it log a warning. */
static void add_string(struct buffer *line, const struct batch *batch, const struct uprobe *uprobe,
		       const struct lttctf_usdt_argument *argument, unsigned int number)
{
	size_t words = batch_string_size(batch) / sizeof(uint64_t);

	for (size_t word = 0; word < words; word += LONGEST_ARRAY) {
		bool is_in_memory = argument->place == LTTCTF_USDT_MEMORY;
		size_t more = word * sizeof(uint64_t);
		char *place = memory_at(uprobe, argument, is_in_memory ? 0 : more);

		add_and_free(line, is_in_memory ?
					   xformat(" s%u_%zu=+%zu(%s)", number, word, more, place) :
					   xformat(" s%u_%zu=%s", number, word, place));
		add_and_free(line, xformat(":x64[%zu]", MIN(words - word, LONGEST_ARRAY)));
		free(place);
	}
}

static int define(const struct batch *batch, const struct uprobe *uprobe)
{
	const struct lttctf_usdt_arguments *arguments = &uprobe->arguments;
	const struct plan *plan = batch->plan;
	struct buffer line = { 0 };
	unsigned int count = 0;

	add_and_free(&line, xformat("p:%s/e%u /proc/self/fd/%d:0x%" PRIx64, group, batch->serial,
				    plan->file->fd, plan_file_offset(plan, uprobe->address, PF_X)));
	if (uprobe->semaphore)
		add_and_free(&line, xformat("(0x%" PRIx64 ")",
					    plan_file_offset(plan, uprobe->semaphore, PF_W)));
	add_and_free(&line, xformat(" index=\\%td:x64", uprobe - plan->items));
	for (unsigned int i = 0; i < arguments->count; i++) {
		if (arguments->items[i].place == LTTCTF_USDT_MEMORY) {
			char *place = memory_at(uprobe, &arguments->items[i], 0);

			add_and_free(&line, xformat(" w%u=%s:x64", count++, place));
			free(place);
		}
	}
	while (count < batch->words)
		add_and_free(&line, xformat(" w%u=\\0:x64", count++));
	count = 0;
	FOR_EACH_BIT(i, uprobe->strings)
		add_string(&line, batch, uprobe, &arguments->items[i], count++);
	buffer_add(&line, "\n", sizeof("\n"));
	return write_and_free(line.data);
}

static bool wants_stack(const struct plan *plan, const struct uprobe *uprobe)
{
	struct lttctf_rule_cursor cursor = lttctf_rules_begin(rules_control());
	uint32_t bits = 0;

	while (uprobe->type && lttctf_rules_next(&cursor)) {
		if (lttctf_rule_matches(&cursor.rule, cursor.glob, uprobe->type->descriptor))
			bits |= lttctf_rule_state_bits(&cursor.rule, uprobe->type->descriptor);
	}
	return bits & LTTCTF_STATE_STACKS(plan->session);
}

static struct batch *batch_for(const struct plan *plan, const struct uprobe *uprobe,
			       struct batch **list)
{
	struct batch wanted = { *list, plan, .strings = __builtin_popcount(uprobe->strings),
				.has_stack = wants_stack(plan, uprobe) };
	static unsigned int serial;

	for (unsigned int i = 0; i < uprobe->arguments.count; i++)
		wanted.words += uprobe->arguments.items[i].place == LTTCTF_USDT_MEMORY;
	wanted.words = roundup(wanted.words ?: 1, WORDS_STEP);
	for (struct batch *batch = *list; batch; batch = batch->next) {
		if (batch->plan == plan && batch->words == wanted.words &&
		    batch->strings == wanted.strings && batch->has_stack == wanted.has_stack)
			return batch;
	}
	wanted.serial = ++serial;
	return *list = memcpy(xcalloc(1, sizeof(wanted)), &wanted, sizeof(wanted));
}

int batches_define(const struct plan *plan, struct batch **list)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct batch *batch = batch_for(plan, &plan->items[i], list);
		int error = define(batch, &plan->items[i]);

		if (!error && !batch->tracefs_id) {
			char *path = xformat("events/%s/e%u/id", group, batch->serial);
			char *text = read_file(path);

			batch->tracefs_id = strtoull(text, NULL, 10);
			error = batch->tracefs_id ? 0 : ENOENT;
			free(text);
			free(path);
		}
		if (error)
			return error;
	}
	return 0;
}

void batch_remove(struct batch *batch)
{
	write_and_free(xformat("-:%s/e%u\n", group, batch->serial));
	free(batch);
}
