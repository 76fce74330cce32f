#!/bin/sh
# Installs Palfrey for this user, with no sudo, and starts its set-up.
# PALFREY_RELEASES is the address of a folder that scripts/package made. PALFREY_BIN_DIR is where the program goes.
set -eu

fail() {
    echo "$1" >&2
    exit 1
}

checksum() {
    if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi
}

# It is all in a function, so that half a download does nothing.
main() {
    releases=${PALFREY_RELEASES:-}
    releases=${releases%/}
    case $releases in
        https://*) protocols='=https' ;;
        http://localhost:[0-9]* | http://127.0.0.1:[0-9]*) protocols='=http' ;;
        *) fail "Set PALFREY_RELEASES to the HTTPS address of Palfrey's releases." ;;
    esac
    name=palfrey-$(uname -sm | sed 's/Linux /linux-/; s/Darwin /macos-/; s/arm64/aarch64/').tar.gz
    bin=${PALFREY_BIN_DIR:-$HOME/.local/bin}
    mkdir -p "$bin"
    stage=$(mktemp -d "$bin/.palfrey.XXXXXX")
    trap 'rm -rf "$stage"' EXIT
    trap 'exit 130' INT TERM

    curl -fsSL --proto "$protocols" -o "$stage/sums" "$releases/SHA256SUMS" ||
        fail "There is no release of Palfrey at $releases."
    expected=$(tr -d '\r*' < "$stage/sums" | awk -v name="$name" '$2 == name { print tolower($1) }')
    [ -n "$expected" ] || fail "The release has no $name."
    curl -fsSL --proto "$protocols" -o "$stage/archive" "$releases/$name"
    [ "$(checksum < "$stage/archive" | cut -d ' ' -f 1)" = "$expected" ] || fail "$name does not match its checksum."
    tar -C "$stage" --no-same-owner -xzf "$stage/archive" palfrey/palfrey
    "$stage/palfrey/palfrey" --version || fail "That build does not run on this system."
    mv -f "$stage/palfrey/palfrey" "$bin/palfrey"
    rm -rf "$stage"

    config=${XDG_CONFIG_HOME:-$HOME/.config}/palfrey
    [ -z "${PALFREY_HOME:-}" ] || config=$PALFREY_HOME/config
    (umask 077 && mkdir -p "$config" && printf '%s\n' "$releases" > "$config/releases")
    share=${XDG_DATA_HOME:-$HOME/.local/share}
    mkdir -p "$share/bash-completion/completions" "$share/man/man1"
    "$bin/palfrey" completions bash > "$share/bash-completion/completions/palfrey"
    "$bin/palfrey" completions man > "$share/man/man1/palfrey.1"
    case :$PATH: in
        *:"$bin":*) ;;
        *) echo "Add $bin to your PATH." ;;
    esac

    # Its own input may be this script, on its way from curl.
    if [ -t 2 ]; then "$bin/palfrey" init < /dev/tty; else echo "Now run: palfrey init"; fi
}

main
