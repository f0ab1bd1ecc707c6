#include "liblttctf/shared/syscalls/slots.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "liblttctf/shared/clock.h"

#define BAD_ADDRESS "(bad address)"
#define MAX_ARGC (1 << 20) /* more than fit on a new program's stack */
#define FUTEX_OPERATION_LOCK_PI2 13

/* One argument on its way to the slots. */
struct conversion {
	struct lttctf_syscall_memory *memory;
	const uint64_t *argument; /* its neighbours can be reached too */
	uint64_t *next;
	char *address_text;
};

static const void *view_all(struct lttctf_syscall_memory *memory, uint64_t address, size_t size,
			    enum lttctf_view how)
{
	size_t viewed = size;
	const void *bytes = address ? memory->view(memory, address, &viewed, how) : NULL;

	return viewed == size ? bytes : NULL;
}

/* Leaves `out` as it is on failure. */
static bool fetch(struct lttctf_syscall_memory *memory, void *out, uint64_t address, size_t size,
		  enum lttctf_view how)
{
	const void *bytes = view_all(memory, address, size, how);

	if (bytes)
		memcpy(out, bytes, size);
	return bytes;
}

/* One integer of a structure, which the program need not have aligned. */
#define MEMBER(bytes, type, member)                                                               \
	({                                                                                        \
		__typeof__(((type *)0)->member) value_ = 0;                                       \
		if (bytes)                                                                        \
			__builtin_memcpy(&value_, (const char *)(bytes) + offsetof(type, member), \
					 sizeof(value_));                                         \
		(uint64_t) value_;                                                                \
	})

static inline void add(struct conversion *conversion, uint64_t value)
{
	*conversion->next++ = value;
}

static void add_text(struct conversion *conversion, const char *text, size_t limit)
{
	add(conversion, (uintptr_t)text);
	add(conversion, limit);
}

static void add_string(struct conversion *conversion, size_t size, enum lttctf_view how)
{
	struct lttctf_syscall_memory *memory = conversion->memory;
	uint64_t address = size ? *conversion->argument : 0;
	const char *text = address ? memory->view(memory, address, &size, how) : NULL;

	if (address && !text)
		add_text(conversion, BAD_ADDRESS, sizeof(BAD_ADDRESS));
	else
		add_text(conversion, text, size);
}

static void add_address(struct conversion *conversion, uint64_t address, size_t size,
			enum lttctf_view how)
{
	const char *text = NULL;

	size = size < sizeof(struct sockaddr_un) ? size : sizeof(struct sockaddr_un);
	if (address && size >= sizeof(sa_family_t)) {
		const void *bytes = view_all(conversion->memory, address, size, how);

		text = bytes ? lttctf_address_format(conversion->address_text, bytes, size) :
			       BAD_ADDRESS;
	}
	add_text(conversion, text, LTTCTF_ADDRESS_TEXT_SIZE);
}

/* The kernel gives the address's whole length, even if it had room for less. */
static void add_returned_address(struct conversion *conversion, uint64_t address,
				 uint64_t length_at, uint32_t capacity)
{
	uint32_t length = 0;

	if (address && capacity)
		fetch(conversion->memory, &length, length_at, sizeof(length), LTTCTF_VIEW_USED);
	add_address(conversion, address, length < capacity ? length : capacity, LTTCTF_VIEW_USED);
}

static int64_t time_ns(struct lttctf_syscall_memory *memory, uint64_t address, int64_t ns_per_unit)
{
	int64_t time[2];

	if (!fetch(memory, time, address, sizeof(time), LTTCTF_VIEW_BYTES))
		return -1;
	return lttctf_saturated_ns(time[0], time[1], ns_per_unit);
}

static bool futex_has_timeout(uint64_t operation)
{
	switch ((int)operation & FUTEX_CMD_MASK) {
	case FUTEX_WAIT:
	case FUTEX_WAIT_BITSET:
	case FUTEX_WAIT_REQUEUE_PI:
	case FUTEX_LOCK_PI:
	case FUTEX_OPERATION_LOCK_PI2:
		return true;
	default:
		return false;
	}
}

