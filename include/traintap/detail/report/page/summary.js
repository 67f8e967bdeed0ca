// The sections in words: the diagnosis, the totals, and what the report leaves out.
import { isComparison, report, runs, unfinished } from "./data.js";
import { counted, folded, formatNumber, grid, html, joined, note, panel, whole } from "./elements.js";
import { address, link, rowLink } from "./links.js";
import { listing } from "./tables.js";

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

export function diagnosisSection(run) {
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

export function leftOutSection(run) {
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
