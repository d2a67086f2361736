#!/bin/sh
# Written by memorydash. Runs your own hook of this name from where you keep it, after the guard if this is a push.
data=$(git rev-parse --git-common-dir)
folder=$(git config --type=path --get-all core.hooksPath | grep -v '/memorydash/hooks$' | tail -n 1)
own=${folder:-$data/hooks}/${0##*/}

if [ "${0##*/}" = pre-push ]; then
  refs=$(cat)
  given() { [ -z "$refs" ] || printf '%s\n' "$refs"; }
  given | sh "$data/memorydash/push-guard" "$@" || exit 1
  [ ! -x "$own" ] || given | "$own" "$@"
else
  [ ! -x "$own" ] || exec "$own" "$@"
fi
