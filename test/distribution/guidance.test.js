import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { split } from 'shlex'
import { CHECKOUT, COMMANDS, concorde, declarationOf } from '../support/concorde.js'
import { Project } from '../support/project.js'
import t from '../support/tap.js'

const GUIDANCE = join(CHECKOUT, 'share/guidance')
const SKILL = '.claude/skills/concorde/SKILL.md'
const COMMON = ['jq', 'help', 'root', 'stdin']

// verifies: scenario.distribution.declared
t.test('every command, flag and choice that the guidance names is declared', async (t) => {
  const declared = COMMANDS.map(({ name }) => declarationOf(name))
  const files = readdirSync(GUIDANCE, { recursive: true }).filter((file) => file.endsWith('.md'))
  let commands = 0
  for (const file of files) {
    for (const [, span] of readFileSync(join(GUIDANCE, file), 'utf8').matchAll(/`([^`]+)`/g)) {
      const flag = /^--([\w-]+)/.exec(span)?.[1]
      if (flag) {
        const isKnown =
          COMMON.includes(flag) || declared.some(({ parameters }) => flag in parameters)
        t.ok(isKnown, `${file}: --${flag}`)
      }
      if (!/^(\.concorde\/bin\/)?concorde\s+[a-z]/.test(span)) continue
      const words = split(span).slice(1)
      const command = declared.find(({ name }) =>
        [words.slice(0, 2).join(' '), words[0]].includes(name),
      )
      if (!t.ok(command !== undefined, `${file}: ${span}`)) continue
      commands++
      for (const [index, word] of words.entries()) {
        if (!/^--\w/.test(word) || COMMON.includes(word.slice(2))) continue
        const parameter = command.parameters[word.slice(2)]
        const values = words[index + 1]?.split(',').filter((value) => /^[a-z]/.test(value)) ?? []
        const fits =
          parameter !== undefined &&
          values.every((value) => parameter.choices?.includes(value) ?? true)
        t.ok(fits, `${file}: ${command.name} ${word}`)
      }
    }
  }
  t.ok(commands > 40, `${commands} commands were looked at`)
})

// verifies: scenario.distribution.spec-alone
t.test('the guidance tells only of the installed parts, and grows with them', async (t) => {
  const project = new Project(t).install('--parts', 'spec')
  t.match(project.read(SKILL), /^---\nname: concorde\n.*## Specs/s)
  t.notMatch(
    project.read(SKILL) + project.read('CLAUDE.md'),
    /concorde (task|run|issues) |main agent/,
  )
  t.strictSame(Object.keys(project.readJson('.mcp.json').mcpServers), ['concorde-spec'])
  project.install('--parts', 'coordination')
  t.match(project.read(SKILL), /## You are the main agent.*## Specs/s)
  t.equal(project.read('CLAUDE.md').match(/concorde:start/g).length, 1)
})

// verifies: scenario.distribution.amended
t.test("the user's own instructions, servers and hooks stay as they were saved", async (t) => {
  const own = { matcher: 'startup', hooks: [{ type: 'command', command: 'true' }] }
  const saved = (value) => `\ufeff${JSON.stringify(value, null, '\t').replaceAll('\n', '\r\n')}`
  const project = new Project(t).link('CLAUDE.md', 'AGENTS.md').write({
    'AGENTS.md': '# Ours\r\n<!-- concorde:start -->old<!-- concorde:end -->\r\nAfter $& all.',
    '.mcp.json': saved({ mcpServers: { other: { command: 'x' } } }),
    '.claude/settings.json': saved({ model: 'opus', hooks: { SessionStart: [own] } }),
  })
  const { amended, hooks } = project.install().install().readJson('.concorde/install.json')
  t.same(amended, ['.claude/settings.json', '.gitignore', '.mcp.json', 'AGENTS.md'])
  t.match(
    project.read('AGENTS.md'),
    /^# Ours\r\n<!-- concorde:start -->\r\n\r\n## Concorde.*end -->\r\nAfter \$& all.$/s,
  )
  const script = 'cd "$(git rev-parse --show-toplevel)" && exec .concorde/bin/concorde "$@"'
  const server = (name) => ({ command: 'sh', args: ['-c', script, 'concorde', name] })
  t.equal(
    project.read('.mcp.json'),
    saved({
      mcpServers: {
        other: { command: 'x' },
        concorde: server('project-mcp'),
        'concorde-spec': server('spec-mcp'),
      },
    }),
  )
  const ours = {
    matcher: 'startup|resume|compact|fork',
    hooks: [{ type: 'command', command: hooks[0].command }],
  }
  t.equal(
    project.read('.claude/settings.json'),
    saved({ model: 'opus', hooks: { SessionStart: [own, ours] } }),
  )
})

// verifies: scenario.distribution.malformed
t.test('a file that cannot be amended safely is named, and nothing is installed', async (t) => {
  for (const [path, content, says] of [
    ['.mcp.json', '{\n  "mcpServers": {},\n}', /\.mcp\.json:[23]/],
    ['.claude/settings.json', '{"hooks": []}', /hooks.SessionStart cannot be set/],
    ['CLAUDE.md', 'Mine\n<!-- concorde:start -->\nMine too', /do not enclose one block/],
    ['CLAUDE.md', Buffer.from('caf\xe9', 'latin1'), /not UTF-8/],
  ]) {
    const project = new Project(t).write({ [path]: content }).commit()
    t.match(concorde(['install', project.root], { env: project.env }), { status: 1, stderr: says })
    t.equal(project.status(), '')
  }
})

t.test('a sentence that names the markers is no block', async (t) => {
  const own = 'Leave `<!-- concorde:start -->` to `<!-- concorde:end -->` alone.\n'
  const project = new Project(t).write({ 'CLAUDE.md': own }).install('--parts', 'spec')
  const installed = project.read('CLAUDE.md')
  t.ok(installed.startsWith(own))
  t.equal(project.install('--parts', 'spec').read('CLAUDE.md'), installed)
})
