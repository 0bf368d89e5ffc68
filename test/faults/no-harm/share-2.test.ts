import { describeShare } from "./property"

describeShare(2)
