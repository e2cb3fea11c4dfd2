/** What concorde.mjs needs from the site's own dependencies. */
export interface Tools {
  /** Gives a `<pre>` element. */
  highlight(code: string, language: string): Promise<string>
  /** Rejects when the source is not valid D2. Calls never overlap. */
  draw(source: string): Promise<Drawing>
  /** The search library, as a script for browsers. */
  miniSearch: string
}

/** One diagram as SVG, in both colour schemes. */
export interface Drawing {
  light: string
  dark: string
  labels: string[]
}

/** Builds or serves the site of the project above `siteFolder`, as the command line `args` says. */
export function runSite(siteFolder: string, args: string[], tools: Tools): Promise<void>
