import { type Content, html } from '../html/html.ts'
import type { Place } from '../navigation/places.ts'
import { renderSidebar } from '../navigation/sidebar.ts'
import type { Tab } from '../navigation/tabs.ts'
import type { Page } from '../pages/page.ts'
import { fileLink, pageUrl } from '../site/links.ts'
import type { Publication } from '../site/publication.ts'
import { sectionsOf } from './sections.ts'

/**
 * A whole HTML file. Only the search and the two buttons that site.js adds need a script: on a phone, the
 * browser itself opens the menu, whose id no heading can have.
 */
export function renderLayout(site: Publication, tabs: Tab[], page: Page, place?: Place): string {
  const { base, title } = site
  const links = tabs.map(
    (tab) =>
      html`<a href="${pageUrl(site, tab.path)}" ${tab === place?.tab && html`aria-current="true"`}>${tab.text}</a>`,
  )
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${page.title === title ? title : `${page.title} | ${title}`}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${base}assets/site.css">
<link rel="stylesheet" href="${base}assets/reading.css">
<script src="${base}assets/site.js"></script>
</head>
<body>
<header class="top">
<a class="skip" href="#site:text">Skip to the text</a>
<button class="menu" popovertarget="site:menu">Menu</button>
<a class="name" href="${base}index.html">${title}</a>
<nav class="tabs" aria-label="Tabs">${links}</nav>
</header>
<nav class="sidebar" id="site:menu" aria-label="Pages" popover>
<div class="tabs">${links}</div>
${place && renderSidebar(site, place)}</nav>
${renderOutline(page)}
<main id="site:text">
${page.body}${renderSource(site, page)}</main>
</body>
</html>
`.text
}

function renderOutline({ body }: Page): Content {
  const links = sectionsOf(body)
    .filter(({ level }) => level === 2 || level === 3)
    .map(
      ({ level, anchor, title }) =>
        html`<a class="level-${level}" href="#${encodeURIComponent(anchor)}">${title}</a>`,
    )
  return (
    links.length > 1 &&
    html`<nav class="outline" aria-label="On this page"><b>On this page</b>${links}</nav>`
  )
}

function renderSource(site: Publication, { path }: Page): Content {
  const isGenerated = path.startsWith('/')
  return !isGenerated && html`<footer class="note">Source: ${fileLink(site, path)}</footer>`
}
