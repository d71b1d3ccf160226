gitmem_common=${GIT_DIR:-.git}
[ ! -f "$gitmem_common/commondir" ] || gitmem_common=$gitmem_common/../..
gitmem_ring() { (. "$gitmem_common/gitmem/hooks/ring") >&2 2>/dev/null || :; }
