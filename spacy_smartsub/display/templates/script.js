// A notebook holds many outputs, so each root is wired once.
for (const root of document.querySelectorAll(".smartsub:not([data-ready])")) {
  root.dataset.ready = "";
  const press = (buttons, chosen) =>
    buttons.forEach((button) => button.setAttribute("aria-pressed", button === chosen));
  // Scroll until the detail is whole on the screen, but never so far that `used` leaves it.
  const reveal = (detail, used) => {
    const bar = root.querySelector(".ss-bar");
    const top = bar && getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0;
    const hidden = detail.getBoundingClientRect().bottom + 8 - innerHeight;
    scrollBy(0, Math.max(0, Math.min(hidden, used.getBoundingClientRect().top - top - 4)));
  };
  const describe = (event) => {
    const word = event.target.closest(".ss-word");
    if (!word) return;
    const detail = word.closest(".ss-map").querySelector(".ss-detail");
    detail.textContent = word.title;
    if (event.type === "click") reveal(detail, word);
  };
  addEventListener("beforeprint", () => {
    for (const details of root.querySelectorAll("details:not([open])")) {
      details.open = true;
      addEventListener("afterprint", () => (details.open = false), { once: true });
    }
  });
  const measure = (name) => {
    root.dataset.measure = name;
    const buttons = [...root.querySelectorAll("button[data-measure]")];
    press(buttons, buttons.find((button) => button.dataset.measure === name));
  };
  // A missed span has only Usefulness, and the legend must say what the map shows.
  const follow = (map) => map?.querySelector(".ss-words.ss-missed") && measure("usefulness");
  follow(root.querySelector(".ss-frame > .ss-map:not([hidden])"));
  root.addEventListener("focusin", describe);
  root.addEventListener("click", (event) => {
    describe(event);
    const button = event.target.closest("button");
    if (button?.dataset.measure) {
      measure(button.dataset.measure);
    } else if (button?.matches("[data-map]")) {
      const passage = button.closest(".ss-passage");
      const before = button.getBoundingClientRect().top;
      // A page that grew shorter could not be scrolled to where the button was.
      passage.style.minHeight = `${passage.offsetHeight}px`;
      press(passage.querySelectorAll("button[data-map]"), button);
      for (const map of passage.querySelectorAll(".ss-map")) map.hidden = map !== button.nextElementSibling;
      follow(button.nextElementSibling);
      passage.style.marginTop = "";
      scrollBy(0, button.getBoundingClientRect().top - before);
      // Near the top of the page there is no room to scroll back.
      passage.style.marginTop = `${Math.max(0, before - button.getBoundingClientRect().top)}px`;
      reveal(button.nextElementSibling, button);
    } else if (button?.dataset.filter) {
      press(button.parentElement.querySelectorAll("button"), button);
      const chosen = [...root.querySelectorAll("button[data-filter][aria-pressed=true]")];
      for (const change of root.querySelectorAll("[data-kind]")) {
        const fits = ({ value, dataset }) => !value || change.dataset[dataset.filter].split(",").includes(value);
        change.hidden = !chosen.every(fits);
      }
    } else if (event.target.closest("summary")) {
      follow(event.target.closest("details"));
    }
  });
  const findings = [...root.querySelectorAll(".ss-findings > details")];
  root.querySelector("[data-search]")?.addEventListener("input", ({ target }) => {
    const terms = target.value.toLowerCase().split(/\s+/);
    for (const row of findings) {
      const names = `${row.dataset.cause} ${row.dataset.target} ${row.dataset.names}`.toLowerCase();
      row.hidden = !terms.every((term) => names.includes(term));
    }
    root.querySelector("[data-count]").textContent = findings.filter((row) => !row.hidden).length;
  });
  root.querySelector("[data-sort]")?.addEventListener("change", ({ target: { value } }) => {
    const isName = value === "cause" || value === "target";
    const order = (a, b) => (isName ? !a - !b || a.localeCompare(b) : b - a);
    const sorted = findings.toSorted((a, b) => order(a.dataset[value], b.dataset[value]));
    for (const row of sorted) row.parentElement.append(row);
  });
  root.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const group = event.target.closest(".ss-words, .ss-passage");
    if (!step || !group || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const items = [...group.querySelectorAll(group.matches(".ss-words") ? ".ss-word" : "button[data-map]")];
    const next = items[items.indexOf(event.target) + step];
    event.preventDefault();
    next?.focus();
    next?.click();
  });
}
