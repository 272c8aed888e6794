# shellcheck shell=bash
# Bash completion for pipeline-run. The program supplies every name: commands,
# flags and their choices through --help, passes and recipes through `list`.

_pipeline_run() {
  local program=${1/#\~/$HOME} current=$2 previous=$3
  local commands command=run words=
  commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^ *\([a-z]\+\) .*/\1/p')
  if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
    command=${COMP_WORDS[1]}
  fi
  # Bash splits --flag=value into three words.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

  if [[ $current == -* ]]; then
    words=$("$program" "$command" --help | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]+')
  elif [[ $previous == --* ]]; then
    words=$("$program" "$command" --help | sed -n "s/.* $previous :{\([^}]*\)}.*/\1/p" | tr , ' ')
  elif ((COMP_CWORD == 1)); then
    words="$commands $("$program" list recipes | cut -d ' ' -f 1)"
  elif ((COMP_CWORD == 2)); then
    case $previous in
      list) words="passes recipes" ;;
      describe) words=$({ "$program" list passes; "$program" list recipes; } | cut -d ' ' -f 1) ;;
      run | check | explain | exec | bisect | reduce | tune | learn)
        words=$("$program" list recipes | cut -d ' ' -f 1) ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  # A recipe may as well be a file. With no match at all, Bash offers files itself.
  if ((${#COMPREPLY[@]})) && [[ $current != -* && $previous != --* && $command != list ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$current")
  fi
}

complete -o default -F _pipeline_run pipeline-run
