# Hand over to the hook that git would run if core.hooksPath did not name this folder.
# A rebase asks git once, and keeps the answer in the folder that git deletes at its end.
gitmem_rebase=${GIT_DIR:-.git}/rebase-merge
if [ -s "$gitmem_rebase/gitmem-folder" ]; then
	IFS= read -r gitmem_folder <"$gitmem_rebase/gitmem-folder"
else
	gitmem_folder=${0%/gitmem/hooks/relay/*}/hooks
	while IFS= read -r gitmem_path; do
		case $gitmem_path in */gitmem/hooks/relay) ;; *) gitmem_folder=$gitmem_path ;; esac
	done <<GITMEM_PATHS
$(git config --type=path --get-all core.hooksPath)
GITMEM_PATHS
	[ ! -d "$gitmem_rebase" ] || printf '%s\n' "$gitmem_folder" >"$gitmem_rebase/gitmem-folder"
fi
[ ! -x "$gitmem_folder/@EVENT@" ] || exec "$gitmem_folder/@EVENT@" "$@"
