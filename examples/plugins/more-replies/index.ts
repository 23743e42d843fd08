// A reply parser for French, German, Spanish, Portuguese, Russian and Korean. It runs beside the
// built-in one, and answers "none" to everything but a whole reply in these languages.

import { Host } from "@extism/as-pdk";
import { JSON } from "assemblyscript-json/assembly";

const ALLOW = ["oui", "d'accord", "ja", "erlauben", "sí", "aprobar", "sim", "aprovar", "да", "разрешить", "네", "승인"];
const DENY = ["non", "refuser", "nein", "ablehnen", "rechazar", "não", "recusar", "нет", "отклонить", "아니요", "거부"];
const ALWAYS = ["toujours", "immer", "immer erlauben", "siempre", "sempre", "всегда", "항상 허용"];

export function describe(): i32 {
  Host.outputString('{"abi":1,"kind":"reply-parser","name":"more-replies","version":"1.0.0"}');
  return 0;
}

export function parse_reply(): i32 {
  const text = (<JSON.Obj>JSON.parse(Host.inputString())).getString("text");
  if (text == null) return 1;
  const words = normalise(text.valueOf());
  const reply = ALLOW.includes(words) ? "allow" : DENY.includes(words) ? "deny" : ALWAYS.includes(words) ? "always" : "none";
  Host.outputString(`{"reply":"${reply}"}`);
  return 0;
}

// normalise drops mentions, spare spaces and exclamation. A question mark stays: "oui ?" is no answer.
function normalise(text: string): string {
  const words = text.toLowerCase().replaceAll("’", "'").split(" ").filter((word) => word != "" && !isMention(word));
  const reply = words.join(" ").trim();
  let end = reply.length;
  while (end > 0 && ".! \u00a0".includes(reply.charAt(end - 1))) end--;
  return reply.slice(reply.startsWith("¡") ? 1 : 0, end);
}

function isMention(word: string): bool {
  return word.startsWith("@") || (word.startsWith("<@") && word.endsWith(">"));
}

// trap replaces AssemblyScript's abort, which is an import that the sandbox does not provide.
function trap(message: string | null, file: string | null, line: u32, column: u32): void {
  unreachable();
}
