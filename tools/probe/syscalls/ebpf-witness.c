#include "tools/probe/syscalls/ebpf-witness.h"

#include <limits.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <unistd.h>

#include "liblttctf/shared/clock.h"
#include "liblttctf/shared/sys.h"
#include "tools/probe/syscalls/ebpf-ring.h"

/* How long to wait for the record that follows an exec's entry. */
#define EXEC_WAIT_STEP_US 200
#define EXEC_WAIT_STEPS 5000

/* The kernel's struct pt_regs has the first 21 members of this. */
#define REGISTERS_SIZE (21 * sizeof(uint64_t))

static const struct wire_call *current;

static const struct wire_region *region_after(const struct wire_call *record,
					      const struct wire_region *region)
{
	const char *next = region ? (const char *)(region + 1) + lttctf_round_up(region->size, 8) :
				    (const char *)(record + 1);

	return next < (const char *)record + ebpf_ring_size_of(&record->head) ? (const void *)next :
										NULL;
}

const void *ebpf_witness_find(const struct wire_call *record, uint64_t address, size_t *size)
{
	const char *best = NULL;
	size_t best_size = 0;

	/* Regions may overlap, and the program copies a long one in pieces that follow each other.
	 */
	for (const struct wire_region *region = NULL;
	     best_size < *size && (region = region_after(record, region));) {
		uint64_t offset = address + best_size - region->address;
		const char *bytes = (const char *)(region + 1) + offset;
		size_t more = MIN(region->size - offset, *size - best_size);
		char *joined;

		if (!region->address || offset >= region->size)
			continue;
		if (best) {
			joined = witness_room(best_size + more);
			memcpy(mempcpy(joined, best, best_size), bytes, more);
			bytes = joined;
		}
		best = bytes;
		best_size += more;
	}
	*size = best_size;
	return best;
}

bool ebpf_is_exec(const struct wire_call *record)
{
	return !(record->flags & WIRE_IS_32_BIT) &&
	       strncmp(lttctf_syscalls[lttctf_syscall_row(record->number)].name, "execve", 6) == 0;
}

static const struct wire_call *next_of_thread(void)
{
	for (const struct wire_head *next = &current->head; (next = ebpf_ring_after(next));) {
		if (next->tid == current->head.tid && next->kind != WIRE_FILE &&
		    next->kind != WIRE_FORK)
			return (const void *)next;
	}
	return NULL;
}

/*
 * The page was not in at the entry. As long as the thread's next record has not come, the thread is
 * still in the call, so its memory is good. An exec replaces that before its record, though.
 */
static const void *view_late(struct thread *thread, uint64_t address, size_t *size,
			     enum lttctf_view how)
{
	struct lttctf_syscall_memory *memory = &witness_of_thread(thread, NULL)->memory;
	bool is_exec = ebpf_is_exec(current);
	const struct wire_call *next = next_of_thread();
	size_t live_size = *size;
	const void *live = next ? NULL : memory->view(memory, address, &live_size, how);

	for (int step = 0; !next && !(next = next_of_thread()); step++) {
		if (!is_exec || step == EXEC_WAIT_STEPS) {
			*size = live_size;
			return live;
		}
		usleep(EXEC_WAIT_STEP_US);
	}
	if (next->head.lost || (next->head.kind != WIRE_EXIT && next->head.kind != WIRE_RETRY))
		return NULL;
	return ebpf_witness_find(next, address, size);
}

static const void *view(struct lttctf_syscall_memory *memory, uint64_t address, size_t *size,
			enum lttctf_view how)
{
	struct thread *thread = ((struct witness *)memory)->thread;
	/* A late look may fail first, and then find the bytes in another record. */
	bool had_unread = thread->syscalls->has_unread_argument;
	size_t wanted = *size;
	const void *bytes = ebpf_witness_find(current, address, size);

	if (!bytes && current->head.kind == WIRE_ENTRY && (current->flags & WIRE_HAS_FAULT)) {
		*size = wanted;
		bytes = view_late(thread, address, size, how);
	}
	thread->syscalls->has_unread_argument = had_unread || !bytes;
	return bytes;
}

static uint32_t identify(struct witness *witness, enum descriptor_place place, int fd)
{
	(void)witness, (void)fd;
	return place == PLACE_OF_RESULT ? current->result_file : current->files[place];
}

static const struct descriptor *describe(struct witness *witness, int fd, uint32_t identity)
{
	struct descriptor *const *files = witness->thread->syscalls->files;
	const struct descriptor *found = files ? files[wire_file_slot(fd)] : NULL;

	return found && found->identity == identity ? found : NULL;
}

static bool get_registers(struct witness *witness, struct remote_registers *registers,
			  const void **stack, size_t *size)
{
	struct user_regs_struct values = { 0 };

	(void)witness;
	if (!(current->flags & WIRE_HAS_STACK))
		return false;
	for (const struct wire_region *region = NULL; (region = region_after(current, region));) {
		if (!region->address)
			memcpy(&values, region + 1, REGISTERS_SIZE);
	}
	*registers = remote_registers_from_ptrace(&values);
	*size = WIRE_MAX_STACK;
	*stack = ebpf_witness_find(current, registers->values[REMOTE_SP], size) ?: "";
	return true;
}

struct witness *ebpf_witness_of(struct thread *thread, const struct wire_call *record)
{
	static struct witness witness = {
		{ .view = view }, NULL, identify, describe, get_registers
	};

	witness.thread = thread;
	current = record;
	return &witness;
}

/* As /proc/PID/fd would give it. */
static void format_path(char *text, const struct wire_file *record)
{
	const char *end = record->names + record->names_size;

	if (record->magic == PIPEFS_MAGIC)
		sprintf(text, "pipe:[%llu]", record->inode);
	else if (record->magic == ANON_INODE_FS_MAGIC && record->names_size)
		snprintf(text, PATH_MAX, "anon_inode:%s", record->names);
	if (*text || !record->is_whole || record->names_size >= PATH_MAX)
		return;
	*text = '/';
	while (end > record->names) {
		const char *before = memrchr(record->names, 0, end - 1 - record->names);

		end = before ? before + 1 : record->names;
		text += sprintf(text, "/%s", end);
	}
}

void ebpf_witness_add_file(struct thread *thread, const struct wire_file *record)
{
	struct traced_thread *traced = traced_thread_of(thread);
	char text[PATH_MAX] = "";
	struct descriptor *file;
	struct descriptor **slot;

	if (record->magic != SOCKFS_MAGIC)
		format_path(text, record);
	else if (record->peer.size &&
		 !lttctf_address_format(text, &record->peer.family, record->peer.size))
		snprintf(text, sizeof(text), "(unnamed)");
	file = xcalloc(1, sizeof(*file) + strlen(text) + 1);
	*file = (struct descriptor){ record->identity,
				     record->magic == SOCKFS_MAGIC,
				     record->is_server,
				     record->family,
				     record->type,
				     record->protocol,
				     "" };
	memcpy(file->text, text, strlen(text));
	if (record->local.size)
		lttctf_address_format(file->local, &record->local.family, record->local.size);
	traced->files = traced->files ?: xcalloc(WIRE_FILE_SLOTS, sizeof(void *));
	slot = &traced->files[wire_file_slot(record->fd)];
	free(*slot);
	*slot = file;
}

void ebpf_witness_forget(struct traced_thread *traced)
{
	for (size_t i = 0; traced->files && i < WIRE_FILE_SLOTS; i++)
		free(traced->files[i]);
	free(traced->files);
}
