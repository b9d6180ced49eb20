// Joins the frames' audits into one report.

export default (load) => async ({ partials, options }) => {
  const axe = globalThis.axe?.finishRun ? globalThis.axe : load(setTimeout.bind(globalThis));
  axe.frameMessenger({ open() {}, post() {} });
  const report = await axe.finishRun(partials.map((each) => JSON.parse(each)), options);
  const findings = (rules) =>
    rules.map(({ id, impact, help, helpUrl, tags, nodes }) => ({
      id,
      impact,
      help,
      helpUrl,
      tags,
      nodeCount: nodes.length,
      nodes: nodes.slice(0, 10).map(({ target, html, failureSummary }) => ({ target, html, failureSummary })),
    }));
  const kinds = ["violations", "incomplete", "passes", "inapplicable"];
  return {
    axeVersion: axe.version,
    counts: Object.fromEntries(kinds.map((kind) => [kind, report[kind].length])),
    violations: findings(report.violations),
    incomplete: findings(report.incomplete),
  };
};
