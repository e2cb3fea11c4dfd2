import { extname } from 'node:path'

/** Files of the same row can import each other. A file with any other extension is not code. */
const EXTENSIONS = {
  javascript: 'js jsx mjs cjs ts tsx mts cts vue svelte astro',
  python: 'py pyi',
  c: 'c h cc cpp cxx hh hpp hxx m mm cu',
  clojure: 'clj cljs cljc',
  dart: 'dart',
  dotnet: 'cs fs vb',
  erlang: 'erl hrl ex exs',
  go: 'go',
  haskell: 'hs',
  java: 'java',
  julia: 'jl',
  jvm: 'kt scala groovy',
  lua: 'lua',
  ocaml: 'ml mli',
  perl: 'pl pm',
  php: 'php',
  r: 'r R',
  ruby: 'rb',
  rust: 'rs',
  swift: 'swift',
  zig: 'zig',
}

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, extensions]) =>
    extensions.split(' ').map((extension) => [`.${extension}`, language]),
  ),
)

export function languageOf(path: string): string | undefined {
  return BY_EXTENSION.get(extname(path))
}

export const STYLESHEET = /\.(?:css|pcss|postcss|scss|sass|less|styl)$/

/** The language whose reader takes this file. Stylesheets and MDX are not code, but import as JavaScript does. */
export function readerNameOf(path: string): string | undefined {
  return (
    languageOf(path) ?? (STYLESHEET.test(path) || path.endsWith('.mdx') ? 'javascript' : undefined)
  )
}

/** The same for all files that can import each other. Java has a row of its own only because it is read. */
export function familyOf(path: string): string | undefined {
  const language = languageOf(path)
  return language === 'java' ? 'jvm' : language
}
