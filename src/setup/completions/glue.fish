function __git_crit_threads
    set -l which
    __fish_seen_subcommand_from restore; and set which --deleted
    __fish_seen_subcommand_from reopen; and set which --all
    git crit list --color=never $which 2>/dev/null | string replace -r ' +' \t
end

function __git_crit_threads_or_paths
    __git_crit_threads
    __git_crit_paths
end

function __git_crit_paths
    __fish_complete_path (commandline -ct | string replace -r -- '^--[^=]*=' '')
end

function __git_crit_revisions
    echo HEAD
    git rev-parse --symbolic --branches --tags --remotes 2>/dev/null
end

function __git_crit_nothing
end

complete -c git-crit -f
