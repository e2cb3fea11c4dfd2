import type { Html } from '../html/html.ts'

export interface Page {
  /** The project path of its source, or the name of a generated page. */
  path: string
  title: string
  body: Html
  /** The part of the body that search finds. What is repeated from other pages is left out. */
  searched?: Html
}
