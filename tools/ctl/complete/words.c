#include "tools/ctl/complete/words.h"

#include <ctype.h>
#include <string.h>

#include "tools/common/alloc.h"

/* Returns where the word ends. */
static const char *add_word(struct words *words, const char *at)
{
	char *out = xcalloc(strlen(at) + 1, 1);
	char quote = '\0';

	words->items = xgrow(words->items, &words->capacity, words->count + 1, sizeof(char *));
	words->items[words->count++] = out;
	for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
		if (*at == quote)
			quote = '\0';
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		else if (*at == '\\' && quote != '\'' && at[1])
			*out++ = *++at;
		else
			*out++ = *at;
	}
	return at;
}

struct words words_split(const char *line)
{
	struct words words = { 0 };

	do {
		while (isspace((unsigned char)*line))
			line++;
		line = add_word(&words, line);
	} while (*line);
	return words;
}

void words_free(struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
}
