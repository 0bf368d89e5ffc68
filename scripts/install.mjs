import { install } from "./lib/setup.mjs"

install()
