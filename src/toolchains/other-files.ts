import type { FileNames } from "./toolchain"

/** Files of ecosystems that have no toolchain. They are told apart, but only a configured check or a task runs them. */
export const OTHER_FILES: FileNames = {
  languages: {
    objc: ["m", "mm"],
    swift: ["swift"],
    perl: ["pl", "pm"],
    lua: ["lua"],
    dart: ["dart"],
    elixir: ["ex", "exs"],
    erlang: ["erl"],
    haskell: ["hs"],
    ocaml: ["ml", "mli"],
    julia: ["jl"],
    r: ["r"],
    zig: ["zig"],
    shell: ["sh", "bash", "zsh", "fish", "bats", "ps1", "psm1", "bat", "cmd"],
    sql: ["sql"],
    css: ["css", "scss", "sass", "less", "styl"],
    html: ["html", "htm", "ejs", "hbs", "pug", "njk", "jinja", "j2", "erb", "cshtml", "razor"],
    schema: ["proto", "graphql", "gql", "prisma"],
  },
  checkNames: [/^meson\.build$/],
  testNames: /_test\.(dart|exs)$|\.bats$/,
  runsAsTest: (path) => /(Tests?\d*|TestCase|IT|Spec)\.swift$/.test(path),
  remadeFolders: ["Pods", ".terraform", ".dart_tool"],
  remadeBeside: [
    [/^site$/, ["mkdocs.yml"]],
    [/^public$/, ["hugo.toml", "hugo.yaml"]],
  ],
}
