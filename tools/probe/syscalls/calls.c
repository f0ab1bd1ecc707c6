#include "tools/probe/syscalls/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/rules.h"
#include "liblttctf/shared/syscalls/describe.h"
#include "tools/common/task.h"
#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/perf.h"
#include "tools/probe/syscalls/data.h"
#include "tools/probe/syscalls/descriptors.h"
#include "tools/probe/syscalls/wire.h"

/* x86-64's numbers, which the table has. */
enum { CALL_CLOSE = 3, CALL_MMAP = 9, CALL_SIGRETURN = 15, CALL_FUTEX = 202 };

enum half { BEGIN, END, END_WITH_DATA, HALVES };

static struct row {
	union lttctf_syscall_descriptor descriptors[HALVES];
	struct event_type types[HALVES];
	struct call_wishes wishes;
} * rows;

static uint32_t data_sessions;

static bool has_data(const struct row *row)
{
	return row->descriptors[END_WITH_DATA].head.size;
}

static void add_data_field(union lttctf_syscall_descriptor *descriptor)
{
	if (descriptor->head.size + sizeof(LTTCTF_DATA_FIELD) > sizeof(*descriptor))
		abort();
	memcpy(descriptor->bytes + descriptor->head.size, LTTCTF_DATA_FIELD,
	       sizeof(LTTCTF_DATA_FIELD));
	descriptor->head.size += sizeof(LTTCTF_DATA_FIELD);
	descriptor->head.field_count++;
}

static void describe_rows(void)
{
	rows = xcalloc(LTTCTF_SYSCALL_ROWS, sizeof(*rows));
	for (unsigned int i = 0; i < LTTCTF_SYSCALL_ROWS; i++) {
		union lttctf_syscall_descriptor *descriptors = rows[i].descriptors;

		if (!lttctf_syscalls[i].name[0])
			continue;
		lttctf_syscall_describe(&descriptors[BEGIN], i, LTTCTF_ROLE_SPAN_BEGIN);
		lttctf_syscall_describe(&descriptors[END], i, LTTCTF_ROLE_SPAN_END);
		if (lttctf_syscall_data_argument(&lttctf_syscalls[i]) < 0)
			continue;
		descriptors[END_WITH_DATA] = descriptors[END];
		add_data_field(&descriptors[END_WITH_DATA]);
	}
}

/* Each buffer file gets them all, so this waits until some session wants one. */
static void add_types(void)
{
	descriptors_add_types();
	for (unsigned int i = 0; i < LTTCTF_SYSCALL_ROWS; i++) {
		struct row *row = &rows[i];

		for (int half = 0; lttctf_syscalls[i].name[0] && half <= END + has_data(row);
		     half++) {
			row->types[half].descriptor = &row->descriptors[half].head;
			row->types[half].group = LTTCTF_GROUP_SYSCALLS;
			event_type_add(&row->types[half]);
		}
	}
}

/* The kernel's filter must serve programs that have yet to start, so tracking is left out. */
static uint32_t match_any_process(const struct lttctf_descriptor *event)
{
	struct lttctf_rule_cursor cursor = lttctf_rules_begin(rules_control());
	uint32_t state = 0;

	while (event->size && lttctf_rules_next(&cursor)) {
		const struct lttctf_rule *rule = &cursor.rule;

		if (!lttctf_rule_matches(rule, cursor.glob, event))
			continue;
		if (rule->action == LTTCTF_RULE_EXCLUDE)
			state &= ~(1U << rule->session | LTTCTF_STATE_STACKS(rule->session));
		else
			state |= lttctf_rule_state_bits(rule, event);
	}
	return state;
}

uint32_t calls_renew(void)
{
	uint32_t sessions = 0;

	if (!rows)
		describe_rows();
	for (struct row *row = rows; row < rows + LTTCTF_SYSCALL_ROWS; row++) {
		uint32_t state = match_any_process(&row->descriptors[BEGIN].head);

		row->wishes = (struct call_wishes){
			.begin = state & LTTCTF_STATE_SESSIONS,
			.end = match_any_process(&row->descriptors[END].head) &
			       LTTCTF_STATE_SESSIONS,
			.stacks = state / LTTCTF_STATE_STACKS(0) & LTTCTF_STATE_SESSIONS,
		};
		sessions |= row->wishes.begin | row->wishes.end;
	}
	data_sessions = 0;
	FOR_EACH_BIT(session, sessions)
		data_sessions |= (uint32_t)(rules_session(session)->data_limit != 0) << session;
	if (sessions && !rows[0].types[BEGIN].descriptor)
		add_types();
	return sessions;
}

struct call_wishes calls_wishes(unsigned int row)
{
	return rows[row].wishes;
}

uint32_t calls_data_limit(uint32_t sessions)
{
	uint32_t limit = 0;

	FOR_EACH_BIT(session, sessions & data_sessions)
		limit = MAX(limit, rules_session(session)->data_limit);
	return limit;
}

static void *room(struct lttctf_syscall_memory *memory, size_t size)
{
	(void)memory;
	return witness_room(size);
}

