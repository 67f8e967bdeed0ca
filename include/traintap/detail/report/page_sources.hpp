#pragma once

// Generated from the files in page/ by `python3 .ci/sources.py embed-page`. Do not edit.
// clang-format off
namespace traintap::detail {

inline constexpr const char* page_before_data[] = {
R"page(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>Training report</title>
<style>
:root {
color-scheme: light dark;
--page: #f6f7f9;
--panel: #fff;
--ink: #1a2130;
--faint: #5f6b7d;
--line: #e3e7ed;
--first: #2563d6;
--second: #b85c00;
--third: #7c3fc4;
--bad: #cf2f45;
--good: #17804b;
--wash: #eef2f8;
}
@media (prefers-color-scheme: dark) {
:root {
--page: #0e1218;
--panel: #171c25;
--ink: #e6eaf1;
--faint: #98a3b5;
--line: #29313e;
--first: #6ba3ff;
--second: #f5a54a;
--third: #c39bff;
--bad: #ff7585;
--good: #56cf94;
--wash: #1f2632;
}
}
* {
box-sizing: border-box;
}
body {
margin: 0 auto;
max-width: 1200px;
padding: 28px 24px 56px;
background: var(--page);
color: var(--ink);
font:
14px / 1.5 system-ui,
"Segoe UI",
Roboto,
Helvetica,
Arial,
sans-serif;
font-variant-numeric: tabular-nums;
overflow-wrap: break-word;
}
header {
display: flex;
flex-wrap: wrap;
gap: 12px 24px;
align-items: end;
justify-content: space-between;
}
h1 {
margin: 0;
font-size: 26px;
line-height: 1.2;
letter-spacing: -0.02em;
overflow-wrap: anywhere;
}
h2 {
margin: 28px 0 12px;
font-size: 18px;
letter-spacing: -0.01em;
}
h3 {
margin: 0 0 4px;
font-size: 14px;
}
ul {
margin: 4px 0;
padding-left: 20px;
}
li {
white-space: pre-wrap;
}
a {
color: var(--first);
}
nav {
display: flex;
flex-wrap: wrap;
gap: 4px 18px;
}
nav a {
color: var(--faint);
text-decoration: none;
}
nav a:hover {
color: var(--first);
}
summary {
margin-top: 6px;
color: var(--faint);
cursor: pointer;
}
:focus-visible {
outline: 2px solid var(--first);
outline-offset: 1px;
}
.brand {
color: var(--first);
font-weight: 600;
}
.first {
color: var(--first);
}
.second {
color: var(--second);
}
.third {
color: var(--third);
}
.bad {
color: var(--bad);
}
.good {
color: var(--good);
}
.note,
.hint {
margin: 4px 0 8px;
color: var(--faint);
font-size: 13px;
}
.hint {
padding: 10px 16px;
border: 1px dashed var(--faint);
border-radius: 10px;
}
.stack > .hint {
margin: 0;
}
.finding {
margin: 4px 0 10px;
padding-left: 12px;
border-left: 3px solid var(--bad);
font-size: 15px;
white-space: pre-wrap;
}
.finding.none {
border-color: var(--good);
}
.badge {
margin-left: 8px;
padding: 1px 8px;
border: 1px solid;
border-radius: 99px;
font-size: 12px;
white-space: nowrap;
}

.panel,
.tile {
min-width: 0;
padding: 14px 16px;
border: 1px solid var(--line);
border-radius: 10px;
background: var(--panel);
}
.grid,
.tiles,
.stack,
.cards {
display: grid;
gap: 12px;
}
.stack {
grid-template-columns: minmax(0, 1fr);
}
.grid {
grid-template-columns: repeat(auto-fit, minmax(min(320px, 100%), 1fr));
}
.grid.halves {
grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr));
}
.tiles {
grid-template-columns: repeat(auto-fit, minmax(140px, 1fr));
}
.tile span {
color: var(--faint);
font-size: 12.5px;
}
.tile b {
display: block;
font-size: 22px;
font-weight: 600;
letter-spacing: -0.02em;
white-space: nowrap;
}

.controls,
form {
display: flex;
flex-wrap: wrap;
gap: 8px;
align-items: center;
}
.controls {
margin: 6px 0;
}
.finder {
width: 100%;
gap: 8px 24px;
margin: 0;
}
label {
max-width: 100%;
}
button,
.button,
input,
select {
max-width: 100%;
padding: 5px 12px;
border: 1px solid var(--line);
border-radius: 7px;
background: var(--wash);
color: inherit;
font: inherit;
text-decoration: none;
}
input {
background: var(--panel);
}
button {
cursor: pointer;
}
.button[aria-disabled] {
opacity: 0.45;
}
.csv {
margin-top: 8px;
font-size: 13px;
}

.chart {
overflow: hidden;
border-radius: 4px;
cursor: crosshair;
touch-action: pan-y pinch-zoom;
}
.chart.lines {
height: 190px;
}
.chart.cloud {
height: 340px;
}
svg {
display: block;
}
svg text {
fill: var(--faint);
font-size: 12px;
}
svg line {
stroke: var(--line);
}
svg path {
fill: none;
stroke: currentColor;
stroke-width: 1.5;
stroke-linejoin: round;
}
svg circle {
fill: currentColor;
}
svg .dashed {
stroke-dasharray: 5 3;
}
svg .guide {
stroke: var(--faint);
stroke-dasharray: 3 3;
}
svg .dot {
fill-opacity: 0.45;
}
svg .ring {
fill: none;
stroke: var(--ink);
stroke-width: 1.5;
}
.legend {
display: flex;
flex-wrap: wrap;
gap: 0 12px;
align-content: start;
min-height: 38px;
font-size: 12.5px;
}
.legend > * {
min-width: 0;
}
.legend .dashed {
text-decoration: underline dashed;
}

.cards {
grid-template-columns: repeat(auto-fill, minmax(112px, 1fr));
gap: 8px;
}
.card {
min-width: 0;
padding: 8px;
border-radius: 8px;
background: var(--wash);
color: inherit;
font-size: 12px;
text-decoration: none;
}
.card:hover {
outline: 1px solid var(--first);
}
.card > div,
.card > small {
display: -webkit-box;
overflow: hidden;
-webkit-box-orient: vertical;
-webkit-line-clamp: 4;
}
.card > small {
color: var(--faint);
font-size: 12px;
}
canvas {
display: block;
width: 100%;
aspect-ratio: 1;
margin-bottom: 6px;
border-radius: 5px;
background: #000;
object-fit: contain;
image-rendering: pixelated;
}

.scroll {
max-height: 380px;
overflow: auto;
}
.scroll.tall {
max-height: none;
}
table {
width: 100%;
border-collapse: collapse;
}
.list th,
.list td {
padding: 5px 8px;
border-bottom: 1px solid var(--line);
text-align: left;
white-space: nowrap;
}
.list th {
position: sticky;
top: 0;
background: var(--panel);
color: var(--faint);
font-weight: 500;
}
.list td.text {
min-width: 90px;
max-width: 300px;
white-space: normal;
}
.matrix {
border-collapse: separate;
border-spacing: 2px;
font-size: 12px;
}
.matrix th {
color: var(--faint);
font-weight: 400;
}
.matrix td {
min-width: 22px;
padding: 0;
border-radius: 4px;
background: color-mix(in srgb, var(--tint, var(--wash)) var(--fraction, 0%), var(--wash));
}
.matrix a {
display: block;
padding: 6px 3px;
color: inherit;
text-align: center;
text-decoration: none;
white-space: nowrap;
}
.matrix th[scope="row"] {
position: sticky;
left: 0;
width: 1%;
padding-right: 6px;
background: var(--panel);
text-align: right;
}
.matrix th[scope="col"] {
vertical-align: bottom;
}
.matrix span {
display: inline-block;
max-inline-size: 90px;
overflow: hidden;
text-overflow: ellipsis;
white-space: nowrap;
vertical-align: middle;
}
.matrix .long[scope="col"] span {
writing-mode: vertical-rl;
rotate: 180deg;
}

dialog {
width: min(720px, 100%);
max-width: 100%;
height: 100%;
max-height: 100%;
margin: 0 0 0 auto;
padding: 0;
border: 0;
background: var(--panel);
color: inherit;
overscroll-behavior: contain;
}
dialog::backdrop {
background: rgb(0 0 0 / 35%);
}
.sheet {
min-height: 100%;
padding: 16px 20px 32px;
}
.sheet .scroll {
max-height: 70vh;
}
.sheet h3 {
margin-top: 18px;
}
.bar {
display: flex;
gap: 12px;
align-items: start;
justify-content: space-between;
}
.bar h2 {
min-width: 0;
margin: 2px 0 10px;
outline: 0;
}
.bar button {
flex: none;
}
.portrait {
display: flex;
flex-wrap: wrap;
gap: 16px;
align-items: start;
}
.portrait canvas {
width: 140px;
}
dl {
display: grid;
flex: 1 1 260px;
grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
gap: 8px 12px;
margin: 0;
}
dt {
color: var(--faint);
font-size: 12.5px;
}
dd {
margin: 0;
font-weight: 600;
}

