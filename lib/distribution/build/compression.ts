/** The package must stay small, so the bundles that load quickly anyway, or seldom, are stored compressed. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { brotliCompressSync, constants } from 'node:zlib'

/**
 * The validators that the quick commands need are left as they are, since loading zlib takes a
 * millisecond or two. Node itself loads that of the journal for the dispatcher.
 */
const COMPRESSED =
  /\/lib\/(?:acp-client|gherkin|mcp|yaml|schema-(?!(?:metadata|glossary|registry|config|checks|protocol-manifest|installed-files|focus-record|guard-session|install-journal)\.).+)\.cjs$/

/** The quick commands start without these, and unpacking one takes less than a millisecond. */
const SELDOM_LOADED = /\/lib\/(?:ajv|entities|jq|sax|yaml|zx)\.cjs$/

/** The name under which a bundle is stored and loaded. */
export function storedName(bundle: string): string {
  return COMPRESSED.test(bundle) || SELDOM_LOADED.test(bundle) ? `${bundle}.br` : bundle
}

export function compressBundles(bundles: string[]): void {
  for (const bundle of bundles.filter((each) => storedName(each) !== each)) {
    writeFileSync(storedName(bundle), compress(readFileSync(bundle)))
    rmSync(bundle)
  }
}

/** The highest quality would take seconds in every build, for a tenth less. */
export function compress(bytes: Buffer): Buffer {
  return brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } })
}
