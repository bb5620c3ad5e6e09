// Seeded problems that are made to trip a solver.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include <hyperplane/classifiers/options.hpp>

#include "support/problems.hpp"

namespace support {

inline double power_of_ten(hyperplane::Random& random, double least, double most) {
  return std::pow(10, least + (most - least) * random.uniform());
}

/// Gives the options factors, bounds or both. `units` are the sizes of weights that move scores by about 1.
inline void add_factors_and_bounds(const Eigen::VectorXd& units, hyperplane::Random& random,
                                   hyperplane::Options& options) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto kind = random.below(4);
  const bool exempts = random.below(2) == 0;
  for (Eigen::Index col = 0; col < units.size() && kind < 2; ++col) {
    const bool exempt = exempts && random.below(2 + units.size() / 4) == 0;
    options.penalty_factors.push_back(exempt ? 0 : power_of_ten(random, -3, 3));
  }
  for (Eigen::Index col = 0; col < units.size() && kind > 0; ++col) {
    const double little = units[col] * power_of_ten(random, -3, 0);
    const double much = little * power_of_ten(random, 0, 2);
    const double choices[][2] = {{0, infinity},      {-infinity, 0},   {-infinity, infinity}, {-little, much},
                                 {little, infinity}, {-much, -little}, {little, little},      {-1e9 * much, 1e9 * much},
                                 {-infinity, little}};
    const double* bounds = choices[kind == 3 ? 0 : random.below(std::ssize(choices))];
    options.lower.push_back(bounds[0]);
    options.upper.push_back(bounds[1]);
  }
}

/// Small enough for Newton's method in `long double`.
struct SmallHostile : Problem {
  Eigen::VectorXd weights{};
  hyperplane::Options options{};
  int classes = 2;
  bool sparse = false;
  /// Whether it has an indicator that only rows of one class have.
  bool has_telling_level = false;

  explicit SmallHostile(std::uint64_t seed) {
    hyperplane::Random random(seed);
    classes = random.below(2) == 0 ? 2 : 2 + static_cast<int>(random.below(4));
    const bool wide = random.below(6) == 0;
    const double most_rows = wide ? 1.3 : random.below(20) == 0 ? 3.7 : 2.6;
    const auto rows = classes + static_cast<Eigen::Index>(power_of_ten(random, 0.5, most_rows));
    const Eigen::Index cols = wide ? rows + 1 + random.below(60 / classes) : 1 + random.below(10);
    const double density = random.below(3) == 0 ? 0.1 + 0.3 * random.uniform() : 1;
    Problem::operator=(random_problem(rows, cols, classes, random.next(), density, power_of_ten(random, -0.5, 2)));
    sparse = random.below(3) == 0;
    options.intercept = random.below(5) != 0;
    options.l2 = random.below(5) == 0 ? 0 : power_of_ten(random, -6, 6);
    if (random.below(4) == 0) options.l1 = power_of_ten(random, -4, 2);
    if (options.l1 > 0 && random.below(2) == 0) options.l2 = 0;
    spoil_columns(random);
    if (random.below(5) == 0) {  // the last class keeps a row or two
      for (Eigen::Index row = classes + 1; row < rows; ++row) y[row] %= classes - 1;
    }
    weights.setOnes(rows);
    if (const auto spread = 2 * static_cast<double>(random.below(12) + 1); spread <= 6) {
      for (double& weight : weights) weight = power_of_ten(random, -spread, spread);
    }
    if (random.below(4) == 0) add_category(random);
  }

  /// The same problem, with factors or bounds.
  static SmallHostile constrained(std::uint64_t seed) {
    SmallHostile problem(seed);
    hyperplane::Random random(seed + 2'000'000);
    Eigen::VectorXd units(problem.x.cols());
    for (Eigen::Index col = 0; col < units.size(); ++col) {
      const double origin = problem.options.intercept ? problem.x(0, col) : 0;
      const double reach = (problem.x.col(col).array() - origin).abs().maxCoeff();
      units[col] = 1 / (reach > 0 ? reach : 1 + std::abs(origin));
    }
    add_factors_and_bounds(units, random, problem.options);
    return problem;
  }

  /// Its first class against the others, under a hinge, and a penalty that this takes.
  static SmallHostile with_hinge(std::uint64_t seed) {
    SmallHostile problem = seed % 6 < 4 ? SmallHostile(seed) : constrained(seed);
    problem.classes = 2;
    problem.y = problem.y.cwiseMin(1);
    problem.has_telling_level = false;
    hyperplane::Options& options = problem.options;
    options.loss = seed % 2 == 0 ? hyperplane::Loss::squared_hinge : hyperplane::Loss::hinge;
    if (options.loss == hyperplane::Loss::hinge) options.l1 = 0;
    if (options.l2 == 0 && options.l1 == 0) options.l2 = 1;
    if (!options.penalty_factors.empty()) options.penalty_factors[0] += 1;
    return problem;
  }

