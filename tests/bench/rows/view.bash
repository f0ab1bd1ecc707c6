# shellcheck shell=bash disable=SC2154,SC2034 # run sets the shared variables, and reads $result
# Explores a hundred million events with `lttctf view`, in Chromium.

readonly VIEW_TURNS=${VIEW_TURNS:-11363637} # of two events, on four threads, with the warm-up
readonly VIEW_MODULES=${XDG_CACHE_HOME:-$HOME/.cache}/lttctf-tests/node_modules
declare -gA view_results

chromium_missing() {
	command -v chromium >/dev/null && [[ -d $VIEW_MODULES/puppeteer-core ]] ||
		echo 'chromium, and puppeteer-core with scripts/install-packages full'
}

# It measures for the rows that follow it too.
view_indexed() {
	local start url pid spans
	lttctf_timed --on-full wait -e bench:span -- span "$VIEW_TURNS" 4
	start=$EPOCHREALTIME
	exec {url}< <(exec "$BUILD/lttctf" view "$trace" 2>"$log")
	pid=$!
	read -r -u "$url" || fail "view printed no address: $(<"$log")"
	result=$(awk "BEGIN { print ($EPOCHREALTIME - $start) * 1e9 / (2 * $turns) }")
	NODE_PATH=$VIEW_MODULES node "$here/view.cjs" "$(command -v chromium)" "$REPLY" \
		$((VIEW_TURNS * 9 / 10)) >figures || { kill $pid && fail 'the browser failed'; }
	view_results[memory]=$(awk '$1 == "VmHWM:" { print $2 * 1024 / 1e6 }' /proc/$pid/status)
	kill $pid
	exec {url}<&-
	read -r spans 'view_results[picture]' 'view_results[zoom]' 'view_results[search]' <figures
	expect 'spans in the first picture' "$spans" "$turns"
	rm -r "$trace"
}

view_result() {
	result=${view_results[$1]}
}

row view-index "\`lttctf view\` indexes 100 million events, for each event" tool=Chromium -- view_indexed
row view-memory 'Its peak memory' unit=MB tool=Chromium -- view_result memory
row view-picture 'From opening its address to the first picture' unit=ms tool=Chromium -- view_result picture
row view-zoom 'Its slowest zoom, from the whole trace to one span' unit=ms tool=Chromium -- view_result zoom
row view-search 'Its search for a field near the end' unit=ms tool=Chromium -- view_result search
