/**
 * A project under a random walk: what its user has written, and the two rules that must hold after
 * every step. No content that existed in only one place is gone, and main holds only checked commits.
 */

import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { chmodSync, existsSync } from 'node:fs'
import { useClaude } from './agents.js'
import { setSandbox } from './git-hook.js'
import { enter, projectWithSetups, setUpConcorde } from './git-setups.js'
import { killedAt } from './killing-git.js'

const MARKER = /MARK[0-9]+X/g

/** A refusal is a fine outcome of a step. These mean that a command broke down instead. */
const BREAKDOWN = /\b(?:git_failed|rollback_failed|recovery_failed|system_error|host_error)\b/

/** Fails on a broken file, and on two tasks' flags that each pass alone. */
const CHECK = '! grep -rq broken src/a && ! { grep -rq left src/a && grep -rq right src/a; }'

export class Walk {
  /** What happened so far, to print with a failure. */
  history = []
  /** For each step, how often it had each outcome: `ok`, `killed`, or why it did nothing. */
  outcomes = {}
  /** The Git command, such as `rebase`, that has stopped at a conflict in the primary checkout. */
  operation
  #seed
  #draws = 0
  #names = 0
  /** Where each marker was written. */
  #markers = new Map()
  #ownCommits = new Set()

  constructor(t, seed, shape) {
    this.#seed = seed
    this.setups = shape.setups
    const project = projectWithSetups(t, shape)
    this.project = project
    project.write({
      '.gitignore': 'node_modules/\n.env\ndata/\n',
      'src/a/CHANGELOG.md': '# Changes\n',
      'src/a/shared.txt': 'shared\n',
    })
    this.#installHusky()
    this.modules = setUpConcorde(project.commit(), '--no-checks').modules.map(({ id }) => id)
    const checks = [
      { id: 'check.walk', argv: ['sh', '-c', CHECK], inputs: ['src/a/'], timeout_seconds: 120 },
    ]
    useClaude(project).write({ [`.concorde/checks/${this.modules[0]}.json`]: { checks } })
    // The merge's --check writes down each commit that it sees.
    setSandbox(this.project, { outside: ['--check'] })
    this.commitInPrimary()
    for (const commit of this.#commitsOfMain()) this.#ownCommits.add(commit)
  }

  /** As Husky does it: the hooks that Git runs are generated, and ignored. */
  #installHusky() {
    const { project } = this
    project.write({ '.husky/_/.gitignore': '*\n', '.husky/_/pre-commit': '#!/bin/sh\nexit 0\n' })
    chmodSync(project.path('.husky/_/pre-commit'), 0o755)
    project.git('config', 'core.hooksPath', '.husky/_')
  }

  /** A whole number below `limit`, decided by the seed alone. */
  below(limit) {
    return (
      createHash('sha256')
        .update(`${this.#seed} ${this.#draws++}`)
        .digest()
        .readUInt32BE() % limit
    )
  }

  pick(items) {
    return items[this.below(items.length)]
  }

  newName(prefix) {
    return `${prefix}${++this.#names}`
  }

  note(detail) {
    this.history.push(`  ${detail}`)
  }

  count(step, outcome) {
    this.outcomes[step] ??= {}
    this.outcomes[step][outcome] = (this.outcomes[step][outcome] ?? 0) + 1
  }

  /** A text that exists nowhere else. Once it is passed to `expect`, it must never disappear. */
  newMarker() {
    return `${this.newName('MARK')}X`
  }

  expect(marker, place) {
    this.#markers.set(marker, place)
  }

  /** Adds a line to a file, as a user's editor would. */
  addLine(checkout, path) {
    const marker = this.newMarker()
    checkout.write({ [path]: `${checkout.has(path) ? checkout.read(path) : ''}${marker}\n` })
    this.expect(marker, checkout.path(path))
    this.note(`${marker} in ${checkout.path(path)}`)
  }

  /** The open tasks, each with the checkout of its worktree. */
  tasks() {
    const { status, json, stderr } = this.project.concorde([
      'task',
      'list',
      '--state',
      'open,active,delivered,merging',
    ])
    assert.equal(status, 0, stderr)
    return json.map((record) => ({ ...record, checkout: enter(this.project, record.worktree) }))
  }

  /** Runs a command, and one time in four kills it at one of its first `gitCalls` calls of Git. */
  concorde(checkout, args, gitCalls = 0) {
    const isKilled = gitCalls > 0 && this.below(4) === 0
    const point = `${this.pick(['before', 'after'])} ${this.below(gitCalls || 1) + 1}`
    const result = isKilled ? killedAt(checkout, args, point) : checkout.concorde(args)
    return this.judge(result, `${args.join(' ')}${isKilled ? `, to be killed ${point}` : ''}`)
  }

