import GithubSlugger from 'github-slugger'
import {
  foldersAbove,
  isDirectoryEntry,
  nameOf,
  pathProblem,
  withoutSlash,
} from '../../../base/files/paths.ts'
import { isReserved } from '../../../base/ownership/entries.ts'
import type { SpecModule } from '../../load/model.ts'
import type { Tree } from '../../load/tree.ts'
import { withoutHeadingId } from '../../reading/anchors.ts'
import type { Reading } from '../../reading/reading.ts'
import { listOutwardLinks } from '../model/links.ts'
import type { Problem } from '../model/rule.ts'
import type { SpecIndex } from '../model/spec-index.ts'
import type { LinkFacts } from '../text/facts.ts'
import { hrefOf } from '../text/wording.ts'

/** Browsers and code hosts know these without an anchor. */
const BUILT_IN_FRAGMENT = /^(?:top|readme|L\d+(?:C\d+)?(?:-L\d+(?:C\d+)?)?|:~:.*|)$/i
const HTML_ID = /\b(?:id|name)\s*=\s*["']?([^"'\s>]+)/gi

type LinkTest = (link: LinkFacts) => boolean

/** `isJudged` tells the links that another rule reports. */
export function findMissingFragments(specIndex: SpecIndex, module: SpecModule, isJudged: LinkTest) {
  const { specs, table } = specIndex
  const problems: Problem[] = []
  for (const document of module.documents) {
    for (const link of table.factsOf(document).links) {
      const target = specs.documents.get(link.path)
      if (!target || BUILT_IN_FRAGMENT.test(link.fragment) || isJudged(link)) continue
      if (table.factsOf(target).anchors.some(({ id }) => id === link.fragment)) continue
      const reading = table.parse(target)
      if (reading) problems.push(...checkFragment(specIndex, document.path, link, reading))
    }
  }
  return problems
}

export async function findMissingFiles(
  specIndex: SpecIndex,
  isJudged: LinkTest,
): Promise<Problem[]> {
  const { tree, documents } = specIndex.specs
  const problems: Problem[] = []
  const missing: [from: string, link: LinkFacts][] = []
  for (const document of documents.values()) {
    for (const link of listOutwardLinks(specIndex, document)) {
      if (!isJudged(link) && isMissing(tree, link.path)) missing.push([document.path, link])
    }
  }
  if (missing.length === 0) return problems
  const tracked = await tree.tracked()
  const excused = await selectExcused(tree, new Set(missing.map(([, { path }]) => path)), tracked)
  for (const [from, link] of missing) {
    if (excused.has(link.path)) continue
    for (const line of link.lines)
      problems.push({
        location: { path: from, line },
        detail: `a link leads to a file or folder of the project, but ${link.path} does not exist`,
        remedy: `${suggestFile(from, link, tracked)}Correct the link, which starts at this document's folder, or remove it.`,
      })
  }
  return problems
}

/** What lies outside the project, or is generated, cannot be judged. Sites leave out the `.md`. */
function isMissing(tree: Tree, path: string): boolean {
  if (/^\.\.?(?:\/|$)/.test(path) || isReserved(path)) return false
  if (pathProblem(path)) return true
  return tree.kind(path) === 'missing' && tree.kind(`${withoutSlash(path)}.md`) === 'missing'
}

/** A fresh clone lacks what Git ignores and what a submodule holds, and must get the same findings. */
async function selectExcused(tree: Tree, paths: Set<string>, tracked: string[]) {
  const leaves = new Set(tracked)
  const usable = [...paths].filter((path) => !pathProblem(path))
  const isInSubmodule = (path: string) =>
    foldersAbove(path).some((it) => leaves.has(withoutSlash(it)) && tree.kind(it) !== 'file')
  // A rule such as "build/" matches nothing but a folder, and Git cannot tell that a missing path is one.
  const spellingsOf = (path: string) => [path, `${withoutSlash(path)}/index.html`]
  const ignored = await tree.ignoredEntries(
    usable
      .filter((path) => !isInSubmodule(path))
      .flatMap(spellingsOf)
      .filter((path) => !isDirectoryEntry(path)),
  )
  const isIgnored = (path: string) =>
    ignored.has(path) ||
    (!nameOf(path).includes('.') && spellingsOf(path).some((it) => ignored.has(it)))
  return new Set(usable.filter((path) => isInSubmodule(path) || isIgnored(path)))
}

/** The usual causes are a path from the project root, another letter case, and a moved file. */
function suggestFile(from: string, { path, href, fragment }: LinkFacts, tracked: string[]): string {
  const name = `/${nameOf(path).toLowerCase()}`
  const namesakes = tracked.filter((each) => `/${each.toLowerCase()}`.endsWith(name))
  const meant =
    namesakes.find((each) => each.toLowerCase() === path.toLowerCase()) ??
    namesakes.find((each) => href.startsWith(each)) ??
    (namesakes.length === 1 ? namesakes[0] : undefined)
  return meant ? `Did you mean (${hrefOf(from, meant, fragment).replace(/#$/, '')})? ` : ''
}

function checkFragment(
  specIndex: SpecIndex,
  from: string,
  { fragment, lines }: LinkFacts,
  target: Reading,
): Problem[] {
  const known = specIndex.cached(createFragmentLists)
  const fragments = known.get(target) ?? listFragments(target)
  known.set(target, fragments)
  if (fragments.has(fragment) || fragments.has(fragment.toLowerCase())) return []
  return lines.map((line) => ({
    location: { path: from, line },
    detail: `a link leads to a heading or an anchor, but ${target.path} has no "#${fragment}"`,
    remedy: `${specIndex.suggest(fragment, () => fragments)}Correct what follows the #, or remove it.`,
  }))
}

function createFragmentLists(): Map<Reading, Set<string>> {
  return new Map()
}

/** A heading has the id that GitHub gives it. */
function listFragments({ markdown, anchors, promises, text }: Reading): Set<string> {
  const slugger = new GithubSlugger()
  const headings = markdown.blocks
    .filter(({ kind }) => kind === 'heading')
    .map((block) => withoutHeadingId(markdown.inline(block).text).trim().replace(/\s/g, ' '))
  return new Set([
    ...[...anchors, ...promises].map(({ id }) => id),
    ...headings.map((heading) => slugger.slug(heading)),
    ...[...text.matchAll(HTML_ID)].map(([, id = '']) => id),
  ])
}
