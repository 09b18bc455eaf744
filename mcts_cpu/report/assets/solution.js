// The page of one problem.

const search = pageData();

byId("problem").append(typeset(search.problem));
byId("result").append(workedSolution(search), resultView(search));
byId("search").append(await solutionTree(search));
