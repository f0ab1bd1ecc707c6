#include "liblttctf/shared/syscalls/describe.h"

#include <stdbool.h>
#include <string.h>

#include "liblttctf/shared/layout.h"

enum {
	I32 = LTTCTF_INTEGER_TYPE_(4, true),
	U32 = LTTCTF_INTEGER_TYPE_(4, false),
	I64 = LTTCTF_INTEGER_TYPE_(8, true),
	U64 = LTTCTF_INTEGER_TYPE_(8, false),
	HEX32 = U32 + LTTCTF_INTEGER_HEX,
	HEX64 = U64 + LTTCTF_INTEGER_HEX,
	OCTAL = U32 + LTTCTF_INTEGER_OCTAL,
	POINTER = LTTCTF_TYPE_POINTER,
	STRING = LTTCTF_TYPE_STRING,
};

/* A name that starts with * has the argument's own name in its place. */
struct field {
	uint8_t type;
	char name[11];
};

struct fields {
	struct field begin[3];
	struct field end[3];
};

#define OWN(type) .begin = { { type, "*" } }

static const struct fields fields_of_kind[LTTCTF_ARG_KINDS] = {
	[LTTCTF_ARG_INT] = { OWN(I32) },
	[LTTCTF_ARG_UINT] = { OWN(U32) },
	[LTTCTF_ARG_LONG] = { OWN(I64) },
	[LTTCTF_ARG_SIZE] = { OWN(U64) },
	[LTTCTF_ARG_FLAGS] = { OWN(HEX32) },
	[LTTCTF_ARG_LONG_FLAGS] = { OWN(HEX64) },
	[LTTCTF_ARG_MODE] = { OWN(OCTAL) },
	[LTTCTF_ARG_OPEN_MODE] = { OWN(OCTAL) },
	[LTTCTF_ARG_POINTER] = { OWN(POINTER) },
	[LTTCTF_ARG_FD] = { OWN(I32) },
	[LTTCTF_ARG_PATH] = { OWN(STRING) },
	[LTTCTF_ARG_TEXT] = { OWN(STRING) },
	[LTTCTF_ARG_TEXT_OUT] = { .end = { { STRING, "*" } } },
	[LTTCTF_ARG_ARGV] = { .begin = { { I32, "argc" }, { LTTCTF_TYPE_STRING_LIST, "*" } } },
	[LTTCTF_ARG_BYTES_IN] = { OWN(POINTER) },
	[LTTCTF_ARG_BYTES_OUT] = { OWN(POINTER) },
	[LTTCTF_ARG_VECTOR_IN] = { OWN(POINTER) },
	[LTTCTF_ARG_VECTOR_OUT] = { OWN(POINTER) },
	[LTTCTF_ARG_MESSAGE_IN] = { .begin = { { STRING, "msg_name" } } },
	[LTTCTF_ARG_MESSAGE_OUT] = { .end = { { STRING, "msg_name" } } },
	[LTTCTF_ARG_MESSAGES] = { OWN(POINTER), .end = { { U64, "bytes" } } },
	[LTTCTF_ARG_ADDRESS_IN] = { OWN(STRING) },
	[LTTCTF_ARG_ADDRESS_OUT] = { .end = { { STRING, "*" } } },
	[LTTCTF_ARG_PEER_OUT] = { .end = { { STRING, "*" } } },
	[LTTCTF_ARG_OPTION_IN] = { .end = { { I64, "timeout_ns" } } },
	[LTTCTF_ARG_OPTION_OUT] = { .end = { { I32, "so_error" } } },
	[LTTCTF_ARG_TIMESPEC] = { .begin = { { I64, "*_ns" } } },
	[LTTCTF_ARG_TIMEVAL] = { .begin = { { I64, "*_ns" } } },
	[LTTCTF_ARG_FUTEX_TIMEOUT] = { .begin = { { I64, "*_ns" } } },
	[LTTCTF_ARG_FD_PAIR] = { .end = { { I32, "*0" }, { I32, "*1" } } },
	[LTTCTF_ARG_WAIT_STATUS] = { .end = { { I32, "*" } } },
	[LTTCTF_ARG_CHILD_INFO] = { .end = { { I32, "si_pid" },
					     { I32, "si_code" },
					     { I32, "si_status" } } },
	[LTTCTF_ARG_STAT] = { .end = { { OCTAL, "st_mode" }, { I64, "st_size" } } },
	[LTTCTF_ARG_STATX] = { .end = { { OCTAL, "stx_mode" }, { U64, "stx_size" } } },
	[LTTCTF_ARG_EPOLL_EVENT] = { .begin = { { HEX32, "events" } } },
	[LTTCTF_ARG_OPEN_HOW] = { .begin = { { HEX32, "flags" },
					     { OCTAL, "mode" },
					     { HEX64, "resolve" } } },
	[LTTCTF_ARG_CLONE_ARGS] = { .begin = { { HEX64, "flags" } } },
};

/* A test shows that every row fits. */
static void add_bytes(union lttctf_syscall_descriptor *out, const void *bytes, size_t size)
{
	memcpy(out->bytes + out->head.size, bytes, size);
	out->head.size += size;
}

static void add_name(union lttctf_syscall_descriptor *out, const char *start, const char *rest)
{
	add_bytes(out, start, strlen(start));
	add_bytes(out, rest, strlen(rest) + 1);
}

static void add_field(union lttctf_syscall_descriptor *out, uint8_t type, const char *start,
		      const char *rest)
{
	add_bytes(out, &type, sizeof(type));
	add_name(out, start, rest);
	out->head.field_count++;
}

void lttctf_syscall_describe(union lttctf_syscall_descriptor *out, unsigned int row,
			     enum lttctf_role role)
{
	const struct lttctf_syscall *call = &lttctf_syscalls[row];
	bool is_end = role == LTTCTF_ROLE_SPAN_END;

	out->head = (struct lttctf_descriptor){ .size = sizeof(out->head),
						.version = LTTCTF_DESCRIPTOR_VERSION,
						.level = LTTCTF_LEVEL_DEBUG,
						.group = LTTCTF_GROUP_SYSCALLS,
						.role = role };
	add_bytes(out, LTTCTF_SYSCALL_PROVIDER, strlen(LTTCTF_SYSCALL_PROVIDER));
	add_name(out, call->name, is_end ? "_end" : "_begin");
	if (is_end) {
		add_field(out, call->result == LTTCTF_RESULT_POINTER ? POINTER : I64, "ret", "");
		add_field(out, I32, "errno", "");
	} else if (row == LTTCTF_SYSCALL_UNKNOWN) {
		add_field(out, I32, "number", "");
	}
	for (int i = 0; i < LTTCTF_SYSCALL_ARGUMENTS; i++) {
		const struct lttctf_syscall_argument *argument = &call->arguments[i];
		const struct fields *fields = &fields_of_kind[argument->kind];
		const struct field *field = is_end ? fields->end : fields->begin;

		for (int left = 3; left && field->type; left--, field++) {
			bool is_own = field->name[0] == '*';

			add_field(out, field->type, is_own ? argument->name : "",
				  field->name + is_own);
		}
	}
}
