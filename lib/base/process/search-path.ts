import { accessSync, constants, realpathSync, statSync } from 'node:fs'
import { delimiter, isAbsolute, join, resolve } from 'node:path'

/** The absolute folders on PATH. A relative one would let a project choose our programs. */
export function searchPath(): string[] {
  return (process.env.PATH ?? '/usr/bin:/bin').split(delimiter).filter(isAbsolute)
}

/** The absolute path of the program that a shell would run for `name`. */
export function findProgram(name: string): string | undefined {
  const candidates = name.includes('/') ? [resolve(name)] : searchPath().map((at) => join(at, name))
  return candidates.find(isExecutable)
}

/** The Node that runs Concorde. Without /proc, Node knows only the name by which it was started. */
export function findNode(): string {
  const { execPath } = process
  const found = isAbsolute(execPath) ? undefined : findProgram(execPath)
  return found ? realpathSync(found) : execPath
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return statSync(file).isFile()
  } catch {
    return false
  }
}
