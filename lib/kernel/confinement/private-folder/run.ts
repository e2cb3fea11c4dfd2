import { mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, isAbsolute } from 'node:path'
import { installedFile, PYTHON_STARTUP } from '../../../base/installation/installation.ts'
import type { Environment } from '../../../base/process/environment.ts'
import type { Launch, ProgramEnd } from '../../sandbox/launch.ts'
import { readOnly, withPaths } from '../../sandbox/mounts.ts'
import { runProcessTree } from '../../sandbox/process-tree.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { PrivateFolder } from './private-folder.ts'

const PYTHON_FOLDER = '/run/concorde/python'

/** Runs a program among the sandbox's files, below its prefix. `wrap` gives the words to put before it. */
export async function runInPrivateFolder(
  sandbox: Sandbox,
  launch: Launch,
  wrap: (folder: PrivateFolder) => string[] = () => [],
): Promise<ProgramEnd> {
  const { paths } = sandbox
  const startup = withPaths(
    readOnly(installedFile(PYTHON_STARTUP), `${PYTHON_FOLDER}/sitecustomize.py`),
  )
  using folder = new PrivateFolder({ ...sandbox, mounts: [...sandbox.mounts, startup] })
  await folder.layOut(launch.stop)
  if (launch.stop.aborted) return { cause: 'stopped' }
  const env: Environment = {}
  for (const [name, value] of Object.entries(sandbox.env)) {
    const isOnePath = isAbsolute(value) && !value.includes(delimiter)
    env[name] = isOnePath ? folder.locate(value) : paths.toInside(value)
  }
  env.PYTHONPATH = [paths.inside(PYTHON_FOLDER), env.PYTHONPATH ?? []].flat().join(delimiter)
  writeFileSync(
    paths.inside(`${PYTHON_FOLDER}/paths.json`),
    JSON.stringify([paths.prefix, paths.checkouts]),
  )
  const argv = [...wrap(folder), ...launch.argv.map((word) => paths.toInside(word))]
  // An earlier program of the round may have deleted it.
  const cwd = paths.inside(sandbox.cwd)
  mkdirSync(cwd, { recursive: true })
  return await runProcessTree({ ...launch, argv }, { cwd, env })
}
