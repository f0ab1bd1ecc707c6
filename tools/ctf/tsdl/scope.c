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

struct ctf_type *tsdl_make_type(struct tsdl_parser *parser, const struct ctf_type *model)
{
	struct tsdl_made_type *made = arena_alloc(&parser->lexer.scratch, sizeof(*made));

	if (model->depth > CTF_MAX_NESTING)
		tsdl_fail(&parser->lexer, "types nest deeper than the limit of %d",
			  CTF_MAX_NESTING);
	made->type = arena_copy(&parser->metadata->arena, model, sizeof(*model));
	made->line = parser->lexer.token.line;
	made->next = parser->types;
	parser->types = made;
	return made->type;
}

static const struct ctf_type *follow(const struct ctf_type *type, const char *path)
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

/* A path that leads nowhere in the static scope is tried again wherever the type is used. */
void tsdl_refer(struct tsdl_parser *parser, struct ctf_type *user, const struct tsdl_value *path)
{
	struct arena *arena = &parser->metadata->arena;
	const char *text;

	if (path->kind != TSDL_IS_PATH)
		tsdl_fail(&parser->lexer, "%s must be the name of a field",
			  user->kind == CTF_ARRAY ? "a length that is no number" : "a tag");
	text = arena_strdup(arena, path->text);
	*(user->kind == CTF_ARRAY ? &user->array.length_field : &user->compound.tag) = text;
	user->reference = arena_alloc(arena, sizeof(*user->reference));
	user->reference->line = path->line;
	if (ctf_scope_of_path(text, NULL) != CTF_NO_SCOPE)
		return;
	for (unsigned int i = parser->depth; i--;) {
		const struct ctf_type *owner = parser->scopes[i].structure;
		const struct ctf_type *target = owner ? follow(owner, text) : NULL;
		const char *objection = target ? ctf_reference_objection(user, target) : NULL;

		if (objection)
			tsdl_fail_at(&parser->lexer, path->line, "`%s` %s", text, objection);
		if (target) {
			user->reference->owner = owner;
			user->reference->is_resolved = true;
			return;
		}
	}
}
