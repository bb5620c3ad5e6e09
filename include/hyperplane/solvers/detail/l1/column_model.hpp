// The Hessian on a working set, never formed: products with it go through the set's columns of the data, as in
// newGLMNET (Yuan, Ho and Lin, 2012). With scores z[k] = X d[k], and their mean m under each row's probabilities,
//   (H d)[k] = X' (weight * p[k] * (z[k] - m)) + l2 * d[k]
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <hyperplane/solvers/detail/l1/column_panels.hpp>
#include <hyperplane/solvers/detail/l1/free_valleys.hpp>
#include <hyperplane/solvers/detail/l1/quadratic_model.hpp>
#include <hyperplane/solvers/detail/l1/recycled_steps.hpp>

namespace hyperplane::detail {

/// The rows are cut into parts, so that threads can each work on their own part of every column.
class ColumnModel final : public QuadraticModel {
 public:
  ColumnModel(const Context& context, const WorkingSet& set)
      : context_(context),
        problem_(context.problem),
        set_(set),
        starts_(plane_starts(set.unknowns(), problem_.planes)),
        parts_(to_size(part_total(context, set))),
        partials_(std::ssize(parts_), set.size()),
        valleys_(context, set),
        recycled_(set.size(), recycled_count(context.costs, set)),
        precise_(context.statistics.mean_squares.maxCoeff() > 1e40) {
    for (Index i = 0; i < std::ssize(parts_); ++i) {
      parts_[to_size(i)].rows = part_of(problem_.rows(), i, std::ssize(parts_));
    }
  }

  void refresh(double effort, bool precise) override {
    valleys_.refresh();
    const bool was_precise = std::exchange(precise_, precise || precise_ || !valleys_.unknowns().empty());
    const bool refill = problem_.planes > 1 || entries_ == 0 || precise_ != was_precise;
    std::optional<Standardizer> picked;
    if (refill) picked.emplace(problem_.design, context_.statistics.shifts, std::span<const double>(), &set_.columns());
    const double least = context_.costs.pass() < cost::instant / 10 ? 0 : cost::least_probability / effort;
    const std::uint64_t seed = random_.next();
    for_each_part([&](Part& part, double* diagonal) {
      choose_rows(part, least, Random(seed + to_size(part.rows.begin)));
      if (refill) fill(part, *picked);
      for_each_unknown([&](Index k, Index unknown, Index i) {
        const ColumnPanel::Row* rows = part.panels[to_size(k)].rows.data();
        diagonal[i] = part.panels[to_size(k)].sum(unknown, [=](Index row, double cell) {
          return cell * cell * rows[row].weight * (1 - rows[row].probability);
        });
      });
    });
    if (refill) context_.monitor.count_pass();
    entries_ = 1;
    for (const Part& part : parts_) {
      for (const ColumnPanel& panel : part.panels) entries_ += to_double(panel.entries());
    }
    diagonal_.resize(set_.size());
    for (Index i = 0; i < set_.size(); ++i) diagonal_[i] = ridge(i) + total_of_parts(i);
  }

  void damp(double share) override { damping_ = share; }

  std::vector<Index> valley_unknowns() const override { return valleys_.unknowns(); }
  double diagonal(Index i) const override { return diagonal_[i]; }

