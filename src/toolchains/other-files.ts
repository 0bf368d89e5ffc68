import type { FileNames } from "./toolchain"

/** Files of ecosystems that have no toolchain. They are told apart, but only a configured check or a task runs them. */
export const OTHER_FILES: FileNames = {
  languages: {
    c: ["c", "h"],
    cpp: ["cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu"],
    objc: ["m", "mm"],
    swift: ["swift"],
    ruby: ["rb"],
    php: ["php"],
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
  checkedBy: [
    [/\b(phpunit|pest)\b/, ["php"]],
    [/\brspec\b/, ["ruby"]],
  ],
  checkNames: [/^(CMakeLists\.txt|meson\.build|Gemfile|Rakefile|\.rspec|composer\.json|phpunit\.xml(\.dist)?)$/],
  testNames: /_(spec|test)\.rb$|_test\.(c|cc|cpp|dart|exs)$|\.bats$/,
  runsAsTest: (path) => /(Tests?\d*|TestCase|IT|Spec)\.(php|swift)$/.test(path),
  remadeFolders: ["Pods", ".terraform", ".dart_tool"],
  remadeBeside: [
    [/^site$/, ["mkdocs.yml"]],
    [/^public$/, ["hugo.toml", "hugo.yaml"]],
    [/^(tmp|log)$/, ["Gemfile"]],
  ],
}
