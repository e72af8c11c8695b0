// Drawing. A view says what an element should hold, and `draw` makes it so. Whatever can stay does, so that
// the focus, the scroll position and a sound that plays all outlast a redraw. Strings only ever become text.

export { $ } from "./web/dom.js";

const SVG = new Set(["svg", "rect", "path", "line"]);

// `props` are attributes, but for `key`, `style`, `checked` and the `on…` handlers.
export const h = (tag, props = {}, ...children) => ({ tag, props, children });

// An element that was made elsewhere, such as a sound, stands for itself.
const identity = (view) => (view instanceof Node ? view : view.tag ? `${view.tag} ${view.props.key ?? ""}` : "text");

function create(view) {
  if (view instanceof Node) return view;
  if (!view.tag) return new Text();
  return SVG.has(view.tag) ? document.createElementNS("http://www.w3.org/2000/svg", view.tag) : document.createElement(view.tag);
}

// Gives an element the attributes and the children of a view.
export function put(node, view) {
  if (node.view === view) return;
  const before = node.view?.props ?? {};
  node.view = view;
  for (const name of Object.keys({ ...before, ...view.props })) {
    const value = view.props[name];
    if (name === "style") Object.assign(node.style, value);
    else if (name === "checked" || name.startsWith("on")) node[name] = value;
    else if (name === "key" || value === before[name]) continue;
    else if (value === undefined || value === false) node.removeAttribute(name);
    else node.setAttribute(name, value === true ? "" : value);
  }
  draw(node, view.children);
}

export function draw(parent, ...children) {
  const views = children.flat(Infinity).filter(Boolean);
  const spare = Map.groupBy([...parent.childNodes], (node) => node.identity);
  const nodes = views.map((view) => spare.get(identity(view))?.shift() ?? Object.assign(create(view), { identity: identity(view) }));
  for (const node of [...spare.values()].flat()) {
    // The keyboard would otherwise start again from the top of the page.
    if (node.contains(document.activeElement)) Object.assign(parent, { tabIndex: -1 }).focus({ preventScroll: true });
    node.remove();
  }
  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    const view = views[index];
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (view.tag) put(node, view);
    else if (node !== view && node.data !== view) node.data = view;
  });
}

// A large view of a value that never changes is made once, and then costs nothing to draw.
export function once(make) {
  const made = new WeakMap();
  return (value) => made.get(value) ?? made.set(value, make(value)).get(value);
}
