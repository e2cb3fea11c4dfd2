/** A reading that defines `scenario.NAME` for each name. The first is at line 3, the next at 8. */
export function scenarios(...names) {
  const steps = '- WHEN it is asked\n- THEN it answers'
  const sections = names.map((name) => `## scenario.${name} — It answers\n\n${steps}\n`)
  return ['# Promises\n', ...sections].join('\n')
}
