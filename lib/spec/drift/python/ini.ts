/** Reads setup.cfg, tox.ini and their like as Python's configparser does: an indented line continues a value. */
export function parseIni(text: string): Record<string, Record<string, string>> {
  const sections: Record<string, Record<string, string>> = Object.create(null)
  let section: Record<string, string> = Object.create(null)
  let key = ''
  for (const line of text.split('\n')) {
    const content = line.trim()
    if (content === '' || /^[#;]/.test(content)) continue
    if (key && /^\s/.test(line)) section[key] += `\n${content}`
    else if (content.startsWith('[')) {
      section = Object.create(null)
      sections[content.slice(1, content.indexOf(']'))] = section
      key = ''
    } else {
      const end = content.search(/[=:]|$/)
      key = content.slice(0, end).trim().toLowerCase().replaceAll('-', '_')
      section[key] = content.slice(end + 1).trim()
    }
  }
  return sections
}