@media (max-width: 600px) {
body {
padding: 16px 10px 40px;
}
.panel,
.tile,
.sheet {
padding: 12px;
}
.cards {
grid-template-columns: repeat(auto-fill, minmax(100px, 1fr));
}
button,
.button,
input,
select {
padding: 8px 12px;
}
/* Below 16 pixels, a phone zooms in on a field. */
input,
select {
font-size: 16px;
}
}
</style>
<body><noscript>This report needs JavaScript.</noscript>
<script id="data" type="application/json">)page",
};

inline constexpr const char* page_after_data[] = {
R"page(</script>
<script type="module">
// Builds elements and words. Text reaches the page only as text nodes.

/** Replaces a node's children. Lists are flattened, and what is false or empty is passed over. */
function fill(node, ...children) {
node.replaceChildren(...children.flat(Infinity).filter((child) => child));
return node;
}

function build(node, attributes, children) {
for (const [key, value] of Object.entries(attributes)) {
if (typeof value === "function") node.addEventListener(key, value);
else if (value !== false && value !== undefined) node.setAttribute(key, value);
}
return fill(node, children);
}

/** An attribute whose value is a function listens to the event of that name. */
const html = (tag, attributes, ...children) =>
build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const note = (...words) => html("p", { class: "note" }, words);
const hint = (...words) => html("p", { class: "hint" }, words);
const badge = (colour, words) => html("span", { class: `badge ${colour}` }, words);
const panel = (title, ...content) => html("div", { class: "panel" }, html("h3", {}, title), content);
const grid = (panels, kind = "") =>
panels.length > 0 && html("div", { class: `grid ${kind}` }, panels);
const folded = (title, ...content) => html("details", {}, html("summary", {}, title), content);
const joined = (items, between = ", ") => items.map((item, i) => [i > 0 && between, item]);

const isNumber = (value) => typeof value === "number";
/** JSON has no NaN or infinity, so those arrive as texts. */
const isNotFinite = (value) => /^-?(nan|inf)/.test(value);
const whole = (value) => value.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

function formatNumber(value) {
if (!isNumber(value)) return value ?? "";
const size = Math.abs(value);
const rounded = size >= 1e4 && size < 1e6 ? Math.round(value) : Number(value.toPrecision(4));
return size >= 1e6 || (size > 0 && size < 1e-3) ? rounded.toExponential() : String(rounded);
}

const greatest = (items, measure) =>
items.reduce((best, item) => (measure(item) > measure(best) ? item : best), items[0]);

function picture({ height, width, pixels }) {
const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const canvas = html("canvas", { width, height, role: "img", "aria-label": "the row's input" });
const image = new ImageData(width, height);
const channels = pixels.length / width / height;
image.data.fill(255);
for (let pixel = 0; pixel < width * height; ++pixel) {
for (let colour = 0; colour < 3; ++colour) {
const level = digits.indexOf(pixels[pixel * channels + (colour % channels)]);
image.data[4 * pixel + colour] = (level * 255) / 63;
}
}
canvas.getContext("2d").putImageData(image, 0, 0);
return canvas;
}
// Reads the JSON that run_data.hpp writes, and names the items of its arrays.

function readRun(run, index) {
const name = report.runNames[index] ?? ["first", "second"][index];
const result = { ...run, index, name, clock: run.phase === "train" ? "step" : "batch" };
result.batches = run.batches.map((items) => readBatch(items, result));
result.batchAt = new Map(result.batches.map((batch) => [batch.position, batch]));
result.timeline = result.batches.filter((batch) => batch.phase === run.phase);
result.tables = run.tables.map((table) => readTable(table, result));
result.tableOf = (phase) => result.tables.find((table) => table.phase === phase);
return result;
}

function readBatch([position, phase, epoch, batch, step, size, outcome, loss, shortNumber, rows], run) {
const read = ([id, target, prediction, own, probability]) => ({
id,
target,
prediction,
loss: own,
probability,
});
const time = phase === "train" ? step : position;
return {
run,
position,
phase,
epoch,
batch,
step,
time,
size,
outcome,
loss,
shortNumber,
rows: rows.map(read),
};
}

function readTable(table, run) {
const result = { ...table, run };
result.rows = table.rows.map(([id, target, prediction, loss, probability, epoch, seen, ...rest]) => {
const [timesNotFinite, meanLoss, preferred, margin, confidence, variability, losses, inputs] = rest;
const last = { target, prediction, loss, probability, epoch };
const totals = { seen, timesNotFinite, meanLoss, preferred, margin, confidence, variability };
return { table: result, id, ...last, ...totals, losses, inputs };
});
result.rowOf = new Map(result.rows.map((row) => [row.id, row]));
return result;
}

const report = JSON.parse(document.getElementById("data").textContent);
const runs = report.runs.map(readRun);
const isComparison = runs.length > 1;

const className = (index) => report.classNames[index] ?? String(index);

/** A target or a prediction in words. `table` is that of its phase, if there is one. */
function answerText(value, table) {
if (table?.hasStepClasses) return String(value).split(", ").map(className).join(", ");
return table?.hasClasses && isNumber(value) ? className(value) : formatNumber(value);
}

/** Says which of several outputs the rows show. It is false if there is only one. */
const outputText = ({ output, outputCount, hasRowLosses }) =>
outputCount > 1 &&
`The targets and predictions are those of the output "${output}", one of ${outputCount}.${hasRowLosses ? " Each loss is that of all outputs." : ""}`;

/** Orders rows by a loss, and takes a NaN for the worst. */
const badness = (loss) =>
isNumber(loss) ? loss : isNotFinite(loss) ? Number.MAX_VALUE : -Number.MAX_VALUE;

/** The batches of the run's main phase that have a finite loss, from the highest. */
const byLoss = (run) =>
run.timeline.filter((batch) => isNumber(batch.loss)).sort((a, b) => b.loss - a.loss);

const unfinished = (run) => run.batches.filter((batch) => batch.outcome !== "completed");

/** A row's inputs as pairs of a column's name and its value. */
function inputCells(row) {
return (row.inputs ?? []).flatMap((input, i) => {
const { name, columns } = row.table.fields[i];
const [shape, values] = input ?? [[], []];
const isNamed = columns.length > 0 && (shape.length < 2 || columns.length === shape.at(-1));
const label = (place) => {
if (!isNamed) return shape.length === 0 ? name : `${name}[${place}]`;
const column = columns[place % columns.length];
return shape.length < 2 ? column : `${column}[${Math.floor(place / columns.length)}]`;
};
return values.map((value, place) => [label(place), value]);
});
}

const pictureOf = (row) => row.inputs?.find((input) => input?.[2])?.[2];
// What is open is in the address after the "#", so Back and a reload both keep to it.

const address = (run, view, more = {}) => `#${new URLSearchParams({ view, run: run.index, ...more })}`;

const batchAddress = (batch, more = {}) =>
address(batch.run, "batch", { at: batch.position, ...more });
const rowAddress = (run, phase, id) => address(run, "row", { phase, id });

const link = (href, ...words) => html("a", { href }, words);

const batchName = (batch) =>
batch.phase === "train"
? `step ${whole(batch.step)}`
: `${batch.phase} batch ${whole(batch.batch)} of epoch ${batch.epoch}`;

const batchLink = (batch) => link(batchAddress(batch), batchName(batch));
const rowLink = (run, phase, id) => link(rowAddress(run, phase, id), `row ${id}`);

/** A link that looks like a button. Without an address it is disabled. */
const action = (id, words, href) =>
html("a", { id, class: "button", href, "aria-disabled": !href && "true" }, words);

function go(href) {
location.hash = href;
}

/** A text that a spreadsheet would take for a formula gets a leading apostrophe. */
function csvCell(value) {
const text = String(value ?? "");
const isFormula = /^\s*[-+=@]|^[\t\r]/.test(text) && !/^-(inf|nan|[\d.]+(e[-+]?\d+)?)$/.test(text);
const safe = isFormula ? `'${text}` : text;
return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** A button that saves the lines that `makeLines` returns, of which the first is the header. */
function csvButton(name, makeLines, words = "Save as CSV") {
function save() {
const text = makeLines().map((line) => `${line.map(csvCell).join(",")}\r\n`);
const href = URL.createObjectURL(new Blob(text, { type: "text/csv" }));
html("a", { href, download: `${name}.csv` }).click();
setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
return html("button", { type: "button", class: "csv", click: save }, words);
}

const csvOf = (columns, items) => [
columns.map((column) => column.title),
...items.map((item) => columns.map((column) => column.value(item))),
];

/**
* A table that lists the first `most` items and saves all of them. A column has a `title` and a `value`,
* and may have a `cell` that shows more than the value.
*/
function listing(name, columns, items, { most = 200, makeLines = () => csvOf(columns, items) } = {}) {
const cell = (column, item) => {
const value = column.value(item);
const isBad = !column.isText && isNotFinite(value);
return html(
"td",
{ class: column.isText ? "text" : isBad && "bad" },
column.cell?.(item) ?? formatNumber(value),
);
};
const head = html(
"tr",
{},
columns.map(({ title }) => html("th", { scope: "col" }, title)),
);
const lines = items.slice(0, most).map((item) =>
html(
"tr",
{},
columns.map((column) => cell(column, item)),
),
);
return [
html(
"div",
{ class: "scroll" },
html("table", { class: `list ${name}` }, html("thead", {}, head), html("tbody", {}, lines)),
),
items.length > most &&
note(`These are the first ${most} of ${counted(items.length, "line")}. The CSV file has all.`),
csvButton(name, makeLines),
];
}

/** A prediction, in red if it is the wrong class, and with its probability. */
function predictionCell({ target, prediction, probability, loss }, table) {
const isWrong = isNumber(probability) && target !== prediction && loss !== "left out";
const chance = isNumber(probability) && ` (${Math.round(100 * probability)}%)`;
return html("span", { class: isWrong && "bad" }, answerText(prediction, table), chance);
}

/** The columns for rows that have an id, a target, a prediction and a loss. */
function answerColumns(run, phase) {
const table = run.tableOf(phase);
const isText = table?.hasClasses || table?.hasStepClasses;
const exact = (value) => (isText ? answerText(value, table) : value);
return [
{ title: "row id", value: (row) => row.id, cell: (row) => link(rowAddress(run, phase, row.id), row.id) },
{ title: "target", isText, value: (row) => exact(row.target) },
{
title: "prediction",
isText,
value: (row) => exact(row.prediction),
cell: (row) => predictionCell(row, table),
},
{ title: "loss", value: (row) => row.loss },
];
}

/** All that the report knows of some rows of a table, as the lines of a CSV file. */
function rowLines(table, rows) {
const total = (title, key) => ({ title, value: (row) => (row.seen > 0 ? row[key] : "") });
const cells = new Map(rows.map((row) => [row, inputCells(row)]));
const widest = [...cells.values()].reduce((a, b) => (b.length > a.length ? b : a), []);
const columns = [
...answerColumns(table.run, table.phase),
{ title: "times seen", value: (row) => row.seen + row.timesNotFinite },
total("mean loss", "meanLoss"),
...(table.hasClasses ? ["margin", "confidence", "variability"].map((key) => total(key, key)) : []),
...table.epochs.map((epoch, i) => ({ title: `loss in epoch ${epoch}`, value: (row) => row.losses[i] })),
...widest.map(([title], i) => ({ title, value: (row) => cells.get(row)[i]?.[1] })),
];
return csvOf(columns, rows);
}

const rowListing = (table, rows) =>
listing("rows", answerColumns(table.run, table.phase), rows, { makeLines: () => rowLines(table, rows) });

function batchListing(batches, most) {
const worst = (batch) => (batch.rows[0]?.loss === null ? undefined : batch.rows[0]?.id);
const columns = [
{
title: "step",
value: (batch) => batch.step,
cell: (batch) => link(batchAddress(batch), batchName(batch)),
},
{ title: "epoch", value: (batch) => batch.epoch },
{ title: "loss", value: (batch) => batch.loss },
{
title: "worst row",
value: worst,
cell: (batch) => worst(batch) && rowLink(batch.run, batch.phase, worst(batch)),
},
{ title: "outcome", value: (batch) => batch.outcome },
];
return listing("batches", columns, batches, { most });
}
// The views of one batch and of lists of batches. Each returns a title and its content.

/** Says what the report lacks between the batch that the reader came from and this one. */
function passedOver(batch, earlier, onlyShort) {
if (!earlier) return false;
const [first, last] = [earlier, batch].sort((a, b) => a.position - b.position);
const lastShort = batch.run.batches.findLast(
(each) => each.position <= first.position && each.shortNumber > 0,
);
const count = onlyShort
? last.shortNumber - (lastShort?.shortNumber ?? 0) - 1
: last.position - first.position - 1;
const kind = onlyShort ? "short batch" : "batch";
const epochs =
first.epoch === last.epoch ? `in epoch ${first.epoch}` : `from epoch ${first.epoch} to ${last.epoch}`;
return (
count > 0 &&
hint(
`The report leaves out ${counted(count, kind, `${kind}es`)} between ${batchName(first)} and ${batchName(last)}, ${epochs}.`,
)
);
}

function missingColumns(batch) {
const lacks = (key) => batch.rows.every((row) => (row[key] ?? "") === "");
const names = [
lacks("target") && '"y_true"',
lacks("prediction") && '"y_pred"',
lacks("loss") && '"sample_loss"',
].filter(Boolean);
return names.length > 0 && hint(`For the empty columns, collect ${names.join(", ")}.`);
}

function describeBatch(batch, query) {
const { run } = batch;
const place = run.batches.indexOf(batch);
const to = (other, more) => other && batchAddress(other, { from: batch.position, ...more });
const nextShort = run.batches.find((each) => each.position > batch.position && each.shortNumber > 0);
const title = [
batchName(batch),
batch.shortNumber > 0 && badge("second", "short batch"),
batch.outcome !== "completed" && badge("bad", batch.outcome),
];
return [
title,
html(
"div",
{ class: "controls" },
action("batch-previous", "Previous", to(run.batches[place - 1])),
action("batch-next", "Next", to(run.batches[place + 1])),
action("batch-short", "Next short batch", to(nextShort, { short: 1 })),
),
query.has("from") && passedOver(batch, run.batchAt.get(Number(query.get("from"))), query.has("short")),
note(
`Batch ${whole(batch.batch)} of epoch ${batch.epoch} has ${counted(batch.size, "row")}`,
batch.loss !== null && ` and the loss ${formatNumber(batch.loss)}`,
batch.size > batch.rows.length
? `. The report holds its worst ${whole(batch.rows.length)}.`
: ". The worst row comes first.",
),
listing("batch", answerColumns(run, batch.phase), batch.rows),
outputText(run) && hint(outputText(run)),
missingColumns(batch),
];
}

function batchView(run, query) {
const batch = run.batchAt.get(Number(query.get("at")));
return batch
? describeBatch(batch, query)
: ["No such batch", hint("The report does not hold that batch.")];
}

function stepView(run, query) {
const text = query.get("step") ?? "";
if (!/^\d[\d,]*$/.test(text)) return ["No such step", hint(`"${text}" is not the number of a step.`)];
const time = Number(text.replaceAll(",", ""));
const batch = run.timeline.find((each) => each.time === time);
if (batch) return describeBatch(batch, query);
const nearest = [
run.timeline.findLast((each) => each.time < time),
run.timeline.find((each) => each.time > time),
].filter(Boolean);
const isLeftOut = nearest.length === 2 && run.batches.length < run.stored;
return [
`${run.clock} ${whole(time)}`,
hint(
isLeftOut
? "The report leaves this step out, to stay small. Look for it in the capture."
: "The capture does not hold this step.",
nearest.length > 0 && [" The nearest here: ", joined(nearest.map(batchLink), " and "), "."],
),
];
}

function epochView(run, query) {
const epoch = Number(query.get("epoch"));
const batches = run.timeline
.filter((batch) => batch.epoch === epoch)
.sort((a, b) => badness(b.loss) - badness(a.loss));
)page",
R"page(if (batches.length === 0) return [`epoch ${epoch}`, hint("The report holds no batch of this epoch.")];
return [
`epoch ${epoch}`,
note("These are its batches that the report holds, from the highest loss."),
batchListing(batches),
];
}

function skipsView(run) {
const batches = unfinished(run);
const all = run.skips.skipped + run.skips.failed;
const some =
batches.length < all && note(`The report holds ${whole(batches.length)} of the ${whole(all)}.`);
return ["Skipped and failed steps", some, batchListing(batches)];
}

const extent = (values) => [
values.reduce((a, b) => Math.min(a, b), values[0] ?? 0),
values.reduce((a, b) => Math.max(a, b), values[0] ?? 1),
];

const quantile = (values, share) =>
[...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))];

