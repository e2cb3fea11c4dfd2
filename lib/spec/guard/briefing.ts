/** What the agent hears when a session starts or the focus changes. */
import focusPrompt from '../../../share/prompts/guard/focus.md'
import { foldersAbove } from '../../base/files/paths.ts'
import { unlessDamaged } from '../../base/files/stored.ts'
import { isProtected } from '../../base/ownership/protected-paths.ts'
import { readChecksFiles } from '../../base/project/checks-files.ts'
import { listed, shellCommand, singleSpaced } from '../../base/text/text.ts'
import { describeImportRules } from '../drift/rules/describe.ts'
import { ancestorsOf, type SpecModule, type Specs } from '../load/model.ts'
import { readPromiseText } from '../promises/sections.ts'
import { readingOf } from '../reading/reading.ts'
import type { Checkout } from './boundary/checkout.ts'

/** In characters. Several agents put a longer text into a file, and show only its start. */
const LONGEST_BRIEFING = 7000
const MOST_MODULES = 5
/** More would crowd out the promises. An import that breaks another rule is still reported. */
const MOST_RULES = 12
const LONGEST_LINE = 400

export async function writeBriefing(checkout: Checkout): Promise<string> {
  const [ids, { specs }] = [await checkout.listModules(), await checkout.specs()]
  const { bindings } = await checkout.layout()
  const open = withoutNested(bindings.flatMap(({ open, path }) => (open ? path : [])))
  const allowed = checkout.focus?.allow ?? []
  const modules = ids.flatMap((id) => specs?.modules.get(id) ?? []).slice(0, MOST_MODULES)
  const head = [
    focusPrompt.trim().replace('{modules}', () => shorten(listed(ids))),
    ...labelled('Open files', open),
    ...labelled('Also allowed by the user', allowed),
    ...(ids.length > modules.length
      ? ['For each Module not below, run: concorde module show ID']
      : []),
  ].join('\n')
  const room = (LONGEST_BRIEFING - head.length) / Math.max(modules.length, 1) - 2
  const sections = specs ? modules.map((module) => describeModule(specs, module, room)) : []
  return [head, ...sections].join('\n\n')
}

function describeModule(specs: Specs, module: SpecModule, room: number): string {
  const { id, block, entry, bindings } = module
  const uses = [...block.uses, ...block.contains].map(({ target }) => target)
  const checked = [id, ...ancestorsOf(specs, id)]
  const checks = readChecksFiles(specs.tree.root, undefined)
    .filter((file) => checked.includes(file.module))
    .flatMap((file) => file.checks.map(({ argv }) => `\`${shellCommand(argv)}\``))
  const promises = unlessDamaged(() => listPromises(specs, module)) ?? []
  const lines = [
    `## ${id}: ${block.title} (Spec: ${entry.path})`,
    unlessDamaged(() => readPurpose(specs, module)) ?? [],
    labelled(
      'Files',
      bindings.flatMap(({ path, open }) => (open || isProtected(path) ? [] : path)),
    ),
    labelled(
      'Its tests and other open files',
      bindings.flatMap(({ path, open }) => (open ? path : [])),
    ),
    labelled('May import from', uses.length > 0 ? uses : ['no other Module']),
    unlessDamaged(() => describeImportRules(specs, module).slice(0, MOST_RULES)) ?? [],
    labelled('Checks', checks),
    promises.length > 0 ? ['Promises:', ...promises] : [],
  ].flat()

  const more = `For the rest, run: concorde promise show ${id} --format text`
  let text = ''
  for (const line of lines.map((each) => shorten(each, Math.min(LONGEST_LINE, room / 6)))) {
    if (text.length + line.length + more.length >= room) return text + more
    text += `${line}\n`
  }
  return text.trimEnd()
}

/** The first paragraph under the heading "Purpose", or else the document's first. */
function readPurpose(specs: Specs, { entry }: SpecModule): string | undefined {
  const { blocks } = readingOf(specs, entry).markdown
  const start = blocks.findIndex(
    ({ kind, content }) => kind === 'heading' && /^purpose/i.test(content),
  )
  const paragraph = blocks.slice(start + 1).find(({ kind }) => kind === 'paragraph')
  return paragraph && plain(paragraph.content)
}

/** The requirements come first, with their statements, since they are the last to be cut off. */
function listPromises(specs: Specs, { documents }: SpecModule): string[] {
  const promises = documents.flatMap((document) => {
    const reading = readingOf(specs, document)
    return reading.promises.map((promise) => {
      const { kind, id, title } = promise
      const text =
        kind === 'requirement' ? readPromiseText(reading, promise).split('\n\n')[0] : title
      return {
        rank: Number(kind !== 'requirement'),
        line: `- ${id}${text ? `: ${plain(text)}` : ''}`,
      }
    })
  })
  return promises.sort((left, right) => left.rank - right.rank).map(({ line }) => line)
}

/** Leaves out what an open folder covers, such as each Module's patterns in `tests/`. */
function withoutNested(paths: string[]): string[] {
  const all = new Set(paths)
  return paths.filter((path) => !foldersAbove(path).some((it) => it !== path && all.has(it)))
}

function plain(markdown: string): string {
  const start = markdown.slice(0, 4 * LONGEST_LINE)
  return start.replace(/<a id=[^>]*><\/a>/g, '').replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
}

function labelled(label: string, items: string[]): string[] {
  return items.length > 0 ? [shorten(`${label}: ${listed([...new Set(items)], 15)}`)] : []
}

function shorten(text: string, longest = LONGEST_LINE): string {
  const line = singleSpaced(text)
  return line.length > longest ? `${[...line].slice(0, longest - 1).join('')}…` : line
}
