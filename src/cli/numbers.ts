import { InvalidArgumentError } from "commander"

/** A parser for an option's value. */
export const wholeNumber =
  (most = Infinity) =>
  (value: string) => {
    if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= most) return Number(value)
    throw new InvalidArgumentError(`Give a whole number ${most === Infinity ? "of 1 or more" : `from 1 to ${most}`}.`)
  }