/** Maps a range onto the pixels `from` to `to`, with round ticks. `kind` is "count", "log" or absent. */
function scale([least, most], from, to, kind) {
const isLog = kind === "log";
const isWhole = kind !== undefined;
let [low, high] = isLog ? [Math.log10(least), Math.log10(most)] : [least, most];
if (!(high - low > Math.abs(high) * 1e-9)) {
const pad = isWhole ? 1 : Math.abs(high) / 10 || 1;
[low, high] = [low === 0 ? 0 : low - pad, high + pad];
}
const parts = Math.abs(to - from) < 280 ? 4 : 5;
const rough = Math.max(high / parts - low / parts, isWhole ? 1 : 1e-300);
const unit = 10 ** Math.floor(Math.log10(rough));
const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
if (kind !== "count") [low, high] = [Math.floor(low / step) * step, Math.ceil(high / step) * step];
const ticks = Array.from({ length: 9 }, (_, i) => (Math.ceil(low / step - 1e-9) + i) * step)
.filter((tick) => tick <= high + step / 1e6)
.map((tick) => (isLog ? 10 ** tick : tick));
const at = (value) => {
const share = ((isLog ? Math.log10(value) : value) / 2 - low / 2) / (high / 2 - low / 2);
return Math.round(10 * (from + Math.min(Math.max(share || 0, 0), 1) * (to - from))) / 10;
};
return { at, ticks, from, to, label: kind === "count" ? whole : formatNumber };
}

