// A notebook holds many outputs, so each root is wired once.
for (const root of document.querySelectorAll(".smartsub:not([data-ready])")) {
  root.dataset.ready = "";
  const press = (buttons, chosen) =>
    buttons.forEach((button) => button.setAttribute("aria-pressed", button === chosen));
  const describe = (event) => {
    const word = event.target.closest(".ss-word");
    if (word) word.closest(".ss-map").querySelector(".ss-detail").textContent = word.title;
  };
  root.addEventListener("focusin", describe);
  root.addEventListener("click", (event) => {
    describe(event);
    const button = event.target.closest("button");
    if (button?.dataset.measure) {
      root.dataset.measure = button.dataset.measure;
      press(root.querySelectorAll("button[data-measure]"), button);
    } else if (button?.dataset.map) {
      const passage = button.closest(".ss-passage");
      press(passage.querySelectorAll("button[data-map]"), button);
      for (const map of passage.querySelectorAll(".ss-map")) {
        map.hidden = map.dataset.map !== button.dataset.map;
      }
    }
  });
  root.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const group = event.target.closest(".ss-words, .ss-passage");
    if (!step || !group) return;
    const items = [...group.querySelectorAll(group.matches(".ss-words") ? ".ss-word" : "button[data-map]")];
    const next = items[items.indexOf(event.target) + step];
    event.preventDefault();
    next?.focus();
    next?.click();
  });
}
