import type { Reading } from '../../reading/reading.ts'
import type { PageIds } from '../html/ids.ts'
import type { Publication } from '../site/publication.ts'

/** The document that is being rendered, which the parser hands to each rule. */
export interface RenderContext {
  site: Publication
  reading: Reading
  /** The ids that the page has so far, or that its anchors will take. */
  ids: PageIds
}
