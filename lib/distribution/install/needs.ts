import { Refusal } from '../../base/errors.ts'
import { git } from '../../base/git.ts'
import type { Part } from '../../base/parts.ts'
import { findProgram } from '../../base/programs.ts'

interface Need {
  of: Part[]
  what: string
  fix: string
  isMet(): boolean | Promise<boolean>
}

const ONLY_SPECS = 'Or install only the Spec tools, with: --parts spec'

const NEEDS: Need[] = [
  {
    of: ['distribution'],
    what: 'Node 20 or later, as "node" on PATH',
    fix: 'Install it from your package manager.',
    isMet: () => isAtLeast(process.version, '20') && findProgram('node') !== undefined,
  },
  {
    of: ['distribution'],
    what: 'Git 2.34 or later',
    fix: 'Upgrade Git.',
    isMet: async () => isAtLeast(await git('.', ['--version']), '2.34'),
  },
  {
    of: ['kernel'],
    what: 'Linux, with flock and setpriv',
    fix: `Install the package util-linux. ${ONLY_SPECS}`,
    isMet: () => ['flock', 'setpriv'].every(findProgram),
  },
  {
    of: ['harness', 'execution'],
    what: 'bubblewrap',
    fix: `Install the package bubblewrap. ${ONLY_SPECS}`,
    isMet: () => findProgram('bwrap') !== undefined,
  },
]

/** Whether a sandbox can really start is for `concorde doctor` to find out. */
export async function requireNeeds(parts: Part[]): Promise<void> {
  for (const { of, what, fix, isMet } of NEEDS) {
    const part = of.find((each) => parts.includes(each))
    if (part === undefined || (await isMet())) continue
    const detail = `${part === 'distribution' ? 'Concorde' : `the part "${part}"`} needs ${what}`
    throw new Refusal({ code: 'need_missing', reason: 'environment', detail, remedy: fix })
  }
}

function isAtLeast(words: string, least: string): boolean {
  const [version = ''] = /\d[\d.]*/.exec(words) ?? []
  return version.localeCompare(least, 'en', { numeric: true }) >= 0
}