/* Stops before the first string that does not fit, but counts them all. */
static void add_argv(struct conversion *conversion)
{
	struct lttctf_syscall_memory *memory = conversion->memory;
	char *packed = memory->room(memory, LTTCTF_SYSCALL_MAX_ARGV);
	bool is_full = !packed;
	uint64_t count = 0;
	size_t used = 0;
	uint64_t string;

	for (uint64_t at = *conversion->argument;
	     count < MAX_ARGC && fetch(memory, &string, at, sizeof(string), LTTCTF_VIEW_BYTES) &&
	     string;
	     at += sizeof(string), count++) {
		size_t size = LTTCTF_SYSCALL_MAX_ARGV - used;
		const char *text = is_full || !size ?
					   NULL :
					   memory->view(memory, string, &size, LTTCTF_VIEW_STRING);
		size_t length = text ? strnlen(text, size) : 0;

		is_full = !text || length == size;
		if (is_full)
			continue;
		memcpy(packed + used, text, length);
		used += length;
		packed[used++] = '\0';
	}
	add(conversion, count);
	add_text(conversion, packed, used);
}

static void add_sent_message(struct conversion *conversion)
{
	struct msghdr message = { 0 };

	fetch(conversion->memory, &message, *conversion->argument, sizeof(message),
	      LTTCTF_VIEW_BYTES);
	add_address(conversion, (uintptr_t)message.msg_name, message.msg_namelen,
		    LTTCTF_VIEW_BYTES);
}

static void add_received_message(struct conversion *conversion, int64_t result, uint32_t capacity)
{
	struct msghdr message = { 0 };

	if (result >= 0)
		fetch(conversion->memory, &message, *conversion->argument, sizeof(message),
		      LTTCTF_VIEW_USED);
	add_address(conversion, (uintptr_t)message.msg_name,
		    message.msg_namelen < capacity ? message.msg_namelen : capacity,
		    LTTCTF_VIEW_USED);
}

static uint64_t bytes_of_messages(const struct conversion *conversion, int64_t count)
{
	uint64_t bytes = 0;

	for (int64_t i = 0; i < count && i < IOV_MAX; i++) {
		uint32_t length = 0;

		fetch(conversion->memory, &length,
		      *conversion->argument + i * sizeof(struct mmsghdr) +
			      offsetof(struct mmsghdr, msg_len),
		      sizeof(length), LTTCTF_VIEW_USED);
		bytes += length;
	}
	return bytes;
}

static __attribute__((noinline)) void begin_from_memory(struct conversion *conversion, uint8_t kind,
							uint32_t *capacity)
{
	struct lttctf_syscall_memory *memory = conversion->memory;
	const uint64_t *argument = conversion->argument;
	uint64_t words[3] = { 0 };

	switch (kind) {
	case LTTCTF_ARG_PATH:
	case LTTCTF_ARG_TEXT:
		add_string(conversion, LTTCTF_SYSCALL_MAX_TEXT, LTTCTF_VIEW_STRING);
		break;
	case LTTCTF_ARG_ARGV:
		add_argv(conversion);
		break;
	case LTTCTF_ARG_MESSAGE_IN:
		add_sent_message(conversion);
		break;
	case LTTCTF_ARG_MESSAGE_OUT:
		if (*argument)
			fetch(memory, capacity, *argument + offsetof(struct msghdr, msg_namelen),
			      sizeof(*capacity), LTTCTF_VIEW_BYTES);
		break;
	case LTTCTF_ARG_ADDRESS_IN:
		add_address(conversion, *argument, (uint32_t)argument[1], LTTCTF_VIEW_BYTES);
		break;
	case LTTCTF_ARG_ADDRESS_OUT:
	case LTTCTF_ARG_PEER_OUT:
		if (*argument)
			fetch(memory, capacity, argument[1], sizeof(*capacity), LTTCTF_VIEW_BYTES);
		break;
	case LTTCTF_ARG_TIMESPEC:
		add(conversion, time_ns(memory, *argument, 1));
		break;
	case LTTCTF_ARG_TIMEVAL:
		add(conversion, time_ns(memory, *argument, 1000));
		break;
	case LTTCTF_ARG_FUTEX_TIMEOUT:
		add(conversion,
		    futex_has_timeout(argument[-2]) ? time_ns(memory, *argument, 1) : -1);
		break;
	case LTTCTF_ARG_EPOLL_EVENT:
		fetch(memory, words, *argument, sizeof(uint32_t), LTTCTF_VIEW_BYTES);
		add(conversion, words[0]);
		break;
	case LTTCTF_ARG_OPEN_HOW:
		fetch(memory, words, *argument, sizeof(words), LTTCTF_VIEW_BYTES);
		add(conversion, (uint32_t)words[0]);
		add(conversion, (uint32_t)words[1]);
		add(conversion, words[2]);
		break;
	case LTTCTF_ARG_CLONE_ARGS:
		fetch(memory, words, *argument, sizeof(words[0]), LTTCTF_VIEW_BYTES);
		add(conversion, words[0]);
		break;
	}
}

