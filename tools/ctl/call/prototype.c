#include "tools/ctl/call/prototype.h"

#include <string.h>

#include "tools/common/alloc.h"
#include "tools/ctl/call/declarator.h"
#include "tools/ctl/call/macros.h"
#include "tools/ctl/call/tokens.h"

#define REDIRECT_MACROS "__REDIRECT __REDIRECT_NTH __REDIRECT_NTHNL"

void prototype_free(struct prototype *prototype)
{
	for (unsigned int i = 0; i < prototype->parameter_count; i++)
		free(prototype->parameter_names[i]);
	free(prototype->name);
	free(prototype->location);
}

static bool check_traceable_type(struct source *source, struct c_type type,
				 const struct token *word)
{
	switch (type.form) {
	case FORM_UNKNOWN:
		return source_fail(source, word,
				   "the type \"%s\" is unknown; write the type that it stands for, "
				   "or put its typedef first",
				   word->text);
	case FORM_AMBIGUOUS:
		return source_fail(source, word,
				   "the type \"%s\" has two different typedefs; keep only one",
				   word->text);
	case FORM_AGGREGATE:
		return source_fail(source, word,
				   "a struct or union cannot be traced by value, only through a "
				   "pointer; leave this function out");
	case FORM_WIDE:
		return source_fail(
			source, word,
			"long double, complex, 128-bit and half-precision numbers cannot "
			"be traced, nor can vectors; leave this function out");
	default:
		return true;
	}
}

uint8_t prototype_field_type(struct c_type type, bool is_result)
{
	/* A `char *` parameter is often a buffer that the function has yet to fill. */
	if (type.form == FORM_CHAR_POINTER && (type.is_const || is_result))
		return LTTCTF_TYPE_STRING;
	if (type.form == FORM_VALUE || type.form == FORM_CHAR)
		return type.code;
	return type.form == FORM_VOID ? 0 : LTTCTF_TYPE_POINTER;
}

static bool read_parameter(struct parser *parser, struct prototype *prototype)
{
	const struct token *first = parser->next;
	unsigned int index = prototype->parameter_count;
	struct specifiers specifiers;
	struct declarator declarator;

	if (token_is(first, "..."))
		return source_fail(&parser->source, first,
				   "%s is variadic, which cannot be traced; leave it out, or trace "
				   "its va_list form",
				   prototype->name);
	if (index == LTTCTF_MAX_FIELDS)
		return source_fail(&parser->source, first,
				   "%s has more parameters than the limit of %d; leave it out",
				   prototype->name, LTTCTF_MAX_FIELDS);
	if (!specifiers_read(parser, &specifiers) ||
	    !declarator_read(parser, &specifiers, &declarator) ||
	    !check_traceable_type(&parser->source, declarator.type, specifiers.type_word))
		return false;
	if (declarator.type.form == FORM_VOID)
		return (!index && !declarator.name && token_is(parser->next, ")")) ||
		       source_fail(&parser->source, specifiers.type_word,
				   "a parameter cannot be void; did you mean void *?");
	prototype->parameter_types[index] = prototype_field_type(declarator.type, false);
	prototype->parameter_names[index] =
		declarator.name ? xstrdup(declarator.name->text) : xformat("arg%u", index + 1);
	prototype->parameter_count++;
	return true;
}

static bool read_parameters(struct parser *parser, const struct token *opener,
			    struct prototype *prototype)
{
	const struct token *afterwards = parser->next;
	bool has_more = opener + 1 != opener->closer;

	for (parser->next = opener + 1; has_more; parser->next++) {
		if (!read_parameter(parser, prototype))
			return false;
		has_more = parser->next != opener->closer;
		if (has_more && !token_is(parser->next, ","))
			return source_expected(&parser->source, parser->next, "\",\" or \")\"");
	}
	parser->next = afterwards;
	return true;
}

bool prototypes_have_same_types(const struct prototype *left, const struct prototype *right)
{
	return left->result == right->result && left->parameter_count == right->parameter_count &&
	       memcmp(left->parameter_types, right->parameter_types, left->parameter_count) == 0;
}

static size_t position_of(const struct prototype_list *list, const char *name)
{
	size_t at = 0;

	while (at < list->count && strcmp(list->items[at].name, name) < 0)
		at++;
	return at;
}

const struct prototype *prototype_list_find(const struct prototype_list *list, const char *name)
{
	size_t at = position_of(list, name);

	return at < list->count && strcmp(list->items[at].name, name) == 0 ? &list->items[at] :
									     NULL;
}

char *prototype_list_insert(struct prototype_list *list, const struct prototype *prototype)
{
	size_t at = position_of(list, prototype->name);

	if (list->count == MAX_PROTOTYPES)
		return xformat("there are more functions than the limit of %d; leave some out",
			       MAX_PROTOTYPES);
	list->items = xgrow(list->items, &list->capacity, list->count + 1, sizeof(*prototype));
	memmove(&list->items[at + 1], &list->items[at], (list->count++ - at) * sizeof(*prototype));
	list->items[at] = *prototype;
	return NULL;
}

