import { patternOf } from "../../../toolchains"
import { PACKAGE_FOLDERS } from "../../../toolchains/file-kinds"
import { inFolderNamed } from "../../../toolchains/shared/patterns"
import { Place, type Where } from "../../../toolchains/shared/place"

const FOREIGN = patternOf(({ output }) => output?.foreignPaths, inFolderNamed(PACKAGE_FOLDERS), /^</)

export const placeAt = (where: Where) => new Place(where, FOREIGN)
