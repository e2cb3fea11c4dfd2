import type { Html } from '../html/html.ts'

export interface Page {
  /** The project path of its source. */
  path: string
  title: string
  body: Html
}
