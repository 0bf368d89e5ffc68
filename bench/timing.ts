export async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

export const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)]

/** A row for a figure that may be at most `limit` times its baseline. */
export const ratioRow = (measure, value, baseline, limit, unit = "ms") => ({
  measure,
  value: `${(value / baseline).toFixed(2)} (${value.toFixed(value < 100 ? 1 : 0)} / ${baseline.toFixed(0)} ${unit})`,
  target: limit === undefined ? "for comparison" : `at most ${limit}`,
  met: limit === undefined || value <= limit * baseline,
})
