import { existsSync } from 'node:fs'
import { posix } from 'node:path'
import { sortedByBytes } from '../../base/files/paths.ts'
import { summarizeStatus } from '../../base/git/status.ts'
import {
  bundlePath,
  COMMAND_TABLE,
  type CommandTable,
  DISPATCHER,
  FLOCK_ADDONS,
  JQ_WASM,
  PYTHON_STARTUP,
  REAPERS,
} from '../../base/installation/installation.ts'
import { PARTS, type Part } from '../../base/parts.ts'
import type { Declaration } from '../../cli/declaration.ts'
import type { Outputs } from './bundler.ts'
import { codeOf } from './executables.ts'
import { NOTICES } from './notices.ts'

export async function commandTableOf(
  version: string,
  declarations: Declaration[],
  outputs: Outputs,
): Promise<CommandTable> {
  const loadedBy = (file: string): string[] =>
    (outputs[file]?.imports ?? [])
      .filter(({ path }) => path.startsWith('../'))
      .map(({ path }) => posix.join(posix.dirname(file), path))
      .flatMap((loaded) => [loaded, ...loadedBy(loaded)])
  const addons = ['arm64', 'x64'].map((processor) => `${FLOCK_ADDONS}${processor}.node`)
  const reapers = ['arm64', 'x64'].map((processor) => REAPERS + processor)
  const filesOf = (part: Part) => {
    const members = declarations.filter((declaration) => declaration.part === part)
    const code = members.map(codeOf)
    return sortedByBytes(
      new Set([
        ...(part === 'distribution'
          ? [DISPATCHER, COMMAND_TABLE, NOTICES, JQ_WASM, ...addons]
          : []),
        ...(part === 'kernel' ? [...reapers, PYTHON_STARTUP] : []),
        ...members.flatMap(({ name, assets = [], programs = [] }) => [
          bundlePath(name),
          ...assets,
          ...programs.flatMap(({ bundle }) => [bundle, ...loadedBy(bundle)]),
        ]),
        ...code,
        ...code.flatMap(loadedBy),
      ]),
    )
  }
  return {
    version,
    commit: await builtCommit(),
    commands: declarations.map(({ name, part, summary }) => ({ name, part, summary })),
    files: Object.fromEntries(PARTS.map((part) => [part, filesOf(part)])) as CommandTable['files'],
  }
}

async function builtCommit(): Promise<string | null> {
  if (!existsSync('.git')) return null
  const { commit = null, isClean } = await summarizeStatus('.')
  return isClean ? commit : null
}
