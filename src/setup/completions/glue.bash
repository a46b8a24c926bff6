# Git's own completion calls this for `git crit`, with words, cword, cur and prev set.
_git_crit() {
    local typed=$cur before=$prev start=${__git_cmd_idx:-1} wants_paths= word
    local -a offered=() typed_words=("${words[@]:start}")
    if [[ $typed == --*=* ]]; then
        before=${typed%%=*} typed=${typed#*=}
        typed_words=("${words[@]:start:cword-start}" "$before" "$typed")
        ((start--))
    fi
    __git_crit_ask_clap "$((cword - start))" "$before" "${typed_words[@]}"

    for word in "${COMPREPLY[@]}"; do
        case $word in
        __git_crit_*) "$word" ;;
        -*) [[ $typed == -* ]] && offered+=("$word") ;;
        *) offered+=("$word") ;;
        esac
    done
    COMPREPLY=()
    for word in "${offered[@]}"; do
        [[ $word == "$typed"* ]] && COMPREPLY+=("$word ")
    done
    # With nothing to offer, bash falls back to file names.
    [[ $wants_paths ]] || compopt +o default +o bashdefault 2>/dev/null
    return 0
}

# Sets COMPREPLY to everything that may stand at an index, after a word, on a command line.
__git_crit_ask_clap() {
    local COMP_CWORD=$1
    local -a COMP_WORDS=("${@:3}")
    __git_crit_candidates "$3" "" "$2"
}

__git_crit_threads() {
    local label rest which=
    case " ${typed_words[*]} " in
    *" restore "*) which=--deleted ;;
    *" reopen "*) which=--all ;;
    esac
    while read -r label rest; do
        offered+=("$label")
    done < <(__git crit list --color=never $which)
}

__git_crit_threads_or_paths() {
    __git_crit_threads
    __git_crit_paths
}

__git_crit_paths() {
    wants_paths=yes
}

__git_crit_revisions() {
    local name
    while read -r name; do
        offered+=("$name")
    done < <(__git_refs)
}

__git_crit_nothing() {
    :
}
