export function parseQuery(text) {
  const result = {};
  for (const pair of text.replace(/^\?/, "").split("&")) {
    if (pair === "") continue;
    const [rawKey, ...rest] = pair.split("=");
    const key = decode(rawKey);
    const value = decode(rest.join("="));
    result[key] = Object.hasOwn(result, key) ? [result[key], value].flat() : value;
  }
  return result;
}

function decode(text) {
  return decodeURIComponent(text.replaceAll("+", " "));
}

export function buildQuery(params) {
  return Object.keys(params)
    .sort()
    .filter((key) => params[key] !== undefined)
    .flatMap((key) => [params[key]].flat().map((value) => `${key}=${encodeURIComponent(value)}`))
    .join("&");
}

export function joinPath(base, path) {
  return `${base.replace(/\/+$/, "")}/${path.replace(/^\/+/, "")}`;
}
