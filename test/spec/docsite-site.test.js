import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { openBrowser } from '../support/browser.js'
import { CHECKOUT, run } from '../support/concorde.js'
import { BASE, builtShop, REPOSITORY } from '../support/docsite.js'
import t from '../support/tap.js'
import { listenersOn, serve, startServer } from './docsite-browser.js'

const { origin, clone, npm, built } = builtShop(t)
const home = await serve(t, clone.path('docsite/build'), BASE)
const { browser, page, problems } = await openBrowser(t)
const texts = (selector) => page.locator(selector).allInnerTexts()
const fact = (name) => page.locator(`.facts dt:has-text("${name}") + dd`).first().innerText()

const visit = (path) => page.goto(home + path)
const onDisk = pathToFileURL(clone.path('docsite/build/')).href
const PHONE = { width: 360, height: 700 }

t.test('the build leaves the clone clean, and warns of what it cannot publish', async (t) => {
  t.notOk(clone.has('.concorde/framework'))
  t.equal(clone.status(), '')
  t.match(built.stderr.match(/^warning: .*/gm), [
    /fails validation/,
    /D2 cannot draw/,
    /missing\.png/,
    /nowhere\.md/,
  ])
})

t.test("the template's scripts pass our type check against its own dependencies", async (t) => {
  const typeRoots = [join(CHECKOUT, 'node_modules/@types')]
  const compilerOptions = {
    typeRoots,
    checkJs: true,
    allowJs: true,
    incremental: false,
    tsBuildInfoFile: null,
  }
  const include = ['clone/docsite/scripts/main.mjs']
  origin.write({
    '../tsconfig.json': { extends: join(CHECKOUT, 'tsconfig.json'), compilerOptions, include },
  })
  const { status, stdout } = run([join(CHECKOUT, 'node_modules/.bin/tsc'), '-p', origin.folder])
  t.strictSame({ status, stdout }, { status: 0, stdout: '' })
})

t.test('the tabs come in order, and the user documents follow their folders', async (t) => {
  await visit('')
  t.strictSame(await texts('.top .tabs a'), ['User documents', 'Modules', 'Spec Protocol', 'Notes'])
  t.strictSame(await texts('.sidebar li a'), ['Shop guide', 'Shipping', 'How to', 'specs'])
  await page.click('.sidebar a:text-is("How to")')
  await page.click('.sidebar a:text-is("Refund </script> <id>")')
  t.equal(await page.title(), 'Refund </script> <id> | Shop')
  await page.click('.top .tabs a:has-text("Modules")')
  await page.waitForSelector('h1#shop')
  t.strictSame(await texts('.top [aria-current]'), ['Modules'])
  t.strictSame(await texts('.sidebar li a'), [
    'All Modules',
    'Scenarios',
    'Glossary',
    'Shop',
    'Checkout',
    'Payments',
    'Ledger',
  ])
})

