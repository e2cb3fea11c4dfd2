/** Bytecode fits one version of Node, so the package has none, and the installer makes it. */
import { setFlagsFromString } from 'node:v8'
import { compileBundle } from '../cli/bundle.ts'

/** Full bytecode is three times the size of a bundle, so only the commands that scripts call in loops get it. */
const FULLY_COMPILED =
  /\/(?:queries|schema-(?:metadata|glossary|registry|config)|concorde-(?:sandbox|spec-validation|(?:task|issues)-list)|markdown-it|picomatch|guard-front)\.cjs$/

/** Top-level bytecode is small, and still saves V8 one pass over the source. */
const TOP_LEVEL_COMPILED = /\/(?:part-\w+|ajv|execa)\.cjs(?:\.br)?$/

export function isPrecompiled(bundle: string): boolean {
  return FULLY_COMPILED.test(bundle) || TOP_LEVEL_COMPILED.test(bundle)
}

export function compileBytecode(bundle: string): Buffer {
  // V8 compiles a function only when it is first called, and accepts only bytecode saved under the usual flags.
  if (FULLY_COMPILED.test(bundle)) setFlagsFromString('--no-lazy')
  const script = compileBundle(bundle)
  setFlagsFromString('--lazy')
  return script.createCachedData()
}
