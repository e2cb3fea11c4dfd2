import { chromium } from 'playwright-core'
import { run } from './concorde.js'

/** A page in the system's Chromium, and the errors and failed requests that it has had. */
export async function openBrowser(t) {
  const executablePath = run(['sh', '-c', 'command -v chromium'], {
    env: { PATH: process.env.PATH },
  }).stdout.trim()
  const browser = await chromium.launch({ executablePath, args: ['--disable-quic'] })
  t.teardown(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } })
  const problems = []
  page.on('pageerror', ({ message }) => problems.push(message))
  page.on('console', (message) => {
    if (message.type() === 'error') problems.push(`${message.text()} ${message.location().url}`)
  })
  return { browser, page, problems }
}
