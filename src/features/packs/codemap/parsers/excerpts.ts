const LONGEST = 160

export const excerpt = (text: string) =>
  text
    .slice(0, 4 * LONGEST)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, LONGEST)

export const firstParagraph = (text: string) => excerpt(text.trim().split(/\n[ \t]*[\n@]/, 1)[0] ?? "")

export const firstLine = (text: string) => excerpt(text.trimStart().split("\n", 1)[0] ?? "")
