import type { Specs } from '../load/model.ts'
import { readingOf } from '../reading/reading.ts'
import type { Change } from './change.ts'

/** The ids of the scenarios that a change adds or rewords. To move or rewrap one changes nothing. */
export async function changedScenarios(
  specs: Specs,
  { paths, before }: Change,
): Promise<Set<string>> {
  const now = await scenarioWords(specs, paths)
  const then = before && (await scenarioWords(before, paths))
  return new Set([...now].flatMap(([id, words]) => (then?.get(id) === words ? [] : id)))
}

async function scenarioWords(specs: Specs, paths: string[]): Promise<Map<string, string>> {
  const documents = paths.flatMap((path) => specs.documents.get(path) ?? [])
  await specs.tree.prefetch(documents.map(({ path }) => path))
  const scenarios = documents
    .flatMap((document) => readingOf(specs, document).promises)
    .filter(({ kind }) => kind === 'scenario')
  return new Map(
    scenarios.map(({ id, title, body }) => {
      const text = [title, ...body.map(({ content }) => content)].join(' ')
      return [id, text.replace(/\s+/g, ' ')]
    }),
  )
}
