# shellcheck shell=bash
# Completion for relinfo and relinfod. It reads their --help, so it knows what they know.

_relinfo() {
	local word=${COMP_WORDS[COMP_CWORD]} help=("$1" --help) choices=

	if [[ ${1##*/} == relinfo ]] && ((COMP_CWORD > 1)); then
		help=("$1" "${COMP_WORDS[1]}" --help)
	fi
	if [[ $3 == --view ]]; then
		choices='portable linked'
	elif [[ $3 == --with && ${COMP_WORDS[1]} == debug ]]; then
		choices='drgn crash gdb'
	elif [[ $word == -* ]]; then
		choices=$("${help[@]}" 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p')
	elif [[ ${1##*/} == relinfo ]] && ((COMP_CWORD == 1)); then
		choices=$("${help[@]}" 2>/dev/null | sed -nE 's/^  ([a-z-]+) .*/\1/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _relinfo relinfo relinfod