t.test('every link leads to a page and an anchor, and every id is an anchor', async (t) => {
  const files = readdirSync(clone.path('docsite/build'), { recursive: true })
  const places = new Set(files.map((file) => home + file))
  const links = new Set()
  for (const file of files.filter((name) => name.endsWith('.html'))) {
    const url = home + file
    const { ids, targets } = await page.evaluate(async (address) => {
      const text = await (await fetch(address)).text()
      const parsed = new globalThis.DOMParser().parseFromString(text, 'text/html')
      const values = (name) =>
        [...parsed.querySelectorAll(`[${name}]`)].map((it) => it.getAttribute(name))
      return { ids: values('id'), targets: [...values('href'), ...values('src')] }
    }, url)
    for (const place of [url, ...ids.map((id) => `${url}#${id}`)]) places.add(place)
    // A JSON file that is published as it is has no anchors.
    for (const target of targets)
      links.add(decodeURIComponent(new URL(target, url)).replace(/\.json#.*/, '.json'))
  }
  const dead = [...links].filter(
    (link) => !link.startsWith(REPOSITORY) && link !== 'data:,' && !places.has(link),
  )
  t.strictSame(dead, [])
  t.ok(links.has(`${home}how-to/-id--refunds.html#twice-1`))
  const inRepository = [...links].flatMap((link) => link.split(`${REPOSITORY}/blob/HEAD/`)[1] ?? [])
  t.strictSame(
    inRepository.filter((path) => !clone.has(path.replace(/#L\d+$/, ''))),
    [],
  )
  for (const path of [
    'src/payments',
    'src/payments/payments.js#L3',
    'test/payments/payments.test.js#L15',
    'specs/payments/promises.md',
    'docs/how-to/[id] refunds.md',
  ]) {
    t.ok(inRepository.includes(path), path)
  }

  const anchors = new Set([...places].map((place) => place.split('#')[1]))
  const ids = ['shop', 'checkout', 'payments', 'ledger'].flatMap((name) => {
    const { result } = origin.concorde(['module', 'show', `module.${name}`]).json
    const { documents, realizations, promises, terms } = result
    return [result, ...documents, ...realizations, ...promises, ...terms].map(({ id }) => id)
  })
  t.strictSame(
    ids.filter((id) => !anchors.has(id)),
    [],
  )
})

t.test("a Module's page shows its facts and promises right after its purpose", async (t) => {
  await visit('specs/payments/')
  t.equal(await fact('Uses'), 'Ledger')
  t.equal(await fact('Used by'), 'Checkout')
  t.equal(await fact('Files'), 'src/payments/ test/payments/')
  t.equal(await fact('Scenarios'), '1 untested 3 not run')
  t.equal(await fact('Charging code'), 'src/payments/')
  t.strictSame((await texts('main h2')).slice(0, 3), ['Purpose', 'Promises', 'Core concepts'])
  t.match(
    await page.innerText('.promises'),
    /At most three attempts\s+Payments SHALL try a declined/,
  )
  t.strictSame(await texts('.rows li:has(.untested) > a'), ['Declined every time'])
  t.strictSame((await texts('.sidebar .promise')).sort(), (await texts('.promises li > a')).sort())
  await page.click('.sidebar a:text-is("At most three attempts")')
  await page.waitForURL(`${home}specs/payments/promises.html#req.payments.attempt-limit`)
  await page.click('a.term:text-is("posting")')
  await page.waitForURL(`${home}specs/glossary.html#concept.posting`)
  t.match(await page.innerText('[id="concept.posting"] + p + p'), 'One movement of money')
})

t.test('awkward text stays text', async (t) => {
  await visit('specs/payments/')
  const text = await page.innerText('main')
  for (const kept of [
    'Awkward <task> {{ 1 + 1 }} </script>',
    'Run merge <task> with {{ 6 * 7 }} and <summary>, then <script>window.hacked = true</script>.',
    'Press Enter. </div>',
    '<task> A link after a tag',
    'Prose after an unclosed script',
    '::: tip {.red}',
    '{{ fenced }} import.meta.env.MODE __VITE_ASSET__logo__',
  ]) {
    t.match(text, kept)
  }
  t.notMatch(text, '@include')
  t.equal(await page.evaluate(() => globalThis.hacked), undefined)
})

t.test(
  'diagrams are drawn for both colour schemes, and say whether they are checked',
  async (t) => {
    const shown = () =>
      page.$$eval('.diagram img:visible', (all) =>
        Promise.all(all.map((image) => image.decode().then(() => [image.alt, image.src]))),
      )
    await visit('specs/shop/')
    const light = await shown()
    t.match(light, [['Diagram of Shop, Checkout, Payments, Ledger', /\.svg$/]])
    t.strictSame(await texts('.diagram .tag'), ['checked'])
    await page.click('.theme-button')
    const dark = await shown()
    t.equal(dark.length, 1)
    t.not(dark[0][1], light[0][1])
    await visit('specs/payments/')
    t.strictSame(await texts('.diagram .tag'), ['fails validation', 'illustrative', 'not drawn'])
    t.match(
      await page.innerText('.diagram:has(.failed)'),
      'none is declared from module.payments to module.checkout',
    )
    const background = (selector) =>
      page.$eval(selector, (it) => globalThis.getComputedStyle(it).backgroundColor)
    const ofPage = await background('body')
    t.equal(ofPage, 'rgb(27, 27, 31)', 'the chosen theme holds on the next page')
    await page.click('.diagram img:visible')
    await page.waitForURL(/\.svg$/)
    t.equal(await background(':root'), ofPage, 'an enlarged diagram keeps its background')
  },
)

t.test('search puts an exact id first and finds every kind of id, also from a file', async (t) => {
  for (const [query, place, shown = query] of [
    ['xylophone', 'specs/payments/index.html#awkward'],
    ['xylophane', 'specs/payments/index.html#awkward', 'Awkward <task> {{ 1 + 1 }} </script>'],
    ['req.payments.retry', 'specs/payments/promises.html#req.payments.retry'],
    [
      ' REQ.payments.retry-d',
      'specs/payments/promises.html#req.payments.retry-delay',
      'retry delay',
    ],
    ['realization.payments.renamed', 'specs/payments/index.html#realization.payments.renamed'],
    ['document.ledger.promises', 'specs/ledger/promises.html'],
    ['module.ledger', 'specs/ledger/index.html'],
    ['contract.ledger.posting', 'specs/ledger/promises.html#contract.ledger.posting'],
    ['concept.charge', 'specs/glossary.html#concept.charge'],
  ]) {
    await page.goto(`${onDisk}how-to/index.html`)
    await page.click('.search-button')
    await page.fill('.search input', query)
    t.match(await page.locator('.results a').first().innerText(), shown)
    await page.keyboard.press('Enter')
    await page.waitForURL(onDisk + place)
  }
})

t.test(
  'a phone needs no sideways scrolling and can read a diagram, and no page had an error',
  async (t) => {
    await page.setViewportSize(PHONE)
    for (const path of ['specs/scenarios.html', 'specs/ledger/promises.html', 'specs/payments/']) {
      await visit(path)
      t.equal(await page.$eval('html', ({ scrollWidth }) => scrollWidth), PHONE.width, path)
    }
    const widths = await page.$eval('.diagram:has(.failed) img:visible', (image) =>
      image.decode().then(() => ({ shown: image.clientWidth, drawn: image.naturalWidth })),
    )
    t.ok(widths.shown > PHONE.width && widths.shown > 0.8 * widths.drawn, JSON.stringify(widths))
    t.strictSame(problems, [])
  },
)

t.test(
  'the menu, the dark theme and the filter work without JavaScript, from a file',
  async (t) => {
    const plain = await browser.newPage({
      javaScriptEnabled: false,
      viewport: PHONE,
      colorScheme: 'dark',
    })
    await plain.goto(`${onDisk}index.html`)
    await plain.click('.menu')
    await plain.click('.sidebar a:text-is("Modules")')
    t.equal(await plain.getAttribute('.drawing a:visible', 'class'), 'in-dark')
    await plain.click('.menu')
    await plain.click('.sidebar a:text-is("Scenarios")')
    const { scenarios } = origin.concorde(['coverage']).json.result
    t.strictSame(
      await plain.locator('.rows .id').allTextContents(),
      scenarios.map(({ id }) => id),
    )
    await plain.click('.filter .untested')
    t.strictSame(await plain.locator('.rows .id:visible').allTextContents(), [
      'scenario.payments.always-declined',
    ])
  },
)

// verifies: scenario.spec.docsite-server
t.test('the server listens on loopback, or only where it is told to', async (t) => {
  clone.editJson('docsite/site.json', (site) => Object.assign(site, { baseUrl: BASE }))
  const answer = async (url, options) => (await once(get(url, options), 'response'))[0].resume()
  const served = await startServer(t, clone, 'serve')
  t.strictSame(listenersOn(served.port), ['0100007F'])
  await page.goto(`${served}specs/payments`)
  t.equal(page.url(), `${served.origin}${BASE}specs/payments/`)
  t.equal((await answer(served, { path: `${BASE}../site.json` })).statusCode, 404)
  t.equal((await answer(served, { headers: { host: 'other.invalid' } })).statusCode, 403)

  const told = await startServer(t, clone, 'serve', '--host', '127.0.0.2')
  t.strictSame(listenersOn(told.port), ['0200007F'])
  for (const [flags, message] of [
    [['--host', ''], /--host needs an address/],
    [['--host'], /argument missing/],
    [['--port', served.port], /already in use.*listen_failed/],
  ]) {
    const argv = ['node', 'docsite/scripts/main.mjs', 'serve', ...flags]
    t.match(clone.run(argv), { status: 1, stderr: message })
  }
})

t.test('under `start`, an open page follows an edit', async (t) => {
  const address = await startServer(t, clone, 'start')
  t.strictSame(listenersOn(address.port), ['0100007F'])
  await Promise.all([page.waitForResponse(/events$/), page.goto(`${address}dist.html`)])
  clone.write({ 'docs/dist.md': '# Edited\n' })
  await page.waitForSelector('h1#edited')
})

t.test('the build refuses a registered Spec among the user documents', async (t) => {
  clone.write({ 'docsite/site.json': { title: 'Shop', userDocs: { path: '../specs' } } })
  const { status, stderr } = npm('run', 'build')
  t.equal(status, 1)
  t.match(stderr, /docsite\/site\.json:4.*specs\/shop\/module\.md.*\(spec_in_collection\)/)
  t.notMatch(stderr, /^\s+at /m)
})
