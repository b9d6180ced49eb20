// Answers the page's file chooser with files from this device. A browser opens its own chooser only
// at a tap or a key, so a card asks for one first.

import { byId, changed, toast } from "./panels.js";
import { holdTaps } from "./tap-guard.js";

const PART_BYTES = 256 * 1024;

function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").pop());
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export class FileCard {
  sending = false;
  #connection;
  #onSent;
  #chooser = null;
  #covered = false;
  #picked = null; // files that have yet to be sent, and the id of their chooser
  #pickingFor = null; // the id of a chooser, as is the next
  #cancelled = null;
  #connected = false;
  #failure = null; // the last, with its chooser's id, since the card may be gone until a reconnection

  constructor(connection, onSent) {
    this.#onSent = onSent;
    this.#connection = connection;
    byId("choose-files").addEventListener("click", () => {
      this.#pickingFor = this.#chooser.id;
      byId("files").click();
    });
    byId("files").addEventListener("change", ({ target }) => {
      this.#picked = { id: this.#pickingFor, files: [...target.files] };
      target.value = ""; // or the same file could not be picked again
      this.#sendPicked();
    });
    byId("cancel-files").addEventListener("click", () => {
      connection.order({ order: "cancel-chooser", chooser: this.#chooser.id });
      this.#cancelled = this.#chooser.id;
    });
  }

  // `covered` says that a dialog of the page comes first.
  show(chooser, megabytes, covered, connected) {
    [this.#chooser, this.#covered, this.#connected] = [chooser, covered, connected];
    this.#showSending(this.sending);
    if (!changed("chooser", chooser) || !chooser) return this.#sendPicked();
    const { multiple, accept, folder } = chooser;
    const what = folder ? "a folder" : multiple ? "files" : "a file";
    byId("chooser-title").textContent = `The page asks for ${what}`;
    byId("chooser-text").textContent = folder
      ? "A folder cannot be given from here."
      : `From this device, up to ${megabytes} MB${multiple ? " in all" : ""}.${accept && ` It takes ${accept}.`}`;
    Object.assign(byId("choose-files"), { textContent: `Choose ${what}`, hidden: folder });
    Object.assign(byId("files"), { multiple, accept });
    this.#showProblem(this.#failure?.id === chooser.id && this.#failure.problem);
    holdTaps();
    byId(folder ? "cancel-files" : "choose-files").focus();
    this.#sendPicked();
  }

  #showProblem(problem) {
    Object.assign(byId("chooser-problem"), { textContent: problem || "", hidden: !problem });
  }

  #showSending(sending) {
    this.sending = byId("choose-files").disabled = sending;
    byId("chooser-progress").hidden = !sending;
    // The card stays while the hub puts the files into the page, which cannot be cancelled.
    byId("cancel-files").disabled = !this.#chooser;
    byId("chooser").hidden = this.#covered || !(this.#chooser || sending);
  }

  // A phone may drop the connection while its chooser is in front, so the files wait for the card.
  async #sendPicked() {
    if (!this.#picked?.files.length || !this.#connected || this.sending) return;
    const { id, files } = this.#picked;
    this.#picked = null;
    if (id !== this.#chooser?.id) return toast("The page no longer asks for those files, so they were not sent.");
    this.#showProblem((this.#failure = null));
    byId("chooser-progress").value = 0;
    this.#showSending(true);
    const problem = await this.#send(id, files).catch(() => "A file could not be read.");
    this.#showSending(false);
    this.#onSent();
    if (problem) this.#failure = { id, problem: `${problem} Choose again.` };
    if (problem && this.#chooser?.id === id) this.#showProblem(problem);
    else if (problem) toast(`Your files may not have arrived. ${problem}`);
  }

  // Resolves to what went wrong, if anything did. The hub checks the offer before any byte is sent.
  async #send(id, files) {
    const described = files.map(({ name, type, size }) => ({ name: name.toWellFormed(), type, size }));
    let problem = await this.#connection.ask({ order: "offer-files", chooser: id, files: described });
    const bytes = new Blob(files);
    for (let at = 0; at < bytes.size && !problem; at += PART_BYTES) {
      const data = await toBase64(bytes.slice(at, at + PART_BYTES));
      if (this.#cancelled === id) break;
      problem = await this.#connection.ask({ order: "file-part", data });
      byId("chooser-progress").value = (at + PART_BYTES) / bytes.size;
    }
    return this.#cancelled === id ? null : problem;
  }
}
