import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ModuleSummary } from '#schemas/modules'
import type { PullRequestSetup } from '#schemas/setup'
import { readIfPresent } from '../../base/files/files.ts'
import { isWithin, withoutSlash } from '../../base/files/paths.ts'
import { formatCommitMessage } from '../../base/git/message.ts'
import { findCommit } from '../../base/git/revisions.ts'
import { readStatus } from '../../base/git/status.ts'
import { RECEIPT } from '../../base/parts.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { shellCommand } from '../../base/text/text.ts'
import { hasPart } from '../../cli/load.ts'
import { listSpecFolders } from '../install/ignored-paths.ts'
import { listEntryDocuments } from '../install/realization.ts'
import { offerAgent } from './offer-agent.ts'

const SETUP_BRANCH = 'set-up-concorde'

const BESIDE_THE_PRODUCT = /example|test|doc|bench|\.(?:extras?|contrib|scripts|tools)$/

interface Outcome {
  mended: string[]
  hasSandbox: boolean
  isGuarded: boolean
  ci?: PullRequestSetup
  /** The remote that takes the pull requests. */
  remote?: string
}

/** The commands to type next, in their order. */
export async function listNextSteps(
  root: string,
  modules: ModuleSummary[],
  { mended, hasSandbox, isGuarded, ci, remote }: Outcome,
) {
  const example = pickExampleModule(modules)
  const canWork = hasSandbox && hasPart(root, 'method') && hasPart(root, 'coordination')
  const needsModel = canWork && !existsSync(join(root, WORKERS_FILE))
  const ciFiles = ci?.files.filter(({ status }) => status !== 'kept').map(({ path }) => path) ?? []
  const commit = await buildCommitCommand(root, {
    subject: 'Set up Concorde',
    mended: [...mended, ...ciFiles, ...(ci?.mended ?? [])],
    needsModel,
  })
  // Until a remote has this commit, no task that starts from it can be published.
  const isNew = ci?.files.some(({ status }) => status === 'written')
  const push = commit &&
    isNew &&
    remote && ['git', 'push', remote, `HEAD:refs/heads/${SETUP_BRANCH}`]
  const gateBase = hasPart(root, 'method') && !canWork && (await findGateBase(root))
  return [
    ...(needsModel ? [shellCommand(offerAgent(root))] : []),
    ...(commit ? [commit] : []),
    ...(push ? [shellCommand(push)] : []),
    ...(isGuarded ? [`concorde focus ${example}`] : []),
    ...(gateBase ? [shellCommand(['concorde', 'gate', '--base', gateBase])] : []),
    canWork
      ? `concorde task run first-change --goal 'What to change' --modules ${example}`
      : `concorde module show ${example} --format text`,
  ]
}

/** The branch that a pull request would probably be for. */
async function findGateBase(root: string): Promise<string | undefined> {
  for (const name of ['origin/HEAD', 'origin/main', 'origin/master', 'main', 'master']) {
    if (await findCommit(root, name)) return name
  }
  return undefined
}

/** A Module that probably holds product code, to name in a sample command. */
export function pickExampleModule(modules: ModuleSummary[]): string | undefined {
  const isProduct = ({ id, parent }: ModuleSummary) => parent && !BESIDE_THE_PRODUCT.test(id)
  return (modules.find(isProduct) ?? modules[0])?.id
}

interface CommitRequest {
  subject: string
  /** Further files that setup has changed. */
  mended?: string[]
  /** The user will have chosen a model by then, which changes `.concorde/`. */
  needsModel?: boolean
}

/**
 * The command that commits Concorde's files, if any has changed. It names only those, so that the
 * user's unfinished work stays out of the commit.
 */
export async function buildCommitCommand(root: string, request: CommitRequest) {
  const { subject, mended = [], needsModel } = request
  const git = root === process.cwd() ? ['git'] : ['git', '-C', root]
  const commit = [...git, 'commit', '-m', formatCommitMessage(root, { subject }).trim()]
  if (!(await findCommit(root, 'HEAD'))) {
    return `${shellCommand([...git, 'add', '--all'])} && ${shellCommand(commit)}`
  }
  const { files = [] }: { files?: string[] } = JSON.parse(
    `${readIfPresent(join(root, RECEIPT))}`.trim(),
  )
  const folders = ['.concorde', ...listSpecFolders(root).map(withoutSlash)]
  // The installer lists its files in the root Module's metadata.
  const rootMetadata = listEntryDocuments(root)
    .slice(0, 1)
    .map((entry) => `${entry}.json`)
  const otherFiles = [...new Set([...files, ...rootMetadata, ...mended])].filter(
    (path) => !folders.some((each) => isWithin(path, each)),
  )
  const changed = await readStatus(root)
  const paths = [...folders, ...otherFiles].filter(
    (path) =>
      (needsModel && path === '.concorde') || changed.some((entry) => isWithin(entry.path, path)),
  )
  if (paths.length === 0) return undefined
  const onlyOurs = changed.some(({ isStaged }) => isStaged) ? ['--', ...paths] : []
  return `${shellCommand([...git, 'add', '--', ...paths])} && ${shellCommand([...commit, ...onlyOurs])}`
}
