/** Git's settings that name a folder or a file. They are kept in the index, since most commands need them. */

import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { rememberUntilChanged } from '../cache/remember.ts'
import { findProgram } from '../process/search-path.ts'
import { findOwnGitFolder, findSharedGitFolder } from '../project/git-folders.ts'
import { findTop } from '../project/subfolder.ts'
import { gitList } from './call.ts'

export interface PathSettings {
  /** `core.hooksPath` as it is written, or empty. */
  hooksPath: string
  /** The file of ignore rules that the user has for all repositories. It may not exist. */
  userIgnoreFile: string
  /** The command lines of filters, merge drivers and diff drivers. */
  commands: string[]
  /** All the files that can change these settings. */
  files: string[]
}

const COMMAND = '(filter|merge|diff)\\..+\\.(clean|smudge|process|driver|textconv|command)'
const WANTED = `^(core\\.(hookspath|excludesfile)|include(if\\..*)?\\.path|${COMMAND})$`

/** These choose the Git that runs, the files that it reads, and further settings. */
const DECIDING_VARIABLES = /^(?:GIT_CONFIG|HOME$|PATH$|XDG_CONFIG_HOME$)/

export function readPathSettings(root: string): Promise<PathSettings> {
  return rememberUntilChanged(root, 'git-settings', describeGitVariables(), () => askGit(root))
}

export function describeGitVariables(): string {
  const names = Object.keys(process.env).filter((name) => DECIDING_VARIABLES.test(name))
  return JSON.stringify(names.sort().map((name) => [name, process.env[name]]))
}

async function askGit(root: string) {
  const args = ['config', '-z', '--show-origin', '--type=path', '--get-regexp', WANTED]
  const fields = await gitList(root, args, { answers: [1] })
  const files = listUsualFiles(root)
  const top = findTop(root)
  const settings = new Map<string, string>()
  for (let at = 0; at < fields.length; at += 2) {
    const origin = resolve(top, (fields[at] as string).replace(/^file:/, ''))
    const [, name = '', path = ''] = /^(.*)\n([\s\S]*)$/.exec(fields[at + 1] as string) ?? []
    settings.set(name, path)
    files.push(origin)
    if (name.startsWith('include')) files.push(resolve(dirname(origin), path))
    if (name.startsWith('includeif.onbranch:')) files.push(join(findOwnGitFolder(root), 'HEAD'))
  }
  const hooksPath = settings.get('core.hookspath') ?? ''
  const userIgnoreFile = resolve(top, settings.get('core.excludesfile') || inUserFolder('ignore'))
  const commands = [...settings].flatMap(([name, line]) =>
    RegExp(`^${COMMAND}$`).test(name) ? line : [],
  )
  return { value: { hooksPath, userIgnoreFile, commands, files }, files }
}

/** The files that git-config(1) names, whether or not they exist yet. */
function listUsualFiles(root: string): string[] {
  const { GIT_CONFIG_GLOBAL: user, GIT_CONFIG_SYSTEM: system } = process.env
  const own = findOwnGitFolder(root)
  return [
    ...[user, system].flatMap((file) => (file ? resolve(root, file) : [])),
    '/etc/gitconfig',
    resolve(findProgram('git') ?? '/', '../../etc/gitconfig'),
    join(homedir(), '.gitconfig'),
    inUserFolder('config'),
    join(findSharedGitFolder(own), 'config'),
    join(own, 'config.worktree'),
  ]
}

function inUserFolder(name: string): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', name)
}
