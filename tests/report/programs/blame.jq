# From the events of threads at one mutex, works out the slow way how long each holder made others wait.
map(select(.name | test("pthread_mutex_"))) |
reduce .[] as $event ({ began: {}, waits: [], holds: [] };
	($event.tid | tostring) as $tid |
	if $event.name | endswith("_begin") then
		.began[$tid] = $event.time_ns
	elif $event.name | endswith("_end") then
		(if $event.fields.waited == 1 then .waits += [[.began[$tid], $event.time_ns]] else . end) |
		.since = $event.time_ns
	else
		.holds += [{ tid: $event.tid, from: .since, to: $event.time_ns }]
	end) |
.waits as $waits | .holds | group_by(.tid)[] | . as $holds |
[$waits[] as [$from, $to] | [$holds[] | select(.to > $from and .from < $to) |
	([.to, $to] | min) - ([.from, $from] | max)] | add | select(. and . > 0)] |
select(length > 0) | "\($holds[0].tid) \(add) \(length)"
