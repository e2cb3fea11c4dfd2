export type Environment = Record<string, string>

/** Those of the named variables that are set in our own environment. */
export function inherited(names: readonly string[]): Environment {
  return Object.fromEntries(
    names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
  )
}
