import { byId, element } from "./dom.js";
import { requestForm } from "./trying.js";

const LIMITS = ["default", "minimum", "maximum", "maxLength", "maxItems", "format"];

const withCode = (text = "") =>
  text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [element("a", { href: `#${name}` }, name)];
  }
  if (schema.anyOf) return schema.anyOf.flatMap((one) => [" | ", ...typeOf(one)]).slice(1);
  if (schema.items) return ["[", ...typeOf(schema.items), "]"];
  const limits = LIMITS.filter((key) => key in schema).map(
    (key) => `${key} ${JSON.stringify(schema[key])}`,
  );
  const name = schema.enum?.map((value) => `"${value}"`).join(" | ") ?? schema.type ?? "any";
  return [name, limits.length && element("small", {}, ` (${limits.join(", ")})`)];
}

function row(name, schema = {}, description = schema.description) {
  const type = element("code", {}, Object.keys(schema).length ? typeOf(schema) : []);
  return [element("dt", {}, name), element("dd", {}, type, " ", withCode(description))];
}

const field = (name, required, schema) => row(required ? `${name} *` : name, schema);

const section = (heading, description, rows, form) =>
  element(
    "section",
    {},
    heading,
    element("p", {}, withCode(description)),
    element("dl", {}, rows),
    form,
  );

const jsonOf = (message) => message?.content?.["application/json"]?.schema;

// The schema's own example, or else its required fields left empty.
function exampleOf(body) {
  const schema = components.schemas[jsonOf(body)?.$ref?.split("/").pop()] ?? {};
  const blank = (key) => [key, { array: [], object: {} }[schema.properties[key].type] ?? ""];
  return schema.examples?.[0] ?? Object.fromEntries((schema.required ?? []).map(blank));
}

function operation(path, method, { description, parameters = [], requestBody, responses }) {
  const success = Object.keys(responses)[0];
  return section(
    element("h3", {}, element("b", {}, method.toUpperCase()), ` ${path}`),
    description,
    [
      ...parameters.map(({ name, required, schema }) => field(name, required, schema)),
      requestBody ? row("Body", jsonOf(requestBody)) : [],
      row(`Reply ${success}`, jsonOf(responses[success])),
    ],
    requestForm(method.toUpperCase(), path, parameters, requestBody && exampleOf(requestBody)),
  );
}

function shape(name, { description, properties = {}, required = [] }) {
  const rows = Object.entries(properties).map(([key, schema]) =>
    field(key, required.includes(key), schema),
  );
  return section(element("h3", { id: name }, name), description, rows);
}

const { paths, components } = await (await fetch("openapi.json")).json();
const refusals = Object.entries(paths["/v1/answer"].post.responses).filter(
  ([status]) => status >= 400,
);
byId("reference").append(
  element("h2", {}, "Routes"),
  ...Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, details]) => operation(path, method, details)),
  ),
  section(
    element("h2", {}, "Refusals"),
    "Any route may reply with one of these.",
    refusals.map(([status, reply]) => row(status, jsonOf(reply), reply.description)),
  ),
  element("h2", {}, "Shapes (* is required)"),
  ...Object.entries(components.schemas).map(([name, schema]) => shape(name, schema)),
);