  /// One hyperplane after another, since its panels then stay in cache. Sweeps cannot be shared among threads, so they
  /// leave long columns to the Newton steps, once those are free, and spend their time on the short ones.
  void sweep(const Eigen::VectorXd& step, Coordinate visit, FunctionRef<bool(Index)> held) override {
    for_each_part([&](Part& part, double*) { score(part, step); });
    std::vector<Index> order;
    Eigen::VectorXd moved = Eigen::VectorXd::Zero(step.size());
    for (Index k = 0; k < problem_.planes; ++k) {
      const Index first = starts_[to_size(k)];
      const Index longest_short = choose_order(k, held, order);
      for (Part& part : parts_) write_pulls(part, k, true);
      for (int round = 0; round < cost::short_sweeps; ++round) {
        if (round == 1) {
          std::erase_if(order,
                        [&](Index unknown) { return length(k, unknown) > longest_short || held(first + unknown); });
        }
        random_.shuffle(order);
        for (const Index unknown : order) {
          const Index i = first + unknown;
          double product = ridge(i) * step[i];
          for (const Part& part : parts_) product += part.panels[to_size(k)].dot(unknown, part.pulls.data());
          const double move = visit(i, product);
          if (move == 0) continue;
          moved[i] += move;
          for (Part& part : parts_) {
            part.panels[to_size(k)].for_each(
                unknown, [move, pulls = part.pulls.data(), bends = part.bends.data()](Index row, double cell) {
                  pulls[row] += move * cell * bends[row];
                });
          }
        }
      }
      if (k + 1 == problem_.planes) break;
      for (Part& part : parts_) add_to_means(part, k, moved.data() + first, part.pulls.data());
    }
    static_cast<void>(context_.monitor.poll(2 * entries_));
  }

  Eigen::VectorXd multiply(std::span<const Index> free, const Eigen::VectorXd& moves,
                           const Eigen::VectorXd* rest) override {
    if (rest) return through_columns(free, moves, rest);
    return valleys_.product(free, moves, [&](std::span<const Index> some, const Eigen::VectorXd& by) {
      return through_columns(some, by, nullptr);
    });
  }

  /// Solves roughly, by preconditioned conjugate gradients (Hestenes and Stiefel, 1952). Later rounds take more steps.
  /// Each direction is made conjugate to all before it, which rounding would undo where columns are nearly dependent.
  Eigen::VectorXd solve(std::span<const Index> free, Eigen::VectorXd& values, const Stops& /*stops*/,
                        int round) override {
    const Index size = values.size();
    Eigen::VectorXd residual = values;
    Eigen::VectorXd product = Eigen::VectorXd::Zero(size);
    values.setZero();
    valleys_.factor(free);
    recycled_.begin(free);
    // Directions, and their images over their curvature.
    std::vector<std::pair<Eigen::VectorXd, Eigen::VectorXd>> earlier;
    double enough = 0;
    for (Index step = 0; step < std::min<Index>(size, 5 << std::min(round, 5)); ++step) {
      Eigen::VectorXd direction = residual;
      recycled_.apply(direction, [&] {
        const Eigen::VectorXd slopes = direction;
        for (Index a = 0; a < size; ++a) direction[a] /= diagonal_[free[to_size(a)]];
        valleys_.solve(slopes, direction);
      });
      const double norm = dot(residual, direction);
      if (step == 0) enough = 0.02 * std::pow(0.2, round) * norm;
      if (norm <= enough) break;
      for (const auto& [before, image] : earlier) add_scaled(-dot(image, direction), before, direction);
      const Eigen::VectorXd undamped = multiply(free, direction, nullptr);
      Eigen::VectorXd image = undamped;
      for (Index a = 0; a < size; ++a) {
        const Index i = free[to_size(a)];
        image[a] += damping(i) * diagonal_[i] * direction[a];
      }
      const double curvature = dot(direction, image);
      if (!(curvature > 0) || !context_.monitor.poll(0)) break;
      const double length = dot(direction, residual) / curvature;
      add_scaled(length, direction, values);
      add_scaled(length, undamped, product);
      add_scaled(-length, image, residual);
      if (!precise_) recycled_.remember(free, direction, image);
      scale(1 / curvature, image.data(), size);
      earlier.emplace_back(std::move(direction), std::move(image));
    }
    return product;
  }

 private:
  struct Part {
    Range rows;
    std::vector<ColumnPanel> panels;
    std::vector<std::vector<double>> scores;  // of each panel's rows
    std::vector<double> means;                // of each row's scores
    std::vector<double> pulls;                // the change of each row's residual, for one panel
    std::vector<double> bends;                // and its derivative by that row's score
  };

  /// Their memory and time stay below those of the data.
  static Index recycled_count(const Costs& costs, const WorkingSet& set) {
    return static_cast<Index>(
        std::min(cost::recycled_steps, costs.rows * costs.row_entries / to_double(4 * set.size() + 1)));
  }

