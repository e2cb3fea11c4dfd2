/** Reads the secrets that a worktree and the environment hold. A file that is damaged holds none. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { listIfPresent } from '../files/files.ts'
import { readStoredFile, unlessDamaged } from '../files/stored.ts'
import { listIgnoredEntriesAndBlock } from '../git/list-files.ts'
import { isObject, jsonOrUndefined } from '../json/json.ts'
import { type Environment, inherited, withHome } from '../process/environment.ts'
import { modelMapFile } from '../programs/model-map.ts'
import { CHECKS_FOLDER } from '../project/checks-files.ts'
import { parseEnvFile } from './env-file.ts'
import { isEnvFile } from './secret-paths.ts'
import type { Secret } from './secrets.ts'
import { type Origin, selectSecrets } from './values.ts'

export function findSecretsIn(variables: Environment, origin: Origin): Secret[] {
  return selectSecrets(Object.entries(variables), origin).map(([name, value]) => ({ name, value }))
}

/** What runs outside the sandbox gets the whole environment, and agents a part of it. */
export function readEnvironmentSecrets(): Secret[] {
  const models = unlessDamaged(() => readJson(modelMapFile()).models)
  const commands = listObjects(models).flatMap(listObjects)
  return [
    ...findSecretsIn(process.env as Environment, 'ambient'),
    ...commands.flatMap(({ env }) => findPassedSecrets(env)),
  ]
}

export function readWorktreeSecrets(root: string, ignored?: Iterable<string>): Secret[] {
  return [...readEnvFiles(root, listIgnoredFiles(root, ignored)), ...readCheckSecrets(root)]
}

function readEnvFiles(root: string, paths: string[]): Secret[] {
  return paths.filter(isEnvFile).flatMap((path) => {
    const bytes = unlessDamaged(() => readStoredFile(withHome(path), 'unreadable_file', root))
    return selectSecrets(bytes ? parseEnvFile(bytes) : [], 'setting').map(([name, value]) => ({
      name: `${name} in ${path}`,
      value,
    }))
  })
}

/** Of an ignored folder, only the top level. Deeper down are other people's packages. */
function listIgnoredFiles(root: string, ignored?: Iterable<string>): string[] {
  // A repository that Git cannot read must still be able to record that error.
  const entries = ignored ?? unlessDamaged(() => listIgnoredEntriesAndBlock(root)) ?? ['']
  const listFolder = (folder: string) =>
    folder && existsSync(join(root, folder, '.git'))
      ? []
      : listNames(join(root, folder)).map((name) => folder + name)
  return [...entries].flatMap((path) =>
    path === '' || path.endsWith('/') ? listFolder(path) : path,
  )
}

function readCheckSecrets(root: string): Secret[] {
  const folder = join(root, CHECKS_FOLDER)
  const checks = listNames(folder).flatMap((name) =>
    listObjects(unlessDamaged(() => readJson(join(folder, name)).checks)),
  )
  return checks.flatMap((check) => readGivenSecrets(root, check))
}

/** The secrets among what a check, a Git hook or a `--check` command is given. */
export function readGivenSecrets(
  root: string,
  { env, pass_env, read }: Record<string, unknown>,
): Secret[] {
  const written = Object.entries(isObject(env) ? env : {}).map(([name, value]) => [
    name,
    String(value),
  ])
  return [
    ...findPassedSecrets(pass_env),
    ...readEnvFiles(root, listStrings(read)),
    ...findSecretsIn(Object.fromEntries(written), 'ambient').map((secret) => ({
      ...secret,
      mayBeCommitted: true,
    })),
  ]
}

function findPassedSecrets(names: unknown): Secret[] {
  return findSecretsIn(inherited(listStrings(names)), 'passed')
}

function listStrings(list: unknown): string[] {
  return Array.isArray(list) ? list.map(String) : []
}

function listNames(folder: string): string[] {
  return unlessDamaged(() => listIfPresent(folder))?.map(({ name }) => name) ?? []
}

/** Without the schema, so that a mistake elsewhere in the file does not uncover its secrets. */
function readJson(file: string): Record<string, unknown> {
  const value = jsonOrUndefined(new TextDecoder().decode(readStoredFile(file, 'unreadable_file')))
  return isObject(value) ? value : {}
}

function listObjects(collection: unknown): Record<string, unknown>[] {
  return Object.values(collection ?? {}).filter(isObject)
}
