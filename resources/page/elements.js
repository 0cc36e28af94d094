// Users' text enters the page only through text nodes, so it is never read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function button(onClick, ...children) {
  const made = element("button", "", ...children);
  made.addEventListener("click", onClick);
  return made;
}

export function swatch(colour) {
  const made = element("span", "swatch");
  made.style.background = colour;
  return made;
}

export function setPressed(target, isPressed) {
  if (target.getAttribute("aria-pressed") !== String(isPressed)) target.setAttribute("aria-pressed", isPressed);
}

export function setText(target, text) {
  const node = target.firstChild ?? target.appendChild(new Text());
  if (node.data !== text) node.data = text;
}
