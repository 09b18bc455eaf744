// Builds elements. Strings only ever become text nodes.

const MATHML = "http://www.w3.org/1998/Math/MathML";

const byId = (id) => document.getElementById(id);
const pageData = () => JSON.parse(byId("data").textContent);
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

// A piece is a string, or MathML as [tag, attributes, ...pieces].
function typesetPiece(piece) {
  if (typeof piece === "string") return piece;
  const [tag, attributes, ...pieces] = piece;
  const made = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...pieces.map(typesetPiece));
  return made;
}

const typeset = (pieces) => element("span", "text", ...pieces.map(typesetPiece));

// A <details> whose content is made when it is first opened.
function lazyDetails(className, summary, fill) {
  const details = element("details", className, element("summary", "", summary));
  details.addEventListener("toggle", () => fill(details), { once: true });
  return details;
}
