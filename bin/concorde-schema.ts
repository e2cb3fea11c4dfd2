import { basename, dirname } from 'node:path'
import { Refusal, usageError } from '../lib/base/errors/refusal.ts'
import { didYouMean } from '../lib/base/errors/suggest.ts'
import { commandTable } from '../lib/base/installation/installation.ts'
import { findProject } from '../lib/base/project/project.ts'
import { command } from '../lib/cli/command.ts'
import type { Declaration } from '../lib/cli/declaration.ts'
import { loadCommand, missingPart } from '../lib/cli/load.ts'
import { FORMAT_PARAMETER } from '../lib/cli/text/layout.ts'
import { columns } from '../lib/cli/usage.ts'
import {
  buildOutputSchema,
  inlineReferences,
  listSchemaNames,
  readSchema,
  SCHEMAS,
} from '../lib/distribution/reference/schemas.ts'

export default command({
  name: 'schema',
  part: 'distribution',
  summary: "Print the JSON Schema of a file or of a command's result",
  parameters: {
    name: {
      type: 'list',
      position: 'argument',
      completes: 'schemas',
      help: 'The name of a schema, a file or a command. Without it, list the schemas.',
    },
    output: {
      type: 'switch',
      help: 'Describe everything that the command NAME can print, including its envelope and errors.',
    },
    format: { ...FORMAT_PARAMETER, help: 'How to print the list.' },
  },
  result: 'schema-reply',
  assets: [SCHEMAS],

  async run({ name: words, output, format }, { folder }) {
    const typed = words.join(' ').replace(/\.json$/, '')
    const names = listSchemaNames()
    if (output) {
      if (!typed) throw usageError('--output needs a command', 'Write: --output task list')
      return { output: inlineReferences(buildOutputSchema(requireDeclaration(typed, folder, []))) }
    }
    if (typed) {
      const own = names.includes(typed) ? typed : findSchemaOfFile(words.join(' '), names)
      const name = own ?? requireDeclaration(typed, folder, names).result
      return { output: inlineReferences(readSchema(name), `${name}.json`) }
    }
    const schemas = names.map((name) => ({ name, description: readSchema(name).description ?? '' }))
    const text = `${columns(schemas.map(({ name, description }) => [name, description]))}\n`
    return { output: { schemas }, text: format === 'text' ? text : undefined }
  },
})

/** The description of a file's schema starts with its path, where `<...>` stands for any name. */
function findSchemaOfFile(path: string, names: string[]): string | undefined {
  if (!path.endsWith('.json')) return undefined
  return names.find((name) => {
    const [described = ''] = (readSchema(name).description ?? '').split(':')
    if (described.includes('<')) return dirname(path).endsWith(dirname(described))
    return basename(described) === basename(path)
  })
}

function requireDeclaration(typed: string, folder: string, otherNames: string[]): Declaration {
  const commands = commandTable().commands.map(({ name }) => name)
  if (!commands.includes(typed)) {
    throw new Refusal({
      code: 'unknown_schema',
      detail: `no ${otherNames.length > 0 ? 'schema or ' : ''}command has the name "${typed}"`,
      remedy: `${didYouMean(typed, [...otherNames, ...commands])}List the schemas with: concorde schema --format text`,
    })
  }
  const missing = missingPart(findProject(folder)?.root, typed)
  if (missing) throw missing
  return loadCommand(typed).declaration
}
