// Draws the picture of the remote page, zooms and pans it, and converts points between that page
// and this screen.

const LARGEST_SCALE = 3;
const LEGIBLE_SCALE = 0.9;
const DOUBLE_PRESS_MS = 600;
const DOUBLE_PRESS_PIXELS = 30;

export class Viewport {
  element = document.getElementById("viewport");
  #canvas = document.getElementById("picture");
  #page = { width: 1, height: 1 };
  #chosenScale = null; // null: fit
  #timesCleared = 0;
  #pressElsewhere = null; // the last that was not on the picture

  constructor(onResize) {
    const resized = () => {
      this.#layOut();
      onResize();
    };
    new ResizeObserver(resized).observe(this.element, { box: "border-box" });
    addEventListener("pointerdown", (event) => this.holds(event) || (this.#pressElsewhere = event), true);
  }

  get blank() {
    return this.#canvas.hidden;
  }

  get scale() {
    return Math.max(this.#chosenScale ?? 0, this.#fittingScale());
  }

  async draw({ jpeg, width, height }) {
    const timesCleared = this.#timesCleared;
    const image = new Image();
    image.src = `data:image/jpeg;base64,${jpeg}`;
    await image.decode();
    if (timesCleared !== this.#timesCleared) return;
    Object.assign(this.#canvas, { width: image.width, height: image.height, hidden: false });
    this.#canvas.getContext("2d").drawImage(image, 0, 0);
    this.#page = { width, height };
    this.#layOut();
  }

  clear() {
    this.#timesCleared++;
    Object.assign(this.#canvas, { width: 0, hidden: true });
  }

  toPage({ clientX, clientY }) {
    const { x, y } = this.#canvas.getBoundingClientRect();
    return { x: (clientX - x) / this.scale, y: (clientY - y) / this.scale };
  }

  toScreen(box) {
    const { x, y } = this.#canvas.getBoundingClientRect();
    const { scale } = this;
    return new DOMRect(x + box.x * scale, y + box.y * scale, box.width * scale, box.height * scale);
  }

  holds(event) {
    return event.target === this.#canvas;
  }

  // Tells whether a press is the second of two, whose first was on something that has gone since.
  isStray({ timeStamp, clientX, clientY }) {
    const first = this.#pressElsewhere;
    if (!first || timeStamp - first.timeStamp > DOUBLE_PRESS_MS) return false;
    return Math.hypot(clientX - first.clientX, clientY - first.clientY) < DOUBLE_PRESS_PIXELS;
  }

  // Shows the whole page again.
  fit() {
    this.#chosenScale = null;
    this.#layOut();
  }

  toggleZoom() {
    const fitted = this.scale === this.#fittingScale();
    this.#chosenScale = fitted ? (this.scale < 1 ? 1 : 1.5) : null;
    this.#layOut();
  }

  // The point of the page that is under `pivot` stays there.
  zoom(factor, pivot) {
    const point = this.toPage(pivot);
    this.#chosenScale = Math.min(this.scale * factor, LARGEST_SCALE);
    this.#layOut();
    const moved = this.toScreen({ ...point, width: 0, height: 0 });
    this.pan(moved.x - pivot.clientX, moved.y - pivot.clientY);
  }

  // Scrolls the picture. Returns what is left of the movement once the picture's edge is reached.
  pan(dx, dy) {
    const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = this.element;
    const beyond = (to, end) => to - Math.max(0, Math.min(to, end));
    this.element.scrollBy(dx, dy);
    return {
      dx: beyond(scrollLeft + dx, scrollWidth - clientWidth) / this.scale,
      dy: beyond(scrollTop + dy, scrollHeight - clientHeight) / this.scale,
    };
  }

  // Makes a field large enough to read, and brings it into sight.
  reveal(box) {
    this.#chosenScale = Math.max(this.scale, LEGIBLE_SCALE);
    this.#layOut();
    const field = this.toScreen(box);
    const room = this.element.getBoundingClientRect();
    const margin = Math.max((room.width - field.width) / 2, 16);
    this.pan(field.x - room.x - margin, field.y - room.y - room.height / 3);
  }

  #fittingScale() {
    const edges = 2 * parseFloat(getComputedStyle(this.element).paddingLeft) + 1;
    const { offsetWidth, offsetHeight } = this.element;
    const { width, height } = this.#page;
    return Math.max(Math.min((offsetWidth - edges) / width, (offsetHeight - edges) / height, 1), 0.05);
  }

  #layOut() {
    const { scale } = this;
    this.#canvas.style.width = `${this.#page.width * scale}px`;
    this.#canvas.style.height = `${this.#page.height * scale}px`;
  }
}
