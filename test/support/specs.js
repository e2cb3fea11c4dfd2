import { createHash } from 'node:crypto'

export const GLOSSARY = 'specs/glossary.json'

/**
 * The files of a project's Specs, from a short description. The key `a` of `modules` is `module.a`,
 * with its entry in specs/a/module.md. Each Module may give:
 *
 * - `binds`, `patterns`, `trees`: the entries, patterns and trees of its main realization;
 * - `open`: `{ entries, patterns, trees }` of a second realization, which is open;
 * - `contains`, `uses`: keys of other Modules, or `{ target: key, relies_on }`;
 * - `includes`, `participates`, `relations`: as the metadata writes them;
 * - `text`: more Markdown for the entry; `documents`: implementation documents, Markdown by name.
 *
 * `concepts` maps `x` to the owner's key, or to `{ owner, …other fields }`, for `concept.x`.
 * The first Module declares the glossary.
 */
export function specFiles({ modules, concepts, manifest }) {
  const glossary = Object.entries(concepts ?? {}).map(conceptOf)
  const files = {}
  const records = Object.entries(modules).map(([key, module], index) => {
    const block = blockOf(key, module, concepts && index === 0)
    Object.assign(files, documentsOf(key, module, block, glossary))
    return { id: `module.${key}`, entry: block.owns[0], ...block }
  })
  const protocol = {
    version: JSON.parse(manifest).version,
    digest: `sha256:${createHash('sha256').update(manifest).digest('hex')}`,
  }
  glossary.sort((left, right) => (left.id < right.id ? -1 : 1))
  return {
    '.concorde/config.json': { profile_version: 19, protocol },
    '.concorde/specs.json': { schema_version: 3, modules: records },
    ...(concepts && { [GLOSSARY]: { schema_version: 1, concepts: glossary } }),
    ...files,
  }
}

function conceptOf([key, given]) {
  const { owner, ...fields } = typeof given === 'string' ? { owner: given } : given
  return {
    id: `concept.${key}`,
    title: `Term ${key}`,
    owner: `module.${owner}`,
    definition: 'A thing that the tests need.',
    explanation: `specs/${owner}/module.md#concept.${key}`,
    ...fields,
  }
}

function blockOf(key, module, declaresGlossary) {
  const dependencies = (relation) =>
    (module[relation] ?? []).map((given) => {
      const { target, ...rest } = typeof given === 'string' ? { target: given } : given
      return { target: `module.${target}`, meaning: `#${relation}-${target}`, ...rest }
    })
  return {
    title: `Module ${key}`,
    owns: ['module', ...Object.keys(module.documents ?? {})].map(
      (name) => `specs/${key}/${name}.md`,
    ),
    contains: dependencies('contains'),
    uses: dependencies('uses'),
    includes: module.includes ?? [],
    participates: module.participates ?? [],
    ...(declaresGlossary && { glossary: GLOSSARY }),
  }
}

function documentsOf(
  key,
  { binds = [], patterns, trees, open, text = '', documents = {}, relations = [] },
  block,
  glossary,
) {
  const owner = `module.${key}`
  const realization = (title, fields) => {
    const id = `realization.${key}.${title.toLowerCase()}`
    return { id, type: 'realization', title, meaning: `#${id}`, ...fields }
  }
  const hasCode = binds.length > 0 || patterns || trees
  const defines = [
    ...(hasCode ? [realization('Code', { entries: binds, patterns, trees })] : []),
    ...(open ? [realization('Open', { ...open, open: true })] : []),
  ]
  const anchors = [
    ...[...defines, ...block.contains, ...block.uses].map(({ meaning }) => meaning.slice(1)),
    ...glossary.filter((concept) => concept.owner === owner).map((concept) => concept.id),
  ]
  const paragraphs = anchors.map((anchor) => `<a id="${anchor}"></a>This explains it.`)
  const pair = (name, role, reading, fields) => ({
    [`specs/${key}/${name}.md`]: reading,
    [`specs/${key}/${name}.md.json`]: {
      schema_version: 3,
      document: { id: `document.${key}.${name}`, owner, role },
      ...fields,
    },
  })
  const entry = [`# ${block.title}`, 'It does one job.', ...paragraphs, text].join('\n\n')
  return Object.assign(
    pair('module', 'module', `${entry.trimEnd()}\n`, { module: block, defines, relations }),
    ...Object.entries(documents).map(([name, reading]) =>
      pair(name, 'implementation', reading, { defines: [], relations: [] }),
    ),
  )
}

/** A reading that defines `scenario.NAME` for each name. The first is at line 3, the next at 8. */
export function scenarios(...names) {
  const steps = '- WHEN it is asked\n- THEN it answers'
  const sections = names.map((name) => `## scenario.${name} — It answers\n\n${steps}\n`)
  return ['# Promises\n', ...sections].join('\n')
}
