#!/bin/sh
# Written by memorydash. Stops a push that would publish deleted, purged or forgotten text.
export LC_ALL=C

lines_in() {
  git grep --no-color --no-line-number --no-column -h --text -e '' "$@" | sed 's/^/=/'
}

lines_added() {
  git log --patch -m --root --full-history --text --no-color --no-ext-diff --no-textconv --no-show-signature \
    --format= --unified=0 --output-indicator-new='>' "$@" \
    -- . ':!*.toml' ':!.gitignore' ':!deletions' ':!forgotten' | sed -n '/^>/p'
}

stop() {
  echo "memorydash: this push $1, so it was stopped." >&2
  echo "Run 'memorydash sync' in the project, or press Sync in the Memory tab. That leaves the text out." >&2
  exit 1
}

# Where the last Sync left the remote. It says nothing of any other remote.
published=$([ "$1" = origin ] && git rev-parse --quiet --verify refs/memorydash-sync/published)

while read -r _ ours _ theirs; do
  case $ours in *[!0]*) ;; *) continue ;; esac # all zeros: the branch is being deleted
  theirs=$(git rev-parse --quiet --verify "$theirs^{commit}")
  if [ -n "$published" ] && [ -n "$theirs" ] && git merge-base --is-ancestor "$theirs" "$ours"; then
    if shared=$(git merge-base "$published" "$ours") && ! git merge-base --is-ancestor "$shared" "$theirs"; then
      stop "would publish again what the remote has dropped"
    fi
    git diff-tree -r --quiet --diff-filter=A "$published" "$theirs" -- forgotten ||
      stop "may hold a text that was forgotten since your last Sync"
  fi
  # Looks for a line that the commits add, and that neither the hub's files nor the remote's have.
  {
    lines_added "$ours" ${theirs:+"^$theirs"}
    lines_in
    [ -z "$theirs" ] || lines_in "$theirs"
  } | awk '
    { sub(/\r$/, ""); line = substr($0, 2) }
    /^=/ { delete added[line]; next }
    # The layout of a session changes with every save.
    line ~ /^(## (User|Agent) [0-9]|# Session Context|_Pure dialog |_Compacted summary |_\(no |---$|$)/ { next }
    { added[line] }
    END { for (line in added) exit 1 }
  ' || stop "would publish text that has been deleted from the hub"
done
