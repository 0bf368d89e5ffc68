import { stemmer } from "stemmer"
import { fold, type Word } from "./words"

const listed = (words: string) => words.trim().split(/\s+/).map(fold)

/** English, German, French, Spanish, Portuguese, Italian, Dutch, Russian and Chinese. */
const GRAMMAR = new Set(
  listed(`
  a about after again all also always an and any are as at be because been before being both but by can cannot could
  did do does doesn don each else every for from had has have here how i if in instead into is isn it its just may me
  more most must my never no none nor not nothing now of off on once one only or other our out over own per s same
  shall should since so some still such t than that the their them then there these they this those through to too
  under until up us very via was we were what when where whether which while who why will with within without would you
  your aber als auch auf aus bei das dass dem den der des die ein eine einem einen einer für im immer ist kein keine mit
  muss nach nicht nie nur oder sich sie sind soll und vom von werden wie wir wird zu zum zur au aux avec ce cette dans
  de doit du en est et il jamais la le les ne nous ou par pas pour que qui sont sur toujours un une al como con debe del
  el es las lo los nunca para por se siempre sin son su una y ao com da dos em na não o os um uma che della di e gli non
  sono dat een het met niet te van voor zijn в во всегда для и из к как на не никогда о от по при с что это 我们 必须
  不要 一个 所有 可以 应该 使用 这个 没有 需要 不能`),
)

/** Words that turn up in a preflight whatever the task is. */
const ROUTINE = new Set(
  listed(`
  add api app behavior behaviour break bug call caller case change check code correct coupling create data default depend
  error exist expect fail failure feature feedback file fix function get give given handle hold implement index input
  js json jsx keep kept lib line list made make md method mjs module name need new number old output page pass path
  prefer project py remain remove result return right run set show src state stay support take task test throw time
  argument array class empty field first item key last message object option string
  timing ts tsx two type unchanged update use user value verify work write written wrong 测试 通过 文件 代码 テス スト`).map(
    stemmer,
  ),
)

export const isGrammar = ({ text, type }: Word) =>
  GRAMMAR.has(text) || (type === "pair" && /^\p{sc=Hiragana}+$/u.test(text))

export const isRoutine = ({ text }: Word) => text.length < 2 || /^\d{1,2}$/.test(text) || ROUTINE.has(stemmer(text))
