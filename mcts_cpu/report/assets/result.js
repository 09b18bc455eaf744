// Shows what a search for one problem has come to.

const percent = (share) => `${Math.round(100 * share)}%`;

function resultRow(label, ...content) {
  const heading = element("th", "", label);
  heading.scope = "row";
  return element("tr", "", heading, element("td", "", ...content));
}

function workedSolution({ solution }) {
  return element("div", "worked", element("h2", "", "Worked solution"), typeset(solution));
}

function resultView(result) {
  const { answer, confidence, alternatives, routes } = result;
  const given = element("strong", "", answer && typeset(answer));
  given.id = "answer";
  const independent = counted(result.independent_rollouts, "independent solution");
  const along = routes.length > 1 ? `, by ${routes.join(" and ")}` : "";
  const runnersUp = alternatives.map(([other, share]) =>
    element("span", "tag", typeset(other), ` (${percent(share)})`),
  );
  const cost = [counted(result.rollouts, "rollout"), counted(result.generated_tokens, "token")];
  const table = element(
    "table",
    "result",
    answer && resultRow(result.stop_reason ? "Answer" : "Leading", given),
    answer && confidence !== null && resultRow("Agreement", `${percent(confidence)} of ${independent}${along}`),
    runnersUp.length && resultRow("Runners-up", ...runnersUp.flatMap((tag) => [tag, " "])),
    ...result.repairs.map((repair) => resultRow("Repaired", repair)),
    result.stop_reason && resultRow("Stopped", result.stop_reason),
    result.model && resultRow("Model", `${result.model} `, element("span", "kind", "blind")),
    resultRow("Cost", cost.join(", ")),
  );
  const doubt = confidence === null ? "it did not earn the full reward" : "too little of the search agreed";
  const notices = [
    result.simulated && "Simulated: the stub made this answer up without reading the problem.",
    !answer && "No solution reached an answer within the limits.",
    answer && result.forced && "Forced: the model was made to answer before it had finished.",
    answer && result.unsure && `Unsure: ${doubt}. Check this answer before you use it.`,
  ];
  const shown = result.stop_reason ? notices.filter(Boolean) : [];
  return element("div", "", table, ...shown.map((text) => element("p", "notice", text)));
}

const solutionTree = ({ tree, confidence }) => treeView(tree, confidence === null ? "other" : "vote");
