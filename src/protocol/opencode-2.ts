/** What OpenCode 2's plugin interface cannot carry, and what holds instead. Doctor and the reference list these. */
export const OPENCODE_2_LIMITS = [
  {
    name: "Slash commands in `opencode run`",
    instead:
      "The text goes to the model as a message. Use the terminal interface, the editor or the `parallax` command.",
  },
  {
    name: "The verdict at the end of `opencode run`",
    instead:
      "The check still runs, but a plugin cannot print there. Run `parallax trace` or `parallax gate` afterwards.",
  },
  {
    name: "Edit tools inside an `execute` script",
    instead: "They are refused for Parallax's agents, which call them directly.",
  },
  {
    name: "Shell commands in the background",
    instead:
      "Refused for gated agents. If you send one there, what it writes after the turn is checked with the change.",
  },
  {
    name: "Your shell's environment, under the background service",
    instead: "Checks get the service's environment. Start OpenCode with `--standalone`, as Parallax does.",
  },
  {
    name: "`policies` on shell commands, for checks",
    instead: "Plugins cannot read them. A check obeys the `shell` permission, so deny its command there too.",
  },
  {
    name: "An agent of your own named `implementer`",
    instead: "Plugins cannot read the config, so it is taken for Parallax's, and gated. Rename it to keep it apart.",
  },
]

/** In OpenCode 2's list of plugins, this turns an installed Parallax off. A launcher puts it ahead of its own copy. */
export const WITHOUT_INSTALLED = "-parallax"
