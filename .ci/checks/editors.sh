#!/usr/bin/env bash
# A person comments and replies in real Neovim and Helix, set up as docs/editors.md says.
set -euo pipefail

# Debian's are older than that set-up needs.
prefix=$PWD/target/checks/editors
[ -x "$prefix/bin/hx" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge nvim==0.12.2 helix==25.07.1
NVIM_BINARY="$prefix/bin/nvim" .ci/run-ignored-tests lsp::neovim::

command -v tmux >/dev/null || { apt-get update -qq && apt-get install -y -qq tmux; }
# shellcheck source=.ci/scratch.sh
. .ci/scratch.sh
# shellcheck source=.ci/terminal.sh
. "$project/.ci/terminal.sh"

# recipe LANGUAGE NUMBER: that block of the manual.
recipe() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '/^```$/ { on = 0 } on { print } $0 == fence { on = ++seen == wanted }' \
        "$project/docs/editors.md"
}
mkdir -p ~/.config/nvim ~/.config/helix
{ recipe lua 1; echo 'vim.diagnostic.config({ virtual_text = true })'; } >~/.config/nvim/init.lua
recipe toml 1 | sed 's/"rust-analyzer", //' >~/.config/helix/languages.toml
recipe toml 2 >~/.config/helix/config.toml

# holds LABEL NUMBER TEXT: waits until that comment of the thread is exactly this.
holds() {
    local body='import json, sys; print(json.load(sys.stdin)["threads"][0]["comments"][int(sys.argv[1])]["body"])'
    for _ in {1..100}; do
        [ "$(git crit show "$1" --json 2>&1 | python3 -c "$body" "$2" 2>&1)" != "$3" ] || return 0
        sleep 0.1
    done
    fail "$1 never got '$3':"$'\n'"$(screen)"
}

# say TEXT: in Helix's draft. An Escape that is followed at once would be read as Alt.
say() {
    type_in "$1"
    press Escape
    shows ' NOR .*scratch.*'
    type_in " ms"
}

text='-it is 100% "odd", isn'\''t it? $(touch ran) `touch ran` %sh{touch ran} \n é'
for editor in nvim hx; do
    for file in 'app/[id].rs' café.rs 'it'\''s $id 100%25 #1.rs'; do
        rm -rf "$scratch/project" "$scratch/link"
        new_repository project
        ln -s project "$scratch/link"
        mkdir app
        printf 'one\ntwo\nthree\nfour\n' >"$file"
        git crit comment "$file:1" -m "First thread." >/dev/null 2>&1
        start_session "$prefix/bin/$editor" "$scratch/link/$file"
        shows '.*First thread.*'
        if [ $editor = nvim ]; then type_in K; else type_in " k"; fi
        shows '.*R1.* \(open\).*'
        if [ $editor = nvim ]; then
            type_in 'jVj\c'"$text"$'\r'
            holds R2 0 "$text"
            press Escape
            type_in 'gg\r'"$text"$'\r'
        else
            press Escape
            type_in "jxx mc"
            say "$text"
            holds R2 0 "$text"
            type_in $':bc!\r mr9\r'
            say "$text"
            shows '.*error: .*R9.*'
            type_in "uggglr1 ms"
        fi
        holds R1 1 "$text"
        expect '"anchor_text":"two\nthree\n"' "$(git crit show R2 --json | tr -d ' ')"
        [ ! -e ran ] || fail "$editor let a shell read the comment"
        [ $editor = nvim ] || type_in $':bc!\rgg'
        git crit comment "$file:1" -m "Another one." >/dev/null 2>&1
        shows '.*Another one.*'
    done
done

echo "Neovim and Helix show threads, comment and reply, whatever the file's name and the text"
