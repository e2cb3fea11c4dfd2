import type { Finding } from '#schemas/envelope'
import { groupBy } from '../../base/collections.ts'
import { codeFromData } from '../../base/errors/codes.ts'
import { Refusal } from '../../base/errors/refusal.ts'
import { count, listed } from '../../base/text/text.ts'
import { loadSpecs } from '../load/specs.ts'
import { SpecIndex } from '../validation/model/spec-index.ts'
import { runRules } from '../validation/validate.ts'
import { EditedTree } from './edited-tree.ts'
import type { PendingEdits } from './pending-edits.ts'

const MAX_CAUSES = 20

/** Validates the Specs as the edits would leave them. Errors that they already have are ignored. */
export async function refuseNewErrors(before: SpecIndex, edits: PendingEdits, removed: string[]) {
  const { root } = before
  const edited = await loadSpecs(new EditedTree(root, edits.contents))
  const errors = await findErrors(new SpecIndex(root, edited))
  refuseErrors(
    errors.length === 0 ? [] : newFindingsAmong(errors, await findErrors(before)),
    removed,
  )
}

export function refuseErrors(added: Finding[], removed: string[] = []): void {
  if (added.length === 0) return
  const removal = removed.length > 0 ? `remove ${listed(removed)}, left without entries, and ` : ''
  throw new Refusal({
    code: 'breaks_specs',
    detail: `this change would ${removal}give the Specs ${count(added.length, 'new error')}`,
    remedy: 'Nothing was written. Change the request, or first edit what each cause names.',
    causes: added.slice(0, MAX_CAUSES).map(asCause),
  })
}

async function findErrors(specIndex: SpecIndex): Promise<Finding[]> {
  return (await runRules(specIndex)).filter(({ severity }) => severity === 'error')
}

/** An edit moves lines and may reword a message, so findings are counted by rule and file. */
export function newFindingsAmong(errors: Finding[], earlier: Finding[]): Finding[] {
  const keyOf = ({ rule_id, source }: Finding) => `${rule_id} ${source}`
  const known = groupBy(earlier, keyOf)
  return [...groupBy(errors, keyOf)].flatMap(([key, group]) => {
    const messages = (known.get(key) ?? []).map(({ message }) => message)
    if (group.length <= messages.length) return []
    const unseen = group.filter(({ message }) => !messages.includes(message))
    return unseen.length > 0 ? unseen : group
  })
}

function asCause({ rule_id, source, line, message, remediation }: Finding): Refusal {
  return new Refusal({
    code: codeFromData(
      rule_id
        .replace(/^CHK\./, '')
        .replace(/[.-]/g, '_')
        .toLowerCase(),
    ),
    detail: message,
    remedy: remediation,
    location: { path: source, line },
  })
}
