# Bash completion for uopscope. The program itself knows its commands, forms and tables.
# shellcheck shell=bash

_uopscope() {
  local cur prev words cword
  _init_completion -n : || return
  local program=${words[0]/#\~\//$HOME/}
  mapfile -t COMPREPLY < <("$program" --complete "${words[@]:1:cword-1}" "$cur" 2>/dev/null)
  __ltrim_colon_completions "$cur"
}
complete -o default -F _uopscope uopscope