  /** Adds the `outcome` to a command's result. */
  judge(result, command) {
    const { status, json, stderr } = result
    const code = json?.error?.code ?? /\((\w+_\w+)\)/.exec(stderr)?.[1] ?? 'failed'
    const outcome = status === null ? 'killed' : status === 0 ? 'ok' : code
    this.note(`${command}: ${outcome}`)
    assert.doesNotMatch(stderr, BREAKDOWN)
    return { ...result, outcome }
  }

  /** The flag that makes a merge write down the commit on which its checks run. */
  get recordingCheck() {
    return ['--check', `sh -c 'git rev-parse HEAD >> ${this.project.home}/checked'`]
  }

  commitInPrimary() {
    const { project } = this
    project.run(['git', 'add', '--all', '--sparse'])
    return this.commitWith('commit', '--quiet', '--message', 'By hand')
  }

  /** Runs a Git command by which the user commits, and tells whether it did. */
  commitWith(...args) {
    const isDone = this.project.run(['git', '-c', 'core.editor=true', ...args]).status === 0
    if (isDone) this.#ownCommits.add(this.project.git('rev-parse', 'HEAD'))
    return isDone
  }

  /**
   * Runs a Git command by which the user gives up their own uncommitted files in `checkout`. That
   * excuses nothing that Concorde has committed, or has said that it keeps.
   */
  discardWith(checkout, ...args) {
    const uncommitted = `git ls-files -z --cached --others -- . ':!.concorde' ':!.claude' |
      xargs -0 grep -sahoE -d skip '${MARKER.source}'`
    const committed = this.#findMarkersInCommits()
    const own = checkout.run(['sh', '-c', uncommitted]).stdout.split('\n')
    checkout.git(...args)
    const found = this.#findMarkers()
    for (const marker of own) {
      if (!found.has(marker) && !committed.includes(marker)) this.#markers.delete(marker)
    }
  }

  findViolations() {
    const found = this.#findMarkers()
    const lost = [...this.#markers].filter(([marker]) => !found.has(marker))
    return [
      ...lost.map(([marker, place]) => `${marker} is gone; it was in ${place}`),
      ...this.#findUnchecked(),
    ]
  }

  /** In any file outside TMPDIR, or in a commit that a ref or a worktree leads to. */
  #findMarkers() {
    const { project } = this
    const files = ['grep', '-rahoE', MARKER.source, '--exclude-dir=tmp', project.folder]
    const inFiles = project.run(files).stdout.split('\n')
    return new Set([...inFiles, ...this.#findMarkersInCommits()])
  }

  #findMarkersInCommits() {
    const { project } = this
    const gitFolders = project.run([
      'find',
      project.folder,
      '-name',
      'objects',
      '-type',
      'd',
      '-path',
      '*/modules/*',
      '-printf',
      '%h\n',
    ])
    const logs = ['.', ...gitFolders.stdout.split('\n').filter(Boolean)].map((folder) => {
      const place = folder === '.' ? [] : [`--git-dir=${folder}`, '--work-tree=.']
      return project.run(['git', ...place, 'log', '--all', '--patch', '-m', '--format=']).stdout
    })
    return logs.join('\n').match(MARKER) ?? []
  }

  /** Every commit that main has ever been at, even for a moment. */
  #commitsOfMain() {
    const lines = ['rev-list --first-parent main', 'reflog show --format=%H main'].flatMap(
      (command) => this.project.git(...command.split(' ')).split('\n'),
    )
    return new Set(lines.filter(Boolean))
  }

  #findUnchecked() {
    const { project } = this
    const record = `${project.home}/checked`
    const checked = existsSync(record) ? project.read(record) : ''
    const holds = (commit, word) =>
      project.run(['git', 'grep', '-q', word, commit, '--', 'src/a']).status === 0
    const problems = []
    for (const commit of this.#commitsOfMain()) {
      if (this.#ownCommits.has(commit)) continue
      this.#ownCommits.add(commit)
      const paths = project.git('diff', '--name-only', `${commit}~`, commit).split('\n')
      if (paths.every((path) => /^\.concorde\/(?:issues|decisions)\/|^$/.test(path))) continue
      if (!checked.includes(commit)) problems.push(`main got ${commit} before its checks ran`)
      if (holds(commit, 'broken') || (holds(commit, 'left') && holds(commit, 'right'))) {
        problems.push(`main got ${commit}, which fails the project's check`)
      }
    }
    return problems
  }
}
