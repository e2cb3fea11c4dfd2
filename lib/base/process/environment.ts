import { homedir } from 'node:os'

export type Environment = Record<string, string>

/** Those of the named variables that are set in our own environment. */
export function inherited(names: readonly string[]): Environment {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  )
}

/** Expands a leading `~`, as a shell would have. */
export function withHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir())
}
