import type { ContextSource, ModuleContext } from '#schemas/context'
import { Refusal } from '../../base/errors/refusal.ts'
import { didYouMean } from '../../base/errors/suggest.ts'
import { digest } from '../../base/files/digest.ts'
import { compareBytes } from '../../base/files/paths.ts'
import { computeContextIdentity } from '../grant/grant.ts'
import { type SelectionReason, selectSpecContext } from '../grant/spec-context.ts'
import { resolveRequest } from '../grant/task.ts'
import { selectTerms } from '../grant/terms.ts'
import type { SpecDocument, Specs } from '../load/model.ts'
import { requireModule } from '../load/specs.ts'
import { readingOf } from '../reading/reading.ts'
import { contextMarkdown, type SourceText } from './context-markdown.ts'

/** What a worker on the Module `id`, or on the owner of the scenario `id`, is told from the Specs. */
export async function buildContext(
  specs: Specs,
  id: string,
): Promise<{ context: ModuleContext; markdown: string }> {
  const module = requireModule(specs, await resolveModuleId(specs, id))
  const request = await resolveRequest(specs, [module.id], 'understand')
  const documents = selectSpecContext(specs, module)
  const selectedTerms = selectTerms(specs, module, documents.keys(), { everyReason: true })

  const texts = [...documents].flatMap(([document, reasons]) => textsOf(specs, document, reasons))
  const terms = [...selectedTerms]
    .map(([entry, reasons]) => ({ entry, reasons }))
    .sort((left, right) => compareBytes(left.entry.id, right.entry.id))
  const { markdown, size } = contextMarkdown(module.id, texts, terms)
  const context = {
    module: module.id,
    context_identity: await computeContextIdentity(request, selectedTerms.keys()),
    sources: texts
      .map(({ source }) => source)
      .sort((left, right) => compareBytes(left.path, right.path)),
    terms,
    size,
  }
  return { context, markdown }
}

async function resolveModuleId(specs: Specs, id: string): Promise<string> {
  if (specs.modules.has(id) || !id.startsWith('scenario.')) return id
  const documents = [...specs.documents.values()]
  await specs.tree.prefetch(documents.map(({ path }) => path))
  const defining = documents.find((document) => readingOf(specs, document).defines(id))
  if (defining) return defining.owner
  // A document that could not be read might define it.
  specs.faults.refuse()
  const known = documents
    .flatMap((document) => readingOf(specs, document).promises)
    .flatMap((promise) => (promise.kind === 'scenario' ? promise.id : []))
  throw new Refusal({
    code: 'unknown_scenario',
    detail: `no document defines the scenario "${id}"`,
    remedy: `${didYouMean(id, known)}List a Module's scenarios with: concorde module show ID`,
    location: { subject: id },
  })
}

function textsOf(specs: Specs, document: SpecDocument, reasons: SelectionReason[]): SourceText[] {
  const { id: document_id, owner, metadata } = document
  const member = (role: ContextSource['role'], { path, text }: { path: string; text: string }) => ({
    source: { document_id, path, owner, role, digest: digest(text), reasons },
    text,
  })
  return [member('reading', readingOf(specs, document)), member('metadata', metadata)]
}