void lttctf_syscall_begin_slots(struct lttctf_syscall_slots *slots,
				struct lttctf_syscall_call *call,
				struct lttctf_syscall_memory *memory)
{
	unsigned int row = lttctf_syscall_row(call->number);
	const struct lttctf_syscall_argument *arguments = lttctf_syscalls[row].arguments;
	struct conversion conversion = { memory, NULL, slots->words, slots->address };

	call->address_capacity = 0;
	if (row == LTTCTF_SYSCALL_UNKNOWN)
		add(&conversion, (int32_t)call->number);
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS && arguments[i].kind; i++) {
		uint64_t value = call->arguments[i];

		conversion.argument = &call->arguments[i];
		switch (arguments[i].kind) {
		case LTTCTF_ARG_INT:
		case LTTCTF_ARG_FD:
			add(&conversion, (int32_t)value);
			break;
		case LTTCTF_ARG_UINT:
		case LTTCTF_ARG_FLAGS:
		case LTTCTF_ARG_MODE:
			add(&conversion, (uint32_t)value);
			break;
		case LTTCTF_ARG_OPEN_MODE:
			add(&conversion,
			    __OPEN_NEEDS_MODE(conversion.argument[-1]) ? (uint32_t)value : 0);
			break;
		case LTTCTF_ARG_BYTES_IN:
		case LTTCTF_ARG_VECTOR_IN:
		case LTTCTF_ARG_LONG:
		case LTTCTF_ARG_SIZE:
		case LTTCTF_ARG_LONG_FLAGS:
		case LTTCTF_ARG_POINTER:
		case LTTCTF_ARG_BYTES_OUT:
		case LTTCTF_ARG_VECTOR_OUT:
		case LTTCTF_ARG_MESSAGES:
			add(&conversion, value);
			break;
		default:
			begin_from_memory(&conversion, arguments[i].kind, &call->address_capacity);
		}
	}
}

static bool is_socket_option(const struct conversion *conversion, int name)
{
	return (int)conversion->argument[-2] == SOL_SOCKET && (int)conversion->argument[-1] == name;
}

static int32_t socket_error(const struct conversion *conversion)
{
	uint32_t length = 0;
	int32_t error = 0;

	if (is_socket_option(conversion, SO_ERROR) &&
	    fetch(conversion->memory, &length, conversion->argument[1], sizeof(length),
		  LTTCTF_VIEW_USED) &&
	    length >= sizeof(error))
		fetch(conversion->memory, &error, *conversion->argument, sizeof(error),
		      LTTCTF_VIEW_USED);
	return error;
}

