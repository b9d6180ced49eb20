// Quill and Monaco, both with text in them already, and Shoelace's controls.

import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/themes/light.css";
import * as monaco from "monaco-editor/esm/vs/editor/edcore.main.js";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import { useEffect, useRef } from "react";

import { save } from "./save.js";

self.MonacoEnvironment = { getWorker: () => new Worker("worker.js") };
const RULE = Array.from({ length: 14 }, (_, index) => `berth = ${index + 1}`).join("\n");

export function Notice() {
  const [subject, audience, text, rule, editors] = [useRef(), useRef(), useRef(), useRef(), useRef()];
  useEffect(() => {
    editors.current = {
      text: new Quill(text.current, { theme: "snow" }),
      rule: monaco.editor.create(rule.current, { value: RULE, ariaLabel: "Rule" }),
    };
    editors.current.text.setText("Last week's notice.");
  }, []);

  function publish() {
    const notice = {
      subject: subject.current.value,
      audience: audience.current.value,
      text: editors.current.text.getText().trim(),
      rule: editors.current.rule.getValue(),
    };
    save("notice", notice, "Notice 58 was published.");
  }

  return (
    <>
      <sl-input ref={subject} label="Subject" />
      <sl-select ref={audience} label="Audience">
        <sl-option value="all">Everyone</sl-option>
        <sl-option value="holders">Berth holders</sl-option>
        <sl-option value="visitors">Visitors</sl-option>
      </sl-select>
      <h2>Message</h2>
      <div ref={text} />
      <h2>Who gets it</h2>
      <div ref={rule} style={{ height: 120 }} />
      <sl-button onClick={publish}>Publish</sl-button>
    </>
  );
}
