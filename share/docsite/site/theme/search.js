/** The search box. It is loaded, with the index, when someone first searches. */
{
  const MOST_RESULTS = 30
  const EXCERPT = { before: 40, length: 180 }

  globalThis.createSearch = (assets, load) => {
    const input = create('input', {
      type: 'search',
      placeholder: 'Words or an id',
      ariaLabel: 'Search',
    })
    const results = create('div', { className: 'results' })
    const close = create('button', { onclick: () => dialog.close() }, 'Close')
    const dialog = create(
      'dialog',
      { className: 'search' },
      create('div', {}, input, close),
      results,
    )
    const finder = Promise.all(['minisearch.js', 'search-entries.js'].map(load)).then(createFinder)

    input.addEventListener('input', async () => {
      if (!results.hasChildNodes()) results.append(create('p', {}, 'Searching…'))
      const find = await finder
      const query = input.value.trim()
      const links = find(query).map((entry) => createResult(entry, query, assets))
      results.replaceChildren(
        ...(links.length > 0 || !query ? links : [create('p', {}, 'Nothing found.')]),
      )
    })
    dialog.addEventListener('keydown', (event) => {
      const stops = [input, ...results.querySelectorAll('a')]
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key]
      if (step) stops[stops.indexOf(event.target) + step]?.focus()
      else if (event.key === 'Enter' && event.target === input) stops[1]?.click()
      else if (event.key === 'Escape') dialog.close()
      else return
      event.preventDefault()
    })
    dialog.addEventListener('click', ({ target }) => {
      if (target === dialog || target.closest('a')) dialog.close()
    })
    document.body.append(dialog)
    return {
      open() {
        dialog.showModal()
        input.select()
      },
    }
  }

  async function createFinder() {
    const entries = globalThis.searchEntries
    const index = new globalThis.MiniSearch({
      fields: ['title', 'node', 'within', 'text'],
      searchOptions: { combineWith: 'AND', prefix: true, fuzzy: 0.1, boost: { title: 3 } },
    })
    await index.addAllAsync(
      entries.map((entry, id) => ({ ...entry, id })),
      { chunkSize: 2000 },
    )
    return (query) => {
      const byWords = index
        .search(query)
        .slice(0, MOST_RESULTS)
        .map(({ id }) => entries[id])
      return [...new Set([...findIds(entries, query.toLowerCase()), ...byWords])].slice(
        0,
        MOST_RESULTS,
      )
    }
  }

  /** The id itself comes first. A query with a dot is taken for a part of an id, and the shortest come next. */
  function findIds(entries, query) {
    const matches = (id) => (query.includes('.') ? id.includes(query) : id === query)
    return entries
      .filter(({ node }) => node && matches(node.toLowerCase()))
      .sort((left, right) => left.node.length - right.node.length)
  }

  function createResult({ url, title, within, node = '', text }, query, assets) {
    return create(
      'a',
      { href: new URL(`../${url}`, assets) },
      create('b', {}, title),
      create('span', { className: 'note' }, within),
      create('span', { className: 'id' }, node),
      create('p', {}, ...excerptOf(text, query)),
    )
  }

  /** The text around the first word of the query that it holds, with those words marked. */
  function excerptOf(text, query) {
    const words = new RegExp(`(${query.match(/[\p{L}\p{N}]{2,}/gu)?.join('|') ?? '$^'})`, 'iu')
    const start = text.lastIndexOf(' ', text.search(words) - EXCERPT.before) + 1
    const end = start + EXCERPT.length
    const excerpt = `${start > 0 ? '… ' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`
    return excerpt.split(words).map((part, index) => (index % 2 ? create('mark', {}, part) : part))
  }

  function create(name, properties, ...children) {
    const element = Object.assign(document.createElement(name), properties)
    element.append(...children)
    return element
  }
}
