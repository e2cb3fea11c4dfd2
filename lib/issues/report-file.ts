import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { StoredReport } from '#schemas/issue'
import reportShape, { type IssueReport } from '#schemas/issue-report'
import { Refusal } from '../base/errors/refusal.ts'
import { didYouMean } from '../base/errors/suggest.ts'
import { isWithin } from '../base/files/paths.ts'
import type { JsonFile } from '../base/json/json.ts'
import { parseShaped } from '../base/json/shape.ts'
import type { KnownModules } from '../base/project/known-modules.ts'
import { redact } from '../base/secrets/known.ts'
import { readNamedFile } from '../cli/read.ts'

const LARGEST_REPORT = 64 * 1024

/**
 * Reads a report, and checks that its owner and its evidence paths exist in the worktree at `root`.
 */
export async function readReport(
  path: string,
  root: string,
  modules: KnownModules | undefined,
): Promise<StoredReport> {
  const { bytes, name } = await readNamedFile(path)
  if (bytes.length > LARGEST_REPORT) {
    throw new Refusal({
      code: 'invalid_issue',
      detail: `a report may have at most 64 KiB, but this one has ${bytes.length} bytes`,
      remedy: 'Shorten it, and put long material in a file that "evidence" lists.',
      location: { path: name },
    })
  }
  const file = parseShaped(bytes, name, reportShape, 'invalid_issue')
  requireValidSubtype(file)
  if (modules) requireOwner(file, modules.ids)
  requireEvidence(file, root)
  const { $schema: _, subtype = null, owner_target_id = null, ...report } = file.value
  return redact({ ...report, subtype, owner_target_id })
}

function requireValidSubtype(file: JsonFile<IssueReport>): void {
  const { type, subtype } = file.value
  if ((type === 'gap') === Boolean(subtype)) return
  const [detail, remedy] = subtype
    ? [`only a gap has a subtype, and this is a ${type}`, 'Set "subtype" to null.']
    : [
        'a gap needs a subtype',
        'Write "implementation-spec-mismatch", "spec-conflict" or "missing-contract".',
      ]
  throw file.refusal('invalid_issue', ['subtype'], detail, remedy)
}

function requireOwner(file: JsonFile<IssueReport>, ids: string[]): void {
  const owner = file.value.owner_target_id ?? null
  if (owner === null || ids.includes(owner)) return
  const remedy = `${didYouMean(owner, ids)}Name a registered Module, or write null.`
  throw file.refusal('unknown_owner', ['owner_target_id'], `there is no Module "${owner}"`, remedy)
}

function requireEvidence(file: JsonFile<IssueReport>, root: string): void {
  const { evidence, origin } = file.value
  const projects = [root, ...(origin ? [resolve(root, origin.project)] : [])]
  const isIn = (project: string, path: string) =>
    isWithin(resolve(project, path), project) && existsSync(join(project, path))
  for (const [index, { path }] of evidence.entries()) {
    if (projects.some((project) => isIn(project, path))) continue
    throw file.refusal(
      'missing_evidence',
      ['evidence', index, 'path'],
      `"${path}" does not exist in ${projects.join(' or ')}`,
      "Give the path relative to the project's root, and put any line number in the description.",
    )
  }
}
