import { readdirSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { installedFile } from '../../base/installation/installation.ts'
import type { Declaration } from '../../cli/declaration.ts'

export const SCHEMAS = 'schemas/'

export interface Schema {
  description?: string
  definitions?: Record<string, Schema>
  [keyword: string]: unknown
}

export function listSchemaNames(): string[] {
  return readdirSync(installedFile(SCHEMAS))
    .map((file) => basename(file, '.json'))
    .sort()
}

export function readSchema(name: string): Schema {
  return JSON.parse(readFileSync(installedFile(SCHEMAS, `${name}.json`), 'utf8'))
}

/** All that a command may print: its result, in the envelope of a Spec tool, or a refusal. */
export function buildOutputSchema({ name, part, result }: Declaration): Schema {
  const own = { $ref: `${result}.json` }
  const frame = {
    $schema: readSchema(result).$schema,
    description: `What \`concorde ${name}\` prints.`,
  }
  if (part !== 'spec') return { ...frame, anyOf: [own, { $ref: 'refusal.json' }] }
  const narrowed = { type: 'object', properties: { result: { anyOf: [own, { type: 'null' }] } } }
  return { ...frame, allOf: [{ $ref: 'envelope.json' }, narrowed] }
}

/** Copies each file that `schema` refers to, directly or not, into its definitions. */
export function inlineReferences(schema: Schema, ownFile = ''): Schema {
  const files = new Set<string>()
  const rewriteReferences = (content: Schema, file: string): Schema =>
    JSON.parse(JSON.stringify(content), (key, value) => {
      // A contract's schema has a property of that name, which is no reference.
      if (key !== '$ref' || typeof value !== 'string') return value
      const [named, pointer = ''] = value.split('#')
      const target = named || file
      if (target === ownFile) return `#${pointer}`
      files.add(target)
      return `#/definitions/${target}${pointer}`
    })

  const whole = rewriteReferences(schema, ownFile)
  // The loop also visits the files that it adds.
  for (const file of files) {
    const { $schema: _onlyAtTheTop, ...content } = readSchema(basename(file, '.json'))
    whole.definitions = { ...whole.definitions, [file]: rewriteReferences(content, file) }
  }
  return whole
}
