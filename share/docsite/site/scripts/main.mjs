import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { runSite } from './concorde.mjs'
import { Diagrams } from './diagrams.mjs'
import { highlight } from './highlight.mjs'

const siteFolder = fileURLToPath(new URL('..', import.meta.url))
const diagrams = new Diagrams(`${siteFolder}cache/diagrams`)

await runSite(siteFolder, process.argv.slice(2), {
  highlight,
  draw: (source) => diagrams.draw(source),
  miniSearch: readFileSync(`${siteFolder}node_modules/minisearch/dist/umd/index.js`, 'utf8'),
})
await diagrams.close()
