import type { SpecDocument, Specs } from '../load/model.ts'

/** The document whose reading or metadata lies at `path`. */
export function documentAt({ documents }: Specs, path: string): SpecDocument | undefined {
  return documents.get(path.replace(/(?<=\.md)\.json$/, ''))
}