/** The axes of a chart that fills `holder`. Each axis has a `range`, a `title` and a `kind`. */
function frame(holder, across, up) {
const [width, height] = [holder.clientWidth, holder.clientHeight];
const y = scale(up.range, height - 36, 16, up.kind);
const longest = Math.max(2, ...y.ticks.map((tick) => y.label(tick).length));
const x = scale(across.range, 8 * longest + (up.title ? 26 : 10), width - 22, across.kind);
const text = (left, top, anchor, words, more) =>
svg("text", { x: left, y: top, "text-anchor": anchor, ...more }, words);
const node = svg(
"svg",
{ width, height, "aria-hidden": "true" },
y.ticks.map((tick) => [
svg("line", { x1: x.from, x2: x.to, y1: y.at(tick), y2: y.at(tick) }),
text(x.from - 6, y.at(tick) + 4, "end", y.label(tick)),
]),
x.ticks.map((tick) => text(x.at(tick), y.from + 16, "middle", x.label(tick))),
text(
(x.from + x.to) / 2,
height - 3,
"middle",
up.kind === "log" ? `${across.title} (values on a log scale)` : across.title,
),
up.title && text(-y.from / 2, 11, "middle", up.title, { transform: "rotate(-90)" }),
);
holder.replaceChildren(node);
return { node, x, y };
}

/**
* A box for a chart, which is drawn in real pixels so that its text is legible at any width.
* `point(left, top)` selects what is nearest, `keys` maps keys to actions, and `open` follows a click.
*/
function chartHolder({ kind, label, draw, point, keys, open }) {
const select = (event) => {
const box = holder.getBoundingClientRect();
point(event.clientX - box.left, event.clientY - box.top, event.pointerType === "touch");
};
const holder = html("div", {
class: `chart ${kind}`,
tabindex: 0,
role: "application",
"aria-label": `${label}. The arrow keys choose a point, and Enter opens it.`,
pointermove: select,
click: (event) => {
select(event);
open?.();
},
keydown: (event) => {
if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
event.preventDefault();
keys[event.key]();
},
});
new ResizeObserver(() => holder.clientWidth > 0 && draw()).observe(holder);
return holder;
}

/** The chosen time of each group of charts, such as those over epochs. */
const chosenTimes = {};
const chartsOf = {};

function chooseTime(group, time, source) {
chosenTimes[group] = time;
chartsOf[group] = chartsOf[group].filter((chart) => chart.holder.isConnected);
for (const chart of chartsOf[group]) if (chart.holder !== source) chart.showTime(time);
}

const nearestTo = (points, time) => greatest(points, (point) => -Math.abs(point.time - time));

/** Values of very different sizes go on a log scale, so that one spike does not flatten the rest. */
function valueAxis(points) {
const values = points.map((point) => point.value).filter(isNumber);
const range = extent(values);
return { range, kind: range[0] > 0 && range[1] > 50 * quantile(values, 0.5) ? "log" : undefined };
}

function drawSeries({ points, style }, { node, x, y }) {
let path = "";
let marks = "";
let last = Infinity;
for (const point of points) {
point.left = x.at(point.time);
point.top = isNumber(point.value) ? y.at(point.value) : y.to - 9;
if (point.flag || !isNumber(point.value)) marks += `M${point.left} ${y.to - 14}v10`;
if (!isNumber(point.value)) continue;
path += `${point.time > last ? "L" : "M"}${point.left} ${point.top}`;
last = point.time;
if (points.length <= 40)
node.append(svg("circle", { class: style, cx: point.left, cy: point.top, r: 2.4 }));
}
node.append(
svg("path", { class: `line ${style}`, d: path }),
svg("path", { class: "marks bad", d: marks }),
);
}

/**
* A chart of `series`, each with a `name`, a `style` and `points`. A point has a `time`, a `value`, and
* may have a `flag` and an `href`. All charts of one `group` show the same time.
*/
function lineChart(label, allSeries, clock, group = clock) {
const series = allSeries.filter(({ points }) => points.length > 0);
const points = series.flatMap((each) => each.points).sort((a, b) => a.time - b.time);
if (points.length === 0) return [];
const legend = html("div", { class: "legend" });
const cursor = svg("g", {});
let axes;
let chosen;

function show(point) {
chosen = point;
const when = `${clock} ${whole(point.time)}`;
const entries = series.map((each) => {
const own = each.points.includes(point) ? point : nearestTo(each.points, point.time);
const elsewhere = own.time !== point.time && ` at ${whole(own.time)}`;
return html(
"span",
{ class: each.style },
`${each.name} ${formatNumber(own.value)}`,
elsewhere,
own.flag && `, ${own.flag}`,
);
});
fill(legend, html("b", {}, point.href ? link(point.href, when) : when), entries);
legend.querySelector("a")?.setAttribute("tabindex", -1);
if (!axes) return;
fill(
cursor,
svg("line", { class: "guide", x1: point.left, x2: point.left, y1: axes.y.from, y2: axes.y.to }),
svg("circle", { class: "ring", cx: point.left, cy: point.top, r: 5 }),
);
}

function choose(point) {
if (!point) return;
legend.setAttribute("aria-live", holder === document.activeElement ? "polite" : "off");
show(point);
chooseTime(group, point.time, holder);
}

// A spike is one pixel wide, so of the points near the pointer the one nearest in both directions wins.
function pointAt(left, top, isTouch) {
const across = (point) => Math.abs(point.left - left);
const reach = clock === "epoch" ? 0 : isTouch ? 16 : 8;
const nearest = across(greatest(points, (point) => -across(point)));
const near = points.filter((point) => across(point) <= Math.max(nearest, reach));
const tops = (point) => (point.flag ? [point.top, axes.y.to - 9] : [point.top]);
choose(
greatest(near, (point) => -Math.min(...tops(point).map((at) => Math.hypot(across(point), at - top)))),
);
}

const open = () => chosen.href && go(chosen.href);
const finite = points.filter((point) => isNumber(point.value));
const byValue = [...finite].sort((a, b) => badness(b.value) - badness(a.value));
const holder = chartHolder({
kind: "lines",
label,
point: pointAt,
open: clock === "epoch" ? undefined : open,
keys: {
ArrowLeft: () => choose(points.findLast((point) => point.time < chosen.time)),
ArrowRight: () => choose(points.find((point) => point.time > chosen.time)),
ArrowUp: () => choose(byValue[0]),
ArrowDown: () => choose(byValue[byValue.indexOf(chosen) + 1]),
Home: () => choose(points[0]),
End: () => choose(points.at(-1)),
Enter: open,
},
draw() {
const range = [points[0].time, points.at(-1).time];
axes = frame(holder, { range, title: clock, kind: "count" }, valueAxis(points));
for (const each of series) drawSeries(each, axes);
axes.node.append(cursor);
show(chosen);
},
});
const showTime = (time) => show(nearestTo(points, time));
chartsOf[group] = [...(chartsOf[group] ?? []), { holder, showTime }];
showTime(chosenTimes[group] ?? points.at(-1).time);
return [legend, holder];
}
// The sections with charts over time. With two runs, each chart shows both.

/** Alone, a run's curves differ in colour. Side by side, the runs do, and a second curve is dashed. */
function seriesOf(run, name, place, points) {
const colours = ["first", "second", "third"];
if (!isComparison) return { name, points, style: colours[place % 3] };
return {
name: `${run.name}: ${name}`,
points,
style: `${colours[run.index]} ${place > 0 ? "dashed" : ""}`,
};
}

