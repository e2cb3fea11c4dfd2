/** Commands on a disk that is full, and what must hold after each. */
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { chmodSync, rmSync } from 'node:fs'
import { assertTidy, capped } from './capped.js'
import { DISPATCHER, SYSTEM_PATH } from './concorde.js'
import { Disk, KIB, MIB } from './disk.js'
import { smallProject } from './project.js'
import { recover } from './recover.js'
import { advance, contentsOf, release } from './releases.js'
import { deliveredTask, headOf, merging, openTask } from './tasks.js'

const CAPACITY = { bytes: 128 * MIB, files: 20_000 }
const SAYS_FULL = /`disk_full`/

/** Git cannot compress it. */
const LARGE = createHash('shake256', { outputLength: 1500 * KIB }).digest('hex')
const MANY = Array.from({ length: 40 }, (_, index) => [`src/new/${index}/file.txt`, `${index}`])
const WORK = { 'src/a.txt': 'edited', 'src/large.txt': LARGE, ...Object.fromEntries(MANY) }

/** Each sets a project up, and gives the command and judges of the project after it. */
export const VICTIMS = {
  sandbox(project) {
    project.write({ 'src/gone.txt': 'gone' }).commit()
    project.at(project.home).write(WORK)
    const script = 'cp -r "$0" . && rm src/gone.txt'
    const work = `${project.home}/src`
    return {
      args: [
        'sandbox',
        '--modules=module.a',
        '--type=implement',
        '--read',
        work,
        '--',
        'sh',
        '-c',
        script,
        work,
      ],
      assertRefused({ stderr }) {
        assert.equal(project.status(), '')
        if (!stderr.includes('`apply_failed`')) return
        // The program had ended, so its work must be somewhere.
        const [, kept] = /Evidence \(files\): (\S+):/.exec(stderr) ?? []
        if (!kept) assert.equal(recover(project, stderr).status, 0)
        assertHoldsWork(kept ? project.at(kept) : project)
        if (kept) rmSync(kept, { recursive: true })
        project.git('reset', '--hard')
        project.git('clean', '--force', '-d')
      },
      assertDone() {
        assertHoldsWork(project)
        assert.ok(!project.has('src/gone.txt'))
      },
    }
  },

  delivery(project) {
    const task = openTask(project, 'job').write(WORK)
    const subjects = () => task.git('log', '--format=%s', 'main..')
    return {
      where: task,
      args: ['delivery'],
      assertRefused() {
        assertHoldsWork(task)
        // Where only the record of the run could not be written, the commit is whole.
        if (subjects() !== '') assertHoldsWork({ read: (path) => task.git('show', `HEAD:${path}`) })
      },
      assertDone() {
        assert.deepEqual([subjects(), task.status()], ['concorde: deliver job', ''])
        assertHoldsWork(task)
      },
    }
  },

  'task merge'(project) {
    const delivery = headOf(deliveredTask(project, 'job', WORK))
    const before = headOf(project)
    return {
      args: merging('job', '--check', 'true'),
      assertRefused() {
        assert.deepEqual([headOf(project), project.status()], [before, ''])
        assert.equal(project.readJson('.concorde/tasks/job/task.json').state, 'open')
      },
      assertDone() {
        assert.equal(project.git('log', '--merges', '--format=%P'), `${before} ${delivery}`)
        assert.equal(project.readJson('.concorde/history/job/task.json').closed.outcome, 'merged')
        assert.equal(project.status(), '')
        assertHoldsWork(project)
      },
    }
  },

  update(project, t) {
    const newer = advance(release(t))
    const files = () =>
      Object.entries(contentsOf(project)).filter(([path]) => !path.startsWith('.concorde/locks'))
    const before = files()
    return {
      args: ['update', '--from', newer.root],
      assertRefused: () => assert.deepEqual(files(), before),
      assertDone() {
        assert.equal(project.readJson('.concorde/install.json').version, '9.0.0')
        assert.equal(project.read('.concorde/protocol/news.md'), '# News\n')
      },
    }
  },
}

/** Puts a victim's project on a small disk. `reset` takes it back to how it was set up. */
export function onDisk(t, victim) {
  const project = smallProject(t)
  project.launcher = DISPATCHER
  const command = victim(project, t)
  const shell = (script) => assert.equal(project.run(['sh', '-ec', script]).status, 0)
  shell('cp -a . ../pristine')
  const disk = new Disk(t, project.root, CAPACITY)
  const reset = () => {
    disk.makeRoom()
    shell('find . ../tmp -mindepth 1 -delete; cp -a ../pristine/. .')
  }
  return { project, disk, reset, ...command }
}

/** Runs the command with more and more room. It must refuse at least twice, and then succeed. */
export function repeatUntilDone({ project, disk, where = project, args, ...judges }, rooms) {
  for (const [index, room] of [...rooms, {}].entries()) {
    disk.leave(room)
    const result = capped(where, args)
    disk.makeRoom()
    if (result.status === 0) {
      assert.ok(index >= 2, `it was done with ${JSON.stringify(room)}`)
      judges.assertDone()
      return assertTidy(project)
    }
    assert.match(result.stderr, SAYS_FULL)
    judges.assertRefused(result)
    assertTidy(project)
  }
  assert.fail('it was refused with all the room')
}

/** Fills the disk just before the Git command `call`, and then finishes what was refused. */
export function fillAndFinish(
  { project, disk, where = project, args, assertDone },
  call,
  kibibytesLeft = 0,
) {
  const fill = `case " $* " in *" ${call} "*) ${disk.filling(kibibytesLeft)};; esac`
  project.write({ '../filling/git': `#!/bin/sh\nPATH=\${PATH#*:}\n${fill}\nexec git "$@"\n` })
  chmodSync(project.path('../filling/git'), 0o755)
  const first = capped(where, args, {
    env: { PATH: `${project.path('../filling')}:${SYSTEM_PATH}` },
  })
  disk.makeRoom()
  assert.match(first.stderr, SAYS_FULL)
  let again = capped(where, args)
  if (again.json.error?.code === 'merge_incomplete')
    again = capped(where, [...args.slice(0, 3), '--resume'])
  assert.equal(again.status, 0, again.stderr)
  assertDone()
  assertTidy(project)
}

function assertHoldsWork(holder) {
  for (const [path, content] of Object.entries(WORK)) assert.ok(holder.read(path) === content, path)
}
