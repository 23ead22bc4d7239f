// Cuts a line of each language into the pieces that are coloured.

class Syntax {
  static #STRING = String.raw`(?<string>"(?:\\.|[^"\\])*")`;
  static #STRING_OR_NUMBER = String.raw`${Syntax.#STRING}|(?<number>(?<![^\s=])-?\d[\d.]*(?![^\s,]))`;
  static #STORY_WORDS =
    "graph choice set unset toggle jump label end if else and or not is once weight continue optional " +
    "elif var const in call return cycle sequence shuffle";
  static #PAPYRUS_WORDS =
    "(?:End)?(?:Function|Event|If|While|LockGuard|TryLockGuard) ElseIf Else Return Global Native " +
    "as is new self parent None True False";

  static STORY = new RegExp(
    String.raw`(?<heading>^== .*)|${Syntax.#STRING_OR_NUMBER}|(?<keyword>(?<!\S)(?:->|\*|${Syntax.#STORY_WORDS.replaceAll(" ", "|")})(?!\S))`,
    "g",
  );
  static ASSEMBLY = new RegExp(`(?<heading>^label\\d+:)|(?<keyword>^[A-Z]+)|${Syntax.#STRING_OR_NUMBER}`, "g");
  static PAPYRUS = new RegExp(
    String.raw`${Syntax.#STRING}|(?<comment>[;{].*)|(?<number>\b\d[\w.]*)|(?<keyword>\b(?:${Syntax.#PAPYRUS_WORDS.replaceAll(" ", "|")})\b)`,
    "g",
  );

  // Each piece with its kind, if it has one.
  static *pieces(text, language) {
    let end = 0;
    for (const found of text.matchAll(language)) {
      yield [text.slice(end, found.index)];
      yield [found[0], Object.keys(found.groups).find(name => found.groups[name])];
      end = found.index + found[0].length;
    }
    yield [text.slice(end)];
  }
}
