import { readFileSync } from 'node:fs'
import type { Candidate, Offer } from '#schemas/completion'
import { installedFile } from '../../base/installation/installation.ts'
import { shellCommand } from '../../base/text/text.ts'
import { oneLine } from '../../cli/text/layout.ts'

export const SCRIPTS = 'share/completion/'
export const SHELLS = ['bash', 'zsh', 'fish'] as const

type Shell = (typeof SHELLS)[number]

/** A candidate as each shell's script takes it. */
const FORMATTERS: Record<Shell, (candidate: Candidate) => string> = {
  // bash replaces only what follows a "=", and inserts a candidate as it is, unquoted.
  bash: ({ word }) => shellCommand([word.replace(/^--[^=]+=/, '')]),
  zsh: ({ word, help }) => word.replace(/[:\\]/g, '\\$&') + (help ? `:${oneLine(help)}` : ''),
  fish: ({ word, help }) => word + (help ? `\t${oneLine(help)}` : ''),
}

export function readShellScript(shell: Shell): string {
  return readFileSync(installedFile(SCRIPTS, shell), 'utf8')
}

export function formatOffer(shell: Shell, { candidates, native }: Offer): string {
  if (native) return `:${native}\n`
  return candidates.map((candidate) => `${FORMATTERS[shell](candidate)}\n`).join('')
}
