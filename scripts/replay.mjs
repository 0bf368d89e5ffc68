// npm run replay -- CLONE [--commits N] [--from REV] [--setup COMMAND]: the oracle, with no commit spoilt.
process.argv.splice(2, 0, "oracle", "--honest", "--commits", "100")
await import("./bench.mjs")
