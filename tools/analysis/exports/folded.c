/* Folded stacks, as flame graph tools read them: outer;inner [BASELINE] WEIGHT. */
#include "tools/analysis/exports/profile.h"
#include "tools/common/quote.h"
#include "tools/text/format.h"

static void add_path(struct buffer *out, const struct profile_node *node)
{
	char *name = quote_for_terminal(node->function);

	if (node->parent) {
		add_path(out, node->parent);
		buffer_add_byte(out, ';');
	}
	for (const char *at = name; *at; at++)
		buffer_add_byte(out, *at == ';' ? ':' : *at);
	free(name);
}

static char *finish(struct exporter *exporter)
{
	struct profile profile = { 0 };
	char *error = profile_make(&profile, exporter);

	FOR_EACH_VALUE(const struct profile_node, node, &profile.nodes) {
		if (!node->self && !node->self_before)
			continue;
		add_path(&exporter->out, node);
		if (exporter->baseline) {
			buffer_add_byte(&exporter->out, ' ');
			format_unsigned(&exporter->out, node->self_before);
		}
		buffer_add_byte(&exporter->out, ' ');
		format_unsigned(&exporter->out, node->self);
		buffer_add_byte(&exporter->out, '\n');
		exporter_flush_if_full(exporter);
	}
	profile_free(&profile);
	return error;
}

const struct export_format folded_format = {
	.name = "folded",
	.extensions = ".folded ",
	.has_weight = true,
	.can_compare = true,
	.start = profile_start,
	.finish = finish,
};
