#include "tools/ctf/tsdl/scope.h"

#include <string.h>

#include "tools/common/alloc.h"

void tsdl_enter_scope(struct tsdl_parser *parser, const struct ctf_type *structure)
{
	if (parser->depth == ARRAY_SIZE(parser->scopes))
		tsdl_fail(&parser->lexer, "declarations nest deeper than the limit of %d",
			  CTF_MAX_NESTING);
	parser->scopes[parser->depth++].structure = structure;
}

void tsdl_leave_scope(struct tsdl_parser *parser)
{
	if (parser->scopes[--parser->depth].names.count)
		dictionary_free(&parser->scopes[parser->depth].names);
}

void tsdl_declare(struct tsdl_parser *parser, const char *name, const struct ctf_type *type)
{
	const struct ctf_type **declared = dictionary_get(&parser->scopes[parser->depth - 1].names,
							  name, strlen(name), sizeof(void *));

	if (*declared)
		tsdl_fail(&parser->lexer, "the type `%s` is already declared in this scope", name);
	*declared = type;
}

const struct ctf_type *tsdl_find_type(struct tsdl_parser *parser, const char *name)
{
	const struct ctf_type **declared = NULL;

	for (unsigned int i = parser->depth; !declared && i--;)
		declared = dictionary_find(&parser->scopes[i].names, name, strlen(name));
	return declared ? *declared : NULL;
}

struct ctf_type *tsdl_make_type(struct tsdl_parser *parser, const struct ctf_type *initial)
{
	struct tsdl_type_node *node = arena_alloc(&parser->lexer.scratch, sizeof(*node));

	if (initial->depth > CTF_MAX_NESTING)
		tsdl_fail(&parser->lexer, "types nest deeper than the limit of %d",
			  CTF_MAX_NESTING);
	node->type = arena_copy(&parser->metadata->arena, initial, sizeof(*initial));
	node->line = parser->lexer.token.line;
	node->next = parser->types;
	parser->types = node;
	return node->type;
}

static const struct ctf_type *follow_path(const struct ctf_type *type, const char *path)
{
	while (*path) {
		size_t length = strcspn(path, ".");
		int index = type->kind == CTF_STRUCT ?
				    ctf_field_index_as_spelled(type, path, length) :
				    -1;

		if (index < 0)
			return NULL;
		type = type->compound.fields[index].type;
		path += length + (path[length] == '.');
	}
	return type;
}

/* If the path names no field here, the planner tries it again wherever the type is used. */
void tsdl_set_reference(struct tsdl_parser *parser, struct ctf_type *type,
			const struct tsdl_value *path)
{
	struct arena *arena = &parser->metadata->arena;
	const char *text;

	if (path->kind != TSDL_IS_PATH)
		tsdl_fail(&parser->lexer, "%s must be the name of a field",
			  type->kind == CTF_ARRAY ? "a length that is no number" : "a tag");
	text = arena_strdup(arena, path->text);
	*(type->kind == CTF_ARRAY ? &type->array.length_field : &type->compound.tag) = text;
	type->reference = arena_alloc(arena, sizeof(*type->reference));
	type->reference->line = path->line;
	if (ctf_scope_of_path(text, NULL) != CTF_NO_SCOPE)
		return;
	for (unsigned int i = parser->depth; i--;) {
		const struct ctf_type *owner = parser->scopes[i].structure;
		const struct ctf_type *target = owner ? follow_path(owner, text) : NULL;
		const char *problem = target ? ctf_reference_problem(type, target) : NULL;

		if (problem)
			tsdl_fail_at(&parser->lexer, path->line, "`%s` %s", text, problem);
		if (target) {
			type->reference->owner = owner;
			type->reference->is_resolved = true;
			return;
		}
	}
}
