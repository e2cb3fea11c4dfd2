import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename } from 'node:path'
import { Ajv } from 'ajv'
import standaloneCode from 'ajv/dist/standalone/index.js'
import { compile } from 'json-schema-to-typescript'

/** Turns each file in schemas/ into `#schemas/NAME`: its types, and its validator as the default. */
export async function compileSchemas(): Promise<void> {
  const files = readdirSync('schemas')
  const read = (file: string) => JSON.parse(readFileSync(`schemas/${file}`, 'utf8'))
  const ajv = new Ajv({
    schemas: Object.fromEntries(files.map((file) => [file, read(file)])),
    allErrors: true,
    verbose: true,
    allowUnionTypes: true,
    // A loop over the required keys is much less code than one test for each.
    loopRequired: 1,
    inlineRefs: false,
    code: { source: true, esm: true },
  })
  mkdirSync('dist/schemas', { recursive: true })
  for (const file of files) {
    const target = `dist/schemas/${basename(file, '.json')}`
    const { title } = read(file)
    const types = await compile(read(file), title, {
      cwd: 'schemas',
      bannerComment: "import type { Shape } from '../../lib/base/json/shape.ts'",
      ignoreMinAndMaxItems: true,
      unreachableDefinitions: true,
      format: false,
    })
    writeFileSync(`${target}.js`, withoutSchemaPaths(standaloneCode(ajv, ajv.getSchema(file))))
    writeFileSync(
      `${target}.d.ts`,
      `${types}\ndeclare const shape: Shape<${title}>\nexport default shape\n`,
    )
  }
  // Compiling this at each start of a worker would take longer than compiling the schema that it checks.
  const meta = ajv.getSchema('http://json-schema.org/draft-07/schema')
  writeFileSync('dist/schemas/draft-07.js', withoutSchemaPaths(standaloneCode(ajv, meta)))
  const types = "declare const shape: import('ajv').ValidateFunction\nexport default shape\n"
  writeFileSync('dist/schemas/draft-07.d.ts', types)
}

/** No message of ours names the place in the schema, and these texts are a seventh of each validator. */
function withoutSchemaPaths(code: string): string {
  return code.replace(/,schemaPath: ?"(?:[^"\\]|\\.)*"/g, '')
}
