/** The files of a crate named `shop`, beside its code. */
export const crate = (more = "", edition = "2021") => ({
  ".gitignore": "target\nCargo.lock\n",
  "Cargo.toml": `[package]\nname = "shop"\nversion = "0.1.0"\nedition = "${edition}"\n${more}\n`,
  "src/lib.rs": "",
})
