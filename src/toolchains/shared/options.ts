/** The words that are these flags, or these options and their values. */
export const optionsAmong = (words: string[], { flags = /^(?!)/, valued }: { flags?: RegExp; valued: RegExp }) =>
  words.filter(
    (word, at) => flags.test(word) || valued.test(word.replace(/=.*/s, "")) || valued.test(words[at - 1] ?? ""),
  )
