import { build } from 'esbuild'

const BANNER = `// Generated: Concorde's Spec reader and page writer. Do not edit.
// Includes markdown-it and its dependencies, jsonc-parser and parts of ajv, under their own licences.`

/** A scaffolded site gets a copy of this bundle, so that it builds where Concorde is not installed. */
export async function buildPageWriter(): Promise<void> {
  await build({
    entryPoints: ['lib/spec/docsite/site/write-site.ts'],
    outfile: 'dist/lib/docsite.mjs',
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'esm',
    mainFields: ['module', 'main'],
    banner: { js: BANNER },
    minify: true,
    lineLimit: 200,
    logLevel: 'warning',
  })
}
