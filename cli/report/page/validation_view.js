// What `uopscope validate` finds in the report's tables.

function findingDetails([cause, items]) {
  const [form, example] = items[0];
  const details = html(
    "details",
    {},
    html(
      "summary",
      {},
      html("span", { class: "mono" }, data.forms[form]),
      `: ${marked(data.texts[example])} `,
      html("span", { class: "faint" }, `(${counted(items.length, "form")}) ${cause}`),
    ),
  );
  const fill = () =>
    details.append(
      paged(items, 20, (shown) =>
        grid(
          ["form", "figure"],
          shown.map(([each, text]) => [formLink(each), marked(data.texts[text])]),
        ),
      ),
    );
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function checkBody(check) {
  const list = (findings) => paged(findings, 25, (shown) => shown.map(findingDetails));
  return [
    card(
      `${counted(check.findings.length, "finding")} in ${counted(check.forms, "form")}`,
      command(check.command),
      check.findings.length > 0 &&
        note(
          "Figures with one likely cause make one finding. Each gives the table's figure against the expected one.",
        ),
      list(check.findings),
    ),
    check.explained.length > 0 &&
      card(`${counted(check.explained.length, "gap")} with a sound reason`, list(check.explained)),
  ];
}

function validationView(state) {
  const chosen = () => data.checks.find((check) => check.title === state.check) ?? data.checks[0];
  const body = html(
    "div",
    {},
    data.checks.length > 0 ? checkBody(chosen()) : note("No table has figures to check."),
  );
  const choose = (title) => {
    remember("validation", Object.assign(state, { check: title }));
    setChildren(body, checkBody(chosen()));
  };
  return [
    html("h1", {}, "Validation"),
    html(
      "div",
      { class: "controls" },
      menu(
        "Check",
        data.checks.map((check) => [
          check.title,
          `${check.title}: ${counted(check.findings.length, "finding")}`,
        ]),
        state.check,
        choose,
      ),
    ),
    body,
  ];
}
