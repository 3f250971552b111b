// The browser's one copy of the descent, the decision and the contributions. A test compares it with the library.
// A cell is a list of [point, mass]. A point is a number, the position of an outcome, or null if it is missing.

export const MISSING = [[null, 1]];
const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** The share of `point` that takes `branch` of `test`. The branch -1 stands for stopping at the node. */
function shareTaking(tree, test, branch, point) {
  if (point === null && test.gap === null) return branch < 0 ? 0 : tree.share[test.first + branch];
  if (point === null) return Number(branch === test.gap);
  if (test.routes) return Number(branch === (test.routes[point] ?? test.other ?? -1));
  const { low, cut, high } = test;
  const first = point <= low ? 1 : Math.max(0, 0.5 - 0.5 * ((point - cut) / (point > cut ? high - cut : cut - low)));
  return [first, 1 - first][branch] ?? 0;
}

/**
 * Every node at which a case could end. For each attribute on the way there, `known` is the share of the case's cell
 * that passes its tests, and `unknown` the share that would if the attribute were left out.
 */
function* ways(tree, cells) {
  const stack = [[0, new Map()]];
  while (stack.length) {
    const [node, path] = stack.pop();
    const test = tree.tests[node];
    if (!test) yield [node, path];
    for (let branch = -1; test && branch < test.arity; branch++) {
      const before = path.get(test.attribute) ?? { cell: cells[test.attribute], unknown: 1 };
      const cell = before.cell.map(([point, mass]) => [point, mass * shareTaking(tree, test, branch, point)]);
      const known = total(cell.map(([, mass]) => mass));
      const unknown = branch < 0 ? 0 : before.unknown * tree.share[test.first + branch];
      if (!known && !unknown) continue;
      const longer = new Map(path).set(test.attribute, { cell, known, unknown });
      if (branch < 0) yield [node, longer];
      else stack.push([test.first + branch, longer]);
    }
  }
}

/** The class that `policy` chooses, its probability, and the option that withholds it, if one does. */
function judge(policy, proba, leafShare) {
  const { costs, positive, threshold, tolerance } = policy;
  const reaches = (value, bound) => value >= bound * (1 - tolerance);
  const firstBest = (values) => values.findIndex((value) => reaches(value, Math.max(...values)));
  const risks = proba.map((_, k) => total(proba.map((p, actual) => p * (costs ? costs[actual][k] : actual !== k))));
  let chosen = costs ? risks.findIndex((risk) => reaches(Math.min(...risks), risk)) : firstBest(proba);
  if (threshold !== null) chosen = reaches(proba[positive], threshold) ? positive : firstBest(proba.with(positive, -1));
  const passes = {
    leaf_filter: reaches(leafShare, policy.leaf_filter),
    min_confidence: reaches(proba[chosen], policy.min_confidence),
    referral_cost: policy.referral_cost === null || reaches(policy.referral_cost, risks[chosen]),
  };
  return { chosen, confidence: proba[chosen], withheldBy: Object.keys(passes).find((option) => !passes[option]) };
}

/**
 * Each attribute's Shapley value for the probability of class `k`. An end's mass is a product over attributes, so an
 * attribute's part in it is an integral over t, the chance that each of the others is known. The quadrature is exact.
 */
function contributions(tree, paths, k) {
  const parts = new Map();
  for (const [node, path] of paths) {
    for (const [t, width] of tree.quadrature) {
      const mixed = ({ known, unknown }) => t * known + (1 - t) * unknown;
      const whole = [...path.values()].reduce((product, step) => product * mixed(step), width * tree.proba[node][k]);
      for (const [attribute, step] of path) {
        parts.set(attribute, (parts.get(attribute) ?? 0) + (whole / mixed(step)) * (step.known - step.unknown));
      }
    }
  }
  return parts;
}

/** What `decide`, `explain` and `contributions` say about one case, whose `cells` are by attribute. */
export function decide(tree, cells) {
  const paths = [...ways(tree, cells)];
  const massOf = (path) => [...path.values()].reduce((product, { known }) => product * known, 1);
  const ends = paths.map(([node, path]) => ({ node, mass: massOf(path) })).filter(({ mass }) => mass > 0);
  ends.sort((a, b) => b.mass - a.mass || a.node - b.node);
  const proba = tree.proba[ends[0].node].map((_, k) => total(ends.map(({ node, mass }) => mass * tree.proba[node][k])));

  const nearly = 1 - tree.policy.tolerance;
  const leaf = Math.min(...ends.filter(({ mass }) => mass >= nearly * ends[0].mass).map(({ node }) => node));
  const byShare = ends.toSorted((a, b) => tree.leafShare[b.node] - tree.leafShare[a.node]);
  let passed = 0;
  const leafShare = tree.leafShare[byShare.find(({ mass }) => (passed += mass) >= 0.5 * nearly).node];

  const verdict = judge(tree.policy, proba, leafShare);
  return { ...verdict, ends, proba, leaf, leafShare, reasons: contributions(tree, paths, verdict.chosen) };
}
