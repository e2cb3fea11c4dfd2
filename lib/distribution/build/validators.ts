/**
 * The compiled schemas are the largest code that parts have in common. So each is a file of its own,
 * which a part's bundle loads when it first checks a value.
 */
import type { Plugin } from 'esbuild'
import { bundle, type Outputs } from './bundler.ts'
import { storedName } from './compression.ts'

const VALIDATOR_FILE = /^\.\.\/lib\/schema-(.+)\.cjs(?:\.br)?$/

/** Replaces each `#schemas/NAME` that `filter` matches with a function that calls the validator in its own file. */
export function sharedValidators(filter = /^#schemas\//): Plugin {
  return {
    name: 'shared-validators',
    setup({ onResolve, onLoad }) {
      onResolve({ filter }, ({ path }) => ({ path, namespace: 'validator' }))
      onResolve({ filter: VALIDATOR_FILE }, ({ path }) => ({ path, external: true }))
      onLoad({ filter: /./, namespace: 'validator' }, ({ path }) => ({
        contents: `
          let validate
          export default function shape(value) {
            validate ??= require('${storedName(`../lib/schema-${path.slice('#schemas/'.length)}.cjs`)}').default
            const isValid = validate(value)
            shape.errors = validate.errors
            return isValid
          }`,
      }))
    },
  }
}

/** Builds the validators that the given bundles load. */
export function buildValidators(bundles: Outputs): Promise<Outputs> {
  const names = Object.values(bundles)
    .flatMap(({ imports }) => imports)
    .flatMap(({ path }) => VALIDATOR_FILE.exec(path)?.[1] ?? [])
  const entries = names.map((name) => [`schema-${name}`, `dist/schemas/${name}.js`])
  return bundle({ entryPoints: Object.fromEntries(entries), outdir: 'dist/lib' })
}
