#include "tools/analysis/pass/event.h"

#include <limits.h>

/* The first name that a class has is taken. */
static const char *const field_names[FIELD_COUNT] = {
	[FIELD_ADDRESS] = "addr dest_addr src_addr msg_name",
	[FIELD_BYTES] = "bytes msg_len",
	[FIELD_COMMAND] = "cmd request",
	[FIELD_CONDITION] = "cond barrier",
	[FIELD_DIRECTORY_FD] = "dirfd olddirfd newdirfd",
	[FIELD_DOMAIN] = "domain",
	[FIELD_ERRNO] = "errno",
	[FIELD_ERROR_TEXT] = "error",
	[FIELD_FD] = "fd sockfd oldfd in_fd fd_in pipefd0 sv0 amaster first lowfd",
	[FIELD_FLAGS] = "flags oflag type arg",
	[FIELD_FROM_PIPE] = "from_pipe",
	[FIELD_FUNCTION] = "function",
	[FIELD_HOST_ERROR] = "h_errno",
	[FIELD_LENGTH] = "length len old_size increment",
	[FIELD_LOCAL_ADDRESS] = "local_addr",
	[FIELD_LOCK] = "mutex rwlock lock sem",
	[FIELD_MAPPING] = "addr old_address",
	[FIELD_MEMBERS] = "nmemb",
	[FIELD_MODE] = "mode",
	[FIELD_NEW_LENGTH] = "new_size",
	[FIELD_OTHER_FD] = "newfd out_fd fd_out pipefd1 sv1 aslave last",
	[FIELD_PATH] = "pathname path filename oldpath linkpath template name node",
	[FIELD_PID] = "pid",
	[FIELD_POINTER] = "ptr",
	[FIELD_PROTECTION] = "prot",
	[FIELD_PROTOCOL] = "protocol",
	[FIELD_REPEATED] = "repeated",
	[FIELD_RESULT] = "ret",
	[FIELD_SERVER] = "server",
	[FIELD_SIZE] = "size",
	[FIELD_SOCKET_ERROR] = "so_error",
	[FIELD_STATUS] = "status wstatus state",
	[FIELD_TEXT] = "text",
	[FIELD_THREAD] = "thread thr",
	[FIELD_WAITED] = "waited",
	[FIELD_WEIGHT] = "weight",
};

/* Counts from 0, and is -1 if the word is absent. */
static int word_position(const char *words, const char *word)
{
	size_t length = strlen(word);

	for (int position = 0; *words; position++) {
		size_t size = strcspn(words, " ");

		if (size == length && memcmp(words, word, length) == 0)
			return position;
		words += size + (words[size] == ' ');
	}
	return -1;
}

static bool is_plain(const struct ctf_type *type)
{
	return type->kind == CTF_STRING || (type->kind == CTF_INTEGER && type->integer.size <= 64);
}

void event_class_find_fields(struct event_class *class, const struct ctf_type *fields)
{
	for (size_t field = 0; field < FIELD_COUNT; field++) {
		int best = INT_MAX;

		class->fields[field] = -1;
		for (size_t i = 0; fields && i < fields->compound.count && i <= INT8_MAX; i++) {
			const struct ctf_field *declared = &fields->compound.fields[i];
			int position = word_position(field_names[field], declared->name);

			if (position >= 0 && position < best && is_plain(declared->type)) {
				best = position;
				class->fields[field] = (int8_t)i;
			}
		}
	}
}

bool event_class_is_one_of(const struct event_class *class, const char *calls)
{
	return class->label && class->label->call &&
	       word_position(calls, class->label->libc_name) >= 0;
}

bool event_class_is_journal(const struct event_class *class)
{
	return word_position(
		       "lttctf:process lttctf:module_load lttctf:module_unload lttctf:stack lttctf:symbol lttctf:exec",
		       class->name) >= 0;
}

int event_class_operation(const struct event_class *class, const struct operation_row *rows)
{
	while (rows->calls && !event_class_is_one_of(class, rows->calls))
		rows++;
	return rows->operation;
}

const char *event_text(const struct event *event, enum field field)
{
	const struct ctf_value *value = event_value(event, field);

	if (!value || value->type->kind != CTF_STRING || strcmp(value->bytes, "(null)") == 0)
		return NULL;
	return value->bytes;
}
