import { prettyJson } from '../../base/json/json.ts'

export const GLOSSARY_NAME = 'glossary.json'
export const EMPTY_GLOSSARY = prettyJson({ schema_version: 1, concepts: [] })
