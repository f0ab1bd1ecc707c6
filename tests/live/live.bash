# shellcheck disable=SC2034,SC2154 # The tests use these names, and bats sets $output.

load ../session/session

WORKER=$BUILD/tests/live/worker

# start_live NAME ARG...: runs lttctf into the files NAME and NAME.errors, until it has its events.
start_live() {
	"$LTTCTF" "${@:2}" >"$1" 2>"$1.errors" 3>&- &
	LIVE=$!
	STARTED+=($!)
	if [[ $2 == metrics ]]; then
		eventually grep -q serving "$1.errors"
		URL=$(grep -o 'http://.*' "$1.errors")
	else
		eventually grep -q watching "$1.errors"
	fi
}

# last_of FILE FILTER: applies jq to the last whole object of `top --json`.
last_of() {
	head -n "$(wc -l <"$1")" "$1" | tail -n 1 | jq -c "$2"
}

# shows FILE FILTER EXPECTED
shows() {
	[[ $(last_of "$1" "$2") == "$3" ]]
}

scrape() {
	curl -sf --noproxy '*' "$URL" >page
}

# serves LINE: scrapes into ./page, which must have that line.
serves() {
	scrape && grep -qxF -- "$1" page
}
