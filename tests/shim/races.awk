# Replays a trace in time order. Prints how often something was taken, and how often while held.
function value(name) {
	match($0, "[{,] " name " = [^ ,]+")
	return substr($0, RSTART + length(name) + 5, RLENGTH - length(name) - 5)
}

function take(thing) {
	taken++
	clashes += thing in held
	held[thing]
}

/libc:malloc:/ { take(value("ptr")) }
/libc:(free|realloc_release):/ { delete held[value("ptr")] }
/libc:realloc:/ && value("ret") != value("ptr") { take(value("ret")) }
/libc:pthread_mutex_lock_end:/ { take("mutex") }
/libc:pthread_mutex_unlock:/ { delete held["mutex"] }
/libc:dup:/ { take("fd " value("ret")) }
/libc:close_begin:/ { delete held["fd " value("fd")] }
END { print taken, clashes }
