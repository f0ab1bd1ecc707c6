/* Sites as plain statics, which `lttctf list` cannot find in a file. */
#ifndef LTTCTF_DETAIL_SITE_PORTABLE_H
#define LTTCTF_DETAIL_SITE_PORTABLE_H

#pragma GCC system_header

/* clang-format off */

#define LTTCTF_SITE_AT_(line, variable, name, level, group, role, count, ...) \
	static struct { \
		struct lttctf_site site; \
		struct lttctf_descriptor descriptor; \
		struct __attribute__((__packed__)) { \
			char event_name[sizeof(name)]; \
			LTTCTF_RESCAN_(LTTCTF_EACH_(, count, LTTCTF_FIELD_MEMBERS_, ~, __VA_ARGS__)) \
		} tail; \
	} variable##storage = { \
		{ 0, 16, ~(uint64_t)0, sizeof(struct lttctf_site), { 0, 0, 0, 0 } }, \
		{ sizeof(struct lttctf_descriptor) + sizeof(variable##storage.tail), \
		  LTTCTF_DESCRIPTOR_VERSION, level, group, role, count }, \
		{ name LTTCTF_RESCAN_(LTTCTF_EACH_(, count, LTTCTF_FIELD_CONTENT_, ~, __VA_ARGS__)) } \
	}; \
	struct lttctf_site *variable = &variable##storage.site;

#define LTTCTF_FIELD_MEMBERS_(e, x, word, byte, field) \
	uint8_t type##word##byte; char name##word##byte[sizeof(LTTCTF_NAME_OF_ field)]; \
	LTTCTF_EACH_ROW_(, LTTCTF_ROW_MEMBERS_, word, byte, field)
#define LTTCTF_ROW_MEMBERS_(field, row, first, second, text) \
	uint64_t a##field##row, b##field##row; char c##field##row[sizeof(text)];
#define LTTCTF_FIELD_CONTENT_(e, x, word, byte, field) \
	, LTTCTF_CONSTANT_OF_ field, LTTCTF_NAME_OF_ field \
	LTTCTF_EACH_ROW_(, LTTCTF_ROW_CONTENT_, word, byte, field)
#define LTTCTF_ROW_CONTENT_(field, row, first, second, text) , first, second, text

#define LTTCTF_NOTE_SOURCE_(line, name)

/* clang-format on */

#endif