  /// A part's cells are loaded at once, and its rows are numbered in 16 bits.
  static Index part_total(const Context& context, const WorkingSet& set) {
    const Index rows = context.problem.rows();
    const auto by_memory = static_cast<Index>(to_double(rows) * context.costs.row_entries / (1 << 22));
    const Index by_work = std::min<Index>(4, part_count(context.costs.pass() / 10, 10 * to_double(set.size())));
    return std::min(rows, round_up(std::max(ceil_div(rows, ColumnPanel::most_rows), by_memory), by_work));
  }

  Eigen::VectorXd through_columns(std::span<const Index> free, const Eigen::VectorXd& moves,
                                  const Eigen::VectorXd* rest) {
    static_cast<void>(context_.monitor.poll(2 * entries_));
    Eigen::VectorXd step = rest ? *rest : Eigen::VectorXd::Zero(set_.size());
    for (Index a = 0; a < moves.size(); ++a) step[free[to_size(a)]] = moves[a];
    for_each_part([&](Part& part, double* image) {
      score(part, step);
      for (Index k = 0, a = 0; k < problem_.planes; ++k) {
        write_pulls(part, k, false);
        for (; a < moves.size() && free[to_size(a)] < starts_[to_size(k + 1)]; ++a) {
          image[a] = part.panels[to_size(k)].dot(free[to_size(a)] - starts_[to_size(k)], part.pulls.data());
        }
      }
    });
    Eigen::VectorXd image(moves.size());
    for (Index a = 0; a < moves.size(); ++a) image[a] = ridge(free[to_size(a)]) * moves[a] + total_of_parts(a);
    return image;
  }

  /// Each part gets a number for each unknown.
  void for_each_part(FunctionRef<void(Part&, double*)> body) {
    parallel_for(std::ssize(parts_), problem_.threads,
                 [&](Index i) { body(parts_[to_size(i)], partials_.data() + i * set_.size()); });
  }

  /// Calls `visit(plane, number within it, number in the set)`.
  template <class Visit>
  void for_each_unknown(const Visit& visit) const {
    for (Index k = 0; k < problem_.planes; ++k) {
      for (Index i = starts_[to_size(k)]; i < starts_[to_size(k + 1)]; ++i) visit(k, i - starts_[to_size(k)], i);
    }
  }

  double ridge(Index i) const { return set_.penalty(i).l2; }

  /// As a share of the diagonal. A category's indicators depend on the intercept, so the Hessian is often singular.
  double damping(Index i) const {
    if (valleys_.covers(i)) return least_resolved;
    const bool level = set_.is_weight(i) && context_.statistics.is_indicator(set_.column_of(i));
    return std::max(level ? damping_ : 0, 1e-14);
  }

  double total_of_parts(Index i) const {
    double total = 0;
    for (Index part = 0; part < partials_.rows(); ++part) total += partials_(part, i);
    return total;
  }

  Index length(Index k, Index unknown) const {
    Index entries = 0;
    for (const Part& part : parts_) entries += part.panels[to_size(k)].entries(unknown);
    return entries;
  }

  /// Lists a hyperplane's unknowns for a sweep, and returns the length up to which columns are short.
  Index choose_order(Index k, FunctionRef<bool(Index)> held, std::vector<Index>& order) const {
    const Index count = starts_[to_size(k + 1)] - starts_[to_size(k)];
    std::array<double, 64> by_bits{};
    for (Index unknown = 0; unknown < count; ++unknown) {
      by_bits[static_cast<std::size_t>(std::bit_width(to_size(length(k, unknown))))] += to_double(length(k, unknown));
    }
    std::partial_sum(by_bits.begin(), by_bits.end(), by_bits.begin());
    const double budget = cost::short_share * by_bits.back() + cost::pass_setup;
    const Index bits = std::upper_bound(by_bits.begin(), by_bits.begin() + 30, budget) - by_bits.begin() - 1;
    const Index longest = (Index{1} << bits) - 1;
    order.clear();
    for (Index unknown = 0; unknown < count; ++unknown) {
      if (length(k, unknown) <= longest || held(starts_[to_size(k)] + unknown)) order.push_back(unknown);
    }
    return longest;
  }