static const char *peer(struct lttctf_syscall_memory *memory, char *text, int fd)
{
	struct witness *witness = (struct witness *)memory;
	const struct descriptor *found =
		witness->describe(witness, fd, witness->identify(witness, PLACE_OF_RESULT, fd));

	if (!found || !found->is_socket || !*found->text || strcmp(found->text, "(unnamed)") == 0)
		return NULL;
	snprintf(text, LTTCTF_ADDRESS_TEXT_SIZE, "%.127s", found->text);
	return text;
}

static struct lttctf_syscall_memory *memory_of(struct witness *witness)
{
	witness->memory.room = room;
	witness->memory.peer = peer;
	return &witness->memory;
}

static bool is_relative(struct witness *witness, uint64_t path)
{
	const char *first = path ? witness->memory.view(&witness->memory, path, &(size_t){ 1 },
							LTTCTF_VIEW_BYTES) :
				   NULL;

	return first && *first != '/';
}

static void use_descriptors(struct witness *witness, uint32_t sessions,
			    const struct lttctf_syscall_call *call)
{
	const struct lttctf_syscall_argument *arguments =
		lttctf_syscalls[lttctf_syscall_row(call->number)].arguments;
	int place = 0;

	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS && arguments[i].kind; i++) {
		int fd = (int)call->arguments[i];

		if (arguments[i].kind == LTTCTF_ARG_FD && place++ < PLACE_OF_DIRECTORY && fd >= 0)
			descriptors_use(witness, sessions, place - 1, fd);
		if (arguments[i].kind == LTTCTF_ARG_PATH &&
		    (!i || arguments[i - 1].kind != LTTCTF_ARG_FD ||
		     (int)call->arguments[i - 1] == AT_FDCWD) &&
		    is_relative(witness, call->arguments[i]))
			descriptors_use(witness, sessions, PLACE_OF_DIRECTORY, AT_FDCWD);
	}
}

static const struct remote_stack *unwind(struct witness *witness)
{
	struct process *process = witness->thread->process;
	struct remote_registers registers;
	static struct remote_stack stack;
	const void *copy = NULL;
	size_t size = 0;

	if (!process->space || !witness->get_registers(witness, &registers, &copy, &size))
		return NULL;
	if (process->syscalls->has_stale_maps ||
	    !remote_is_code(process->space, registers.values[REMOTE_PC]))
		remote_space_read_maps(process->space);
	process->syscalls->has_stale_maps = false;
	remote_unwind(process->space, &registers, copy, size, &stack);
	return &stack;
}

static void write_begin(struct witness *witness, const struct row *row, const uint64_t *slots,
			uint32_t sessions)
{
	struct thread *thread = witness->thread;
	struct traced_thread *traced = thread->syscalls;
	const struct event_type *type = &row->types[BEGIN];
	struct verdict verdict = rules_judge(thread, type, slots, sessions, &traced->span);
	bool is_wait = row == &rows[CALL_FUTEX] && wire_is_futex_wait(traced->call.arguments[1]);
	uint32_t with_stack = verdict.sessions & (is_wait ? UINT32_MAX : row->wishes.stacks);

	traced->span.considered = sessions;
	traced->span.recorded = verdict.sessions;
	if (!verdict.sessions)
		return;
	use_descriptors(witness, verdict.sessions, &traced->call);
	if (with_stack)
		emit_verdict(thread, (struct verdict){ with_stack, verdict.triggers & with_stack },
			     type, slots, unwind(witness));
	verdict.sessions &= ~with_stack;
	verdict.triggers &= ~with_stack;
	emit_verdict(thread, verdict, type, slots, NULL);
}

static void tell_once(struct process *process, bool *is_told, const char *text)
{
	if (!*is_told)
		emit_notice(process, text);
	*is_told = true;
}

void calls_begin(struct witness *witness, uint32_t number, const uint64_t *arguments,
		 bool is_32_bit)
{
	struct traced_thread *traced = traced_thread_of(witness->thread);
	struct process *process = witness->thread->process;
	struct lttctf_syscall_slots slots;
	const struct row *row;
	uint32_t sessions;

	traced->is_in_call = traced->has_unread_argument = false;
	traced->has_made_call = true;
	process->syscalls->is_new_image = false;
	if (!process->syscall_sessions || process->is_hidden)
		return;
	if (is_32_bit || !wire_resumes_call(number, traced->last_result))
		traced->call.number = is_32_bit ? LTTCTF_SYSCALL_UNKNOWN : number;
	memcpy(traced->call.arguments, arguments, sizeof(traced->call.arguments));
	traced->span = (struct span){ .begin_ns = probe_now() };
	row = &rows[lttctf_syscall_row(traced->call.number)];
	sessions = rules_sessions_for(process, &row->types[BEGIN]);
	if (sessions | rules_sessions_for(process, &row->types[END])) {
		lttctf_syscall_begin_slots(&slots, &traced->call, memory_of(witness));
		if (is_32_bit)
			slots.words[0] = number;
		write_begin(witness, row, slots.words, sessions);
		witness_free_room();
	}
	traced->is_in_call = true;
	if (is_32_bit)
		tell_once(process, &process->syscalls->is_32_bit_told,
			  "makes 32-bit system calls, which are recorded as syscall:unknown with "
			  "their numbers");
}

