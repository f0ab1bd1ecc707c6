# Finds the --help texts in preprocessed C, and writes them as Markdown. Nothing that was built is
# run, so this works in a cross build. The subcommands come in the order of main.c's table.

function strings_of(code,    text) {
	while (match(code, /"([^"\\]|\\.)*"/)) {
		text = text substr(code, RSTART + 1, RLENGTH - 2)
		code = substr(code, RSTART + RLENGTH)
	}
	gsub(/\\n/, "\n", text)
	gsub(/\\"/, "\"", text)
	return text
}

# An item is an option or a kind, two spaces and its meaning, which may go on below.
function write_help(text,    lines, count, i, line) {
	count = split(text, lines, "\n")
	print "```"
	for (i = 1; lines[i] != ""; i++)
		print substr(lines[i], length("Usage: ") + 1)
	print "```"
	for (; i < count; i++) {
		line = lines[i]
		if (line == "Example:") {
			print "Example:\n```\n" substr(lines[++i], 3) "\n```"
		} else if (line ~ /^ /) {
			if (lines[i - 1] !~ /^ /)
				print "| Item | Meaning |"
			while (lines[i + 1] ~ /^       /)
				line = line " " trimmed(lines[++i])
			line = trimmed(line)
			sub(/  +/, "` | ", line)
			print "| `" line " |"
		} else {
			print line
		}
	}
	print ""
}

function trimmed(line) {
	sub(/^ +/, "", line)
	return line
}

/^static const char [a-z_]*(help|usage)\[\] =/ { is_inside = 1; code = "" }
is_inside { code = code $0 }
is_inside && /; *$/ {
	is_inside = 0
	text = strings_of(code)
	split(text, words, /[ \n]/)
	helps[words[2] == "lttctf" ? words[3] : words[2]] = text
}
/^[ \t]*\{ "[a-z-]+", command_/ {
	split($0, words, "\"")
	names[++commands] = words[2]
	summaries[commands] = words[4]
}

END {
	if (!commands) {
		write_help(helps["lttctf-sessiond"])
		exit !("lttctf-sessiond" in helps)
	}
	print "## Commands\n\n| Command | Job |"
	for (i = 1; i <= commands; i++)
		print "| `" names[i] "` | " summaries[i] " |"
	for (i = 1; i <= commands; i++) {
		if (!(names[i] in helps)) {
			print "no help[] begins with \"Usage: lttctf " names[i] "\"" >"/dev/stderr"
			exit 1
		}
		print "\n### lttctf " names[i] "\n"
		write_help(helps[names[i]])
	}
}