  void choose_rows(Part& part, double least, Random random) const {
    part.panels.resize(to_size(problem_.planes));
    part.scores.resize(part.panels.size());
    for (std::vector<double>* each : {&part.means, &part.pulls, &part.bends}) each->resize(to_size(part.rows.size()));
    if (problem_.planes > 1) return resample_classes(context_, part.rows, least, random, part.panels);
    context_.curvature.write_weighted({0, 0}, part.rows, part.bends.data());
    part.panels[0].rows.resize(part.bends.size());
    for (std::size_t i = 0; i < part.bends.size(); ++i) {
      part.panels[0].rows[i] = {static_cast<int>(i), part.bends[i], 0};
    }
  }

  void fill(Part& part, const Standardizer& picked) const {
    Workspace space;
    const Tile loaded = problem_.design.tile({part.rows.begin, part.rows.size()}, Layout::rows, space.loaded);
    const Tile tile = picked.apply(loaded, space.derived);
    std::vector<int> unknown_of;
    for (Index k = 0; k < problem_.planes; ++k) {
      const auto count = static_cast<int>(starts_[to_size(k + 1)] - starts_[to_size(k)]);
      unknown_of.assign(set_.columns().size() + 1, count);
      for (int j = 0; j < count; ++j) unknown_of[to_size(set_.unknowns()[to_size(starts_[to_size(k)] + j)].column)] = j;
      part.panels[to_size(k)].fill(tile, unknown_of, count, precise_);
      part.scores[to_size(k)].resize(part.panels[to_size(k)].rows.size());
    }
  }

  /// Writes a hyperplane's scores under `moves`, and adds their share to the means.
  void add_to_means(Part& part, Index k, const double* moves, double* scores) const {
    const ColumnPanel& panel = part.panels[to_size(k)];
    panel.score(moves, scores);
    for (std::size_t i = 0; i < panel.rows.size() && problem_.planes > 1; ++i) {
      part.means[to_size(panel.rows[i].number)] += panel.rows[i].probability * scores[i];
    }
  }

  void score(Part& part, const Eigen::VectorXd& step) const {
    if (problem_.planes > 1) std::fill(part.means.begin(), part.means.end(), 0.0);
    for (Index k = 0; k < problem_.planes; ++k) {
      add_to_means(part, k, step.data() + starts_[to_size(k)], part.scores[to_size(k)].data());
    }
  }

  void write_pulls(Part& part, Index k, bool with_bends) const {
    const std::vector<ColumnPanel::Row>& rows = part.panels[to_size(k)].rows;
    const double* scores = part.scores[to_size(k)].data();
    double* pulls = part.pulls.data();
    double* bends = part.bends.data();
    if (problem_.planes == 1) {  // its bends stay as they were chosen
      using Array = Eigen::ArrayXd;
      Array::Map(pulls, part.rows.size()) = Array::Map(bends, part.rows.size()) * Array::Map(scores, part.rows.size());
      return;
    }
    const double* means = part.means.data();
    for (std::size_t i = 0; i < rows.size(); ++i) pulls[i] = rows[i].weight * (scores[i] - means[rows[i].number]);
    for (std::size_t i = 0; i < rows.size() && with_bends; ++i) bends[i] = rows[i].weight * (1 - rows[i].probability);
  }

  Context context_;
  const Problem& problem_;
  const WorkingSet& set_;
  std::vector<Index> starts_;  // of each hyperplane's unknowns
  std::vector<Part> parts_;
  Matrix<double> partials_;
  FreeValleys valleys_;
  RecycledSteps recycled_;
  Eigen::VectorXd diagonal_;
  double entries_ = 0;
  double damping_ = 0;
  bool precise_;
  Random random_;
};

}  // namespace hyperplane::detail
