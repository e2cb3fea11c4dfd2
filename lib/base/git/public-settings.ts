/** The settings that Git needs to read a repository as the user does, and that cannot hold a login. */
import { gitList } from './call.ts'

const PUBLIC_KEY = new RegExp(
  `^(?:${[
    'core\\.(?:repositoryformatversion|bare|worktree|filemode|symlinks|ignorecase|autocrlf|eol|abbrev|sparsecheckout\\w*)',
    'extensions\\.(?!worktreeconfig)\\w+',
    'remote\\..+\\.(?:url|fetch|promisor|partialclonefilter)',
    'branch\\..+\\.(?:remote|merge)',
    'submodule\\.(?:.+\\.)?(?:url|active)',
    'filter\\.lfs\\.\\w+',
    'user\\.(?:name|email)|init\\.defaultbranch|safe\\.directory|index\\.sparse|protocol\\.file\\.allow',
  ].join('|')})$`,
)

/** What hooks are set with. A hook that lacked its patterns, for one, would let everything pass. */
const HOOK_KEY =
  /^(?:(?:hooks?|secrets|gerrit|gitflow|branch|lefthook)\..+|core\.(?:whitespace|comment\w+|quotepath)|commit\.cleanup)$/
const PRIVATE_NAME = /(?:token|password|secret|key|url|hook)[^.]*$/

/** What stands between `://` and `@`, and a query, which may hold a token too. */
const LOGIN_IN_URL = /(?<=:\/\/)[^/]*@|(?<=:\/\/.*)\?.*/g

interface PublicSettings {
  /** The text of a configuration file for the repository, with its worktree's settings and includes. */
  repository: string
  /** The same for the user's and the system's settings. */
  user: string
}

/** With `gitFolder`, those of another repository than the one at `root`, such as a submodule. */
export async function readPublicSettings(
  root: string,
  gitFolder?: string,
  { isForHook = false } = {},
) {
  const source = gitFolder ? ['--file', `${gitFolder}/config`] : []
  const fields = await gitList(root, ['config', ...source, '--list', '--show-scope', '-z'], {
    answers: gitFolder ? [128] : [],
  })
  const settings: PublicSettings = { repository: '', user: '' }
  for (let index = 0; index + 1 < fields.length; index += 2) {
    const [key = '', value = 'true'] = (fields[index + 1] ?? '').split('\n')
    const isUsers = /^(?:system|global)$/.test(fields[index] ?? '')
    if (PUBLIC_KEY.test(key) || (isForHook && HOOK_KEY.test(key) && !PRIVATE_NAME.test(key)))
      settings[isUsers ? 'user' : 'repository'] += formatSetting(key, value)
  }
  return settings
}

export function withoutLogin(text: string): string {
  return text.replace(LOGIN_IN_URL, '')
}

function formatSetting(key: string, value: string): string {
  const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? []
  const heading = subsection === undefined ? section : `${section} ${quote(subsection)}`
  return `[${heading}]\n\t${name} = ${quote(value)}\n`
}

function quote(text: string): string {
  return `"${withoutLogin(text).replace(/["\\]/g, '\\$&')}"`
}
