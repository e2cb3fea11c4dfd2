import type { Launch, ProgramEnd } from '../sandbox/launch.ts'
import { runProcessTree } from '../sandbox/process-tree.ts'

/** Runs a `--check` command that is Concorde's own, or that the user has allowed outside the sandbox. */
export async function runUnconfined(cwd: string, launch: Launch): Promise<ProgramEnd> {
  try {
    return await runProcessTree(launch, { cwd, env: process.env })
  } finally {
    await launch.streams.close()
  }
}
