// Step 0 shows the starting centres. Odd steps assign customers, and even steps move the centres.
(() => {
  const figure = document.getElementById("replay");
  const { points, colours, frames } = JSON.parse(figure.querySelector("script").textContent);
  const [svg, slider, button, caption] = ["svg", "input", "button", "output"].map((name) =>
    figure.querySelector(name)
  );
  const dotStyle = svg.firstElementChild.getAttribute("class");
  const blank = svg.firstElementChild.cloneNode();
  const dots = (list) => list.map(([x, y]) => `M${x},${y}h.1`).join("");
  let timer = null;

  function add(style, colour, path) {
    const shape = svg.appendChild(blank.cloneNode());
    shape.setAttribute("class", style);
    shape.setAttribute("color", colour);
    shape.setAttribute("d", path);
  }

  function describe(step) {
    const frame = frames[step >> 1];
    const before = frames[(step >> 1) - 1];
    if (step === 0) return "Start: k-means++ picks centres that lie far apart.";
    if (step % 2) {
      return `Iteration ${frame.iteration}, assign: each customer joins the nearest centre. WCSS ${frame.wcss}.`;
    }
    const span = frame.iteration - before.iteration > 1 ? `s ${before.iteration + 1} to` : "";
    return `Iteration${span} ${frame.iteration}, update: each centre moves to the mean of its customers.`;
  }

  function draw() {
    const step = Number(slider.value);
    const labels = step ? frames[(step - 1) >> 1].labels : null;
    svg.replaceChildren();
    if (!labels) add(dotStyle, "#aab1bc", dots(points));
    colours.forEach((colour, group) => {
      if (labels) add(dotStyle, colour, dots(points.filter((_, i) => labels.charCodeAt(i) - 65 === group)));
    });
    colours.forEach((colour, group) => {
      const trail = frames.slice(0, (step >> 1) + 1).map((frame) => frame.centers[group]);
      add("line thin", "#16202e", "M" + trail.join(" "));
      add("dot ring", "#16202e", dots(trail.slice(-1)));
      add("dot hole", colour, dots(trail.slice(-1)));
    });
    caption.textContent = describe(step);
    slider.setAttribute("aria-valuetext", caption.textContent);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  }

  function advance() {
    slider.value = slider.value === slider.max ? 0 : Number(slider.value) + 1;
    draw();
    if (slider.value === slider.max) pause();
  }

  button.addEventListener("click", () => {
    if (timer) return pause();
    button.textContent = "Pause";
    timer = setInterval(advance, 450);
    advance();
  });
  slider.addEventListener("input", () => {
    pause();
    draw();
  });
  slider.max = frames.length * 2 - 1;
  slider.value = slider.max;
  slider.parentElement.hidden = false;
  draw();
})();
