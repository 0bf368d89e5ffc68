/** Splits a bill into one share for each person. Amounts are whole cents. */
export function splitBill(total, people) {
  if (!Number.isInteger(people) || people < 1) throw new RangeError("people must be a whole number above zero")
  const share = Math.floor(total / people)
  return Array.from({ length: people }, () => share)
}
