/* The JSON of one fragment, and its properties. A wrong or missing one ends the parsing. */
#ifndef LTTCTF_CTF_CTF2_JSON_H
#define LTTCTF_CTF_CTF2_JSON_H

#include "tools/common/dictionary.h"
#include "tools/ctf/model/error.h"
#include "tools/ctf/model/metadata.h"

enum ctf2_json_kind {
	CTF2_NULL,
	CTF2_INTEGER,
	CTF2_STRING,
	CTF2_ARRAY,
	CTF2_OBJECT,
	CTF2_OTHER,
};

struct ctf2_json {
	enum ctf2_json_kind kind;
	const char *key; /* of the nearest property that holds it */
	const char *text;
	__int128_t number __attribute__((packed, aligned(8))); /* as an arena aligns it */
	const struct ctf2_json *items;
	size_t count;
};

struct ctf2_parser {
	struct ctf_metadata *metadata;
	struct ctf_error error;
	unsigned int line; /* where the fragment starts */
	const char *member; /* the innermost that is being parsed, for messages */
	struct arena scratch; /* holds the fragment's JSON */
	struct dictionary aliases;
};

_Noreturn void ctf2_fail(struct ctf2_parser *parser, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Returns NULL if the text ends inside its value. */
const struct ctf2_json *ctf2_json_parse(struct ctf2_parser *parser, const char *text,
					size_t length);

/* Returns NULL if there is no such property. `object` may be NULL, or no object. */
const struct ctf2_json *ctf2_find(const struct ctf2_json *object, const char *key);
const struct ctf2_json *ctf2_require(struct ctf2_parser *parser, const struct ctf2_json *object,
				     const char *key);

/* These take the result of those two, and return NULL or `absent` for NULL. */
const struct ctf2_json *ctf2_as(struct ctf2_parser *parser, const struct ctf2_json *value,
				enum ctf2_json_kind kind);
const char *ctf2_text(struct ctf2_parser *parser, const struct ctf2_json *value); /* a copy */
__int128_t ctf2_number(struct ctf2_parser *parser, const struct ctf2_json *value, __int128_t lowest,
		       __int128_t highest, __int128_t absent);
int ctf2_choose(struct ctf2_parser *parser, const struct ctf2_json *value, const char *const *words,
		int absent);

/* Checks that it is an object, with well-formed attributes and no extension. */
void ctf2_check_object(struct ctf2_parser *parser, const struct ctf2_json *object);

/* An attribute, if it is of that kind. */
const struct ctf2_json *ctf2_attribute(const struct ctf2_json *object, const char *namespace,
				       const char *key, enum ctf2_json_kind kind);

#endif
