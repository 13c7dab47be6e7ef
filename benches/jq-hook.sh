#!/usr/bin/env bash
# The kind of hook that teams write by hand, as a baseline: one jq call and a few regexes.
command=$(jq -r '.tool_input.command // ""')
denied='git +reset +.*--hard|git +push +.*(-f|--force)( |$)|git +clean +-[a-z]*f|DROP +(TABLE|DATABASE)|pkill|killall'
if [[ $command =~ $denied ]]; then
  echo "Denied: $command" >&2
  exit 2
fi
if [[ $command =~ (^|[ \;\&\|])(rm|rmdir|unlink)\  ]]; then
  echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}'
fi
