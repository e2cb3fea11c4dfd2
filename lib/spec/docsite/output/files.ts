import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isFile, readIfPresent } from '../../../base/files/files.ts'
import type { Page } from '../pages/page.ts'

/** `$frontmatter` would give the open page's data, also inside a search excerpt of another page. */
const COMPONENT = `<script setup>
const { html } = __pageData.frontmatter
</script>

<div v-html="html"></div>
`

/**
 * The file that VitePress compiles. It would read Markdown as a Vue template, so the page's HTML
 * travels as data in the front matter, where no text of a Spec is ever taken for code.
 */
export function pageFile({ title, body }: Page): string {
  // The data ends up in a script. "</script>" would close that, and the bundler replaces its own
  // markers, such as __VITE_ASSET__, even within strings. An invisible joiner or an entity hides them.
  const data = {
    title: title.replace(/<(?=\/)|_(?=_V)/g, '$&\u2060'),
    html: body.text.replaceAll('__V', '_&#95;V'),
  }
  const json = JSON.stringify(data).replaceAll('<', '\\u003c')
  return `---json\n${json}\n---\n\n${COMPONENT}`
}

/**
 * Makes `folder` contain exactly `files`. Unchanged files are not rewritten, so a running server does
 * not reload them.
 */
export function syncFolder(folder: string, files: Map<string, string | Buffer>): void {
  mkdirSync(folder, { recursive: true })
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (!files.has(name) && isFile(join(folder, name))) rmSync(join(folder, name))
  }
  for (const [name, content] of files) {
    const file = join(folder, name)
    if (readIfPresent(file)?.equals(Buffer.from(content))) continue
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(file, content)
  }
}
