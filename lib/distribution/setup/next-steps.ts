import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ModuleSummary } from '#schemas/modules'
import { readIfPresent } from '../../base/files/files.ts'
import { isWithin, withoutSlash } from '../../base/files/paths.ts'
import { findCommit } from '../../base/git/revisions.ts'
import { gitList } from '../../base/git/run.ts'
import { RECEIPT } from '../../base/parts.ts'
import { WORKERS_FILE } from '../../base/project/file-names.ts'
import { shellCommand } from '../../base/text/text.ts'
import { hasPart } from '../../cli/load.ts'
import { specFolders } from '../install/ignored-paths.ts'
import { specEntries } from '../install/realization.ts'

/** The commands to type next, in their order. */
export async function nextSteps(
  root: string,
  modules: ModuleSummary[],
  { mended, hasSandbox }: { mended: string[]; hasSandbox: boolean },
) {
  const example = (
    modules.find(({ id, parent }) => parent && !/example|test|doc/.test(id)) ?? modules[0]
  )?.id
  const canWork = hasSandbox && hasPart(root, 'method') && hasPart(root, 'coordination')
  const needsModel = canWork && !existsSync(join(root, WORKERS_FILE))
  const commit = await commitCommand(root, mended, needsModel)
  return [
    ...(needsModel ? ['concorde models set --backend claude --model sonnet --id sonnet'] : []),
    ...(commit ? [commit] : []),
    canWork
      ? `concorde task open first-change --goal 'What to change' --modules ${example}`
      : `concorde module show ${example} --format text`,
  ]
}

/** It names only Concorde's files, so that the user's unfinished work stays out of the commit. */
async function commitCommand(root: string, mended: string[], withModel: boolean) {
  const git = root === process.cwd() ? ['git'] : ['git', '-C', root]
  const subject = ['-m', 'Set up Concorde']
  if (!(await findCommit(root, 'HEAD'))) {
    return `${shellCommand([...git, 'add', '--all'])} && ${shellCommand([...git, 'commit', ...subject])}`
  }
  const { files = [] }: { files?: string[] } = JSON.parse(
    `${readIfPresent(join(root, RECEIPT))}`.trim(),
  )
  const folders = ['.concorde', ...specFolders(root).map(withoutSlash)]
  // The installer lists its files in the root Module's metadata.
  const amended = specEntries(root)
    .slice(0, 1)
    .map((entry) => `${entry}.json`)
  const loose = [...new Set([...files, ...amended, ...mended])].filter(
    (path) => !folders.some((each) => isWithin(path, each)),
  )
  const changed = await gitList(root, [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=all',
  ])
  const paths = [...folders, ...loose].filter(
    (path) =>
      (withModel && path === '.concorde') || changed.some((line) => isWithin(line.slice(3), path)),
  )
  if (paths.length === 0) return undefined
  const add = shellCommand([...git, 'add', '--', ...paths])
  const isIndexClean = changed.every((line) => /^[ ?]/.test(line))
  return `${add} && ${shellCommand([...git, 'commit', ...subject, ...(isIndexClean ? [] : ['--', ...paths])])}`
}