const atBatch = (batch, value) => ({
time: batch.time,
value,
flag: batch.outcome !== "completed" && batch.outcome,
href: batchAddress(batch),
});

function epochPanels() {
const names = [...new Set(runs.flatMap((run) => run.history.map((curve) => curve.name)))];
const series = (run, name, place) => {
const points = run.history.find((curve) => curve.name === name)?.points ?? [];
return seriesOf(
run,
name,
place,
points.map(([epoch, value]) => ({ time: epoch, value, href: address(run, "epoch", { epoch }) })),
);
};
return names
.filter((name) => !(name.startsWith("val_") && names.includes(name.slice(4))))
.map((name) =>
panel(
name,
lineChart(
name,
runs.flatMap((run) => [series(run, name, 0), series(run, `val_${name}`, 1)]),
"epoch",
),
),
);
}

const historyLines = () => [
["run", "name", "epoch", "value"],
...runs.flatMap((run) =>
run.history.flatMap(({ name, points }) => points.map((point) => [run.name, name, ...point])),
),
];

function curvesSection(shown) {
const losses = runs.map((run) =>
seriesOf(
run,
"loss",
0,
run.timeline.filter(({ loss }) => loss !== null).map((batch) => atBatch(batch, batch.loss)),
),
);
const overEpochs = epochPanels();
return [
losses.some(({ points }) => points.length > 0) &&
html(
"div",
{ class: "panel", id: "batch-losses" },
html("h3", {}, "loss of each batch"),
note(
"Click a point to open its batch, or use the arrow keys and Enter. A red mark is a skipped step or a value that is not finite.",
),
lineChart("The loss of each batch", losses, shown.clock),
),
grid(overEpochs),
overEpochs.length > 0
? html("div", {}, csvButton("history", historyLines, "Save the epochs as CSV"))
: hint("For curves over epochs, pass the History that fit returns."),
];
}

/** The title of the chart that shows a name. A layer's weights share one. */
function chartTitle(name) {
const [, kind, layer] =
name.match(/^(output|grad\/output)\/(.*)$/s) ?? name.match(/^(grad\/weight)\/(.*)\/[^/]*$/s) ?? [];
const what = {
output: "activations",
"grad/output": "gradient of the output",
"grad/weight": "gradients of the weights",
}[kind];
return what
? { layer, title: `${layer}: ${what}`, isShared: kind === "grad/weight" }
: { layer: name, title: name };
}

/** The charts' titles and series, grouped by layer. */
function chartsByLayer() {
const layers = new Map();
for (const run of runs) {
for (const [measure, { name, points }] of run.traces.curves) {
const { layer, title, isShared } = chartTitle(name);
const charts = layers.get(layer) ?? layers.set(layer, new Map()).get(layer);
const series = charts.get(title) ?? charts.set(title, []).get(title);
const label = isShared ? `${name.split("/").at(-1)} ${measure}` : measure;
const place = series.filter((each) => each.run === run).length;
const drawn = points.map(([position, value]) => atBatch(run.batchAt.get(position), value));
if (drawn.length > 0) series.push({ run, ...seriesOf(run, label, place, drawn) });
}
}
return [...layers.values()].flatMap((charts) => [...charts]).filter(([, series]) => series.length > 0);
}

function layersSection(run) {
const charts = chartsByLayer();
const perPage = 18;
const shown = html("div", { class: "grid" });
const show = (first) =>
fill(
shown,
charts
.slice(first, first + perPage)
.map(([title, series]) => panel(title, lineChart(title, series, run.clock))),
);
const pages = charts.map(
([title], i) => i % perPage === 0 && html("option", { value: i }, `from ${title}`),
);
const choice = html(
"select",
{ id: "layer-page", change: (event) => show(Number(event.target.value)) },
pages,
);
show(0);
const has = (prefix) => run.traces.curves.some(([, { name }]) => name.startsWith(prefix));
const lines = () => [
["chart", "curve", run.clock, "value"],
...charts.flatMap(([title, series]) =>
series.flatMap(({ name, points }) => points.map(({ time, value }) => [title, name, time, value])),
),
];
return [
charts.length > perPage &&
html("label", { class: "controls" }, `${perPage} of ${charts.length} charts,`, choice),
charts.length > 0 && [shown, html("div", {}, csvButton("layers", lines, "Save these curves as CSV"))],
!has("output") && hint('For each layer\'s activations, collect "output/*".'),
!has("grad") && hint('For gradient norms, collect "grad/weight/*" and "grad/output/*".'),
!has("probe") &&
hint('For values from inside a loss or a layer, pass them to tt::probe and collect "probe/*".'),
];
}
// While its run goes on, the page reloads itself, and carries the reader's place across in its history entry.

const everything = (selector) => [...document.querySelectorAll(selector)];
const focusable = "a[href], button, input, select, summary, [tabindex]";
const scrollable = "dialog, .scroll";

/** Finds an element again by its id or address, or else by its place in its section. */
function keyOf(element) {
const section = element.closest("section, dialog, header");
const alike = [...(section?.querySelectorAll(element.localName) ?? [])].filter((each) =>
each.matches(focusable),
);
return (
element.id ||
`${section?.id} ${element.getAttribute("href") ?? `${element.localName} ${alike.indexOf(element)}`}`
);
}

function savePlace() {
const section = everything("section").findLast((each) => each.getBoundingClientRect().top <= 0);
const place = {
section: section?.id,
offset: section ? -section.getBoundingClientRect().top : scrollY,
scrolls: everything(scrollable).map((each) => [each.scrollLeft, each.scrollTop]),
unfolded: everything("details").map((each) => each.open),
fields: everything("input[type=text], select").map((each) => [each.id, each.value]),
focus: document.activeElement.matches(focusable) && keyOf(document.activeElement),
chosenTimes,
};
history.scrollRestoration = "manual";
history.replaceState(place, "");
}

/** Builds the page with `build`, and returns to the place that was saved before a reload. */
function buildInPlace(build) {
const place = history.state;
addEventListener("beforeunload", savePlace);
Object.assign(chosenTimes, place?.chosenTimes);
build();
if (!place) return;
for (const [id, value] of place.fields) {
const field = document.getElementById(id);
if (!field || field.value === value) continue;
field.value = value;
field.dispatchEvent(new Event("change"));
}
for (const [i, each] of everything("details").entries()) each.open = place.unfolded[i];
for (const [i, each] of everything(scrollable).entries()) each.scrollTo(...(place.scrolls[i] ?? [0, 0]));
everything(focusable)
.find((each) => keyOf(each) === place.focus)
?.focus({ preventScroll: true });
const section = document.getElementById(place.section);
scrollTo(0, place.offset + (section ? section.getBoundingClientRect().top + scrollY : 0));
}

/** A switch for reloading every so many seconds. A reload waits until the reader's hands rest. */
function reloadSwitch(seconds) {
)page",
R"page(const box = html("input", { id: "follow", type: "checkbox", checked: "" });
let due = performance.now() + 1000 * seconds;
for (const name of ["keydown", "pointerdown", "wheel", "touchmove"]) {
const wait = () => {
due = Math.max(due, performance.now() + 2000);
};
addEventListener(name, wait, { passive: true });
}
const timer = setInterval(() => {
if (!box.checked || performance.now() < due) return;
clearInterval(timer);
savePlace();
location.reload();
}, 250);
return html("label", {}, box, " Follow the run");
}
// The views of one row and of lists of rows. Each returns a title and its content.

function facts(row) {
const { table } = row;
const pairs = [
row.target !== "" && ["target", answerText(row.target, table)],
row.prediction !== "" && [`prediction in epoch ${row.epoch}`, predictionCell(row, table)],
[`loss in epoch ${row.epoch}`, formatNumber(row.loss)],
[
"times seen",
[
whole(row.seen + row.timesNotFinite),
row.timesNotFinite > 0 && `, ${whole(row.timesNotFinite)} not finite`,
],
],
row.seen > 0 && ["mean loss", formatNumber(row.meanLoss)],
row.preferred >= 0 && ["preferred over all epochs", className(row.preferred)],
row.preferred >= 0 && ["mean margin", formatNumber(row.margin)],
];
return html(
"dl",
{},
pairs
.filter(Boolean)
.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
);
}

function lossOverEpochs(row) {
const series = runs.map((run) => {
const own = run.tableOf(row.table.phase)?.rowOf.get(row.id);
const point = (value, i) => {
const epoch = own.table.epochs[i];
return { time: epoch, value, href: address(run, "epoch", { epoch }) };
};
const points = (own?.losses ?? []).map(point).filter(({ value }) => value !== null);
return { name: isComparison ? run.name : "loss", style: ["first", "second"][run.index], points };
});
return [html("h3", {}, "Loss over the epochs"), lineChart("The row's loss", series, "epoch", "row")];
}

