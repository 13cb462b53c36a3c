// Sphinx's weights for its search, with chapters put before the pages that only list names.
var Scorer = {
  score: ([page, , , , score]) => {
    if (/^(book\/api\/|book\/bibliography|CHANGELOG)/.test(page)) return score - 200;
    return /^notebooks\/(?!assignments|reference|results)/.test(page) ? score + 10 : score;
  },
  objNameMatch: 11,
  objPartialMatch: 6,
  objPrio: { 0: 15, 1: 5, 2: -5 },
  objPrioDefault: 0,
  title: 15,
  partialTitle: 7,
  term: 5,
  partialTerm: 2,
};
