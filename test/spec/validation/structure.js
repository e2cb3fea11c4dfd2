/** A project with every kind of declaration and no finding, and short ways to edit it. */

import { projectWith } from '../../support/project.js'
import { GLOSSARY } from '../../support/specs.js'

export const REGISTRY = '.concorde/specs.json'
export const [ROOT, A, B, C] = ['root', 'a', 'b', 'c'].map((key) => `specs/${key}/module.md.json`)
export const A_TEXT = 'specs/a/module.md'
export const PROMISES = 'specs/b/promises.md'

export const requirement = (id, title = 'It holds') => `## ${id} — ${title}\n\nIt SHALL hold.\n`

const CONTRACT = { id: 'contract.b.sum', version: 2, schema: {}, semantics: 'A sum.', example: 1 }

export const side = (role, peer, meaning) => {
  return { contract: CONTRACT.id, version: 2, role, peer, meaning }
}

export function soundProject(t, options) {
  const fence = `\`\`\`concorde-contract\n${JSON.stringify(CONTRACT)}\n\`\`\`\n`
  return projectWith(t, {
    parts: ['spec'],
    modules: {
      root: { contains: ['a', 'b', 'c'], binds: ['.gitignore'] },
      a: {
        binds: ['src/a/'],
        uses: [{ target: 'b', relies_on: ['contract.b.sum', 'concept.y'] }],
        participates: [side('required', 'module.b', '#uses-b')],
        relations: [relates('realization.a.code', 'realization.b.code')],
      },
      b: {
        binds: ['src/b/'],
        participates: [side('provided', 'module.a', '#realization.b.code')],
        documents: { promises: `${requirement('req.b.holds')}\n## The sum\n\n${fence}` },
      },
      c: { includes: [inclusion('external', 'vendor/')], documents: { notes: 'None yet.\n' } },
    },
    concepts: { w: 'root', x: 'root', y: 'b' },
    files: { 'src/a/a.js': '', 'src/b/b.js': '', 'vendor/api.txt': '' },
    ...options,
  })
}

export function relates(source, target, verb = 'calls') {
  return { type: 'relates', source, verb, target }
}

export function inclusion(kind, target, reason = 'It is needed.') {
  return { kind, target, reason }
}

export const edit = (path, change) => (project) => project.editJson(path, change)
export const write = (files) => (project) => project.write(files)
export const track = (files) => (project) => project.write(files).git('add', '--all')
export const append = (path, text) => (project) =>
  project.write({ [path]: `${project.read(path)}\n${text}\n` })

export function all(...edits) {
  return (project) => {
    for (const each of edits) each(project)
  }
}

/** Assigns `fields` to the object at the dotted `field` of a JSON file. */
export const set = (path, field, fields) =>
  edit(path, (value) => Object.assign(valueAt(value, field), fields))

export const push = (path, field, ...items) =>
  edit(path, (value) => valueAt(value, field).push(...items))

export const concept = (key, fields) => set(GLOSSARY, `concepts.${'wxy'.indexOf(key)}`, fields)

function valueAt(value, field) {
  return field === '' ? value : field.split('.').reduce((inner, key) => inner[key], value)
}
