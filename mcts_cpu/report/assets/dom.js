// Builds elements. Strings only ever become text nodes.

const MATHML = "http://www.w3.org/1998/Math/MathML";
const LONG_FORMULA = 16;

const byId = (id) => document.getElementById(id);
const pageData = () => JSON.parse(byId("data").textContent);
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, onClick) {
  const made = element("button", "", label);
  made.addEventListener("click", onClick);
  return made;
}

// A piece is a string, or an element as [tag, attributes, ...pieces].
function typesetPiece(piece, isMaths = false) {
  if (typeof piece === "string") return piece;
  const [tag, attributes, ...pieces] = piece;
  if (tag === "math" && !isMaths) return formula(piece);
  const made = isMaths ? document.createElementNS(MATHML, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...pieces.map((inner) => typesetPiece(inner, isMaths)));
  return made;
}

// Browsers do not break a formula, so a long one is parted after its outermost signs.
function formula([, { display }, ...pieces]) {
  const whole = typesetPiece(["math", { displaystyle: display === "block" }, ...pieces], true);
  const row = whole.children.length === 1 && whole.firstChild.localName === "mrow";
  const parts = [whole];
  if (whole.textContent.length > LONG_FORMULA) {
    const items = [...(row ? whole.firstChild : whole).childNodes];
    whole.replaceChildren();
    for (const [at, item] of items.entries()) {
      parts.at(-1).append(item);
      const isSign = item.localName === "mo" && /^[=≈<>≤≥⇒+−,]$/.test(item.textContent);
      if (!isSign || !at || items[at - 1].textContent.match(/^[=(]$/) || !items[at + 1]) continue;
      item.setAttribute("form", "infix");
      parts.push(whole.cloneNode());
    }
  }
  const boxes = parts.map((part) => element("span", "formula", part));
  return element("span", display === "block" ? "display" : "", ...boxes);
}

// Paper cannot scroll, so there a formula that is still too wide is set smaller.
addEventListener("beforeprint", () => {
  const formulas = [...document.querySelectorAll(".formula")];
  const widths = formulas.map((box) => box.scrollWidth / parseFloat(getComputedStyle(box).fontSize));
  formulas.forEach((box, at) => box.style.setProperty("--ems", Math.max(1, widths[at])));
});

const typeset = (pieces) => element("span", "text", ...pieces.map((piece) => typesetPiece(piece)));

// A <details> whose content is made when it is first opened.
function lazyDetails(className, summary, fill) {
  const details = element("details", className, element("summary", "", summary));
  details.addEventListener("toggle", () => fill(details), { once: true });
  return details;
}
