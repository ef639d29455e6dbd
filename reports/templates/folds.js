// A link to a folded section opens it, and printing opens them all.
(() => {
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    const fold = target?.closest(".folded")?.querySelector("details");
    if (!fold) return;
    fold.open = true;
    target.scrollIntoView();
  }

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...document.querySelectorAll("details:not([open])")];
    closed.forEach((fold) => (fold.open = true));
  });
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)));
  addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash ?? ""));
  reveal(location.hash);
})();