 private:
  void spoil_columns(hyperplane::Random& random) {
    const bool scaled = random.below(2) == 0;
    const bool shifted = random.below(3) == 0;
    for (Eigen::Index col = 0; col < x.cols(); ++col) {
      if (col > 0 && random.below(12) == 0) {  // an end that follows a start
        const Eigen::Index start = random.below(col);
        x.col(col) = x.col(col) + x.col(start) * (power_of_ten(random, 2, 8) / (x.col(start).norm() + 1e-300));
        continue;
      }
      if (random.below(40) == 0) x(random.below(x.rows()), col) *= power_of_ten(random, 1, 8);
      if (shifted && random.below(2) == 0) x.col(col).array() += power_of_ten(random, 0, options.intercept ? 6 : 4);
      if (scaled) x.col(col) *= power_of_ten(random, -8, 8);
      if (random.below(15) == 0) x.col(col).setConstant(random.below(2) == 0 ? 0 : x(0, col));
      if (col > 0 && random.below(15) == 0) x.col(col) = x.col(random.below(col));
    }
  }

  void add_category(hyperplane::Random& random) {
    const Eigen::Index first = x.cols();
    x.conservativeResize(x.rows(), first + 4);
    x.rightCols(4).setZero();
    has_telling_level = random.below(2) == 0;
    for (Eigen::Index row = 0; row < x.rows(); ++row) {
      const bool tells = has_telling_level && y[row] == 0 && (row == 0 || random.below(10) == 0);
      x(row, first + (tells ? 3 : random.below(3))) = 1;
    }
  }
};

/// A few hostile columns of amounts, and then many indicators. The labels follow what the amounts hide.
struct MediumHostile {
  hyperplane::SparseMatrix<double> x;
  hyperplane::Labels y;
  hyperplane::Options options{};
  Eigen::Index amounts = 0;
  int classes = 2;
  bool dense = false;

  /// `size` from 0 to 1 scales the digits of the limits: 30,000 rows, 8,000 columns and 200 classes.
  MediumHostile(std::uint64_t seed, double size) {
    hyperplane::Random random(seed + 1'000'000);
    const auto between = [&](double least, double most) {
      return static_cast<Eigen::Index>(least * std::pow(most / least, size * std::min(1.0, 1.1 * random.uniform())));
    };
    const Eigen::Index rows = between(1000, 30'000);
    const Eigen::Index levels = between(100, 7990);
    classes = random.below(2) == 0 ? 2 : static_cast<int>(between(3, random.below(5) == 0 ? 200 : 12));
    dense = rows * levels < 2'000'000 && random.below(2) == 0;
    options.intercept = random.below(8) != 0;
    options.l2 = power_of_ten(random, -2, 2);
    if (random.below(3) == 0) options.l1 = power_of_ten(random, -0.5, 1);
    if (options.l1 > 0 && random.below(3) != 0) options.l2 = 0;

    std::vector<Eigen::VectorXd> columns;
    std::vector<Eigen::VectorXd> causes;
    for (Eigen::Index left = 1 + random.below(3); left > 0; --left) add_amounts(rows, random, columns, causes);
    amounts = std::ssize(columns);
    const auto cause_effects = normal_matrix(std::ssize(causes), classes, random);
    const auto level_effects = normal_matrix(levels, classes, random);
    const Eigen::Index categories = 1 + random.below(3);
    const bool skewed = random.below(2) == 0;
    std::vector<Eigen::Triplet<double, Eigen::Index>> cells;
    y.resize(rows);
    for (Eigen::Index row = 0; row < rows; ++row) {
      Eigen::RowVectorXd scores = Eigen::RowVectorXd::Zero(classes);
      for (std::size_t j = 0; j < columns.size(); ++j) cells.emplace_back(row, j, columns[j][row]);
      for (std::size_t j = 0; j < causes.size(); ++j) {
        scores += causes[j][row] * cause_effects.row(static_cast<Eigen::Index>(j));
      }
      for (Eigen::Index category = 0, span = levels / categories; category < categories; ++category) {
        const double place = std::pow(random.uniform(), skewed ? 4 : 1) * static_cast<double>(span);
        const Eigen::Index level = category * span + static_cast<Eigen::Index>(place);
        cells.emplace_back(row, amounts + level, 1);
        scores += 0.5 * level_effects.row(level);
      }
      for (double& score : scores) score -= std::log(-std::log(random.uniform() + 1e-300));
      scores.maxCoeff(&y[row]);
      if (row < classes) y[row] = static_cast<int>(row);
    }
    x.resize(rows, amounts + levels);
    x.setFromTriplets(cells.begin(), cells.end());
  }

 private:
  void add_amounts(Eigen::Index rows, hyperplane::Random& random, std::vector<Eigen::VectorXd>& columns,
                   std::vector<Eigen::VectorXd>& causes) const {
    const Eigen::ArrayXd cause = normal_matrix(rows, 1, random).col(0);
    const Eigen::ArrayXd other = normal_matrix(rows, 1, random).col(0);
    const double unit = power_of_ten(random, 0, 5);
    causes.emplace_back(cause);
    switch (random.below(4)) {
      case 0:  // huge
        columns.emplace_back(cause * unit * power_of_ten(random, 0, 5));
        break;
      case 1:  // heavy-tailed
        columns.emplace_back((cause * (1 + 2 * random.uniform())).exp() * unit);
        break;
      case 2:  // powers of a year
        for (int power = 1; power <= 3; ++power) columns.emplace_back((2000 + 10 * cause).pow(power));
        break;
      default:  // a start and an end
        const Eigen::ArrayXd start = (other + (options.intercept ? 100 : 3)) * unit * power_of_ten(random, 2, 8);
        columns.emplace_back(start);
        columns.emplace_back(start + unit * (3 + cause));
    }
  }
};

}  // namespace support
