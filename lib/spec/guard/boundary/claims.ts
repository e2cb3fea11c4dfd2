/** What a metadata file claims for its Module. An agent that could add to that could widen its own focus. */
import { withoutDotSlash } from '../../../base/files/paths.ts'
import { isObject, jsonOrUndefined } from '../../../base/json/json.ts'
import { BINDING_KEYS } from '../../load/model.ts'

export interface Claim {
  kind: keyof typeof BINDING_KEYS | 'document' | 'glossary'
  path: string
  open?: boolean
}

/** Undefined if the text is no JSON object. It need not be valid metadata, since the next edit could make it so. */
export function readClaims(text: string): Claim[] | undefined {
  const metadata = jsonOrUndefined(text.replace(/^\uFEFF/, ''))
  if (!isObject(metadata)) return undefined
  const block = isObject(metadata.module) ? metadata.module : {}
  const realizations = [metadata.defines].flat().filter(isObject)
  return [
    ...claimsIn(block.owns, 'document'),
    ...claimsIn(block.glossary, 'glossary'),
    ...realizations.flatMap((realization) =>
      Object.entries(BINDING_KEYS).flatMap(([kind, key]) =>
        claimsIn(realization[key], kind as Claim['kind'], realization.open === true),
      ),
    ),
  ]
}

/** What the metadata says on imports, as one text to compare. Undefined if it is no JSON object. */
export function readImportRules(text: string): string | undefined {
  const metadata = jsonOrUndefined(text)
  if (!isObject(metadata)) return undefined
  const { uses, contains, forbids, exposes } = isObject(metadata.module) ? metadata.module : EMPTY
  const keys = ['target', 'only', 'kind', 'except']
  return JSON.stringify([uses ?? [], contains ?? [], forbids ?? [], exposes], keys)
}

const EMPTY: Record<string, unknown> = {}

/** Those of `claims` that `others` lacks. */
export function subtractClaims(claims: Claim[], others: Claim[]): Claim[] {
  const keyOf = ({ kind, path, open }: Claim) => `${kind} ${open === true} ${path}`
  const known = new Set(others.map(keyOf))
  return claims.filter((claim) => !known.has(keyOf(claim)))
}

/** For a text that is not JSON, such as one with a merge conflict. */
export function mentionsClaim(text: string, { path, open }: Claim): boolean {
  const isNamed = [path, `./${path}`].some((each) => text.includes(JSON.stringify(each)))
  return isNamed && (!open || /"open"\s*:\s*true/.test(text))
}

function claimsIn(value: unknown, kind: Claim['kind'], open?: boolean): Claim[] {
  return [value]
    .flat()
    .flatMap((path) =>
      typeof path === 'string' ? { kind, path: withoutDotSlash(path), open } : [],
    )
}
