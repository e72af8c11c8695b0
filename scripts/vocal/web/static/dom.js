// Building a page. Strings only ever become text nodes, so names and transcripts stay text.

export const $ = (id) => document.getElementById(id);

export function el(tag, { style, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.style, style);
  node.append(...children.filter(Boolean));
  return node;
}

export const withCode = (text) => text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? el("code", {}, piece) : piece));
