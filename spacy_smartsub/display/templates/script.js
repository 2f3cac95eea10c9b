// A notebook holds many outputs, so each root is wired once.
for (const root of document.querySelectorAll(".smartsub:not([data-ready])")) {
  root.dataset.ready = "";
  const press = (buttons, chosen) =>
    buttons.forEach((button) => button.setAttribute("aria-pressed", button === chosen));
  const describe = (event) => {
    const word = event.target.closest(".ss-word");
    if (!word) return;
    word.closest(".ss-map").querySelector(".ss-detail").textContent = word.title;
  };
  // A shorter map would shorten the page, and a page that is scrolled to its end would then move.
  const keepHeight = (passage) => (passage.style.minHeight = `${passage.offsetHeight}px`);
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
  follow(root.querySelector(".ss-passage > .ss-map:not([hidden])"));
  root.addEventListener("focusin", describe);
  root.addEventListener("click", (event) => {
    describe(event);
    const button = event.target.closest("button");
    if (button?.dataset.measure) {
      measure(button.dataset.measure);
    } else if (button?.dataset.map) {
      const passage = button.closest(".ss-passage");
      keepHeight(passage);
      press(passage.querySelectorAll("button[data-map]"), button);
      for (const map of passage.querySelectorAll(".ss-map")) {
        map.hidden = map.dataset.map !== button.dataset.map;
        if (!map.hidden) follow(map);
      }
    }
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
