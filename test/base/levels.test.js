import { importTypeScript } from '../support/source.js'
import t from '../support/tap.js'

const { Levels } = await importTypeScript('lib/base/ownership/levels.ts')

// verifies: scenario.base.level
t.test('a path has its exact entry, else the longest directory entry that covers it', async (t) => {
  const entries = { 'src/': 'rw', 'src/lib/': 'ro', 'src/a.js': 'ro', 'src/build/': 'names' }
  const levels = new Levels({
    entries: Object.entries(entries).map(([path, level]) => ({ path, level })),
  })
  const expected = {
    'src/new/b.js': 'rw',
    'src/a.js': 'ro',
    'src/lib/c.js': 'ro',
    'src/build/d.js': 'names',
    'src/dist/e.js': 'none',
    'src/.env': 'none',
    'src/run.log': 'none',
    'src2/f.js': 'none',
    src: 'none',
  }
  for (const [path, level] of Object.entries(expected)) t.equal(levels.of(path), level, path)
})
