# Reads protoc's text of a Perfetto trace. Prints TYPE DEPTH NAME FIELD=VALUE... for each event, and
# a line that starts with "wrong" for each unknown field, unknown track and unmatched slice.
function value() { return substr($0, index($0, ":") + 2) }

/^ *[0-9]/ { print "wrong field", $0 }
/^packet / { type = name = notes = flow = "" }
/^    [a-z_]+ \{/ { table = $1 }
$1 == "uuid:" { known[$2] }
$1 == "type:" { type = $2 }
$1 == "track_uuid:" { track = $2 }
$1 ~ /counter_value:$/ { counter = $2 }
$1 == "flow_ids:" { flow = " flow=" $2 }
/^    name_iid:/ { name = $2 }
/^      name_iid:/ { field[++notes] = $2 }
/^      [a-z]+_value(_iid)?:/ { note[notes] = value(); is_interned[notes] = $1 ~ /iid/ }
$1 == "iid:" { iid = $2 }
/^      name:/ { texts[table, iid] = value() }

/^}/ && type {
	if (!(track in known))
		print "wrong track", track
	if (type == "TYPE_SLICE_END" && --depth[track] < 0)
		print "wrong end"
	line = type " " depth[track] + 0 " " (type == "TYPE_COUNTER" ? counter : texts["event_names", name])
	for (i = 1; i <= notes; i++)
		line = line " " texts["debug_annotation_names", field[i]] "=" \
			(is_interned[i] ? texts["debug_annotation_string_values", note[i]] : note[i])
	gsub(/"/, "", line)
	print line flow
	depth[track] += type == "TYPE_SLICE_BEGIN"
}

END {
	for (track in depth)
		if (depth[track])
			print "wrong depth", track
}
