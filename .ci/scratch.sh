# Sourced by checks: an empty home folder with git-crit on the PATH, and nothing of the caller's settings.
project=$PWD
mkdir -p target/checks
scratch=$(mktemp -d "$project/target/checks/home.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/.cargo/bin"
ln -s "$GIT_CRIT_BINARY" "$scratch/.cargo/bin/git-crit"
for name in $(compgen -e); do
    [ "$name" = PATH ] || unset "$name" 2>/dev/null || true
done
export HOME=$scratch PATH=$scratch/.cargo/bin:$PATH LC_ALL=C.UTF-8 TERM=xterm
export GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=$scratch
cd "$scratch"
git config --global user.name ana
git config --global user.email ana@example.com
git config --global init.defaultBranch main

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect TEXT OUTPUT
expect() {
    [[ $2 == *"$1"* ]] || fail "expected '$1' in: $2"
}

# Changes to a new repository that has a.txt committed.
new_repository() {
    git init -q "$scratch/$1"
    cd "$scratch/$1"
    echo one >a.txt
    git add -A
    git commit -qm start
}