function inputs(row) {
if (row.table.fields.length === 0)
return hint('To see the inputs, collect "x", or pass the option images.');
if (!row.inputs) return hint("The report leaves out this row's inputs, to stay small.");
const cells = inputCells(row);
const shapes = row.inputs.map((input, i) => {
if (!input) return false;
const [shape, values, drawn] = input;
const isCut = !drawn && shape.reduce((a, b) => a * b, 1) > values.length;
const cut = isCut && ` The report holds its first ${values.length} numbers.`;
return (
(isCut || shape.length > 1) &&
note(`"${row.table.fields[i].name}" has the shape (${shape.join(", ")}).`, cut)
);
});
const columns = [
{ title: "column", isText: true, value: ([name]) => name },
{ title: "value", value: ([, value]) => value, cell: ([, value]) => String(value) },
];
return [
html("h3", {}, "Inputs"),
shapes,
cells.length > 0 && listing("inputs", columns, cells, { most: 256 }),
];
}

/** The row in each batch of the report that lists it. */
function visitsOf(run, phase, id) {
const batches = run.batches.filter((batch) => batch.phase === phase);
return batches.flatMap((batch) =>
batch.rows.filter((row) => row.id === id).map((row) => ({ ...row, batch })),
);
}

function visitListing(run, phase, visits) {
const step = {
title: "step",
value: ({ batch }) => batch.step,
cell: ({ batch }) => link(batchAddress(batch), batchName(batch)),
};
const columns = [step, ...answerColumns(run, phase).slice(1)];
return (
visits.length > 0 && [
html("h3", {}, "Batches of this report that list it"),
listing("visits", columns, visits),
]
);
}

function whyMissing(table, id, isListed) {
if (!table) return 'To follow rows, collect "y_true" and "y_pred", or "sample_loss", whole.';
if (table.rows.length < table.count) {
return `Row ${id} is not among the ${whole(table.rows.length)} of ${whole(table.count)} rows that the report holds. Look for it in the capture.`;
}
return isListed
? `Row ${id} never counted, so it is not ranked.`
: `No row with the id ${id} counts in this capture.`;
}

function rowView(run, query) {
const id = query.get("id") ?? "";
const having = run.tables.filter((each) => each.rowOf.has(id));
const isInMain = having[0]?.phase === run.phase || visitsOf(run, run.phase, id).length > 0;
const phase = query.get("phase") ?? (isInMain ? run.phase : (having[0]?.phase ?? run.phase));
const table = run.tableOf(phase);
const row = table?.rowOf.get(id);
const visits = visitsOf(run, phase, id);
const others = having
.filter((each) => each !== table)
.map((each) => link(rowAddress(run, each.phase, id), `${each.phase} row ${id}`));
return [
phase === "train" ? `row ${id}` : `${phase} row ${id}`,
row
? [
html("div", { class: "portrait" }, pictureOf(row) && picture(pictureOf(row)), facts(row)),
outputText(run) && hint(outputText(run)),
lossOverEpochs(row),
inputs(row),
]
: hint(whyMissing(table, id, visits.length > 0)),
visitListing(run, phase, visits),
others.length > 0 && note("There is also ", joined(others), "."),
];
}

/** A link that shows a row with its picture or its first cells, and below that the `lines`. */
function card(row, ...lines) {
const isCategory = (name, value) => name.includes("=") && (value === 0 || value === 1);
const isNamed = row.table.fields.some(({ columns }) => columns.length > 0);
const cells = isNamed && !pictureOf(row) ? inputCells(row) : [];
const words = cells
.filter(([name, value]) => !isCategory(name, value) || value === 1)
.sort((a, b) => isNumber(a[1]) - isNumber(b[1]))
.slice(0, 4)
.map(([name, value]) => (isCategory(name, value) ? name : `${name} ${formatNumber(value)}`));
return html(
"a",
{ class: "card", href: rowAddress(row.table.run, row.table.phase, row.id) },
pictureOf(row) && picture(pictureOf(row)),
html("b", {}, `row ${row.id}`),
lines.map((line) => line && html("div", {}, line)),
words.map((line) => html("small", {}, line)),
);
}

function cellView(run, query) {
const table = run.tableOf(query.get("phase"));
const [label, predicted] = ["label", "predicted"].map((key) => Number(query.get(key)));
const count = table?.cells.find((cell) => cell[0] === label && cell[1] === predicted)?.[2] ?? 0;
const rows = (table?.rows ?? []).filter(
(row) => row.seen > 0 && row.target === label && row.prediction === predicted,
);
rows.sort((a, b) => badness(b.loss) - badness(a.loss));
const drawn = rows.filter(pictureOf).slice(0, 12);
return [
`${className(label)} predicted as ${className(predicted)}`,
note(
`${counted(count, "row")}, by the last prediction of each.`,
rows.length < count && ` The report holds ${whole(rows.length)} of them.`,
),
drawn.length > 0 &&
html(
"div",
{ class: "cards" },
drawn.map((row) => card(row)),
),
rows.length > 0 && rowListing(table, rows),
];
}

/** The range of the values without the few that lie far outside the rest. */
function bulkRange(values) {
const [low, high] = [quantile(values, 0.1), quantile(values, 0.9)];
const reach = 3 * (high - low);
return extent(reach > 0 ? values.filter((value) => value >= low - reach && value <= high + reach) : values);
}

/**
* A chart of `points`, each with a `row`, an `x`, a `y` and perhaps `isMarked`. The arrow keys follow
* their order. One that is outside the axes' ranges is drawn at the edge, and named below the chart.
*/
function scatterChart(label, points, across, up, hasDiagonal = false) {
if (points.length === 0) return [];
const isWithin = (value, [low, high]) => value >= low && value <= high;
const isOutside = (point) => !isWithin(point.x, across.range) || !isWithin(point.y, up.range);
const addressOf = ({ row }) => rowAddress(row.table.run, row.table.phase, row.id);
const values = (point) => `${across.title} ${formatNumber(point.x)}, ${up.title} ${formatNumber(point.y)}`;
const legend = html("div", { class: "legend", "aria-live": "polite" });
const ring = svg("circle", { class: "ring", r: 6 });
let chosen;

function choose(point) {
if (!point) return;
chosen = point;
fill(legend, html("b", {}, `row ${point.row.id}`), html("span", {}, values(point)));
ring.setAttribute("cx", point.left ?? 0);
ring.setAttribute("cy", point.top ?? 0);
}

const move = (by) => () => choose(points[points.indexOf(chosen) + by]);
const open = () => go(addressOf(chosen));
const holder = chartHolder({
kind: "cloud",
label,
open,
point: (left, top) =>
choose(greatest(points, (point) => -Math.hypot(point.left - left, point.top - top))),
keys: {
ArrowLeft: move(-1),
ArrowUp: move(-1),
ArrowRight: move(1),
ArrowDown: move(1),
Home: () => choose(points[0]),
End: () => choose(points.at(-1)),
Enter: open,
},
draw() {
const { node, x, y } = frame(holder, across, up);
if (hasDiagonal) {
const [low, high] = across.range;
node.append(
svg("line", { class: "guide", x1: x.at(low), y1: y.at(low), x2: x.at(high), y2: y.at(high) }),
);
}
for (const point of points) {
[point.left, point.top] = [x.at(point.x), y.at(point.y)];
const style = isOutside(point) ? "outlier bad" : `dot ${point.isMarked ? "bad" : "first"}`;
const r = isOutside(point) ? 4.5 : points.length > 500 ? 2 : 3.5;
node.append(svg("circle", { class: style, cx: point.left, cy: point.top, r }));
}
node.append(ring);
choose(chosen);
},
});
choose(points[0]);
const outliers = points.filter(isOutside);
const named = outliers
.slice(0, 5)
.map((point) => [link(addressOf(point), `row ${point.row.id}`), ` (${values(point)})`]);
const more = outliers.length > 5 && ` and ${counted(outliers.length - 5, "other")}`;
return [
legend,
holder,
outliers.length > 0 && note("Off the scale and drawn at the edge: ", joined(named), more, "."),
];
}
// The sections that lead to rows and batches.

function cardPanel(name, title, words, table, makeCard) {
const rows = table[name].map((id) => table.rowOf.get(id));
const neverFinite = (row) =>
card(row, html("span", { class: "bad" }, `not finite, ${counted(row.timesNotFinite, "time")}`));
const cards = html(
"div",
{ class: "cards", id: name },
rows.map((row) => (row.seen > 0 ? makeCard(row) : neverFinite(row))),
);
return panel(
title,
note(words),
cards,
csvButton(name, () => rowLines(table, rows)),
);
}

