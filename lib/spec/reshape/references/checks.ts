/** A checks file is named for its Module, and the ids of its checks usually are. */
import type { CheckTimes } from '#schemas/check-times'
import type { ChecksFile } from '#schemas/checks'
import { Refusal } from '../../../base/errors/refusal.ts'
import { isWithin, withoutDotSlash, withoutSlash } from '../../../base/files/paths.ts'
import { readCheckTimes } from '../../../base/project/check-times.ts'
import { CHECKS_FOLDER, readChecksFiles } from '../../../base/project/checks-files.ts'
import { CHECK_TIMES } from '../../../base/project/file-names.ts'
import { renameId } from '../../queries/successors.ts'
import type { Draft } from '../draft/draft.ts'

function checksFileOf(module: string): string {
  return `${CHECKS_FOLDER}/${module}.json`
}

/** Gives the checks of the Module `from` to the Module `to`. With null they are removed. */
export function moveChecks(draft: Draft, from: string, to: string | null): void {
  const { edits, root } = draft
  const files = readChecksFiles(root, undefined)
  const [own, theirs] = [from, to].map((id) => files.find(({ module }) => module === id))
  if (!own) return
  const faults = [...own.faults, ...(theirs?.faults ?? [])]
  if (faults.length > 0) {
    throw new Refusal({
      code: 'invalid_check',
      detail: `the checks of ${from} cannot be moved while a checks file has errors`,
      remedy: 'Correct what each cause names, then run the command again.',
      causes: faults,
    })
  }

  const taken = new Set(files.flatMap(({ checks }) => checks.map(({ id }) => id)))
  const ids = new Map(
    own.checks.map(({ id }) => [id, to && renameId(id, from, to, (each) => taken.has(each))]),
  )
  const [source, target] = [checksFileOf(from), to && checksFileOf(to)]
  let moved: ChecksFile['checks'] = []
  edits.editJson<ChecksFile>(source, ({ checks }) => {
    for (const check of checks) check.id = ids.get(check.id) ?? check.id
    moved = checks
  })
  if (target && theirs) edits.editJson<ChecksFile>(target, ({ checks }) => checks.push(...moved))
  if (target && !theirs) edits.move(source, target)
  else edits.remove(source)
  const changed = new Map([...ids].filter(([old, now]) => old !== now))
  draft.record(changed, new Map([[source, theirs ? null : target]]))
  rewriteCheckTimes(draft, changed)
}

/** A check that reads the Specs, such as a link checker, may name a document or its folder as an input. */
export function rewriteCheckInputs(draft: Draft): void {
  const { edits, files, root } = draft
  const isChanged = (input: string) => [...files.keys()].some((path) => isWithin(path, input))
  const affected = readChecksFiles(root, undefined).filter(({ checks }) =>
    checks.some(({ inputs }) => inputs.some(isChanged)),
  )
  for (const { module } of affected) {
    const owner = draft.follow(module) ?? draft.before.specs.modules.get(module)?.parent ?? ''
    if (edits.removed.has(checksFileOf(owner)) || draft.isFree(checksFileOf(owner))) continue
    edits.editJson<ChecksFile>(checksFileOf(owner), ({ checks }) => {
      for (const check of checks) {
        check.inputs &&= [...new Set(check.inputs.flatMap((input) => followInput(draft, input)))]
      }
    })
  }
}

/** An input that is gone gives way to the files that moved out of it. */
function followInput({ files, tree, specs }: Draft, written: string): string[] {
  const input = withoutSlash(withoutDotSlash(written))
  if (tree.kind(input) === 'missing') return [written]
  const direct = files.get(input)
  if (direct !== undefined) return direct === null ? [] : [direct]
  if (specs.tree.kind(input) !== 'missing') return [written]
  return [...files].flatMap(([from, to]) => (to && isWithin(from, input) ? to : []))
}

function rewriteCheckTimes({ edits, root }: Draft, ids: Map<string, string | null>): void {
  if (![...readCheckTimes(root).keys()].some((id) => ids.has(id))) return
  edits.editJson<CheckTimes>(CHECK_TIMES, ({ seconds }) => {
    for (const [old, now] of ids) {
      if (now && seconds[old] !== undefined) seconds[now] = seconds[old]
      delete seconds[old]
    }
  })
}
