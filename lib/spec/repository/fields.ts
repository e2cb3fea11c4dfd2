/** A manifest may hold anything anywhere. A field of the wrong type counts as absent. */
import { isObject } from '../../base/json/json.ts'

export function field(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((within, key) => (isObject(within) ? within[key] : undefined), value)
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const text = field(value, ...keys)
  return typeof text === 'string' && text.trim() !== '' ? text : undefined
}

export function textsAt(value: unknown, ...keys: string[]): string[] {
  const list = field(value, ...keys)
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : []
}

export function pairsAt(value: unknown, ...keys: string[]): [string, unknown][] {
  const table = field(value, ...keys)
  return isObject(table) ? Object.entries(table) : []
}
