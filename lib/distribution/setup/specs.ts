import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Drift } from '#schemas/drift'
import type { Envelope } from '#schemas/envelope'
import type { Note, Setup } from '#schemas/setup'
import { asRefusal } from '../../base/errors/refusal.ts'
import { listIfPresent, replaceFile } from '../../base/files/files.ts'
import { readStoredFile } from '../../base/files/stored.ts'
import { CONFIG, DEFAULT_REGISTRY, DRIFT_BASELINE } from '../../base/project/file-names.ts'
import type { Project } from '../../base/project/project.ts'
import { stateFolder, statePath } from '../../base/project/state-folders.ts'
import { count, listed } from '../../base/text/text.ts'
import { callCommand } from '../../cli/call.ts'
import { listSpecFolders } from '../install/ignored-paths.ts'

const REMEDIES = {
  'spec-validation':
    'Run: concorde fix. It repairs what it can, and lists the errors that need your decision.',
  drift:
    'See them with: concorde drift --format text. If those imports are right, declare them with: concorde fix --uses',
}

export interface SpecsOutcome {
  specs: Setup['specs']
  /** The files of earlier Specs that were changed. */
  mended: string[]
}

/** Writes first Specs. Specs that are there change only if they lack a glossary. */
export async function ensureSpecs(project: Project): Promise<SpecsOutcome> {
  const { root } = project
  if (existsSync(join(root, CONFIG))) return { specs: 'kept', mended: await addGlossary(root) }
  // If this setup is killed, the next one reads this list to find the files that `init` left.
  const absent = [...listSpecFolders(root), DEFAULT_REGISTRY].filter(
    (path) => !existsSync(join(root, path)),
  )
  stateFolder(project, 'pending')
  replaceFile(pendingListFile(project), absent.join('\n'))
  try {
    await callCommand({ root }, 'init', { apply: true, discover: true })
  } finally {
    rmSync(pendingListFile(project))
  }
  return { specs: 'written', mended: [] }
}

/** Moves the files of a killed `init` into the Git folder. The next `init` would mistake them for the project's own. */
export function moveUnfinishedSpecs(project: Project): Note[] {
  const { root } = project
  const intent = readStoredFile(pendingListFile(project), 'recovery_failed')?.toString()
  if (intent === undefined) return []
  const drafts = listIfPresent(join(root, '.concorde'))
    .filter(({ name }) => name.startsWith('.concorde-draft-'))
    .map(({ name }) => `.concorde/${name}`)
  const left = [...intent.split('\n'), ...drafts].filter(
    (path) => path !== '' && existsSync(join(root, path)) && !existsSync(join(root, CONFIG)),
  )
  const kept = join(project.gitFolder, 'concorde')
  mkdirSync(kept, { recursive: true })
  const aside = left.length > 0 ? mkdtempSync(join(kept, 'unfinished-specs-')) : ''
  for (const path of left) renameSync(join(root, path), join(aside, basename(path)))
  rmSync(pendingListFile(project))
  const detail = `An interrupted setup left unfinished Specs. They were moved to ${aside}`
  return aside ? [{ detail, fix: 'Delete that folder, unless you have edited them.' }] : []
}

/** `git clean` removes the unfinished Specs and this list alike, so it need not be in the Git folder. */
function pendingListFile(project: Project): string {
  return join(statePath(project, 'pending'), 'first-specs')
}

async function addGlossary(root: string): Promise<string[]> {
  const { mends } = (await callCommand({ root }, 'fix', { glossary: true, 'dry-run': true })).result
  if (!mends.some(({ kind }) => kind === 'glossary')) return []
  return (await callCommand({ root }, 'fix', { glossary: true })).artifacts
}

/**
 * Lists in the baseline the cycles and what `drift` cannot follow, so that `--strict` passes with the first Specs. A
 * project that had Specs is only told how, since a second `setup` must not accept what is new.
 */
export async function acceptExistingDrift(root: string, specs: Setup['specs']): Promise<Note[]> {
  // `validateSpecs` reports Specs that cannot be read.
  const drift = await callCommand({ root }, 'drift', {}).catch(() => undefined)
  if (!drift) return []
  const gaps = describeGaps(drift.result)
  const cycles = drift.result.cycles.filter(({ accepted }) => !accepted)
  const inCycles = `${listed([...new Set(cycles.map(({ from }) => from))], 5)} import each other in cycles`
  const flags = { 'accept-unread': gaps !== undefined, 'accept-cycles': cycles.length > 0 }
  const details = [gaps, cycles.length > 0 && inCycles].filter((each) => each)
  // A dependency in a manifest makes a `uses` even if nothing imports it, and only a whole baseline accepts that.
  const baseline = join(root, DRIFT_BASELINE)
  const { errors, warnings } = drift.result.summary
  const isWhole = specs === 'written' && errors === 0 && warnings > 0 && !existsSync(baseline)
  if (details.length === 0 && !isWhole) return []
  if (specs !== 'written') {
    const names = Object.entries(flags).flatMap(([name, isNeeded]) => (isNeeded ? `--${name}` : []))
    const fix = `See them with: concorde drift --strict --format text. Accept them with: concorde drift ${names.join(' ')}`
    return [{ detail: `${details.join(', and ')}, so --strict fails`, fix }]
  }
  await callCommand({ root }, 'drift', isWhole ? { 'write-baseline': baseline } : flags)
  const fix = 'Read that file to see where a forbidden import could go unnoticed.'
  return gaps ? [{ detail: `${gaps}. That is accepted in ${DRIFT_BASELINE}`, fix }] : []
}

function describeGaps(result: Drift): string | undefined {
  const unread = result.unread.filter(({ accepted }) => !accepted)
  const unresolved = result.unresolved.filter(
    ({ accepted, reason }) => !accepted && reason !== 'generated',
  )
  const gaps = [
    ...(unread.length > 0
      ? [
          `read ${listed(
            unread.map(({ name }) => name),
            5,
          )}`,
        ]
      : []),
    ...(unresolved.length > 0 ? [`follow ${count(unresolved.length, 'import')}`] : []),
  ]
  return gaps.length > 0 ? `concorde drift cannot ${gaps.join(', or ')}` : undefined
}

/** A note for each of the two commands that does not pass. */
export async function validateSpecs(root: string, specs: Setup['specs']): Promise<Note[]> {
  const validation = callCommand({ root }, 'spec-validation', {})
  const notes = await noteOnFailure('spec-validation', validation, REMEDIES['spec-validation'])
  // `init` has only just read every import, and declared it.
  if (specs === 'written') return notes
  const baseline = existsSync(join(root, DRIFT_BASELINE)) ? join(root, DRIFT_BASELINE) : undefined
  const remedy = baseline
    ? REMEDIES.drift.replace(/--format text|--uses/g, `$& --baseline ${DRIFT_BASELINE}`)
    : REMEDIES.drift
  const drift = callCommand({ root }, 'drift', { baseline })
  return [...notes, ...(await noteOnFailure('drift', drift, remedy))]
}

async function noteOnFailure(
  name: string,
  call: Promise<Pick<Envelope, 'findings'>>,
  fix: string,
): Promise<Note[]> {
  const errors = await call.then(
    ({ findings }) =>
      findings.flatMap(({ severity, source, message }) =>
        severity === 'error' ? `${source}: ${message}` : [],
      ),
    (error) => [asRefusal(error).message],
  )
  if (errors.length === 0) return []
  return [
    {
      detail: `concorde ${name} finds ${count(errors.length, 'error')}. The first is ${errors[0]}`,
      fix,
    },
  ]
}
