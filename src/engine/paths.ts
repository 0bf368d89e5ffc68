// Where Parallax keeps things. It loads no library, so the extension's entry can import it.
export { CONFIG_PATH, driftFolder, fileNameFor, parallaxHome, pathsFor, STATE_FOLDER } from "../core/store/paths"
export { isUsed } from "../core/store/used"
