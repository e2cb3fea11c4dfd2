/**
 * A value of which the process has only one. Each part's bundle has its own copy of a module and its
 * variables, and the parts call each other in one process.
 */
export function shareInProcess<Value>(name: string, create: () => Value): Value {
  const key = Symbol.for(`concorde.${name}`)
  const values = globalThis as Record<symbol, Value>
  values[key] ??= create()
  return values[key]
}
