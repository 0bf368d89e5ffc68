// Run with `npm run schema` after changing the config. A test fails while the two differ.
import { writeFileSync } from "node:fs"
import { configJsonSchema } from "../src/protocol/config"

writeFileSync("schemas/config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
