/** What concorde.mjs needs from the site's own dependencies. */
export interface Tools {
  /** Gives a `<pre>` element. */
  highlight(code: string, language: string): Promise<string>
  /** Rejects when the source is not valid D2. Calls never overlap. */
  draw(source: string): Promise<Drawing>
}

/** One diagram as SVG, in both colour schemes. */
export interface Drawing {
  light: string
  dark: string
  labels: string[]
}

/** `text` is HTML. */
export interface SidebarItem {
  text: string
  link?: string
  items?: SidebarItem[]
  collapsed?: boolean
}

/** What search finds: a heading, last in `titles`, and the words below it. */
export interface Section {
  anchor: string
  titles: string[]
  text: string
}

export interface Site {
  title: string
  base: string
  /** The folder that the pages were written to. */
  pagesFolder: string
  nav: { text: string; link: string; activeMatch: string }[]
  sidebar: Record<string, SidebarItem[]>
  /** By the absolute path of a written page. */
  sections: Map<string, Section[]>
  /** The files and folders that the pages were made from. */
  sources: string[]
}

/** Reads the Specs of the project above `siteFolder`, and writes a page for each document. */
export function writeSite(siteFolder: string, tools: Tools): Promise<Site>
