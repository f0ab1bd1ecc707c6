#include "tools/convert/layout.h"

#include "tools/ctf/write/packet.h"

/* The packet context starts after a header of this many bits. */
#define MAX_CONTEXT_ALIGNMENT 256
#define IDENTIFIER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

static const struct ctf_type id_type = { CTF_INTEGER, 8, .integer = { 32, .is_signed = true } };
static const struct ctf_type address_type = { CTF_INTEGER, 8, .integer = { 64, .base = 16 } };
static const struct ctf_type string_type = { .kind = CTF_STRING, .align = 8 };

static const struct ctf_field additions[ADDITION_COUNT] = {
	[ADD_IP] = { "ip", .type = &address_type },
	[ADD_VPID] = { "vpid", .type = &id_type },
	[ADD_VTID] = { "vtid", .type = &id_type },
	[ADD_PROCNAME] = { "procname", .type = &string_type },
	[ADD_HOSTNAME] = { "hostname", .type = &string_type },
};

/* In CTF 2 a name means nothing, so a field of the user's may have one that we write ourselves. */
static bool has_reserved_name(const struct ctf_stream_plan *plan)
{
	const struct ctf_type *context = plan->class.packet_context;

	for (size_t i = 0; context && i < context->compound.count; i++) {
		if (ctf_packet_field_named(context->compound.fields[i].name) >= 0 &&
		    !ctf_is_standard_field(plan, (int)i))
			return true;
	}
	return false;
}

const char *layout_problem(const struct ctf_metadata *metadata,
			   const struct convert_options *options)
{
	unsigned int scopes = metadata->referenced_scopes;

	if (scopes & (1U << CTF_PACKET_HEADER | 1U << CTF_EVENT_HEADER))
		return "a length or a tag is taken from a header, and headers are replaced";
	if (metadata->has_shadowed_references)
		return "a named type takes a length or a tag from a field that another hides";
	if (options->merges && scopes & (1U << CTF_PACKET_CONTEXT | 1U << CTF_ENV_SCOPE))
		return "a length or a tag is taken from env or the packet context; leave out --merge";
	for (size_t i = 0; i < metadata->stream_count && metadata->is_ctf2; i++) {
		if (has_reserved_name(&metadata->streams[i]))
			return "a field of its packet context has the name of a standard one, without its role";
	}
	for (size_t i = 0; i < metadata->stream_count && !options->merges; i++) {
		const struct ctf_type *context = metadata->streams[i].class.packet_context;

		if (context && context->align > MAX_CONTEXT_ALIGNMENT)
			return "its packet context is aligned on more than 256 bits; add --merge";
	}
	return NULL;
}

static void choose_additions(struct layout *layout, const struct ctf_item *item,
			     const struct convert_options *options, bool has_several_hosts)
{
	const struct ctf_stream_plan *plan = item->stream->packet.plan;
	const struct ctf_location places[] = { [ADD_IP] = { CTF_NO_SCOPE, -1 },
					       plan->pid,
					       plan->tid,
					       plan->procname,
					       plan->hostname };
	const bool is_in_env[ADDITION_COUNT] = {
		[ADD_VPID] = item->trace->pid >= 0,
		[ADD_PROCNAME] = item->trace->procname,
		[ADD_HOSTNAME] = item->trace->hostname && has_several_hosts,
	};

	for (int i = 0; i < ADDITION_COUNT; i++) {
		bool is_elsewhere = places[i].scope == CTF_PACKET_CONTEXT ||
				    (places[i].scope == CTF_NO_SCOPE && is_in_env[i]);

		layout->adds[i] =
			ctf_field_index(plan->class.event_context, additions[i].name) < 0 &&
			((options->merges && is_elsewhere) ||
			 (options->imitates_lttng && i != ADD_HOSTNAME));
	}
}

static bool is_custom(const struct layout *layout, const struct ctf_stream_plan *plan, int index)
{
	const char *name = plan->class.packet_context->compound.fields[index].name;

	if (ctf_is_standard_field(plan, index) || ctf_packet_field_named(name) >= 0)
		return false;
	if (!layout->moves_custom)
		return true;
	if (ctf_is_origin_field(plan, (struct ctf_location){ CTF_PACKET_CONTEXT, index }))
		return false;
	return ctf_field_index(plan->class.event_context, name) < 0 &&
	       !(layout->adds[ADD_IP] && strcmp(name, "ip") == 0);
}

static bool fills_whole_bytes(const struct ctf_type *type)
{
	if (type->kind == CTF_ARRAY)
		return fills_whole_bytes(type->array.element);
	return type->align % 8 == 0 && (type->kind == CTF_STRING ||
					(ctf_number_size(type) && ctf_number_size(type) % 8 == 0));
}

