# Completion of mixtune's commands and options in bash. They come from its --help. Anything else is a file name.

_mixtune() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  COMPREPLY=()
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    return
  elif [[ $word == -* ]]; then
    local command=()
    ((COMP_CWORD > 1)) && command=("${COMP_WORDS[1]}")
    choices=$("$1" "${command[@]}" --help 2>/dev/null | sed -n 's/^ \{2,10\}\(-h, *\)\{0,1\}\(--[a-z-]*\).*/\2/p')
  elif ((COMP_CWORD == 1)); then
    choices=$("$1" --help 2>/dev/null | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _mixtune mixtune
