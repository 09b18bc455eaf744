// The page of one problem.

const search = pageData();

byId("problem").append(typeset(search.problem));
byId("answer").append(typeset(search.answer));
for (const [answer, share] of search.alternatives) {
  const tag = element("span", "tag", typeset(answer), ` (${Math.round(100 * share)}%)`);
  byId("alternatives").append(tag, " ");
}
byId("search").append(await treeView(search.tree));
