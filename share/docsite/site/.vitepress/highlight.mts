import { bundledLanguages, codeToHtml } from 'shiki'

export function highlight(code: string, language: string): Promise<string> {
  return codeToHtml(code, {
    lang: Object.hasOwn(bundledLanguages, language) ? language : 'text',
    themes: { light: 'github-light', dark: 'github-dark' },
    defaultColor: false,
    transformers: [
      {
        pre(element) {
          // The default theme switches the colours of this class.
          this.addClassToHast(element, 'vp-code')
        },
      },
    ],
  })
}
