# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=bash
# Bash completion for tutex. It reads the subcommands and options from --help.

# Prints the long options of the help text $1. One that takes "=VALUE" ends in "=".
_tutex_options() {
	sed -nE 's/^ {2,6}(-., )?(--[a-z0-9-]+=?).*/\2/p' <<<"$1"
}

# _tutex_takes_value HELP OPTION
_tutex_takes_value() {
	grep -qE -- "^ {2,6}(-., )?$2(, --[a-z0-9-]+)?[= ][A-Z]" <<<"$1"
}

_tutex_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
	[[ ${COMPREPLY-} != *= ]] || compopt -o nospace
}

_tutex() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split
	local tutex help i

	_init_completion -s || return
	tutex=${1/#\~\//$HOME/}

	if ((cword == 1)); then
		help=$("$tutex" --help 2>/dev/null)
		if [[ $cur == -* ]]; then
			_tutex_offer "$(_tutex_options "$help")"
		else
			_tutex_offer "$(sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")"
		fi
		return
	fi
	help=$("$tutex" "${words[1]}" --help 2>/dev/null) || return

	# Find the first operand. To bash, --name=value is three words.
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} != -- ]] || { ((i++)) && break; }
		[[ ${COMP_WORDS[i]} == -* ]] || break
		if [[ ${COMP_WORDS[i + 1]} == = ]]; then
			((i += 2))
		elif [[ ${COMP_WORDS[i]} != *[^[:alnum:]-]* ]] &&
			_tutex_takes_value "$help" "${COMP_WORDS[i]}"; then
			((i++))
		fi
	done

	if ((i > COMP_CWORD)); then
		_filedir
	elif [[ ${help%%$'\n'*} == *@(PROGRAM|COMMAND)* ]] && [[ $i -lt $COMP_CWORD || $cur != -* ]]; then
		_command_offset "$i"
	elif [[ $cur == -* ]]; then
		_tutex_offer "$(_tutex_options "$help")"
	else
		# A usage line may name an action, as in "tutex lab [OPTION...] start".
		((i < COMP_CWORD)) ||
			_tutex_offer "$(sed -nE 's/^(Usage|  or): .*\.\.\.\] ([a-z]+).*/\2/p' <<<"$help")"
		((${#COMPREPLY[@]})) || _filedir
	fi
}

complete -F _tutex tutex
