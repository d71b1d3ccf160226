if gitmem_input=$(command -p cat 2>/dev/null) && [ -n "$gitmem_input" ]; then
	printf '%s\n' "$gitmem_input" 2>/dev/null | gitmem_ring @EVENT@ "$@" || :
	exec <<GITMEM_INPUT
$gitmem_input
GITMEM_INPUT
else
	gitmem_ring @EVENT@ "$@" </dev/null
fi
