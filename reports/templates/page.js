// A link to a folded section opens it, printing opens them all, and a button copies a command.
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
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    document.getElementById("menu").togglePopover?.(false);
    reveal(link.hash);
  });
  document.querySelectorAll(".command button").forEach((button) => {
    button.hidden = false;
    button.addEventListener("click", () => {
      // A page opened from a file or in a notebook's frame may not use navigator.clipboard.
      getSelection().selectAllChildren(button.previousElementSibling);
      if (document.execCommand("copy")) button.textContent = "Copied";
    });
  });
  reveal(location.hash);
})();
