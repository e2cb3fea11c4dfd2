/** Drops a leading `./` from each path as it is loaded, so that all later code sees one spelling. */
import type { Glossary } from '#schemas/glossary'
import type { Metadata } from '#schemas/metadata'
import type { Registry } from '#schemas/registry'
import { withoutDotSlash } from '../../base/files/paths.ts'

export function simplifyMetadataPaths({ module, defines = [] }: Metadata): void {
  for (const realization of defines) simplify(realization, 'entries', 'patterns', 'trees')
  if (!module) return
  simplify(module, 'owns', 'glossary', 'exposes')
  for (const inclusion of module.includes) simplify(inclusion, 'target')
  for (const relation of [...module.contains, ...module.uses, ...module.participates]) {
    simplify(relation, 'meaning')
  }
}

export function simplifyRegistryPaths({ modules }: Registry): void {
  for (const record of modules) simplify(record, 'entry', 'owns', 'glossary')
}

export function simplifyGlossaryPaths({ concepts }: Glossary): void {
  for (const concept of concepts) simplify(concept, 'explanation')
}

function simplify<Key extends string>(
  record: Partial<Record<Key, string | string[]>>,
  ...keys: Key[]
): void {
  for (const key of keys) {
    const value = record[key]
    if (typeof value === 'string') record[key] = withoutDotSlash(value)
    else if (value) record[key] = value.map(withoutDotSlash)
  }
}
