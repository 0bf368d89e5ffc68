/** What a person is asked before other versions of the code run unconfined, in the editor and on the command line. */
export const UNCONFINED_QUESTION = "Run other versions of this project's code unconfined?"

export const UNCONFINED_RISK =
  "Old code and old tests would run with your rights. They could empty a database, change files outside the project " +
  "or call a live service. If you refuse, a change that alters tests needs your review."

export const ALLOW_UNCONFINED = "`parallax confinement allow`"
