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

// A query is spelt as the index is: with no accents, and with one spelling of "licence".
if (typeof Search !== "undefined") {
  const query = Search.query;
  Search.query = (text) =>
    query(text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").replace(/(licen)s/gi, "$1c"));
}