function rowsSection(run) {
const table = run.tableOf(run.phase);
if (!table?.count) return hint('To rank the rows, collect "y_true" and "y_pred", or "sample_loss", whole.');
const answers = (row, prediction) => {
const colour = table.hasClasses && (row.target === prediction ? "good" : "bad");
return (
prediction !== "" && [
answerText(row.target, table),
" ",
html("span", { class: colour }, `\u2192 ${answerText(prediction, table)}`),
]
);
};
return [
outputText(run) && hint(outputText(run)),
table.hasClasses
? cardPanel(
"suspects",
"Most suspect labels",
"Each row's label, and the class that the model preferred over all epochs. The lowest mean margin comes first.",
table,
(row) => card(row, answers(row, row.preferred), `margin ${formatNumber(row.margin)}`),
)
: cardPanel("suspects", "Most suspect rows", "The highest mean loss comes first.", table, (row) =>
card(row, `mean loss ${formatNumber(row.meanLoss)}`),
),
cardPanel(
"worst",
"Worst rows",
"Each row's target, prediction and loss the last time that it was seen. The highest loss comes first.",
table,
(row) => card(row, answers(row, row.prediction), `loss ${formatNumber(row.loss)}`),
),
html(
"div",
{ class: "controls" },
run.tables.map((each) =>
csvButton(
`${each.phase}-rows`,
() => rowLines(each, each.rows),
`Save ${counted(each.rows.length, `${each.phase} row`)} as CSV`,
),
),
),
!run.hasRowLosses &&
hint(
'"sample_loss" was not collected, so the cross-entropy or the mean squared error stands in for each row\'s loss.',
),
table.fields.length === 0 && hint('To see the rows\' inputs, collect "x", or pass the option images.'),
];
}

const cellAddress = (table, [label, predicted]) =>
address(table.run, "cell", { phase: table.phase, label, predicted });

function confusionPanel(table) {
const mistakes = new Map();
for (const [label, predicted, count] of table.cells) {
for (const index of [label, predicted])
mistakes.set(index, (mistakes.get(index) ?? 0) + (label === predicted ? 0 : count));
}
const classes = [...mistakes.keys()]
.sort((a, b) => mistakes.get(b) - mistakes.get(a) || a - b)
.slice(0, 16)
.sort((a, b) => a - b);
const hasLongNames = classes.some((index) => className(index).length > 3);
const head = (index, scope) =>
html(
"th",
{ scope, title: className(index), class: hasLongNames && "long" },
html("span", {}, className(index)),
);
const line = (label) => {
const own = table.cells.filter((cell) => cell[0] === label);
const total = own.reduce((sum, cell) => sum + cell[2], 0);
const entry = (predicted) => {
const cell = own.find((each) => each[1] === predicted);
if (!cell) return html("td", {});
const title = `${className(label)} predicted as ${className(predicted)}: ${whole(cell[2])}`;
const style = `--tint: var(--${label === predicted ? "first" : "bad"}); --fraction: ${55 * Math.sqrt(cell[2] / total)}%`;
return html(
"td",
{ style },
html("a", { href: cellAddress(table, cell), title, "aria-label": title }, String(cell[2])),
);
};
return html("tr", {}, head(label, "row"), classes.map(entry));
};
const some =
mistakes.size > classes.length &&
` These are the ${classes.length} most confused of ${whole(mistakes.size)} classes.`;
const matrix = html(
"table",
{ class: "matrix" },
html(
"tr",
{},
html("th", {}),
classes.map((index) => head(index, "col")),
),
classes.map(line),
);
return panel(
`Confusion matrix of the ${table.phase} rows`,
note("Each row counts with its last prediction. Labels run down, and predictions across.", some),
html("div", { class: "scroll tall" }, matrix),
);
}

function mistakesPanel(table) {
const mistakes = table.cells.filter(([label, predicted]) => label !== predicted);
const columns = [
{ title: "label", isText: true, value: (cell) => className(cell[0]) },
{ title: "predicted as", isText: true, value: (cell) => className(cell[1]) },
{
title: "rows",
value: (cell) => cell[2],
cell: (cell) => link(cellAddress(table, cell), counted(cell[2], "row")),
},
];
return (
mistakes.length > 0 &&
panel(`Most frequent mistakes on the ${table.phase} rows`, listing("mistakes", columns, mistakes))
);
}

/** The rows to draw. The table begins with the worst ones, and ends with an even sample. */
function drawnRows(table) {
const rows = table.rows.filter((row) => row.seen > 0);
const drawn = rows.length > 3000 ? [...rows.slice(0, 200), ...rows.slice(-2800)] : rows;
const some =
drawn.length < table.count &&
` It shows ${whole(drawn.length)} of ${whole(table.count)} rows, with the worst among them.`;
return [drawn, some];
}

function confidencePanel(table) {
const [rows, some] = drawnRows(table);
const points = rows
.map((row) => ({ row, x: row.variability, y: row.confidence, isMarked: row.margin < 0 }))
.sort((a, b) => a.y - b.y);
const title = "Confidence and variability";
const chart = scatterChart(
title,
points,
{ title: "variability", range: [0, 0.5] },
{ title: "confidence", range: [0, 1] },
);
return panel(
title,
note("The mean and the deviation of each label's probability. Red rows have a negative margin.", some),
chart,
);
}

function regressionPanels(table) {
const [rows, some] = drawnRows(table);
const pairs = rows
.map((row) => ({ row, x: Number.parseFloat(row.target), y: Number.parseFloat(row.prediction) }))
.filter(({ x, y }) => Number.isFinite(x - y))
.sort((a, b) => Math.abs(b.x - b.y) - Math.abs(a.x - a.y));
if (pairs.length === 0 || table.hasStepClasses) return [];
const errors = pairs.map(({ row, x, y }) => ({ row, x, y: y - x }));
const range = bulkRange(pairs.flatMap(({ x, y }) => [x, y]));
const across = { title: "true", range };
const fit = scatterChart("Predicted against true", pairs, across, { title: "predicted", range }, true);
const misses = scatterChart("Errors", errors, across, {
title: "error",
range: bulkRange(errors.map(({ y }) => y)),
});
return [
panel(
`Predicted against true for the ${table.phase} rows`,
note("Each row counts with its last prediction, and with the first of several values.", some),
fit,
),
panel(
`Errors of the ${table.phase} rows`,
note("The error is the prediction less the true value."),
misses,
),
];
}

)page",
R"page(function predictionsSection(run) {
const panelsOf = (table) =>
table.hasClasses
? [confusionPanel(table), mistakesPanel(table), table.phase === run.phase && confidencePanel(table)]
: regressionPanels(table);
const panels = [...run.tables].reverse().flatMap(panelsOf).filter(Boolean);
if (panels.length > 0) return [outputText(run) && hint(outputText(run)), grid(panels, "halves")];
if (run.tables[0]?.hasStepClasses)
return hint(
"These rows have a class for each step. Open a row to compare its targets with its predictions.",
);
return hint('To compare predictions with targets, collect "y_true" and "y_pred".');
}

function batchesSection(run) {
if (run.batches.length === 0) return hint("The store is empty. Put a Collector among the callbacks.");
const to = (batch) => batch && batchAddress(batch);
const highest = byLoss(run);
const actions = html(
"div",
{ class: "controls" },
action("first-batch", "First batch", to(run.batches[0])),
action("highest-loss", "Highest loss", to(highest[0])),
action("first-short", "First short batch", to(run.batches.find((batch) => batch.shortNumber > 0))),
action("skipped-steps", "Skipped steps", unfinished(run).length > 0 && address(run, "skips")),
);
return panel("The batches with the highest loss", actions, highest.length > 0 && batchListing(highest, 8));
}
// The sections in words: the diagnosis, the totals, and what the report leaves out.

const bullets = (lines) =>
html(
"ul",
{},
lines.map((line) => html("li", {}, line)),
);
const finding = ([check, message]) => html("p", { class: "finding" }, html("b", {}, `${check}: `), message);

function skipsLine(run) {
const { skipped, failed, rows, rowsInAll } = run.skips;
if (skipped + failed === 0) return false;
const counts = [
skipped > 0 && `${counted(skipped, "step")} skipped`,
failed > 0 && `${counted(failed, "step")} failed`,
];
const toRow = (id) => rowLink(run, unfinished(run)[0].phase, id);
const inAll = [
skipped + failed > 1 ? ", all holding " : ", holding ",
joined(rows.slice(0, rowsInAll).map(([id]) => toRow(id))),
rowsInAll > rows.length && ` and ${counted(rowsInAll - rows.length, "other row")}`,
];
const inSome = [
", most often holding ",
joined(rows.map(([id, steps]) => [toRow(id), ` (${counted(steps, "step")})`])),
];
const words = link(address(run, "skips"), counts.filter(Boolean).join(" and "));
return html(
"p",
{ class: "finding skips" },
html("b", {}, words),
rowsInAll > 0 ? inAll : rows.length > 0 && inSome,
".",
);
}

