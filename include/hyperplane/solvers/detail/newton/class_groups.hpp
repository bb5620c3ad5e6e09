// Classes that are mistaken for each other but not for the rest, such as three kinds of shoe among clothes, can move
// together at almost no cost, which the blocks of single classes do not show. A block for each such group does, as the
// coarse level of an additive Schwarz method. The groups come from the graph whose edges are the sums of p[k] * p[l].
#pragma once

#include <algorithm>
#include <vector>

#include <hyperplane/solvers/detail/context.hpp>

namespace hyperplane::detail {

/// From a sample of the rows, at the latest point. The diagonal is 0.
inline Matrix<double> class_couplings(const Context& context) {
  constexpr double negligible = 0.03;
  const Problem& problem = context.problem;
  Matrix<double> edges = Matrix<double>::Zero(problem.planes, problem.planes);
  Eigen::VectorXd p(problem.planes);
  for (const Index row : spread_rows(problem.rows(), 200 * problem.planes)) {
    context.curvature.write_probabilities(row, p.data());
    for (Index k = 0; k < p.size(); ++k) {
      if (p[k] > negligible) add_scaled(problem.row_weight(row) * p[k], p.data(), &edges(k, 0), p.size());
    }
  }
  problem.sum(edges.data(), edges.size());
  for (Index k = 0; k < p.size(); ++k) {
    edges(k, k) = 0;
    for (Index l = 0; l < k; ++l) edges(k, l) = edges(l, k) = std::max(edges(k, l), edges(l, k));
  }
  return edges;
}

/// Up to `most` groups, which may nest. The cluster with the heaviest cut joins its closest neighbour, again and again,
/// and becomes a group if its cut is slight beside the curvature that the blocks within it claim.
inline ClassGroups loose_groups(Matrix<double> edges, Index most) {
  const Index classes = edges.rows();
  ClassGroups clusters(to_size(classes));
  std::vector<double> cuts(to_size(classes));
  for (int k = 0; k < classes; ++k) {
    clusters[to_size(k)] = {k};
    for (Index l = 0; l < classes; ++l) cuts[to_size(k)] += edges(k, l);
  }
  std::vector<double> claimed = cuts;
  ClassGroups groups;
  // Two of the last three together would only repeat the third, as softmax cannot see a shift of all.
  for (Index left = classes; left > 3 && std::ssize(groups) < most; --left) {
    const Index k = std::max_element(cuts.begin(), cuts.end()) - cuts.begin();
    const Index l = std::max_element(&edges(k, 0), &edges(k, 0) + classes) - &edges(k, 0);
    if (!(edges(k, l) > 0)) break;
    edges(k, l) = edges(l, k) = 0;
    double& cut = cuts[to_size(k)] = cuts[to_size(l)] = 0;
    for (Index other = 0; other < classes; ++other) {
      cut += edges(other, k) = edges(k, other) += edges(l, other);
      edges(l, other) = edges(other, l) = 0;
    }
    for (const int member : clusters[to_size(l)]) clusters[to_size(k)].push_back(member);
    claimed[to_size(k)] += claimed[to_size(l)];
    if (cut < cost::loose_cut * claimed[to_size(k)]) {
      groups.push_back(clusters[to_size(k)]);
      claimed[to_size(k)] = cut;
    }
  }
  return groups;
}

}  // namespace hyperplane::detail
