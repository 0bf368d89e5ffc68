/** Turns off built-in extensions that no test looks at, and that take seconds to start on a small machine. */
export const LEAN = {
  "files.associations": { "*.js": "plaintext" },
  "git.enabled": false,
  "npm.autoDetect": "off",
  "remote.autoForwardPorts": false,
  "editor.minimap.enabled": false,
}
