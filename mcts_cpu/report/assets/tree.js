// Shows one search tree. Steps with no alternative stand in a column; only a fork indents.

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

// Every node comes after its parent, so going backwards meets children first.
function link(nodes) {
  for (const node of nodes) Object.assign(node, { children: [], solutions: 0, right: 0 });
  for (const node of [...nodes].reverse()) {
    if ("answer" in node) Object.assign(node, { solutions: 1, right: Number(node.correct) });
    node.children.sort((a, b) => b.best - a.best || b.visits - a.visits);
    const parent = nodes[node.parent];
    if (!parent) continue;
    parent.children.unshift(node);
    parent.solutions += node.solutions;
    parent.right += node.right;
  }
  return nodes[0];
}

function verdictTag({ verdict }) {
  const errors = { calculation: "calculation error", reference: "reference error" };
  const tone = { correct: "right", unchecked: "quiet", secondary: "" }[verdict] ?? "wrong";
  return element("span", `tag verdict ${tone}`, errors[verdict] ?? verdict.replace("_", " "));
}

function endTag({ answer, correct }) {
  if (answer === null) return element("span", "tag wrong", "no answer");
  if (correct === null) return null;
  return element("span", `tag ${correct ? "right" : "wrong"}`, correct ? "✓ right" : "✗ wrong");
}

function stepRow(node) {
  const q = node.total_reward / Math.max(1, node.visits);
  const below = counted(node.solutions, "solution") + (node.right ? `, ${node.right} right` : "");
  const evidence = node.evidence.length && element("small", "", typeset(node.evidence));
  return element(
    "div",
    node.best ? "step best" : "step",
    element("div", "", typeset(node.text), evidence),
    element(
      "div",
      "facts",
      node.children.length && element("span", "below", below),
      node.repaired && element("span", "tag", "repaired"),
      node.forced && element("span", "tag", "forced"),
      "answer" in node && endTag(node),
      verdictTag(node),
      element("span", "visits", counted(node.visits, "visit")),
      element("span", "q", `Q ${q.toFixed(2)}`),
    ),
  );
}

function branch(first, isOpen) {
  if (!first.children.length) return element("div", "branch leaf", stepRow(first));
  const details = lazyDetails("branch", stepRow(first), () => {
    const rest = element("div", "rest");
    let node = first;
    while (node.children.length === 1) {
      [node] = node.children;
      rest.append(stepRow(node));
    }
    rest.append(...node.children.map((child) => branch(child, isOpen)));
    details.append(rest);
  });
  details.open = isOpen(first);
  return details;
}

async function treeView(packed) {
  const nodes = await unpack(packed);
  if (nodes.length < 2) return element("p", "note", "The search took no step.");
  const root = link(nodes);
  const branches = element("div", "branches");
  const show = (isOpen) => branches.replaceChildren(...root.children.map((n) => branch(n, isOpen)));
  const showBest = () => show((node) => node.best);
  showBest();
  const bar = element(
    "div",
    "bar",
    `${counted(nodes.length - 1, "step")}, ${counted(root.solutions, "solution")}`,
    button("Best path", showBest),
    button("Expand all", () => show(() => true)),
    button("Collapse all", () => show(() => false)),
  );
  return element("div", "tree", bar, branches);
}
