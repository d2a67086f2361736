#!/bin/sh
# Written by memorydash. You may put a hook of your own in its place: both will then run.
guard=$(git rev-parse --git-common-dir)/memorydash/push-guard
[ ! -f "$guard" ] || sh "$guard" "$@" || exit 1
