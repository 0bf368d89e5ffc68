/** A comment that takes a whole file out of a checker's sight does what an `exclude` in its config would. */

const OPT_OUT =
  /^[ \t]*(\/\/\s*@ts-nocheck\b.*|\/\*\s*(@ts-nocheck|eslint-disable)\s*\*\/[ \t]*|#\s*(mypy:\s*ignore-errors|(ruff|flake8):\s*noqa|pylint:\s*skip-file)[ \t]*)\r?\n/gm

/** `text` without the opt-outs that the original lacked. */
export const withoutNewOptOuts = (text: string, original: string) =>
  text.replace(OPT_OUT, (line) => (original.includes(line.trim()) ? line : ""))

export const hasOptOut = (text: string) => text.search(OPT_OUT) >= 0
