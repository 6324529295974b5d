// Follows one session and shows its latest result. The server draws the plans and tables, and escapes their text.

import { ModelView } from "./model.js";
import { connect, unpack } from "./rpc.js";

const CUT_ABOVE_SENSORS_M = 0.9;
const element = (id) => document.getElementById(id);

// The token comes after the "#", which a browser sends to nobody. It need not stay in the history.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) sessionStorage.setItem("token", given);
history.replaceState(null, "", location.pathname);

let model, session, drawing, geometryRevision;
let isDrawing = false;
let isBehind = false;

function showState(text, tone) {
  Object.assign(element("state"), { textContent: text, className: `status ${tone}` });
}

function showProblem(message) {
  Object.assign(element("problem"), { textContent: message ?? "", hidden: !message });
}

function fill(select, options, value) {
  const isSame = JSON.stringify([...select.options].map((o) => [o.value, o.text])) === JSON.stringify(options);
  if (!isSame) select.replaceChildren(...options.map(([optionValue, text]) => new Option(text, optionValue)));
  select.value = options.some(([optionValue]) => optionValue === value) ? value : options[0]?.[0];
}

function showSlider(id, value, text) {
  if (element(id).matches(":active")) return;
  element(id).value = value;
  document.querySelector(`output[for=${id}]`).value = text;
}

function showStorey() {
  const storey = drawing.storeys[element("storey").value];
  element("plan").innerHTML = storey?.svg ?? "";
  model?.cutAbove(storey && element("cut").checked ? storey.height_m + CUT_ABOVE_SENSORS_M : null);
}

function show() {
  document.title = `${drawing.name} - Fanlight`;
  element("name").textContent = drawing.name;
  if (!drawing.is_final) showState(drawing.is_estimate ? "Estimate, refining" : "Refining", "unsure");
  else showState(...(drawing.is_estimate ? ["Estimate", "unsure"] : ["Converged", "good"]));
  element("state").dataset.revision = drawing.revision;
  element("plugin").value = drawing.plugin;
  fill(element("metric"), drawing.metrics, drawing.metric);
  fill(element("storey"), drawing.storeys.map(({ name }, index) => [`${index}`, name]), element("storey").value);
  const north = (((drawing.north_deg % 360) + 540) % 360) - 180;
  showSlider("north", north, `${Math.round(north)}°`);
  showSlider("transmittance", drawing.transmittance ?? 0.64, drawing.transmittance?.toFixed(2) ?? "as modelled");
  element("rooms").innerHTML = drawing.rooms_html;
  element("glazing").innerHTML = drawing.glazing_html;
  const items = drawing.warnings.map((text) => Object.assign(document.createElement("li"), { textContent: text }));
  element("warnings").querySelector("ul").replaceChildren(...items);
  element("warnings").hidden = items.length === 0;
  model?.setCells(unpack(drawing.cells_m, Float32Array), unpack(drawing.colours, Uint8Array));
  showStorey();
}

// One drawing at a time: results that come meanwhile are caught up with in one step.
async function redraw() {
  isBehind = true;
  if (isDrawing) return;
  isDrawing = true;
  try {
    while (isBehind) {
      isBehind = false;
      drawing = await call("draw", { session, metric: element("metric").value || "da" });
      if (model && geometryRevision !== drawing.revision) {
        const geometry = await call("geometry", { session });
        geometryRevision = geometry.revision;
        model.setBuilding(unpack(geometry.opaque_m, Float32Array), unpack(geometry.glazing_m, Float32Array));
      }
      show();
    }
  } finally {
    isDrawing = false;
  }
}

function onNotification(method, params) {
  if (params.session !== session) return;
  showProblem(method === "failure" ? params.message : null);
  if (method === "result") redraw();
  else showState(drawing ? "Showing the last result" : "No result", "bad");
}

async function follow(number) {
  if (session) await call("unsubscribe", { session });
  [session, geometryRevision] = [number, null];
  element("start").hidden = true;
  document.querySelector("main").hidden = false;
  model?.reframe();
  showState("Computing", "unsure");
  await call("subscribe", { session, packed: true });
}

async function listSessions() {
  const sessions = await call("sessions");
  fill(element("session"), sessions.map((open) => [`${open.session}`, `${open.session}: ${open.name}`]), `${session}`);
  element("session").parentElement.hidden = sessions.length < 2;
  const isGone = !sessions.some((open) => open.session === session);
  if (isGone && sessions.length > 0) {
    await follow(sessions.at(-1).session);
  } else if (isGone) {
    element("start").hidden = false;
    showState("No session", "neutral");
  }
}

function edit(...edits) {
  showState("Computing", "unsure");
  return call("edit", { session, edits });
}

addEventListener("unhandledrejection", (event) => showProblem(event.reason.message));
const call = await connect(sessionStorage.getItem("token") ?? "", onNotification, () => {
  showState("Not connected", "bad");
  showProblem("There is no connection. Run fanlight serve or fanlight watch, and open the viewer page that it names.");
});
try {
  model = new ModelView(element("model"));
} catch {
  element("model").textContent = "This browser has no WebGL, so there are plans only.";
}

const plugins = (await call("plugins")).filter((plugin) => plugin.takes === "scene");
fill(element("plugin"), plugins.map(({ id }) => [id, id]));
element("plugin").onchange = ({ target }) => call("choose", { session, plugin: target.value });
element("session").onchange = ({ target }) => follow(Number(target.value));
element("metric").onchange = redraw;
element("storey").onchange = element("cut").onchange = showStorey;
element("reset").onclick = () => edit({ set_north: null }, { set_transmittance: null });
for (const [id, unit] of [["north", "°"], ["transmittance", ""]]) {
  element(id).oninput = ({ target }) => {
    document.querySelector(`output[for=${id}]`).value = target.value + unit;
    edit({ [`set_${id}`]: target.valueAsNumber });
  };
}
element("start").onsubmit = async (event) => {
  event.preventDefault();
  const form = new FormData(event.target);
  await call("open", { files: { models: [form.get("model").trim()], weather: form.get("weather").trim() || null } });
  showProblem(null);
  await listSessions();
};
await listSessions();
setInterval(listSessions, 2000);
