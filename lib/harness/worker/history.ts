/** What `git diff` and `git log` would tell a worker, as files. A repository in the view would hold every hidden file. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { asRefusal } from '../../base/errors/refusal.ts'
import { statIfPresent } from '../../base/files/files.ts'
import { foldersAbove } from '../../base/files/paths.ts'
import { matchingIgnoreRules } from '../../base/git/queries.ts'
import { gitList } from '../../base/git/run.ts'
import { RANK } from '../../base/ownership/levels.ts'
import { diffOf, snapshotOf } from '../../kernel/delivery/snapshot.ts'
import { allFolders } from '../view/survey.ts'
import type { ViewPlan } from '../view/view.ts'

const MOST_COMMITS = 100
const MOST_FILES_LISTED = 40
const LONGEST_MESSAGE = 2000

const WITHHELD =
  '(The message is left out, since the commit also changed files that you may not read.)'

/** The flags override each setting with which Git would reword the log, or run a program for it. */
const LOG = [
  ...['-c', 'log.showRoot=true', 'log', '-z', '--name-status', '--no-merges', '--no-renames'],
  ...['--no-relative', '--no-show-signature', '--no-notes', '--no-color', '--encoding=UTF-8'],
  ...['--ignore-submodules=none', `--max-count=${MOST_COMMITS}`, '--format=commit %h %as%x00%B'],
]

interface Commit {
  heading: string
  message: string
  files: { status: string; path: string }[]
}

type Readable = (paths: string[]) => Promise<Set<string>>

/** Writes `change.diff`, from the commit `base` to the worktree, and `log.txt`. */
export async function writeHistory(plan: ViewPlan, base: string, folder: string): Promise<void> {
  const { root } = plan.project
  const readable = readableIn(plan)
  const files = {
    'change.diff': changeSince(root, base, readable),
    'log.txt': logOf(root, readable),
  }
  await Promise.all(
    Object.entries(files).map(async ([name, content]) => {
      // A worker can do its job without the history. Git's own words could name a hidden file.
      const failed = (error: unknown) =>
        `Git could not produce this file (${asRefusal(error).code}).\n`
      writeFileSync(join(folder, name), await content.catch(failed))
    }),
  )
}

/** Picks the paths that the view shows with their content, or would show if they had not been deleted. */
function readableIn({ project: { root }, surveyed, levels }: ViewPlan): Readable {
  const shown = new Set(
    allFolders(surveyed).flatMap(({ files }) =>
      files.filter(({ level }) => level !== 'names').map(({ path }) => path),
    ),
  )
  const isGone = (path: string) =>
    !statIfPresent(join(root, path)) &&
    !foldersAbove(path).some((folder) =>
      statIfPresent(join(root, folder.slice(0, -1)))?.isSymbolicLink(),
    )
  return async (paths) => {
    const gone = [...new Set(paths)].filter(
      (path) => !shown.has(path) && RANK[levels.of(path)] >= RANK.ro && isGone(path),
    )
    // A secret that was committed once is now deleted and ignored, in a folder that is granted.
    const ignored = await matchingIgnoreRules(root, gone)
    return new Set([
      ...paths.filter((path) => shown.has(path)),
      ...gone.filter((path) => !ignored.has(path)),
    ])
  }
}

async function changeSince(root: string, base: string, readable: Readable): Promise<Buffer> {
  const trees: [string, string] = [base, await snapshotOf(root)]
  const changed = await gitList(root, ['diff-tree', '-r', '-z', '--name-only', ...trees])
  // Git takes a path for a folder too, and a file may have replaced a folder of hidden files.
  const folders = new Set(changed.flatMap(foldersAbove))
  const paths = await readable(changed.filter((path) => !folders.has(`${path}/`)))
  return diffOf(root, trees, [...paths])
}

async function logOf(root: string, readable: Readable): Promise<string> {
  // In a partial clone, Git would otherwise fetch what it lacks.
  const commits = commitsIn(
    await gitList(root, [...LOG, 'HEAD', '--'], { env: { GIT_NO_LAZY_FETCH: '1' } }),
  )
  const paths = await readable(commits.flatMap(({ files }) => files.map(({ path }) => path)))
  const texts = commits.flatMap(({ heading, message, files }) => {
    const shown = files.filter(({ path }) => paths.has(path))
    if (shown.length === 0) return []
    const words = shown.length < files.length ? WITHHELD : message.trim().slice(0, LONGEST_MESSAGE)
    const lines = shown.slice(0, MOST_FILES_LISTED).map(({ status, path }) => `${status}\t${path}`)
    if (shown.length > lines.length) lines.push(`and ${shown.length - lines.length} more files`)
    return `${heading}\n\n${words.replace(/^(?=.)/gm, '    ')}\n\n${lines.join('\n')}\n`
  })
  return texts.join('\n')
}

/** The fields come in pairs: a heading and a message, then a status and a path for each file. */
function commitsIn(fields: string[]): Commit[] {
  const commits: Commit[] = []
  for (let index = 0; index < fields.length; index += 2) {
    const [first, second] = [(fields[index] ?? '').trim(), fields[index + 1] ?? '']
    if (first.startsWith('commit ')) commits.push({ heading: first, message: second, files: [] })
    else commits.at(-1)?.files.push({ status: first, path: second })
  }
  return commits
}
