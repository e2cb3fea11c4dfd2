import { shortName } from '../edit/identity.ts'
import { buildRealizations, type NewRealization } from '../edit/realizations.ts'
import { STOCK } from '../edit/stock-sentences.ts'
import { buildEntry, buildReading, buildRelations, type RelatedModules } from '../edit/stub.ts'
import type { PlannedModule } from './plan/plan.ts'
import { ROOT_MODULE } from './plan/plan.ts'

/** The realizations that any implement task may write. */
export function openRealizations({
  id,
  title,
  tests,
  documentation,
}: PlannedModule): NewRealization[] {
  const prefix = `realization.${shortName(id)}`
  return [
    {
      id: `${prefix}.tests`,
      title: `${title} tests`,
      prose: STOCK.openTests,
      open: true,
      ...tests,
    },
    {
      id: `${prefix}.documentation`,
      title: `${title} documentation`,
      prose: STOCK.openDocumentation,
      open: true,
      ...documentation,
    },
  ]
}

/** The entry of the root Module, which promises nothing. */
export function buildRootSpec(
  root: PlannedModule,
  relatives: RelatedModules,
  installation: string[],
  glossary?: string,
) {
  const { title, entry, files } = root
  const { contains, uses, sections } = buildRelations(entry, relatives)
  const { defines, passages } = buildRealizations([
    {
      id: 'realization.project.files',
      title: 'Project files',
      prose: files.trees ? STOCK.otherFiles : STOCK.listedFiles,
      ...files,
    },
    ...openRealizations(root),
    {
      id: 'realization.project.installation',
      title: 'Concorde installation',
      prose:
        'The Concorde installer wrote or amended these files. Workers may change only those that it amended.',
      entries: installation,
    },
  ])
  const purpose = STOCK.rootPurpose
  const reading = buildReading({ title, purpose, sections, passages })
  const identity = { id: ROOT_MODULE, title, entry, documentId: 'document.project.module' }
  return buildEntry(identity, { contains, uses, defines, glossary }, reading)
}
