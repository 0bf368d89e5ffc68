// What an adapter needs to be an `AgentHost`. It loads no library, so the plugin's entry can import it.
export { matchesWildcard } from "../core/verify/permission"
export type * from "../runs/agent-host"
export { vendorOf } from "../runs/debate/vendors"
export { CANCELLED, classify, REJECTED } from "../runs/failures"
