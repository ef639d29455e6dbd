// Every piece of text that leaves the page, is cut off, lies on another, or breaks inside a word
// or number.
() => {
  const width = document.documentElement.clientWidth;
  const faults = document.documentElement.scrollWidth > width ? ["the page scrolls sideways"] : [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const WORD_OR_NUMBER = /(?<![\w.@])([A-Z]?[a-z]{2,12}|[A-Z]{3,12}|[$£€]?\d[\d,.]{0,12}\d%?)(?!\w)/g;
  const pieces = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const text = node.data.trim();
    if (!text || node.parentElement.closest("script, title, .unseen, #segments > h2:first-child")) continue;
    if (node.parentElement.closest("details:not([open]) > :not(summary)")) continue;
    const range = document.createRange();
    range.selectNode(node);
    const cell = node.parentElement.closest("td, th, article, .stack > span, .side p > span");
    for (const box of range.getClientRects()) {
      if (box.width < 1) continue;
      const room = (cell ?? document.body).getBoundingClientRect();
      if (box.left < room.left - 1 || box.right > room.right + 1 || box.bottom > room.bottom + 3) {
        faults.push(`"${text}" sticks out`);
      }
      pieces.push({ box, text, node });
    }
    if (range.getClientRects().length < 2) continue;
    for (const { 0: word, index } of node.data.matchAll(WORD_OR_NUMBER)) {
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const lines = [...range.getClientRects()].filter((box) => box.width >= 1);
      const isHyphenated = /\u00ad/.test(node.data);
      if (lines.length > 1 && !isHyphenated) faults.push(`"${word}" is broken`);
    }
  }
  pieces.sort((a, b) => a.box.top - b.box.top);
  pieces.forEach((a, i) => {
    for (let j = i + 1; j < pieces.length && pieces[j].box.top < a.box.bottom - 3; j++) {
      const b = pieces[j];
      const shared = Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left);
      if (shared > 1 && a.node !== b.node) faults.push(`"${a.text}" overlaps "${b.text}"`);
    }
  });
  return faults;
}
