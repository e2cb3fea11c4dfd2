import type { PromiseAdded } from '#schemas/promise-added'
import type { PromisesShown, ShownPromise } from '#schemas/promises-shown'
import { count, listed } from '../../base/text/text.ts'
import { asText, linesOf } from '../../cli/text/layout.ts'

export function formatAddedPromise(result: PromiseAdded, marked: string[]): string {
  const { id, path, line, text, verifies, added, files, written } = result
  const verb = !added ? 'The Specs already have' : written ? 'Added' : 'Would add'
  const where = marked.length > 0 ? `In ${listed(marked)}:` : 'Put this line above its test:'
  return asText([
    `${verb} ${id} at ${path}:${line}`,
    '',
    ...linesOf(text).map(indent),
    ...(verifies ? ['', where, indent(verifies)] : []),
    ...(files.length > 0 && !written ? ['', 'Nothing was written, because of --dry-run.'] : []),
  ])
}

export function formatShownPromises(shown: PromisesShown, root: string): string {
  const lines = shown.promises.flatMap((promise) => ['', ...promiseLines(promise, root)])
  return asText(shown.by === 'id' ? lines.slice(1) : [describeSelection(shown), ...lines])
}

function describeSelection({ subject, by, modules, promises }: PromisesShown): string {
  const amount = count(promises.length, 'promise')
  if (modules.length === 0) return `No Module owns ${subject}.`
  const sentence =
    by === 'owner'
      ? `${subject} belongs to ${listed(modules)}, with ${amount}.`
      : `${subject} ${by === 'test' ? 'declares' : 'has'} ${amount}.`
  return promises.length > 0
    ? sentence
    : `${sentence} Add one with: concorde promise add ${modules[0]} --title …`
}

function promiseLines(promise: ShownPromise, root: string): string[] {
  const { id, kind, title, module, path, line, text, tests } = promise
  const evidence = [
    '',
    ...tests.map(
      (test) => `Test: ${test.path}:${test.line}  ${test.name}${test.skipped ? ' (skipped)' : ''}`,
    ),
    ...(tests.length > 0
      ? []
      : [`No test declares it. Above one, write the comment: verifies: ${id}`]),
    describeLastResult(promise, root),
  ]
  return [
    title ? `${id} — ${title}` : id,
    ...[`${module}, ${path}:${line}`, '', ...linesOf(text)].map(indent),
    ...(kind === 'scenario' ? evidence.map(indent) : []),
  ]
}

function describeLastResult({ last_result: last }: ShownPromise, root: string): string {
  if (!last) return 'No result yet. Get one with: concorde prove'
  const when = last.at.replace(/T(\d\d:\d\d).*/, ' $1 UTC')
  const where = last.worktree === root ? 'this worktree' : `the worktree ${last.worktree}`
  return `Last result: ${last.status}, on ${when}, in ${where}${last.stale ? ' (stale: files have changed)' : ''}`
}

function indent(line: string): string {
  return line === '' ? line : `  ${line}`
}
