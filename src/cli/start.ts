#!/usr/bin/env node
import { join } from "node:path"
import { compile } from "../base/code-cache"

const main = compile(join(__dirname, "cli-main.js"))
process.once("exit", main.save)
main.run(require)
