import { readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import {
  bundlePath,
  COMMAND_TABLE,
  type CommandTable,
  executableName,
} from '../../base/installation.ts'
import { prettyJson } from '../../base/json.ts'
import { PARTS, type Part } from '../../base/parts.ts'
import { sortedByBytes } from '../../base/paths.ts'
import { bytecodePath } from '../../cli/bundle.ts'
import type { Command } from '../../cli/command.ts'
import type { Declaration } from '../../cli/declaration.ts'
import { PRECOMPILED } from './bytecode.ts'

const DISPATCHER = 'dist/bin/concorde.cjs'

export function loadExecutable(bundle: string): Command {
  return createRequire(import.meta.url)(resolve(bundle)).default
}

export function loadDeclarations(): Declaration[] {
  const bundles = readdirSync('bin').map((file) => `dist/bin/${file.replace(/ts$/, 'cjs')}`)
  return bundles
    .filter((bundle) => bundle !== DISPATCHER)
    .map((bundle) => {
      const { declaration } = loadExecutable(bundle)
      if (bundlePath(declaration.name) === bundle) return declaration
      throw new Error(`"${declaration.name}" belongs in bin/${executableName(declaration.name)}.ts`)
    })
}

export function commandTableOf(
  version: string,
  declarations: Declaration[],
  needsOfBundle: Map<string, string[]>,
): CommandTable {
  const filesOf = (part: Part) => {
    const files = declarations
      .filter((declaration) => declaration.part === part)
      .flatMap(({ name, assets = [] }) => [
        bundlePath(name),
        ...(needsOfBundle.get(bundlePath(name)) ?? []),
        ...assets,
      ])
    const frame = part === 'distribution' ? [DISPATCHER, COMMAND_TABLE] : []
    const bytecode = PRECOMPILED.filter((bundle) => files.includes(bundle)).map(bytecodePath)
    return sortedByBytes(new Set([...frame, ...files, ...bytecode]))
  }
  return {
    version,
    commands: declarations.map(({ name, part, summary }) => ({ name, part, summary })),
    files: Object.fromEntries(PARTS.map((part) => [part, filesOf(part)])) as CommandTable['files'],
  }
}

/** package.json, with a `bin` entry for each executable. */
export function packageManifest(declarations: Declaration[]): Record<string, string> {
  const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
  const executables = declarations.map(({ name }) => [executableName(name), bundlePath(name)])
  const bin = { concorde: DISPATCHER, ...Object.fromEntries(executables) }
  return { 'package.json': prettyJson({ ...manifest, bin }) }
}
