import t from '../../support/tap.js'
import { runWorker, useScript, workerProject } from '../../support/workers.js'

t.test('the diff and the log hold what the grant lets be read, and nothing else', async (t) => {
  const project = workerProject(t, {
    files: { 'src/a/gone.txt': 'gone\n', 'src/a/x/.dot': 'UNSEEN\n' },
  })
  project.write({ 'src/a/key.pem': 'UNSEEN' }).commit('UNSEEN key')
  project
    .write({ 'src/a/key.pem': null, '.gitignore': `*.pem\n${project.read('.gitignore')}` })
    .commit('UNSEEN')
  project.write({ 'src/b/b.txt': 'second\n' }).commit('Explain b\n\nThe reason.')
  const base = project.git('rev-parse', 'HEAD')
  project
    .write({ 'src/a/a.txt': 'committed\n', 'secret.txt': 'UNSEEN too\n' })
    .commit('UNSEEN mixed')
  project.write({ 'src/a/x': null }).write({
    'src/a/x': 'file\n',
    'src/a/gone.txt': null,
    'src/a/[n]ew.txt': 'fresh\n',
    'named.txt': 'UNSEEN now\n',
  })
  const status = useScript(project, 'cat /run/history/change.diff /run/history/log.txt').status()

  const { summary } = runWorker(project, ['--base', base]).json.worker
  t.match(summary, /\+fresh\n.*-a\n\+committed\n.*-gone\n/s)
  t.match(
    summary,
    /left out.*\n\nM\tsrc\/a\/a\.txt\n\ncommit \w+ [\d-]+\n\n {4}Explain b\n\n {4}The reason\.\n\nM\tsrc\/b\/b\.txt/,
  )
  t.notMatch(summary, /UNSEEN|secret|named|key\.pem|\.dot/)
  t.equal(project.status(), status)
})
