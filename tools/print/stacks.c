#include "tools/print/stacks.h"

#include "tools/common/message.h"
#include "tools/common/quote.h"
#include "tools/symbols/stack-text.h"

static const char *make_text(struct arena *arena, const struct stack *stack)
{
	struct buffer text = { 0 };
	const char *kept;
	char *safe;

	buffer_add_text(&text, " at ");
	stack_add_text(&text, stack, SIZE_MAX);
	buffer_add_byte(&text, '\0');
	safe = quote_for_terminal(text.data);
	kept = arena_text(arena, safe, strlen(safe));
	free(safe);
	free(text.data);
	return kept;
}

const char *stack_texts_get(struct stack_texts *stacks, const struct ctf_item *event, int field)
{
	const struct image *image = image_of(&stacks->symbols, event->trace);
	const struct stack *stack = image_stack(image, event->fields.items[field].bits);
	const char **text = stack ? map_get(&stacks->texts, KEY(stack)) : NULL;

	if (text && !*text)
		*text = make_text(&stacks->symbols.arena, stack);
	return text ? *text : NULL;
}

void stack_texts_finish(struct stack_texts *stacks)
{
	const char *problem;

	for (size_t at = 0; (problem = symbols_next_problem(&stacks->symbols, &at));)
		say("%s", problem);
	map_free(&stacks->texts);
	symbols_free(&stacks->symbols);
}
