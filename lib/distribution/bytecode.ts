import { setFlagsFromString } from 'node:v8'
import { compileBundle } from '../cli/bundle.ts'

/**
 * Bytecode is three times its source, so only the bundles that run in every loop get it. It fits one
 * version of Node, so the package has none, and the installer makes it.
 */
export const PRECOMPILED = [
  'dist/bin/concorde-grant.cjs',
  'dist/bin/concorde-sandbox.cjs',
  'dist/bin/concorde-spec-validation.cjs',
  'dist/lib/markdown-it.cjs',
]

export function bytecodeOf(bundle: string): Buffer {
  // V8 compiles a function only when it is first called, and accepts only bytecode saved under the usual flags.
  setFlagsFromString('--no-lazy')
  const script = compileBundle(bundle)
  setFlagsFromString('--lazy')
  return script.createCachedData()
}
