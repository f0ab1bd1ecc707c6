#include "tools/ctl/call/source.h"

#include <stdarg.h>
#include <string.h>

#include "tools/common/alloc.h"

bool source_fail(struct source *source, const struct token *token, const char *format, ...)
{
	va_list arguments;
	char *reason;

	if (source->error)
		return false;
	va_start(arguments, format);
	reason = xformat_list(format, arguments);
	va_end(arguments);
	source->error = xformat("%s:%u:%u: %s", source->name, token->line, token->column, reason);
	free(reason);
	return false;
}

bool source_expected(struct source *source, const struct token *token, const char *what)
{
	bool is_end = token->kind == TOKEN_END;

	return source_fail(
		source, token,
		"expected %s %s%.40s%s; a prototype looks like 'int puts(const char *s)'", what,
		is_end ? "at the end" : "before \"", token->text, is_end ? "" : "\"");
}

void source_free(struct source *source)
{
	for (size_t i = 0; i < source->count; i++)
		free(source->tokens[i].text);
	free(source->tokens);
}

bool token_is(const struct token *token, const char *choices)
{
	size_t length = strlen(token->text);

	for (const char *at = choices; length && (at = strstr(at, token->text)); at++) {
		if ((at == choices || at[-1] == ' ') && (!at[length] || at[length] == ' '))
			return true;
	}
	return false;
}
