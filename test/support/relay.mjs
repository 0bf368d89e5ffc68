// As a program, inside a network namespace: node relay.mjs <folder> <the model's port> <program> <arguments…>
// Sockets in the file system cross namespaces. Only the scripted model and OpenCode's own port are relayed.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { connect, createServer } from "node:net"
import { join } from "node:path"

export async function relay(from, to) {
  if (from.path) rmSync(from.path, { force: true })
  const server = createServer((near) => {
    const far = connect(to)
    for (const socket of [near, far]) socket.unref().on("error", () => (near.destroy(), far.destroy()))
    near.pipe(far).pipe(near)
  })
  await once(server.unref().listen(from), "listening")
  return server
}

export const loopback = (port) => ({ host: "127.0.0.1", port: Number(port) })

async function main([folder, modelPort, program, ...args]) {
  await relay(loopback(modelPort), { path: join(folder, "model") })
  if (args.includes("--port")) await relay({ path: join(folder, "api") }, loopback(args[args.indexOf("--port") + 1]))
  const child = spawn(program, args, { stdio: "inherit" })
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal))
  child.on("exit", (code) => process.exit(code ?? 1))
}

if (process.argv[1]?.endsWith("relay.mjs")) main(process.argv.slice(2))
