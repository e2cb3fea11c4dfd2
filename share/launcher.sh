#!/bin/sh
# Runs the Concorde that is installed in this project. Written by `concorde install`.
launcher=$(readlink -f -- "$0")
project=${launcher%/.concorde/bin/*}
dispatcher=.concorde/framework/node_modules/concorde/dist/bin/concorde.cjs

[ -f "$project/$dispatcher" ] && exec node "$project/$dispatcher" "$@"

# Git ignores the bundles, so a task's worktree borrows those of the primary checkout.
git_folder=$(git -C "$project" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)
recorded=
[ -f "$git_folder/concorde/primary" ] && IFS= read -r recorded < "$git_folder/concorde/primary"
# The last one is for a project that has just been moved, where Git cannot answer.
for primary in "$git_folder/concorde/$recorded" "${git_folder%/.git}" "${project%/.claude/worktrees/*}"; do
  [ -f "$primary/$dispatcher" ] && exec node "$primary/$dispatcher" "$@"
done

# A fresh clone has none. Any Concorde on PATH will do, but not another launcher.
IFS=:
for folder in $PATH; do
  [ -f "$folder/concorde" ] && [ -x "$folder/concorde" ] || continue
  case $(readlink -f -- "$folder/concorde") in
    */.concorde/bin/concorde) ;;
    *) exec "$folder/concorde" "$@" ;;
  esac
done

detail='this clone has no .concorde/framework/, and no other concorde is on PATH'
remedy='From a Concorde package or checkout, run: concorde install DIR --parts @PARTS@'
printf '{"error":{"level":"command","actor":"concorde","code":"not_installed","detail":"%s",' "$detail"
printf '"evidence":[],"attempts":[],"unhandled":{"reason":"environment","explanation":"%s"},' \
  'Git does not track the bundles'
printf '"options":[],"recommendation":"%s","causes":[]}}\n' "$remedy"
printf 'concorde: %s. %s\n' "$detail" "$remedy" >&2
exit 1