function notesOf(title, { findings, notes, lines }) {
const cut = lines - findings.length - notes.length;
return (
(notes.length > 0 || cut > 0) &&
folded(
`${title} (${whole(notes.length + cut)})`,
bullets(notes),
cut > 0 && note(`The report leaves out ${counted(cut, "more line")}.`),
)
);
}

function verdict(run) {
const { diagnosis, coverage } = run;
const faults = [
skipsLine(run),
...[diagnosis, coverage].flatMap((each) => each?.findings ?? []).map(finding),
].filter(Boolean);
const hasRun = typeof diagnosis !== "string";
const soFar = report.reloadSeconds > 0 ? " so far" : "";
return html(
"div",
{ class: "panel" },
isComparison && html("h3", { class: ["first", "second"][run.index] }, run.name),
faults,
!hasRun && note(diagnosis),
hasRun &&
faults.length === 0 &&
html("p", { class: "finding none" }, `The diagnosis found no fault${soFar} in what was captured.`),
hasRun && soFar && faults.length > 0 && note("The run is judged as if it ended here."),
hasRun && notesOf("Notes of the diagnosis", diagnosis),
coverage &&
notesOf(
coverage.findings.length > 0 ? "Notes of Coverage" : "Coverage found no fault. Its notes",
coverage,
),
);
}

function totalsOf(run) {
const last = run.history.filter(({ points }) => points.length > 0).slice(0, 4);
return new Map([
["epochs", whole(run.epochs)],
["batches stored", whole(run.stored)],
...run.tables.slice(0, 1).map((table) => ["rows ranked", whole(table.count)]),
...last.map(({ name, points }) => [`last ${name}`, formatNumber(points.at(-1)[1])]),
]);
}

function sideBySide() {
const totals = runs.map(totalsOf);
const setups = runs.map((run) => new Map(run.setup));
const linesOf = (maps) =>
[...new Set(maps.flatMap((map) => [...map.keys()]))].map((key) => [
key,
...maps.map((map) => map.get(key)),
]);
const lines = [...linesOf(totals), ...linesOf(setups)];
const columns = ["", ...runs.map((run) => run.name)].map((title, i) => ({
title,
isText: true,
value: (line) => line[i],
}));
return panel("Totals, and the settings that differ", listing("comparison", columns, lines));
}

function diagnosisSection(run) {
if (isComparison) return [grid(runs.map(verdict), "halves"), sideBySide()];
const tile = ([name, value]) =>
html("div", { class: "tile" }, html("span", {}, name), html("b", {}, value));
return [verdict(run), html("div", { class: "tiles" }, [...totalsOf(run)].map(tile))];
}

const part = (kept, all, what) => kept < all && `The report holds ${whole(kept)} of ${whole(all)} ${what}.`;

function leftOutOfTable({ phase, rows, count, fields, epochs, epochCount, cells, cellCount }) {
return [
part(
rows.length,
count,
`${phase} rows: the worst ones, those that the charts lead to, and an even sample`,
),
fields.length > 0 && part(rows.filter((row) => row.inputs).length, count, `${phase} rows' inputs`),
rows.some(({ target, prediction }) => `${target}${prediction}`.includes("...")) &&
`Long targets and predictions of ${phase} rows keep only their first values.`,
part(epochs.length, epochCount, `epochs of each ${phase} row's loss, evenly spaced`),
part(cells.length, cellCount, `cells of the ${phase} confusion matrix, from the fullest`),
];
}

function leftOutSection(run) {
const lines = [
run.dropped > 0 && `The store had dropped ${counted(run.dropped, "earlier batch", "earlier batches")}.`,
run.stepsNotCaptured > 0 &&
`The capture lacks ${counted(run.stepsNotCaptured, "step")} between its first and its last, so it may lack spikes and skips.`,
part(
run.batches.length,
run.stored,
"batches: the highest and lowest values of each stretch, and short or unfinished batches",
),
part(unfinished(run).length, run.skips.skipped + run.skips.failed, "skipped or failed steps"),
part(run.batches.filter((batch) => batch.shortNumber > 0).length, run.shortCount, "short batches"),
run.batches.some((batch) => batch.rows.length < batch.size) && "Some batches list only their worst rows.",
run.outputCount > 1 &&
`The report holds the predictions of "${run.output}" alone. Choose another output with the option rows.output, or with --model-output in the command.`,
...run.tables.flatMap(leftOutOfTable),
part(run.history.length, run.historyNames, "curves over epochs"),
[...run.history, ...run.traces.curves.map(([, curve]) => curve)].some(
({ points, count }) => points.length < count,
) && "Long curves keep the highest and lowest value of each stretch.",
run.traces.namesLeftOut > 0 &&
`The report leaves out ${whole(run.traces.namesLeftOut)} of the outputs, gradients and probes.`,
part(
report.classNames.length,
report.namedClasses,
"class names, and shows other classes by their index",
),
].filter(Boolean);
return html(
"div",
{ class: "panel" },
lines.length > 0
? bullets(lines)
: note("The report holds every batch and every ranked row of the capture."),
);
}

const sections = [
["diagnosis", "Diagnosis", diagnosisSection],
["curves", "Curves", curvesSection],
["rows", "Rows", rowsSection],
["predictions", "Predictions", predictionsSection],
["batches", "Batches", batchesSection],
["layers", "Layers", layersSection],
["left-out", "Left out", leftOutSection],
];
const views = new Map(
Object.entries({
batch: batchView,
step: stepView,
epoch: epochView,
skips: skipsView,
row: rowView,
cell: cellView,
}),
);

const content = html("main", {});
const dialog = html("dialog", {
id: "view",
"aria-labelledby": "view-title",
click: (event) => event.target === dialog && dialog.close(),
close: () => {
if (!dialog.open && location.hash.startsWith("#view="))
history.pushState(null, "", location.href.split("#")[0]);
},
});
let shownRun;

function showRun(run) {
shownRun = run;
const isOfOneRun = (id) => isComparison && !["diagnosis", "curves", "layers"].includes(id);
fill(
content,
sections.map(([id, title, make]) =>
html(
"section",
{ id },
html("h2", {}, title, isOfOneRun(id) && `: ${run.name}`),
html("div", { class: "stack" }, make(run)),
),
),
);
}

/** Opens the view that the address names, or closes the one that is open. */
function showView() {
const query = new URLSearchParams(location.hash.slice(1));
const view = views.get(query.get("view"));
if (!view) return dialog.close();
const run = runs[Number(query.get("run"))] ?? runs[0];
const focused = dialog.contains(document.activeElement) && document.activeElement.id;
const [title, ...parts] = view(run, query);
const heading = html("h2", { id: "view-title", tabindex: -1 }, isComparison && `${run.name}: `, title);
const close = html("button", { id: "close", type: "button", click: () => dialog.close() }, "Close");
fill(dialog, html("div", { class: "sheet" }, html("div", { class: "bar" }, heading, close), parts));
if (!dialog.open) dialog.showModal();
dialog.scrollTo(0, 0);
(dialog.querySelector(`[id="${focused}"][href]`) ?? heading).focus();
}

function lookUp(view, key, label) {
const field = html("input", {
id: `find-${view}`,
type: "text",
size: 8,
required: "",
autocomplete: "off",
});
const submit = (event) => {
event.preventDefault();
go(address(shownRun, view, { [key]: field.value.trim() }));
};
return html(
"form",
{ submit },
html("label", {}, `${label} `, field),
html("button", { "aria-label": `Open this ${view}` }, "Open"),
);
}

function pageHeader() {
const options = runs.map((run) => html("option", { value: run.index }, run.name));
const change = (event) => showRun(runs[event.target.value]);
return html(
"header",
{ id: "top" },
html("div", {}, html("div", { class: "brand" }, "traintap"), html("h1", {}, report.title)),
html(
"nav",
{},
sections.map(([id, title]) => link(`#${id}`, title)),
),
html(
"div",
{ class: "controls finder" },
lookUp("row", "id", "Row id"),
lookUp("step", "step", runs[0].clock === "step" ? "Step" : "Batch"),
isComparison &&
html("label", {}, "Rows and batches of ", html("select", { id: "shown-run", change }, options)),
report.reloadSeconds > 0 && reloadSwitch(report.reloadSeconds),
),
);
}

document.title = report.title;
addEventListener("hashchange", showView);
buildInPlace(() => {
document.body.append(pageHeader(), content, dialog);
showRun(runs[0]);
showView();
});
</script>
</body>
</html>
)page",
};

}  // namespace traintap::detail