static __attribute__((noinline)) void end_from_memory(struct conversion *conversion, uint8_t kind,
						      int64_t result, uint32_t capacity)
{
	struct lttctf_syscall_memory *memory = conversion->memory;
	const uint64_t *argument = conversion->argument;
	uint64_t written = result < 0 ? 0 : *argument;
	uint64_t size = result < 0 ? 0 : result;
	int32_t numbers[2] = { -1, -1 };
	const void *bytes;

	switch (kind) {
	case LTTCTF_ARG_TEXT_OUT:
		add_string(conversion,
			   size < LTTCTF_SYSCALL_MAX_TEXT ? size : LTTCTF_SYSCALL_MAX_TEXT,
			   LTTCTF_VIEW_USED);
		break;
	case LTTCTF_ARG_MESSAGE_OUT:
		add_received_message(conversion, result, capacity);
		break;
	case LTTCTF_ARG_MESSAGES:
		add(conversion, bytes_of_messages(conversion, result));
		break;
	case LTTCTF_ARG_PEER_OUT:
		if (result >= 0 && !capacity && memory->peer) {
			add_text(conversion,
				 memory->peer(memory, conversion->address_text, (int)result),
				 LTTCTF_ADDRESS_TEXT_SIZE);
			break;
		}
		/* fallthrough */
	case LTTCTF_ARG_ADDRESS_OUT:
		add_returned_address(conversion, written, argument[1], capacity);
		break;
	case LTTCTF_ARG_OPTION_IN:
		add(conversion, is_socket_option(conversion, SO_RCVTIMEO) ||
						is_socket_option(conversion, SO_SNDTIMEO) ?
					time_ns(memory, written, 1000) :
					-1);
		break;
	case LTTCTF_ARG_OPTION_OUT:
		add(conversion, written ? socket_error(conversion) : 0);
		break;
	case LTTCTF_ARG_FD_PAIR:
		fetch(memory, numbers, written, sizeof(numbers), LTTCTF_VIEW_USED);
		add(conversion, numbers[0]);
		add(conversion, numbers[1]);
		break;
	case LTTCTF_ARG_WAIT_STATUS:
		fetch(memory, numbers, result > 0 ? written : 0, sizeof(numbers[0]),
		      LTTCTF_VIEW_USED);
		add(conversion, numbers[0]);
		break;
	case LTTCTF_ARG_CHILD_INFO:
		bytes = view_all(memory, written, offsetof(siginfo_t, si_status) + sizeof(int),
				 LTTCTF_VIEW_USED);
		add(conversion, MEMBER(bytes, siginfo_t, si_pid));
		add(conversion, MEMBER(bytes, siginfo_t, si_code));
		add(conversion, MEMBER(bytes, siginfo_t, si_status));
		break;
	case LTTCTF_ARG_STAT:
		bytes = view_all(memory, written, offsetof(struct stat, st_blksize),
				 LTTCTF_VIEW_USED);
		add(conversion, MEMBER(bytes, struct stat, st_mode));
		add(conversion, MEMBER(bytes, struct stat, st_size));
		break;
	case LTTCTF_ARG_STATX:
		bytes = view_all(memory, written, offsetof(struct statx, stx_blocks),
				 LTTCTF_VIEW_USED);
		add(conversion, MEMBER(bytes, struct statx, stx_mode));
		add(conversion, MEMBER(bytes, struct statx, stx_size));
		break;
	}
}

void lttctf_syscall_end_slots(struct lttctf_syscall_slots *slots,
			      const struct lttctf_syscall_call *call, int64_t result,
			      struct lttctf_syscall_memory *memory)
{
	const struct lttctf_syscall_argument *arguments =
		lttctf_syscalls[lttctf_syscall_row(call->number)].arguments;
	struct conversion conversion = { memory, NULL, slots->words, slots->address };
	bool has_failed = lttctf_syscall_failed(result);

	add(&conversion, has_failed ? -1 : result);
	add(&conversion, has_failed ? -result : 0);
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS && arguments[i].kind; i++) {
		conversion.argument = &call->arguments[i];
		if (arguments[i].kind > LTTCTF_ARG_TEXT)
			end_from_memory(&conversion, arguments[i].kind, result,
					call->address_capacity);
	}
}
