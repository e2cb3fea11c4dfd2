/** Bytecode fits one version of Node, so the package has none, and the installer makes it. */
import { setFlagsFromString } from 'node:v8'
import { compileBundle } from '../cli/bundle.ts'

/** The bytecode of all its functions is three times a bundle, so only what runs in loops gets it. */
const WHOLE =
  /\/(?:concorde-(?:grant|sandbox|spec-validation|(?:task|issues)-list)|markdown-it)\.cjs$/

/** These get that of their top level, which is small and still spares V8 a pass over the source. */
const TOP_LEVEL = /\/(?:part-\w+|ajv|mcp|execa)\.cjs$/

export function isPrecompiled(bundle: string): boolean {
  return WHOLE.test(bundle) || TOP_LEVEL.test(bundle)
}

export function bytecodeOf(bundle: string): Buffer {
  // V8 compiles a function only when it is first called, and accepts only bytecode saved under the usual flags.
  if (WHOLE.test(bundle)) setFlagsFromString('--no-lazy')
  const script = compileBundle(bundle)
  setFlagsFromString('--lazy')
  return script.createCachedData()
}
