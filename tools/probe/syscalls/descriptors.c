#include "tools/probe/syscalls/descriptors.h"

#include "tools/probe/clock.h"
#include "tools/probe/emit.h"
#include "tools/probe/output.h"

/* How often a flight recorder hears of a descriptor again, as its buffer may have turned over. */
#define FLIGHT_REPEAT_NS (10 * LTTCTF_NS_PER_MS)

/* clang-format off */
static struct event_type file_type = { "lttctf:file", LTTCTF_GROUP_SYSCALLS, .fields = FIELDS(
	{ "fd", .type = FIELD_I32 }, { "path", .type = LTTCTF_TYPE_STRING },
	{ "repeated", .type = LTTCTF_TYPE_BOOL }) };
static struct event_type socket_type = { "lttctf:socket", LTTCTF_GROUP_SYSCALLS, .fields = FIELDS(
	{ "fd", .type = FIELD_I32 }, { "domain", .type = FIELD_I32 },
	{ "type", .type = FIELD_U32 + LTTCTF_INTEGER_HEX }, { "protocol", .type = FIELD_I32 },
	{ "local_addr", .type = LTTCTF_TYPE_STRING }, { "addr", .type = LTTCTF_TYPE_STRING },
	{ "server", .type = LTTCTF_TYPE_BOOL }, { "repeated", .type = LTTCTF_TYPE_BOOL }) };
/* clang-format on */

/* What the traces have been told of one descriptor. */
struct told {
	uint64_t generation;
	uint64_t time_ns;
	uint32_t rotations;
	uint32_t identity;
	uint32_t sessions;
};

void descriptors_add_types(void)
{
	event_type_add(&file_type);
	event_type_add(&socket_type);
}

static struct told *told_of(struct process *process, int fd)
{
	struct map *descriptors = &process->syscalls->descriptors;

	if (!descriptors->capacity)
		*descriptors = MAP_OF(struct told);
	return map_get(descriptors, (uint32_t)fd);
}

static uint32_t overwriting_among(uint32_t sessions)
{
	FOR_EACH_BIT(session, sessions) {
		if (rules_session(session)->on_full != LTTCTF_ON_FULL_OVERWRITE)
			sessions &= ~(1U << session);
	}
	return sessions;
}

static void write_descriptor(struct thread *thread, uint32_t sessions, int fd,
			     const struct descriptor *found, bool is_repeated)
{
	const char *text = found && *found->text ? found->text : NULL;
	const struct verdict verdict = { .sessions = sessions };

	if (found && found->is_socket)
		emit_verdict(thread, verdict, &socket_type,
			     (uint64_t[]){ fd, found->domain, found->type, found->protocol,
					   STRING_SLOTS(*found->local ? found->local : NULL),
					   STRING_SLOTS(text), found->is_server, is_repeated },
			     NULL);
	else
		emit_verdict(thread, verdict, &file_type,
			     (uint64_t[]){ fd, STRING_SLOTS(text), is_repeated }, NULL);
}

void descriptors_use(struct witness *witness, uint32_t sessions, enum descriptor_place place,
		     int fd)
{
	uint32_t identity = witness->identify(witness, place, fd);
	struct thread *thread = witness->thread;
	const struct descriptor *found;
	uint32_t repeated = 0;
	struct told *told;

	if (!identity)
		return;
	told = told_of(thread->process, fd);
	told->identity = told->identity ?: identity;
	if (told->identity != identity || told->generation != rules_control()->header.generation)
		descriptors_open(thread->process, 0, fd, identity);
	if (told->rotations != output_rotations())
		repeated = told->sessions;
	else if (probe_now() > told->time_ns + FLIGHT_REPEAT_NS)
		repeated = overwriting_among(told->sessions);
	sessions &= ~told->sessions;
	if (!(sessions | repeated))
		return;
	found = witness->describe(witness, fd, identity);
	write_descriptor(thread, sessions, fd, found, false);
	write_descriptor(thread, repeated, fd, found, true);
	descriptors_open(thread->process, told->sessions | sessions, fd, identity);
}

void descriptors_open(struct process *process, uint32_t sessions, int fd, uint32_t identity)
{
	*told_of(process, fd) = (struct told){ rules_control()->header.generation, probe_now(),
					       output_rotations(), identity, sessions };
}

void descriptors_close(struct process *process, int fd)
{
	struct told *told = map_find(&process->syscalls->descriptors, (uint32_t)fd);

	if (told)
		map_remove(&process->syscalls->descriptors, told);
}
