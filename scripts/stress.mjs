// npm run stress [-- mocha options]: the long form of every test in test/faults/.
process.env.PARALLAX_STRESS ||= "1"
process.argv.splice(2, 0, "faults")
await import("./test.mjs")
