# git-lfs cannot add its hook where this file is, and without it no large file is uploaded.
if [ "${0##*/}" = pre-push ] && [ -d "$gitmem_common/lfs/objects" ] && [ -n "$gitmem_input" ] &&
	command -v git-lfs >/dev/null && git config filter.lfs.clean >/dev/null; then
	printf '%s\n' "$gitmem_input" | git lfs pre-push "$@" || exit
fi
