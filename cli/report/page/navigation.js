// Shows the view that the address names, and handles the keys that work everywhere.

const tabs = [
  ["summary", "Summary", summaryView],
  ["forms", "Instructions", formsView],
  ["compare", "Compare", compareView],
  ["validation", "Validation", validationView],
  ["ports", "Ports", portsView],
  ["memory", "Memory", memoryView],
  ["cores", "Cores", coresView],
];
const main = document.querySelector("main");

function showView() {
  const [, name, query] = location.hash.match(/^#\/(\w+)\??(.*)$/) ?? [];
  const state = Object.fromEntries(new URLSearchParams(query));
  const isForm = name === "form";
  const [current, title, view] = tabs.find(([tab]) => tab === (isForm ? "forms" : name)) ?? tabs[0];
  setChildren(
    document.querySelector("nav"),
    tabs.map(([tab, text]) =>
      html("a", { href: link(tab), "aria-current": tab === current ? "page" : null }, text),
    ),
  );
  setChildren(main, (isForm ? formView : view)(state));
  document.title = `${(isForm && state.name) || title} · uopscope`;
  main.focus({ preventScroll: true });
}

function focusSearch() {
  if (!main.querySelector("table.forms")) {
    history.pushState(null, "", link("forms"));
    showView();
  }
  main.querySelector("input[type=search]").select();
  main.querySelector("input[type=search]").focus();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"))
    return;
  const tab = /^\d$/.test(event.key) && tabs[event.key - 1];
  if (tab) location.hash = link(tab[0]);
  else if (event.key === "/") focusSearch();
  else return;
  event.preventDefault();
});

document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

addEventListener("hashchange", () => {
  showView();
  scrollTo(0, 0);
});
showView();
