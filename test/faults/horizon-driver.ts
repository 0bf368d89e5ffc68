// Drives the plan of the project in the first argument, for horizon-kills.test.ts to kill.
import { build, startPlan } from "../support/horizon"
import { makeProject } from "../support/project"

const [root, home] = process.argv.slice(2)

function work({ agent, copy, id }) {
  const index = copy.read("src/index.js").replace(`// ${id}\n`, "")
  const shared = { b: `// b\n${index}`, c: `${index}// c\n` }[id]
  return build(agent, { [`src/${id}.js`]: `// ${id}\n`, ...(shared && { "src/index.js": shared }) })
}

const rig = await startPlan(null, { project: makeProject({}, { git: false, root }), host: { home } })
console.log("Ready")
console.log(await rig.run({ work }, { askedAt: Date.now() }))
process.exit()
