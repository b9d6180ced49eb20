// Sends the person's keys to the page. Typing goes through a real field, since input methods and
// phones give text and not keys. Each change of that field is sent as the backspaces and characters
// that lead to it.
//
// The field never shows its text. The page can move its focus to a password field at any moment,
// and this side hears of that only after the next keys have been typed.

const NAMED_KEYS = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Page(Up|Down)|Arrow\w+)$/;
const LONGEST_PASTE = 100_000;
const graphemes = new Intl.Segmenter();
const ERASED_WHOLE = /\p{Extended_Pictographic}|\p{Regional_Indicator}|\p{Variation_Selector}|\u20e3/u;

// Splits a text into what one Backspace erases in Chromium: an emoji, or else a single code point.
const split = (text) => [...graphemes.segment(text)].flatMap(({ segment }) => (ERASED_WHOLE.test(segment) ? [segment] : [...segment]));

export const touchScreen = matchMedia("(pointer: coarse)");

export class Keyboard {
  commandKey = "Control"; // of the remote browser
  #field = document.getElementById("typing");
  #dots = document.getElementById("dots");
  #sent = [];
  #helm;

  constructor(helm) {
    this.#helm = helm;
    const on = (type, handler) => this.#field.addEventListener(type, handler);
    on("keydown", (event) => this.#keyDown(event));
    on("blur", () => this.reset());
    on("paste", (event) => this.#paste(event));
    // A phone composes every word, so there the page is kept up to date meanwhile.
    on("input", (event) => (!event.isComposing || touchScreen.matches) && this.#sendChanges(event.isComposing));
    on("compositionstart", () => this.#field.classList.add("composing"));
    on("compositionend", () => {
      this.#field.classList.remove("composing");
      this.#sendChanges();
    });
    addEventListener("keydown", (event) => this.#catchStrayKey(event));
    for (const button of document.querySelectorAll("[data-key]")) {
      button.addEventListener("mousedown", (event) => event.preventDefault());
      button.addEventListener("click", () => this.#press(button.dataset.key));
    }
  }

  get focused() {
    return document.activeElement === this.#field;
  }

  focus() {
    this.#field.focus({ preventScroll: true });
  }

  // Empties the field. Call it when the page's caret moves, since the field's text no longer precedes it.
  reset() {
    this.#field.value = this.#dots.textContent = "";
    this.#field.classList.remove("composing");
    this.#sent = [];
  }

  // Adapts the field to the page's. `wanted` describes the page's focused field, and
  // `box` is where it is on this screen.
  matchField(wanted, box) {
    // As a password, the text is neither suggested nor learnt by the phone's keyboard.
    const type = wanted?.private && touchScreen.matches ? "password" : "text";
    if (this.#field.type !== type) {
      this.reset();
      this.#field.type = type;
    }
    this.#field.inputMode = wanted && wanted.mode !== "none" ? wanted.mode : "text";
    // An input method puts its candidates beside the field.
    if (box) Object.assign(this.#field.style, { left: `${box.left}px`, top: `${box.bottom}px` });
  }

  #press(key) {
    this.reset();
    this.#helm.steer({ kind: "key", key });
  }

  #sendChanges(composing = false) {
    const now = split(this.#field.value);
    let kept = 0;
    while (kept < now.length && now[kept] === this.#sent[kept]) kept++;
    const erased = this.#sent.slice(kept).map(() => "Backspace");
    for (const key of [...erased, ...now.slice(kept).join("")]) this.#helm.steer({ kind: "key", key });
    this.#sent = now;
    this.#dots.textContent = "•".repeat(now.length);
    // The text is kept only so that a phone's keyboard can correct it.
    if (!touchScreen.matches || (this.#field.type === "password" && !composing)) this.reset();
  }

  // Takes a key that nothing on this side has a use for, as after a click on the address.
  #catchStrayKey(event) {
    const { key, target, ctrlKey, metaKey } = event;
    if (!this.#helm.takesKeys || event.defaultPrevented || target.localName === "input") return;
    if (/^(Shift|Control|Alt|Meta)$/.test(key)) return;
    if ((ctrlKey || metaKey) && key === "c" && !getSelection().isCollapsed) return;
    if (target !== document.body && /^(Tab|Enter| |Arrow\w+)$/.test(key)) return; // a control's own
    this.focus(); // the key's text now goes into the field
    if (key === "F6") event.preventDefault();
    else this.#keyDown(event);
  }

  #keyDown(event) {
    // Safari ends a composition before the Enter that confirms it, which has the code 229.
    if (event.isComposing || event.keyCode === 229) return;
    const command = (event.ctrlKey && !event.altKey) || event.metaKey; // both: AltGr
    // On a Cyrillic or Greek layout, a shortcut goes by the key's place.
    const latin = command && /^[^ -~]$/.test(event.key) && /^Key(.)$/.exec(event.code);
    const key = latin ? latin[1].toLowerCase() : event.key;
    if (command && /^[-+=0vV]$/.test(key)) return; // this browser's own zoom and paste
    if (key === "F6") {
      event.preventDefault();
      return this.#helm.leavePage();
    }
    if (key === "Backspace" && this.#field.value) return;
    if (!NAMED_KEYS.test(key) && !(command && key.length === 1)) return;
    event.preventDefault();
    if (command && key === "]") return this.#helm.giveBack();
    const held = [event.altKey && "Alt", command && this.commandKey, event.shiftKey && "Shift"];
    this.#press([...held.filter(Boolean), key].join("+"));
  }

  #paste(event) {
    event.preventDefault();
    const text = event.clipboardData.getData("text/plain").toWellFormed();
    this.reset();
    if (text.length > LONGEST_PASTE) {
      this.#helm.warn(`Nothing was pasted: the limit is ${LONGEST_PASTE.toLocaleString("en")} characters.`);
    } else if (text) {
      this.#helm.steer({ kind: "paste", text });
    }
  }
}
