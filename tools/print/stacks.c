#include "tools/print/stacks.h"

#include "tools/common/message.h"
#include "tools/symbols/stack-text.h"
#include "tools/text/format.h"

static const char *make_text(struct arena *arena, const struct stack *stack)
{
	char *frames = stack_to_text(stack, SIZE_MAX);
	struct buffer text = { 0 };

	buffer_add_text(&text, " at ");
	format_printable(&text, frames);
	free(frames);
	return format_move_to(arena, &text);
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