/* Returns whether the list now owns the prototype. */
static bool insert(struct prototype_list *list, const struct prototype *prototype,
		   struct source *source, const struct token *name)
{
	const struct prototype *known = prototype_list_find(list, name->text);
	char *error = known ? NULL : prototype_list_insert(list, prototype);
	bool is_inserted = !known && !error;

	if (known && !prototypes_have_same_types(known, prototype))
		source_fail(source, name, "%s was given other types at %s; keep only one",
			    name->text, known->location);
	if (error)
		source_fail(source, name, "%s", error);
	free(error);
	return is_inserted;
}

const char *prototype_why_untraceable(const char *text)
{
	const struct token *name = &(struct token){ TOKEN_WORD, .text = (char *)text };

	if (token_is(name, "setjmp _setjmp sigsetjmp __sigsetjmp vfork __vfork getcontext "
			   "swapcontext"))
		return "can return twice";
	if (token_is(name, "dlopen dlmopen dlsym dlvsym"))
		return "acts on behalf of the library that calls it";
	if (token_is(name, "__tls_get_addr mcount _mcount __fentry__"))
		return "has a calling convention of its own";
	if (token_is(name, "__gmon_start__ __gcc_personality_v0") ||
	    strncmp(name->text, "_Unwind_", strlen("_Unwind_")) == 0 ||
	    strncmp(name->text, "lttctf_", strlen("lttctf_")) == 0)
		return "is part of how calls are traced";
	return NULL;
}

static bool add_function(struct parser *parser, struct prototype_list *list,
			 const struct specifiers *specifiers, const struct declarator *declarator)
{
	struct source *source = &parser->source;
	const struct token *name = declarator->name;
	struct prototype prototype = { .result = prototype_field_type(declarator->result, true) };

	if (declarator->type.form != FORM_FUNCTION || !declarator->parameters)
		return source_fail(source, name,
				   "%s has no parameter list; add one, or leave out what is not a "
				   "function",
				   name->text);
	if (prototype_why_untraceable(name->text))
		return source_fail(source, name, "%s cannot be traced, since it %s; leave it out",
				   name->text, prototype_why_untraceable(name->text));
	if (declarator->has_other_convention)
		return source_fail(source, name,
				   "%s cannot be traced, since it has a calling convention of its "
				   "own; leave it out",
				   name->text);
	if (token_is(parser->next, ASM_WORDS) || token_is(name, REDIRECT_MACROS))
		return source_fail(source, name,
				   "this declaration renames its function; write a plain prototype "
				   "with the name that the library exports");
	if (!check_traceable_type(source, declarator->result, specifiers->type_word))
		return false;
	prototype.name = xstrdup(name->text);
	prototype.location = xformat("%s:%u:%u", source->name, name->line, name->column);
	if (!read_parameters(parser, declarator->parameters, &prototype) ||
	    !insert(list, &prototype, source, name))
		prototype_free(&prototype);
	return !source->error;
}

static bool add_typedef(struct parser *parser, const struct declarator *declarator)
{
	return typedefs_add(parser->typedefs, declarator->name->text, declarator->type) ||
	       source_fail(&parser->source, declarator->name,
			   "there are more typedefs than the limit of %d; leave some out",
			   MAX_TYPEDEFS);
}

static bool read_declaration(struct parser *parser, struct prototype_list *list)
{
	struct specifiers specifiers;
	struct declarator declarator;

	if (!specifiers_read(parser, &specifiers))
		return false;
	if (token_is(specifiers.type_word, "struct union enum") && token_is(parser->next, ";"))
		return true;
	for (;; parser->next++) {
		if (!declarator_read(parser, &specifiers, &declarator))
			return false;
		if (!declarator.name)
			return source_fail(
				&parser->source, specifiers.type_word,
				"a result type, a name and parameters are all needed, as "
				"in 'int puts(const char *s)'");
		if (specifiers.is_typedef ? !add_typedef(parser, &declarator) :
					    !add_function(parser, list, &specifiers, &declarator))
			return false;
		if (!token_is(parser->next, ","))
			break;
	}
	/* The end of a line serves as well as a semicolon. */
	return parser->next->kind == TOKEN_END || token_is(parser->next, ";") ||
	       (parser->next->line > parser->next[-1].line && !token_is(parser->next, "{")) ||
	       source_expected(&parser->source, parser->next, "\";\"");
}

char *prototype_list_add(struct prototype_list *list, const char *origin, const char *text)
{
	struct parser parser = { .source.name = origin, .typedefs = &list->typedefs };

	tokens_read(&parser.source, text);
	parser.next = parser.source.tokens;
	while (!parser.source.error && parser.next->kind != TOKEN_END) {
		const struct token *token = parser.next;

		if (token_is(token, "; } __BEGIN_DECLS __END_DECLS"))
			parser.next++;
		else if (token_is(token, "extern") && token_is(token + 1, "\"C\"") &&
			 token_is(token + 2, "{"))
			parser.next += 3;
		else
			read_declaration(&parser, list);
	}
	source_free(&parser.source);
	return parser.source.error;
}

void prototype_list_free(struct prototype_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		prototype_free(&list->items[i]);
	free(list->items);
	typedefs_free(&list->typedefs);
	*list = (struct prototype_list){ 0 };
}
