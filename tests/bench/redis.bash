# shellcheck shell=bash disable=SC2034,SC2154 # run shares the variables
# Times redis under load.

readonly REDIS_REQUESTS=1000000

# redis_timed [LAUNCHER]...: leaves the nanoseconds of a request.
redis_timed() {
	local server socket=$scratch/redis/socket
	rm -rf "$scratch/redis"
	install -d -m 777 "$scratch/redis"
	"$@" redis-server --port 0 --unixsocket "$socket" --save '' --dir "$scratch/redis" >"$scratch/redis-log" 2>&1 &
	server=$!
	until redis-cli -s "$socket" ping &>/dev/null; do
		kill -0 $server || fail "redis did not start: $(<"$scratch/redis-log")"
		sleep 0.02
	done
	quietly redis-benchmark -s "$socket" -t set -P 64 -c 8 -n $REDIS_REQUESTS --csv
	result=$(awk -F '"' '$2 == "SET" { print 1e9 / $4 }' "$log")
	redis-cli -s "$socket" shutdown nosave
	wait $server
}
