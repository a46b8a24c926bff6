__git_crit_threads() {
    local label rest
    local -a which threads
    case $curcontext in
        *-restore:*) which=(--deleted) ;;
        *-reopen:*) which=(--all) ;;
    esac
    git crit list --color=never $which 2>/dev/null | while read -r label rest; do
        threads+=("$label:$rest")
    done
    _describe -V -t threads thread threads
}

__git_crit_threads_or_paths() {
    _alternative 'threads:thread:__git_crit_threads' 'files:file:_files'
}

__git_crit_paths() {
    _files
}

__git_crit_revisions() {
    local -a names=(HEAD ${(f)"$(git rev-parse --symbolic --branches --tags --remotes 2>/dev/null)"})
    _describe -t revisions revision names
}

__git_crit_nothing() {
    _message -e text text
}
