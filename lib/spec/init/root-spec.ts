import type { Realization } from '#schemas/metadata'
import { newEntry, type Relatives, relationsOf } from '../edit/stub.ts'
import { markdownText } from '../markdown-text.ts'

export const ROOT_MODULE = 'module.project'

const REALIZATIONS = {
  files: {
    title: 'Project files',
    prose:
      'This Module binds the files that existed when its Spec was created. Each stays here until a child Module takes it over.',
  },
  installation: {
    title: 'Concorde installation',
    prose:
      'The Concorde installer wrote or amended these files. Workers may change only those that it amended.',
  },
}

/** The entry of the root Module, which promises nothing. */
export function rootSpecOf(
  { title, entry }: { title: string; entry: string },
  relatives: Relatives,
  entries: Record<keyof typeof REALIZATIONS, string[]>,
) {
  const { contains, uses, sections } = relationsOf(entry, relatives)
  const parts = (['files', 'installation'] as const)
    .filter((key) => entries[key].length > 0)
    .map((key) => {
      const id = `realization.project.${key}`
      const { title, prose } = REALIZATIONS[key]
      const realization: Realization = {
        id,
        type: 'realization',
        title,
        meaning: `#${id}`,
        entries: entries[key],
      }
      return { realization, prose }
    })
  const reading = [
    `# ${markdownText(title)}`,
    '## Purpose',
    'This is the root Module of the project. Its purpose is not written down yet, so it makes no promise.',
    ...sections.uses,
    ...(parts.length > 0 ? ['## Files'] : []),
    ...parts.map(({ realization, prose }) => `<a id="${realization.id}"></a>${prose}`),
    ...sections.children,
  ]
  const identity = { id: ROOT_MODULE, title, entry, documentId: 'document.project.module' }
  const defines = parts.map(({ realization }) => realization)
  return newEntry(identity, { contains, uses, defines }, reading)
}
