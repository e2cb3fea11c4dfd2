#!/bin/sh
# Runs the Concorde that is installed in this project. Written by `concorde install`.

# Sets $real to the file that $1 leads to. Before 12.3, macOS has no `readlink -f`.
follow() {
  case $1 in /*) real=$1 ;; *) real=$PWD/$1 ;; esac
  while [ -L "$real" ] && target=$(readlink "$real"); do
    case $target in /*) real=$target ;; *) real=${real%/*}/$target ;; esac
  done
}

follow "$0"
project=${real%/*}/../..
dispatcher=.concorde/framework/node_modules/concorde/dist/bin/concorde.cjs

[ -f "$project/$dispatcher" ] && exec node "$project/$dispatcher" "$@"

project=$(cd -P "$project" && pwd)
# Git ignores the bundles, so a task's worktree borrows those of the primary checkout.
git_folder=$(git -C "$project" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)
prefix=$(git -C "$project" rev-parse --show-prefix 2>/dev/null)
recorded=
[ -f "$git_folder/concorde/primary" ] && IFS= read -r recorded < "$git_folder/concorde/primary"
# The last one is for a project that has just been moved, where Git cannot answer.
for primary in "$git_folder/concorde/$recorded/$prefix" "${git_folder%/.git}/$prefix" "${project%/.claude/worktrees/*}"; do
  [ -f "$primary/$dispatcher" ] && exec node "$primary/$dispatcher" "$@"
done

# A fresh clone has none. Any Concorde on PATH will do, but not another launcher.
IFS=:
for folder in $PATH; do
  [ -f "$folder/concorde" ] && [ -x "$folder/concorde" ] || continue
  follow "$folder/concorde"
  case $(cd -P "${real%/*}" && pwd) in
    */.concorde/bin) ;;
    *) exec "$folder/concorde" "$@" ;;
  esac
done

# A teammate without Concorde hears of the guard once in a session, and is not held up.
unset IFS
case $* in
  'guard '*' start')
    echo "This project uses Concorde's guard, which stays off until you install Concorde and run: concorde install" >&2
    exit 1 ;;
  'guard '*) exit 0 ;;
  'task main-hook') grep -qs 'concorde guard' "$project/.claude/settings.json" && exit 0 ;;
esac

detail='this clone has no .concorde/framework/, and no other concorde is on PATH'
remedy='From a Concorde package or checkout, run: concorde install DIR --parts @PARTS@'
printf '{"error":{"level":"command","actor":"concorde","code":"not_installed","detail":"%s",' "$detail"
printf '"evidence":[],"attempts":[],"unhandled":{"reason":"environment","explanation":"%s"},' \
  'Git does not track the bundles'
printf '"options":[],"recommendation":"%s","causes":[]}}\n' "$remedy"
printf 'concorde: %s. %s\n' "$detail" "$remedy" >&2
exit 1
