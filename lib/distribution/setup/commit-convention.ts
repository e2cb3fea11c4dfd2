/** Notices a project that asks for Conventional Commits, whose hook or CI would reject Concorde's usual subjects. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import configShape from '#schemas/config'
import type { Note } from '#schemas/setup'
import { isFile, listIfPresent, replaceFile } from '../../base/files/files.ts'
import { readRecentLog } from '../../base/git/log.ts'
import { hasConventionalType } from '../../base/git/message.ts'
import { findCommit } from '../../base/git/revisions.ts'
import { withValue } from '../../base/json/edit.ts'
import { parseShaped } from '../../base/json/shape.ts'
import { CONFIG } from '../../base/project/file-names.ts'

const LINTER =
  /commitlint|commitizen|conventional-pre-commit|conventional-commit|cog verify|convco|cz check/

/** A file whose path matches, and whose text matches too, shows the convention. */
const SIGNS: [path: RegExp, text: RegExp][] = [
  [/^(?:\.config\/)?(?:\.?commitlintrc(?:\.\w+)?|commitlint\.config\.\w+)$/, /\S/],
  [/^package\.json$/, /"commitlint"\s*:|"@commitlint\/config-conventional"/],
  [/^\.pre-commit-config\.ya?ml$/, LINTER],
  [/^(?:\.|\.config\/)?lefthook\.\w+$/, LINTER],
  [/^\.husky\/commit-msg$/, LINTER],
]

const COMMITS_READ = 30
const FEWEST_COMMITS = 5
const SMALLEST_SHARE = 0.8

/** A convention that is set already stays, also if it is "none". */
export async function configureCommitConvention(root: string): Promise<Note[]> {
  const bytes = readFileSync(join(root, CONFIG))
  const { commits } = parseShaped(bytes, CONFIG, configShape, 'invalid_config').value
  if (commits?.convention) return []
  const sign = findLinterFile(root) ?? ((await hasConventionalHistory(root)) && 'the Git history')
  if (!sign) return []
  replaceFile(join(root, CONFIG), withValue(`${bytes}`, ['commits', 'convention'], 'conventional'))
  return [
    {
      detail: `Concorde's commits will follow Conventional Commits, because ${sign} shows that this project does.`,
      fix: `To turn that off, set commits.convention to "none" in ${CONFIG}`,
    },
  ]
}

function findLinterFile(root: string): string | undefined {
  const paths = ['', '.config/', '.husky/'].flatMap((folder) =>
    listIfPresent(join(root, folder)).map(({ name }) => folder + name),
  )
  return paths.find((path) => {
    const [, text] = SIGNS.find(([pattern]) => pattern.test(path)) ?? []
    return text && isFile(join(root, path)) && text.test(readFileSync(join(root, path), 'utf8'))
  })
}

async function hasConventionalHistory(root: string): Promise<boolean> {
  if (!(await findCommit(root, 'HEAD'))) return false
  const messages = (await readRecentLog(root, COMMITS_READ))
    .map(({ message }) => message)
    .filter((message) => !message.startsWith('concorde: '))
  const conventional = messages.filter(hasConventionalType).length
  return conventional >= FEWEST_COMMITS && conventional >= messages.length * SMALLEST_SHARE
}
