// The list of problems, its filters, and the table of those that the runs differ on.

const OUTCOMES = {
  right: (result) => result.correct === true,
  wrong: (result) => result.correct === false,
  missed: (result) => result.found && !result.correct,
  failed: (result) => result.error !== null,
  ungraded: (result) => result.correct === null,
  differs: (_result, problem) => problem.differs,
};

const problems = pageData();
const filters = ["words", "subject", "level", "outcome", "run"].map(byId);

function answerTag(result, run) {
  const [tone, mark] = { true: ["right", "✓"], false: ["wrong", "✗"], null: ["", ""] }[
    result.correct
  ];
  const answer = result.error ? "failed" : typeset(result.answer);
  return element("span", `tag answer ${tone}`, run, `${mark} `, answer);
}

function runLabel(problem, column) {
  if (problem.results.length === 1) return null;
  return element("span", `swatch run-${(column + 1) % 6}`, `${column + 1}`);
}

async function searchView(problem, result, column) {
  const heading = element(
    "h3",
    "",
    answerTag(result, runLabel(problem, column)),
    element("span", "kind", result.kind),
    result.simulated && element("span", "kind simulated", "simulated"),
    `${counted(result.iterations, "iteration")}, ${counted(result.generated_tokens, "token")}`,
  );
  const error = result.error && element("p", "notice", result.error);
  return element("div", "search", heading, error, await treeView(result.tree));
}

function problemEntry(problem) {
  const about = [problem.id, problem.subject, problem.level !== null && `level ${problem.level}`];
  const title = element("small", "", about.filter(Boolean).join(" · "));
  const summary = element(
    "div",
    "step",
    element("div", "", title, typeset(problem.text)),
    element(
      "div",
      "facts",
      element("span", "", "reference ", typeset(problem.reference)),
      ...problem.results.map((result, at) => result && answerTag(result, runLabel(problem, at))),
    ),
  );
  return lazyDetails("problem", summary, async (details) => {
    const views = problem.results.map((result, at) => result && searchView(problem, result, at));
    details.append(...(await Promise.all(views.filter(Boolean))));
  });
}

function applyFilters() {
  const [words, subject, level, outcome, run] = filters.map((filter) => filter.value);
  const wanted = words.toLowerCase().split(/\s+/);
  const hasOutcome = OUTCOMES[outcome] ?? (() => true);
  for (const problem of problems) {
    const text = `${problem.id} ${problem.source}`.toLowerCase();
    const results = run ? [problem.results[run]] : problem.results;
    problem.entry.hidden = !(
      wanted.every((word) => text.includes(word)) &&
      (!subject || subject === problem.subject) &&
      (!level || level === `${problem.level}`) &&
      results.some((result) => result && hasOutcome(result, problem))
    );
  }
  const shown = problems.filter((problem) => !problem.entry.hidden).length;
  byId("count").value = `${shown} of ${problems.length}`;
}

function offerValues(field, label) {
  const values = new Set(problems.map((problem) => problem[field]));
  values.delete(null);
  const sorted = [...values].sort(new Intl.Collator("en", { numeric: true }).compare);
  byId(field).append(...sorted.map((value) => new Option(label(value), value)));
  byId(field).hidden = !values.size;
}

function reveal(problem) {
  for (const filter of filters) filter.value = "";
  applyFilters();
  problem.entry.open = true;
  problem.entry.scrollIntoView();
}

function differenceRow(problem) {
  return element(
    "tr",
    "",
    element("td", "", button(problem.id, () => reveal(problem))),
    ...problem.results.map((result) => element("td", "", result ? answerTag(result) : "–")),
  );
}

for (const problem of problems) {
  problem.entry = problemEntry(problem);
  byId("list").append(problem.entry);
  if (problem.differs) document.querySelector("#differences tbody").append(differenceRow(problem));
}
offerValues("subject", (subject) => subject);
offerValues("level", (level) => `Level ${level}`);
byId("filters").addEventListener("input", applyFilters);
applyFilters();
