// Shows what a search for one problem has come to, in words that a student knows.

const percent = (share) => `${Math.round(100 * share)}%`;
const fallbackNotice = ({ fallback }) => `This is a fallback model, so expect more wrong answers: ${fallback}.`;

function workedSolution({ solution }) {
  return element("div", "worked", element("h2", "", "Worked solution"), typeset(solution));
}

function sureness({ confidence, independent_rollouts: attempts, routes, unsure, stop_reason: isOver }) {
  const level = unsure ? "Not sure" : "Fairly sure";
  const heading = element("b", unsure ? "doubt" : "", `${level}${isOver ? "" : " so far"}: `);
  if (confidence === null) return [heading, `its working ${unsure ? "did not get" : "got"} the full score.`];
  const agreed = Math.round(confidence * attempts);
  if (!agreed) return [heading, "no attempt worked all the way from the start to this answer."];
  if (attempts === 1) return [heading, "only one attempt has finished, so nothing confirms its answer."];
  const ways = routes.length > 1 || routes.includes("thinking") ? `, working ${routes.map(wayOfWorking).join(" and ")}` : "";
  return [heading, `${agreed} of ${attempts} separate attempts reached this answer${ways}.`];
}

function otherAnswers({ alternatives, confidence, independent_rollouts: attempts, why_not_commonest: why }) {
  const times = (share) => Math.round(share * attempts);
  const others = alternatives.flatMap(([answer, share]) => [
    element("span", "tag", typeset(answer), ` (${counted(times(share), "attempt")})`),
    " ",
  ]);
  const lost = alternatives.reduce((rest, [, share]) => rest - times(share), attempts - times(confidence));
  return [
    others.length && element("p", "", "Other answers: ", ...others),
    why && element("p", "", why),
    lost && element("p", "", `${counted(lost, "attempt")} ended in a guess or in no answer.`),
  ];
}

function aboutSearch(result) {
  const cost = `${counted(result.rollouts, "attempt")}, ${counted(result.generated_tokens, "token")} written`;
  return element(
    "div",
    "about note",
    ...result.repairs.map((repair) => element("p", "", `A slip was corrected on the way: ${repair}.`)),
    element("p", "", result.stop_reason && `It ended because ${result.stop_reason}. `, `${result.model}: ${cost}.`),
  );
}

// `result` is null until an attempt has finished, and has no `stop_reason` until the search has.
function resultView(problem, result) {
  const asked = element("p", "", element("b", "", "Problem: "), typeset(problem));
  asked.id = "problem";
  if (!result) return element("div", "result", asked);
  const { answer, stop_reason: isOver } = result;
  const given = element("strong", "", answer && typeset(answer));
  given.id = "answer";
  const notices = [
    result.simulated && "Simulated: the stub made this answer up without reading the problem.",
    isOver && !answer && "No attempt reached an answer.",
    answer && result.forced && "This answer is a guess: the model had to give it before it had finished.",
    isOver && answer && result.unsure && "Check this answer before you use it.",
    isOver && result.fallback && fallbackNotice(result),
  ];
  const verdict = element(
    "div",
    "",
    answer && element("p", "", element("b", "", isOver ? "Answer: " : "Best answer so far: "), given),
    answer && element("p", "", ...sureness(result)),
    ...otherAnswers(result),
    ...notices.map((text) => text && element("p", "notice", text)),
  );
  return element("div", "result", asked, verdict, aboutSearch(result));
}

const solutionTree = ({ tree, confidence }) => treeView(tree, confidence === null ? "other" : "vote");