static void place_custom_fields(struct arena *arena, struct layout *layout,
				const struct ctf_stream_plan *plan, struct ctf_type *destination)
{
	const struct ctf_type *context = plan->class.packet_context;
	const struct ctf_type *last = NULL;

	for (size_t i = 0; context && i < context->compound.count; i++) {
		if (!is_custom(layout, plan, (int)i))
			continue;
		layout->custom =
			arena_extend(arena, layout->custom, layout->custom_count, sizeof(i));
		layout->custom[layout->custom_count++] = i;
		ctf_add_field(arena, destination, &context->compound.fields[i]);
		last = context->compound.fields[i].type;
	}
	/* That count follows them, so it also serves to make the context end on a byte. */
	layout->counts_overwritten = plan->packet_fields[CTF_OVERWRITTEN] >= 0 ||
				     (last && !layout->moves_custom && !fills_whole_bytes(last));
}

static const struct ctf_clock *choose_clock(struct arena *arena, const struct ctf_item *item,
					    const struct convert_options *options)
{
	const struct ctf_clock *original = item->stream->packet.plan->class.clock;
	struct ctf_clock clock = { "nanoseconds", .frequency = CTF_NS_PER_SECOND };
	char name[32];

	if (convert_has_one_clock(options)) {
		clock.name = CTF_CLOCK_NAME;
		clock.offset_seconds = options->first_second;
	} else if (original) {
		clock = *original;
	}
	if (clock.name[0] < 'A' || clock.name[strspn(clock.name, IDENTIFIER_LETTERS)])
		clock.name = arena_text(
			arena, name,
			sprintf(name, "clock_%td", original - item->trace->metadata->clocks));
	return arena_copy(arena, &clock, sizeof(clock));
}

struct layout *layout_make(struct arena *arena, const struct ctf_item *item,
			   const struct ctf_stream_plan *plan,
			   const struct convert_options *options, bool has_several_hosts)
{
	const struct ctf_type *original = plan->class.event_context;
	struct layout *layout = arena_alloc(arena, sizeof(*layout));
	struct ctf_type in_event = { .kind = CTF_STRUCT, .align = original ? original->align : 1 };
	struct ctf_type in_packet = { .kind = CTF_STRUCT };
	struct ctf_packet_info info = { .options = &options->packets };

	layout->moves_custom = options->merges;
	choose_additions(layout, item, options, has_several_hosts);
	for (int i = 0; i < ADDITION_COUNT; i++) {
		if (layout->adds[i])
			ctf_add_field(arena, &in_event, &additions[i]);
	}
	place_custom_fields(arena, layout, plan, layout->moves_custom ? &in_event : &in_packet);
	for (size_t i = 0; original && i < original->compound.count; i++)
		ctf_add_field(arena, &in_event, &original->compound.fields[i]);

	info.counts_overwritten = layout->counts_overwritten;
	layout->class =
		ctf_packet_stream_class(arena, &info, &in_packet, options->has_type2_headers);
	layout->class.clock = choose_clock(arena, item, options);
	if (in_event.compound.count)
		layout->class.event_context = arena_copy(arena, &in_event, sizeof(in_event));
	return layout;
}

static void encode_custom(const struct layout *layout, const struct ctf_item *item,
			  struct ctf_encoder *out)
{
	for (size_t i = 0; i < layout->custom_count; i++)
		ctf_encode(out, &item->stream->packet.context.items[layout->custom[i]]);
}

struct ctf_bytes layout_packet_context(const struct layout *layout, const struct ctf_item *item,
				       struct ctf_encoder *scratch)
{
	ctf_encoder_restart(scratch, CTF_PACKET_START_SIZE);
	if (!layout->moves_custom)
		encode_custom(layout, item, scratch);
	return (struct ctf_bytes){ scratch->buffer.data + CTF_PACKET_START_SIZE,
				   scratch->buffer.size - CTF_PACKET_START_SIZE };
}

void layout_encode_event_context(const struct layout *layout, const struct ctf_item *event,
				 uint64_t ip, struct ctf_encoder *out)
{
	const struct ctf_value values[ADDITION_COUNT] = {
		[ADD_IP] = { &address_type, .bits = ip },
		[ADD_VPID] = { &id_type, .bits = event->pid },
		[ADD_VTID] = { &id_type, .bits = event->tid },
		[ADD_PROCNAME] = { &string_type, .bytes = event->procname.bytes ?: "",
				   event->procname.length },
		[ADD_HOSTNAME] = { &string_type, .bytes = event->hostname.bytes ?: "",
				   event->hostname.length },
	};

	if (!layout->class.event_context)
		return;
	ctf_encode_alignment(out, layout->class.event_context->align);
	for (int i = 0; i < ADDITION_COUNT; i++) {
		if (layout->adds[i])
			ctf_encode(out, &values[i]);
	}
	if (layout->moves_custom)
		encode_custom(layout, event, out);
	for (size_t i = 0; event->stream_context.type && i < event->stream_context.count; i++)
		ctf_encode(out, &event->stream_context.items[i]);
}
