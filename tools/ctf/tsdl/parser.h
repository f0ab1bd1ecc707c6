/*
 * What the parts of the TSDL parser share. It descends through the grammar of appendix C.2 and
 * builds types as it goes. Every function here ends the parse through tsdl_fail() on an error.
 */
#ifndef LTTCTF_CTF_TSDL_PARSER_H
#define LTTCTF_CTF_TSDL_PARSER_H

#include "tools/common/dictionary.h"
#include "tools/ctf/model/metadata.h"
#include "tools/ctf/tsdl/lexer.h"

/* A lexical scope (section 7.3.1). */
struct tsdl_scope {
	struct dictionary names; /* of the types that it declares */
	const struct ctf_type *structure; /* whose fields are being declared, if any */
};

struct tsdl_made_type {
	struct ctf_type *type;
	unsigned int line;
	struct tsdl_made_type *next;
};

struct tsdl_parser {
	struct tsdl_lexer lexer;
	struct ctf_metadata *metadata;
	struct tsdl_scope scopes[CTF_MAX_NESTING + 1];
	unsigned int depth;
	struct tsdl_made_type *types;
	bool has_trace;
};

enum tsdl_value_kind { TSDL_IS_NUMBER, TSDL_IS_STRING, TSDL_IS_PATH, TSDL_IS_TYPE };

/* An expression, and with a name the attribute that it is assigned to. Its text is scratch. */
struct tsdl_value {
	enum tsdl_value_kind kind;
	unsigned int line;
	const char *name;
	__int128_t number __attribute__((packed, aligned(8)));
	const char *text;
	const struct ctf_type *type;
};

struct tsdl_attributes {
	struct tsdl_value *items;
	size_t count;
	unsigned int line;
};

/* A type that is spelled out, or else a name. That is looked up last, as a `*` may yet join it. */
struct tsdl_specifier {
	const struct ctf_type *type;
	const char *name;
	bool is_typedef;
};

/* tsdl-scope.c */
void tsdl_enter_scope(struct tsdl_parser *parser, const struct ctf_type *structure);
void tsdl_leave_scope(struct tsdl_parser *parser);
void tsdl_declare(struct tsdl_parser *parser, const char *name, const struct ctf_type *type);
const struct ctf_type *tsdl_find_type(struct tsdl_parser *parser, const char *name);
struct ctf_type *tsdl_make_type(struct tsdl_parser *parser, const struct ctf_type *model);
/* Gives a variant its tag, or an array its length field. */
void tsdl_refer(struct tsdl_parser *parser, struct ctf_type *user, const struct tsdl_value *path);

/* tsdl-attributes.c. The getters return `fallback`, or NULL, for an attribute that is absent. */
struct tsdl_value tsdl_parse_value(struct tsdl_parser *parser);
struct tsdl_attributes tsdl_parse_attributes(struct tsdl_parser *parser);
const struct tsdl_value *tsdl_attribute(struct tsdl_parser *parser,
					const struct tsdl_attributes *list, const char *name);
__int128_t tsdl_number(struct tsdl_parser *parser, const struct tsdl_value *value,
		       __int128_t lowest, __int128_t highest);
unsigned int tsdl_alignment(struct tsdl_parser *parser, const struct tsdl_value *value);
__int128_t tsdl_get_number(struct tsdl_parser *parser, const struct tsdl_attributes *list,
			   const char *name, __int128_t lowest, __int128_t highest,
			   __int128_t fallback);
const char *tsdl_get_text(struct tsdl_parser *parser, const struct tsdl_attributes *list,
			  const char *name);
const struct ctf_type *tsdl_get_structure(struct tsdl_parser *parser,
					  const struct tsdl_attributes *list, const char *name);
bool tsdl_get_uuid(struct tsdl_parser *parser, const struct tsdl_attributes *list,
		   uint8_t uuid[CTF_UUID_SIZE]);
bool tsdl_get_boolean(struct tsdl_parser *parser, const struct tsdl_attributes *list,
		      const char *name);
enum ctf_byte_order tsdl_get_byte_order(struct tsdl_parser *parser,
					const struct tsdl_attributes *list);
unsigned int tsdl_get_base(struct tsdl_parser *parser, const struct tsdl_attributes *list);
bool tsdl_get_is_text(struct tsdl_parser *parser, const struct tsdl_attributes *list);

/* tsdl-basic-types.c. Each starts after its keyword. */
const struct ctf_type *tsdl_parse_integer(struct tsdl_parser *parser);
const struct ctf_type *tsdl_parse_float(struct tsdl_parser *parser);
const struct ctf_type *tsdl_parse_string(struct tsdl_parser *parser);
const struct ctf_type *tsdl_parse_enumerators(struct tsdl_parser *parser,
					      const struct ctf_type *container);

/* tsdl-specifiers.c */
struct tsdl_specifier tsdl_parse_specifier(struct tsdl_parser *parser);
const struct ctf_type *tsdl_type_of(struct tsdl_parser *parser,
				    const struct tsdl_specifier *specifier);
const struct ctf_type *tsdl_parse_type(struct tsdl_parser *parser);
/* Takes the token, and returns the name with it as one more word. */
const char *tsdl_add_word(struct tsdl_parser *parser, const char *name);

/* tsdl-declarations.c. Stops before the semicolon. `compound`, if given, takes any fields. */
void tsdl_parse_declaration(struct tsdl_parser *parser, struct ctf_type *compound);

#endif
