/* Expressions, and the lists of assignments that blocks and basic types consist of. */
#ifndef LTTCTF_CTF_TSDL_ATTRIBUTES_H
#define LTTCTF_CTF_TSDL_ATTRIBUTES_H

#include "tools/ctf/model/types.h"
#include "tools/ctf/tsdl/lexer.h"

enum tsdl_value_kind { TSDL_IS_NUMBER, TSDL_IS_STRING, TSDL_IS_PATH, TSDL_IS_TYPE };

/* An expression, or an attribute if it has a name. Its text is in the lexer's scratch arena. */
struct tsdl_value {
	enum tsdl_value_kind kind;
	unsigned int line;
	const char *name;
	__int128_t number __attribute__((packed, aligned(8)));
	const char *text;
	const struct ctf_type *type;
};

struct tsdl_attributes {
	struct tsdl_lexer *lexer; /* for errors */
	struct tsdl_value *items;
	size_t count;
	unsigned int line;
};

const char *tsdl_parse_path(struct tsdl_lexer *lexer);
struct tsdl_value tsdl_parse_value(struct tsdl_lexer *lexer);

/* These fail the parse unless the value is a number in the range, or a valid alignment. */
__int128_t tsdl_number(struct tsdl_lexer *lexer, const struct tsdl_value *value, __int128_t lowest,
		       __int128_t highest);
unsigned int tsdl_alignment(struct tsdl_lexer *lexer, const struct tsdl_value *value);

/* The getters return `fallback`, NULL or 0 for an attribute that is absent. */
const struct tsdl_value *tsdl_attribute(const struct tsdl_attributes *list, const char *name);
__int128_t tsdl_get_number(const struct tsdl_attributes *list, const char *name, __int128_t lowest,
			   __int128_t highest, __int128_t fallback);
const char *tsdl_get_text(const struct tsdl_attributes *list, const char *name);
const struct ctf_type *tsdl_get_structure(const struct tsdl_attributes *list, const char *name);
bool tsdl_get_uuid(const struct tsdl_attributes *list, uint8_t uuid[CTF_UUID_SIZE]);
bool tsdl_get_boolean(const struct tsdl_attributes *list, const char *name);
enum ctf_byte_order tsdl_get_byte_order(const struct tsdl_attributes *list);
unsigned int tsdl_get_base(const struct tsdl_attributes *list);
bool tsdl_get_is_text(const struct tsdl_attributes *list);

#endif
