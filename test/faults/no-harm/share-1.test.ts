import { describeShare } from "./property"

describeShare(1)
