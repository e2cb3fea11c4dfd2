/** Writes `#commands`: the types of every command's flags and result, for `callCommand`. */
import { readFileSync, writeFileSync } from 'node:fs'
import type { Declaration, Parameter } from '../../cli/declaration.ts'

const HEADER = `import type { Envelope } from '#schemas/envelope'
type Enveloped<Result> = Result extends unknown ? Omit<Envelope, 'result'> & { result: Result } : never`

export function writeCommandTypes(declarations: Declaration[]): void {
  const members = declarations.map((declaration) => {
    const { name, parameters, resultWith = {} } = declaration
    const flags = Object.entries(parameters).map(
      ([flag, parameter]) => `'${flag}'${parameter.required ? '' : '?'}: ${valueType(parameter)}`,
    )
    const variants = Object.entries(resultWith).map(([flag, title]) => {
      if (!(flag in parameters)) throw new Error(`concorde ${name} has no switch "${flag}"`)
      return `'${flag}': ${resultType(declaration, title)}`
    })
    return `  '${name}': {
    flags: { ${flags.join('; ')} }
    result: ${resultType(declaration)}
    resultWith: { ${variants.join('; ')} }
  }`
  })
  writeFileSync(
    'dist/commands.d.ts',
    `${HEADER}\nexport interface Commands {\n${members.join('\n')}\n}\n`,
  )
}

function valueType({ type, choices }: Parameter): string {
  const word = choices?.map((choice) => JSON.stringify(choice)).join(' | ') ?? 'string'
  const list = `readonly (${word})[]`
  const pairs = 'readonly (readonly [string, string])[]'
  return { switch: 'boolean', number: 'number', string: word, list, ids: list, pairs }[type]
}

function resultType({ result, part }: Declaration, title?: string): string {
  const name = title ?? JSON.parse(readFileSync(`schemas/${result}.json`, 'utf8')).title
  const type = `import('#schemas/${result}').${name}`
  return part === 'spec' ? `Enveloped<${type}>` : type
}
