// Tells whether a field says that it is for a password, a code, a key or a card. What a person
// types is private whatever this answers; it is for what an agent or a script fills in, and for a phone's
// keyboard.

import { labelsOf } from "./fields.js";

export function asksForSecret(field) {
  if (field.maxLength === 1 || /one-time-code|\bcc-|-password/i.test(field.getAttribute("autocomplete"))) return true;
  const words = [
    "pass ?(word|wd|code|phrase|wort)|card ?(num|no\\b|code|exp)|(credit|debit) ?card|one ?time",
    "\\b([th]?otp|2 ?fa|mfa|pin|pwd?|pass|cv[cv]|csc|ccv|secret|authenticator|(m|sms|push|photo)? ?tan)(code)?\\b",
    "\\bcc ?(num|no\\b|exp)|two ?(factor|step)|^ ?(code|card|codigo|codice) ?$|code (we|that|from|sent)",
    "(verif\\w*|security|auth\\w*|confirm\\w*|sms|login|access|recovery|backup|digit) ?code",
    "\\b(api|access|auth|bearer|private|licen[cs]e) ?(key|token)\\b",
    "karten(nummer|pruf)|pruf(nummer|ziffer)|(bestatigungs|sicherheits|einmal)code",
    "(code|codigo|codice) d[ei] (verif|s[ei][cg]ur|confirm)|numero d\\w+ (tarjeta|cart)|cryptogramme",
    "認証コ|確認コ|カード番号|セキュリティコ|暗証|验证码|驗證碼|卡号|인증 ?번호|카드 ?번호|номер карты|код (подтв|из)",
  ];
  const own = ["name", "id", "placeholder", "aria-label", "title"].map((name) => field.getAttribute(name));
  const plain = (text) =>
    text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC")
      .replace(/([a-z])([A-Z\d])/g, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " ").toLowerCase();
  const pattern = new RegExp(words.join("|"));
  return [...own, ...labelsOf(field).map((label) => label?.textContent)].some((text) => text && pattern.test(plain(text)));
}
