# shellcheck shell=bash
# Completion for relinfo and relinfod. Commands and flags come from their --help.

# The fixed words that may follow WORD in a COMMAND of relinfo.
_relinfo_words() {
	local types='struct union class enum typedef base'

	case "$1 $2" in
	'relocate --view') echo portable linked ;;
	'export --view') echo portable linked original ;;
	'debug --with') echo drgn crash gdb ;;
	'type --format') echo c ;;
	'diff --status') echo added removed changed ;;
	'sframe --sort') echo index address name size frame_size ;;
	'dwarf --kind' | 'diff --kind') echo "$types" ;;
	'search --kind') echo "type $types member enumerator function variable" ;;
	'files --kind') echo module kernel executable library object ;;
	'history history') echo struct union enum typedef function variable ;;
	esac
}

_relinfo() {
	local word=${COMP_WORDS[COMP_CWORD]} help=("$1" --help) always=--version choices=

	if [[ ${1##*/} == relinfo ]] && ((COMP_CWORD > 1)); then
		help=("$1" "${COMP_WORDS[1]}" --help) always=
		choices=$(_relinfo_words "${COMP_WORDS[1]}" "$3")
	fi
	if [[ $word == -* ]]; then
		choices=$({
			"${help[@]}" 2>/dev/null | sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p'
			printf '%s\n' --help "$always"
		} | sort -u)
	elif [[ ${1##*/} == relinfo && ($COMP_CWORD == 1 || "$COMP_CWORD $3" == '2 help') ]]; then
		choices=$("$1" --help 2>/dev/null | sed -nE 's/^  ([a-z-]+) .*/\1/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _relinfo relinfo relinfod
