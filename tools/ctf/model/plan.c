#include "tools/ctf/model/plan.h"

#include <string.h>

const char *ctf_scope_prefix(enum ctf_scope scope)
{
	static const char *const prefixes[] = {
		[CTF_PACKET_HEADER] = "trace.packet.header.",
		[CTF_PACKET_CONTEXT] = "stream.packet.context.",
		[CTF_EVENT_HEADER] = "stream.event.header.",
		[CTF_STREAM_CONTEXT] = "stream.event.context.",
		[CTF_EVENT_CONTEXT] = "event.context.",
		[CTF_EVENT_FIELDS] = "event.fields.",
		[CTF_ENV_SCOPE] = "env.",
	};

	return prefixes[scope];
}

enum ctf_scope ctf_scope_of_path(const char *path, const char **rest)
{
	for (enum ctf_scope scope = 0; scope < CTF_NO_SCOPE; scope++) {
		const char *prefix = ctf_scope_prefix(scope);

		if (!prefix || strncmp(path, prefix, strlen(prefix)) != 0)
			continue;
		if (rest)
			*rest = path + strlen(prefix);
		return scope;
	}
	return CTF_NO_SCOPE;
}
