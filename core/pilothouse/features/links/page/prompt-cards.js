// Shows the cards that stand in for the remote browser's pickers and its HTTP sign-in prompt.

import { byId, changed } from "./panels.js";

export class PromptCards {
  #picker = null;
  #signIn = null;

  constructor(connection) {
    const pick = (value) => connection.order({ order: "answer-picker", picker: this.#picker.id, value });
    const signIn = (credentials) => {
      connection.order({ order: "answer-sign-in", sign_in: this.#signIn.id, credentials });
      byId("sign-in-password").value = "";
    };
    const clicks = {
      "set-picker": () => pick(byId("picker-value").value),
      "cancel-picker": () => pick(null),
      "send-sign-in": () => signIn([byId("sign-in-name").value, byId("sign-in-password").value]),
      "cancel-sign-in": () => signIn(null),
    };
    for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  }

  show(takeOver) {
    this.#picker = takeOver?.picker;
    this.#signIn = takeOver?.sign_in;
    if (changed("picker", this.#picker?.id)) showPicker(this.#picker);
    if (changed("signIn", [this.#signIn?.origin, this.#signIn?.realm])) showSignIn(this.#signIn);
  }
}

// The field has the type of the page's, so this device offers its own picker.
function showPicker(picker) {
  byId("picker").hidden = !picker;
  const { type = "text", label = "", value = "", min = "", max = "", suggestions = [] } = picker ?? {};
  byId("picker-title").textContent = label || "Choose a value";
  byId("suggestions").replaceChildren(...suggestions.map((each) => new Option("", each)));
  Object.assign(byId("picker-value"), { type, min, max, value });
  if (picker) byId("picker-value").focus();
}

function showSignIn(signIn) {
  byId("sign-in").hidden = !signIn;
  byId("sign-in-name").value = byId("sign-in-password").value = "";
  if (!signIn) return;
  const { origin, realm, in_the_clear: exposed } = signIn;
  byId("sign-in-title").textContent = `Sign in to ${origin}`;
  byId("sign-in-text").textContent = [exposed && "The password is sent unencrypted.", realm && `It says: “${realm}”`].filter(Boolean).join(" ");
  if (!signIn.while_typing) byId("sign-in-name").focus();
}
