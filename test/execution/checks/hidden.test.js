import { createServer } from 'node:net'
import { check } from '../../support/checks.js'
import { smallProject } from '../../support/project.js'
import t from '../../support/tap.js'
import { openTask } from '../../support/tasks.js'
import { USERS } from '../../support/users.js'

const IGNORED =
  '.venv\nnode_modules\n.env*\n*.sqlite\n/notes/\n/data/\n/dist/\n/config/local.js\n*.pem\n/src/*.js\n'

function ignoring(t, user) {
  const project = smallProject(t, { user })
  return project.write({ '.gitignore': `${project.read('.gitignore')}\n${IGNORED}` }).commit()
}

/** Each file's text is its own name after the word, so that a failure says which one was read. */
const marked = (word, paths) => Object.fromEntries(paths.map((path) => [path, `${word} ${path}\n`]))

for (const user of USERS) {
  // verifies: scenario.execution.confined
  t.test(`a check reads the project and its build output, no more, as ${user.name}`, async (t) => {
    const project = ignoring(t, user)
    project.write(marked('SHOWN', ['fixtures/secrets.json'])).commit()
    const task = openTask(project, 'task')
    const inWorktree = ['.env', 'db.sqlite', 'notes/todo', 'dist/.env', 'dist/tls.pem', 'src/b.js']
    for (const each of [project, task]) {
      each.write(marked('HIDDEN', inWorktree)).write(marked('SHOWN', ['dist/a.js', 'src/a.js']))
      each.write({ 'src/a.ts': '' })
    }
    project.write(
      marked('HIDDEN', [
        ...['.pgpass', '.ssh/id', '.m2/settings.xml', '.cache/x'].map((path) => `../home/${path}`),
        ...['../other/file', '../tmp/file', 'credentials.json', '.git/git-crypt/keys/default'],
        ...['.git/hooks/deploy', '.git/FETCH_HEAD', '.concorde/unbound/old/output.log'],
      ]),
    )
    project.git('config', 'http.extraheader', 'HIDDEN header')
    project.git('config', '--global', 'credential.helper', 'HIDDEN helper')
    project.git('remote', 'add', 'origin', 'https://user:HIDDEN@example.invalid/a.git')
    const server = createServer().listen(project.path('../agent.sock'))
    t.teardown(() => server.close())

    for (const each of [project, task]) {
      const { logs } = check(
        each,
        {
          files: `grep -rhE --exclude-dir=framework '^(HIDDE|SHOW)N' ${project.folder} | sort -u`,
          git: 'git config --list; git remote get-url origin; git log --format=%s -1',
          rest: `env; find ${project.folder} /run -type s; ls -A "$HOME"`,
        },
        { env: { API_TOKEN: 'HIDDEN' } },
      )
      t.equal(logs.files, 'SHOWN dist/a.js\nSHOWN fixtures/secrets.json\nSHOWN src/a.js\n')
      t.match(logs.git, /^user.name=Test$.*^https:\/\/example.invalid\/a.git\nWork\n/ms)
      t.notMatch(logs.git + logs.rest, /HIDDEN|\.sock|\.ssh/)
    }
  })
}

t.test('a task does not show a secret file by taking it out of .gitignore', async (t) => {
  const task = openTask(ignoring(t), 'task')
  task.write({ '.gitignore': '', '.env': 'HIDDEN', 'test/secrets.json': 'SHOWN' })
  t.equal(check(task, { look: 'cat test/secrets.json .env* 2>/dev/null' }).logs.look, 'SHOWN')
})

// verifies: scenario.execution.hidden-need
t.test('a check that misses something hidden is told the line that shows it', async (t) => {
  const project = ignoring(t)
  const task = openTask(project, 'task')
  project.write({
    '.env.test': 'DATABASE_NAME=test\r\n',
    'data/rows.csv': '',
    'config/local.js': '',
    '../home/models/small.bin': '',
    '../library/index.js': '',
    '../tools/setup.py': '',
    '.venv/lib/python3.11/site-packages/my_tools-1.0.dist-info/direct_url.json': {
      url: `file://${project.folder}/tools`,
      dir_info: { editable: true },
    },
  })
  project.link('node_modules/library', '../../library')
  const env = { LICENCE_SERVER: 'licences.example.invalid' }
  const checks = {
    ignored: 'cat data/rows.csv',
    imported: `node -e 'require("./config/local")'`,
    dotenv: 'grep -qs DATABASE_NAME .env.* || { echo "DATABASE_NAME is not set"; exit 1; }',
    home: 'cat ~/models/small.bin',
    beside: `cat ${project.folder}/library/index.js`,
    linked: `node -e 'require("library")'`,
    editable: `test -d ${project.folder}/tool? || { echo "No module named 'my_tools.io'"; exit 1; }`,
    variable: `node -e 'if (!process.env.LICENCE_SERVER) throw "LICENCE_SERVER is required"'`,
  }
  const unrelated = { absent: 'cat data/absent.csv ~/absent', wrong: 'echo "1 != 2"; exit 1' }
  const { json } = check(task, { ...checks, ...unrelated }, { env })
  const needs = Object.fromEntries(json.checks.map((each) => [each.check_id, each.needs]))
  t.same(needs, {
    ignored: { read: ['data'] },
    imported: { read: ['config/local.js'] },
    dotenv: { read: ['.env.test'] },
    home: { read: ['~/models/small.bin'] },
    beside: { read: ['../library/index.js'] },
    linked: { read: ['../library'] },
    editable: { read: ['../tools'] },
    variable: { pass_env: ['LICENCE_SERVER'] },
    absent: undefined,
    wrong: undefined,
  })
  t.match(json.error.causes[0].recommendation, '.concorde/checks/module.a.json: "read": ["data"]')

  const told = Object.entries(checks).map(([id, sh]) => [id, { sh, ...needs[id] }])
  t.equal(check(task, Object.fromEntries(told), { env }).json.passed, true)
})

t.test('what one check names is read-only, and hidden from the next', async (t) => {
  const project = ignoring(t)
  project.write({ 'data/rows.csv': 'rows\n', 'data/.env': '', '../library/index.js': 'library\n' })
  const { logs } = check(project, {
    input: { sh: 'ls -A data', inputs: ['data'] },
    next: 'ls -d data ../library || true',
    read: { sh: 'cat ../library/index.js; touch data/new', read: ['../library', 'data', 'absent'] },
  })
  t.equal(logs.input, 'rows.csv\n')
  t.match(logs.next, /data.*No such file.*\n.*library.*No such file/)
  t.match(logs.read, /^library\n.*Read-only file system/)
})
