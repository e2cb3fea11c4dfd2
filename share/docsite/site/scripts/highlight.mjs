import { bundledLanguages, codeToHtml } from 'shiki'

/** @type {import('./concorde.mjs').Tools['highlight']} */
export function highlight(code, language) {
  return codeToHtml(code, {
    lang: Object.hasOwn(bundledLanguages, language) ? language : 'text',
    themes: { light: 'github-light', dark: 'github-dark' },
    defaultColor: false,
  })
}
