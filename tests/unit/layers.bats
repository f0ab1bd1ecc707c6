#!/usr/bin/env bats

load ../helpers

# From the bottom up, as in doc/internals/architecture.md.
LAYERS=(liblttctf preload tools/{common,ctf,filter,protocol,sessiond,text,symbols,print}
	tools/{convert,repair,reader,analysis,ctl})

@test "no folder includes a header of one above it" {
	assert_equal "$(cd "$SOURCE" && printf '%s\n' liblttctf/ preload/ tools/*/ | sort)" \
		"$(printf '%s/\n' "${LAYERS[@]}" | sort)"
	for ((level = 0; level < ${#LAYERS[@]} - 1; level++)); do
		above=$(IFS='|' && echo "${LAYERS[*]:level+1}")
		run -1 grep -rE --include='*.[ch]' "^#include \"($above)/" "$SOURCE/${LAYERS[level]}"
	done
}
