// The report's data, as cli/report/report_data.cpp writes it. A form is an index into data.forms.
// Whatever repeats is stored once, in a pool, and named by its index there; -1 means none.

const data = JSON.parse(document.getElementById("data").textContent);
const everyForm = data.forms.map((_, form) => form);
const isaOf = (form) => data.texts[data.isa[form]];
const categoryOf = (form) => data.texts[data.category[form]];

function figuresOf(table, form) {
  const record = data.figures[table.figures[form]];
  if (!record) return null;
  const [latencyText, throughputText, latency, throughput, uops, ports, latencies, others] = record;
  return {
    table,
    latencyText,
    throughputText,
    latency,
    throughput,
    uops,
    ports: data.ports[ports],
    latencies,
    others,
  };
}

// From the column's best source that has the form.
const bestFigures = (column, form) =>
  column.best[form] < 0 ? null : figuresOf(data.tables[column.best[form]], form);

// Every view's state is in the address, so that each search and form has a link.
function link(view, state = {}) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value)).toString();
  return `#/${view}${query ? "?" : ""}${query}`;
}
const remember = (view, state) => history.replaceState(null, "", link(view, state));

const formLink = (form) =>
  html("a", { class: "mono", href: link("form", { name: data.forms[form] }) }, data.forms[form]);

const sourceNote = (source) => note(badge(source.kind), " ", source.description);

function menuOfValues(label, everything, valueOf, chosen, onChoice) {
  const values = [...new Set(everyForm.map(valueOf))].filter(Boolean).sort();
  return menu(
    label,
    [["", everything], ...values.map((value) => [value, value])],
    chosen,
    onChoice,
  );
}
