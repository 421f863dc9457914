# shellcheck shell=bash
# Completes llptx's commands and options from what it prints for --help, and anything else as a file.
_llptx() {
    local program=${1/#\~\//$HOME/} word=$2 words=
    if ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help | sed -En 's/^  ([a-z]+)  .*/\1/p')"
    elif [[ $word == -* && " ${COMP_WORDS[*]:1:COMP_CWORD-1} " != *" -- "* ]]; then
        words="--help $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -En 's/^  -/ -/p' | grep -Eo ' --?[a-zA-Z][a-zA-Z0-9_-]*=?' | sort -u)"
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    if [[ ${COMPREPLY[*]} == *= ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -o default -F _llptx llptx
