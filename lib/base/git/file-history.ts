/** Reads which files recent commits changed, with their renames. */
import { git, gitList } from './call.ts'
import { LOG } from './log.ts'

export interface FileChange {
  /** Git's letter, such as A for an added file, or R for a renamed one. */
  status: string
  path: string
  /** The old path of a renamed file. */
  from?: string
  /** False for a file that was only renamed, or only got another mode. */
  isEdited: boolean
}

export interface ChangingCommit {
  commit: string
  /** The first commit has no parent, and neither has the oldest one of a shallow clone. */
  hasParent: boolean
  files: FileChange[]
}

/** The last `most` commits of `head` that are not merges, each before its parents. */
export async function readFileHistory(root: string, head: string, most: number) {
  // A partial clone lacks the content that would show a rename with edits, and would download it.
  const similarity = (await isPartialClone(root)) ? '-M100%' : '-M'
  const changes = ['--raw', '--no-abbrev', similarity, '--relative', '--no-ext-diff', '-O/dev/null']
  const selection = ['--no-merges', '--date-order', '--no-follow', `--max-count=${most}`]
  const args = [...LOG, ...changes, ...selection, '--format=commit %H %P', head, '--']
  const fields = (await gitList(root, args, { settings: ['log.showRoot=false'] })).values()
  const commits: ChangingCommit[] = []
  for (const field of fields) {
    const words = field.trim().split(' ')
    if (words[0] === 'commit') {
      commits.push({ commit: words[1] ?? '', hasParent: words.length > 2, files: [] })
      continue
    }
    const [, , before, after, [status = ''] = ''] = words
    const from = status === 'R' ? fields.next().value : undefined
    const path = fields.next().value ?? ''
    commits.at(-1)?.files.push({ status, path, from, isEdited: before !== after })
  }
  return commits
}

async function isPartialClone(root: string): Promise<boolean> {
  const keys = String.raw`^(remote\..*\.promisor|extensions\.partialclone)$`
  return (await git(root, ['config', '--get-regexp', keys], { answers: [1] })) !== ''
}
