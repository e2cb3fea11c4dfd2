/** What the checks need of .concorde/config.json. What is set there already stays. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import configShape from '#schemas/config'
import { replaceFile } from '../../base/files.ts'
import { withValue } from '../../base/json-edit.ts'
import { CONFIG } from '../../base/places.ts'
import { parseShaped } from '../../base/shape.ts'
import { environmentPython } from './python.ts'

/** Gives what `{python}` stands for. The environment may have been made after the first setup. */
export function configurePython(root: string): string | undefined {
  const bytes = readFileSync(join(root, CONFIG))
  const { python } = parseShaped(bytes, CONFIG, configShape, 'invalid_config').value
  const found = python ?? environmentPython(root)
  if (found && !python) replaceFile(join(root, CONFIG), withValue(`${bytes}`, ['python'], found))
  return found
}