/* Each session gets one of the two ends, cut to its own limit. Returns those that did. */
static uint32_t write_end(struct witness *witness, const struct row *row, uint64_t *slots,
			  uint32_t sessions, int64_t result)
{
	struct thread *thread = witness->thread;
	uint32_t with_data = has_data(row) ? sessions & data_sessions : 0;
	const struct event_type *type = &row->types[END];
	struct span *span = &thread->syscalls->span;
	struct verdict verdict = rules_judge_end(thread, type, slots, sessions & ~with_data, span);
	uint32_t recorded = verdict.sessions;
	struct data data;

	emit_verdict(thread, verdict, type, slots, NULL);
	if (!with_data)
		return recorded;
	type = &row->types[END_WITH_DATA];
	data = data_of_call(witness, &thread->syscalls->call, result, calls_data_limit(with_data));
	slots[type->slot_count - 2] = (uintptr_t)data.bytes;
	FOR_EACH_BIT(session, with_data) {
		slots[type->slot_count - 1] = MIN(data.size, rules_session(session)->data_limit);
		verdict = rules_judge_end(thread, type, slots, 1U << session, span);
		emit_verdict(thread, verdict, type, slots, NULL);
		recorded |= verdict.sessions;
	}
	return recorded;
}

static void note_descriptors(struct witness *witness, const struct lttctf_syscall_call *call,
			     const uint64_t *slots, uint32_t sessions)
{
	const struct lttctf_syscall *row = &lttctf_syscalls[lttctf_syscall_row(call->number)];
	struct process *process = witness->thread->process;

	if (row->result == LTTCTF_RESULT_FD)
		descriptors_open(process, sessions, (int)slots[0],
				 witness->identify(witness, PLACE_OF_RESULT, (int)slots[0]));
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++) {
		if (row->arguments[i].kind != LTTCTF_ARG_FD_PAIR)
			continue;
		descriptors_open(process, sessions, (int)slots[2], 0);
		descriptors_open(process, sessions, (int)slots[3], 0);
	}
}

void calls_end(struct witness *witness, int64_t result)
{
	struct thread *thread = witness->thread;
	struct traced_thread *traced = traced_thread_of(thread);
	const struct lttctf_syscall_call *call = &traced->call;
	struct process *process = thread->process;
	struct lttctf_syscall_slots slots;
	const struct row *row;
	uint32_t sessions;

	traced->last_result = traced->is_in_call ? result : 0;
	if (!traced->is_in_call)
		return;
	row = &rows[lttctf_syscall_row(call->number)];
	sessions = rules_sessions_for(process, &row->types[END]);
	/* Its result is only what the interrupted code had in that register. */
	result = row == &rows[CALL_SIGRETURN] ? 0 : result;
	if (sessions) {
		lttctf_syscall_end_slots(&slots, call, result, memory_of(witness));
		sessions = write_end(witness, row, slots.words, sessions, result) &
			   traced->span.recorded;
	}
	if (sessions && !lttctf_syscall_failed(result))
		note_descriptors(witness, call, slots.words, sessions);
	witness_free_room();
	traced->is_in_call = false;
	if (row == &rows[CALL_CLOSE])
		descriptors_close(process, (int)call->arguments[0]);
	if (row == &rows[CALL_MMAP] && (call->arguments[2] & PROT_EXEC) && !thread->set)
		process->syscalls->has_stale_maps = true;
	if (traced->has_unread_argument && result >= 0)
		tell_once(process, &process->syscalls->is_unread_told,
			  "gave some system calls memory that could not be read from outside, so "
			  "their strings or data are missing");
}

void calls_begin_blocked(struct process *process)
{
	struct id_list tids = { 0 };

	task_list_threads(process->pid, &tids);
	for (size_t i = 0; i < tids.count && !process->has_ended; i++) {
		struct remote_registers registers;
		struct system_call call;
		struct thread *thread;

		if (task_read_syscall(tids.items[i], &call) < 0 || call.number < 0)
			continue;
		perf_catch_up();
		thread =
			process->has_ended ? NULL : traced_find_thread(process->pid, tids.items[i]);
		if (!thread || traced_thread_of(thread)->has_made_call)
			continue;
		registers = remote_registers_from_syscall(call.arguments, call.sp, call.pc);
		/* Nothing says which table the number is of, but 32-bit code lies low. */
		if (call.sp > UINT32_MAX)
			calls_begin(witness_of_thread(thread, &registers), call.number,
				    call.arguments, false);
	}
	free(tids.items);
}

void calls_fire_overdue(struct thread *thread)
{
	struct traced_thread *traced = thread->syscalls;

	if (traced && traced->is_in_call)
		emit_if_overdue(thread, &traced->span,
				&rows[lttctf_syscall_row(traced->call.number)].types[BEGIN]);
}
