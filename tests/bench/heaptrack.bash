# shellcheck shell=bash disable=SC2154 # run sets the shared variables
# Times a workload under heaptrack.

heaptrack_missing() {
	command -v heaptrack >/dev/null && command -v heaptrack_print >/dev/null || echo heaptrack
}

# heaptrack_timed WORKLOAD
# Like timed, and checks that each turn's marked block was seen allocated and freed.
heaptrack_timed() {
	local output=$scratch/heaptrack temporary
	rm -rf "$output"
	mkdir "$output"
	# With a display, it would open its viewer and wait.
	timed env -u DISPLAY -u WAYLAND_DISPLAY heaptrack -o "$output/trace" -- "$@"
	quietly heaptrack_print --print-histogram "$output/sizes" --file "$output"/trace.*
	expect 'marked allocations' \
		"$(awk -v size="$MARKED_SIZE" '$1 == size { print $2 }' "$output/sizes")" "$turns"
	temporary=$(awk '/^temporary memory allocations:/ { print $4 }' "$log")
	((temporary >= turns)) || fail "blocks freed at once: found $temporary, expected $turns"
}
