/** The buttons that need a script. It is no module, since a page that is opened from a file may load none. */
{
  const assets = new URL('.', document.currentScript.src)
  const root = document.documentElement
  const isDark = () => (root.dataset.theme ?? preferredTheme()) === 'dark'
  const preferredTheme = () =>
    matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'
  let search

  // This runs before the page is shown, so that it does not flash in the other theme.
  const saved = withStorage((storage) => storage.getItem('theme'))
  if (saved) root.dataset.theme = saved

  addEventListener('DOMContentLoaded', () => {
    const top = document.querySelector('.top')
    top.append(createButton('search-button', 'Search', openSearch))
    top.append(createButton('theme-button', 'Theme', switchTheme))
    for (const block of navigator.clipboard ? document.querySelectorAll('.code') : []) {
      const copy = () => navigator.clipboard.writeText(block.querySelector('pre').textContent)
      block.prepend(createButton('copy', 'Copy', copy))
    }
    const sidebar = document.querySelector('.sidebar')
    const current = sidebar.querySelector('[aria-current="page"]')
    sidebar.scrollTop = (current?.offsetTop ?? 0) - sidebar.clientHeight / 2
    sidebar.addEventListener('click', ({ target }) => target.closest('a') && sidebar.hidePopover())
  })

  addEventListener('keydown', (event) => {
    const isSlash = event.key === '/' && !event.target.closest('dialog')
    if (!isSlash && !(event.key === 'k' && (event.ctrlKey || event.metaKey))) return
    event.preventDefault()
    void openSearch()
  })

  function switchTheme() {
    root.dataset.theme = isDark() ? 'light' : 'dark'
    withStorage((storage) => storage.setItem('theme', root.dataset.theme))
  }

  async function openSearch() {
    search ??= load('search.js').then(() => globalThis.createSearch(assets, load))
    ;(await search).open()
  }

  function load(name) {
    return new Promise((onload, onerror) => {
      const src = new URL(name, assets)
      document.head.append(
        Object.assign(document.createElement('script'), { src, onload, onerror }),
      )
    })
  }

  function createButton(className, textContent, onclick) {
    return Object.assign(document.createElement('button'), { className, textContent, onclick })
  }

  /** A browser that blocks cookies throws here. */
  function withStorage(use) {
    try {
      return use(localStorage)
    } catch {
      return undefined
    }
  }
}
