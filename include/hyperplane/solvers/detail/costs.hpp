// The cost model: rough nanoseconds on one core, of which only ratios matter. It knows the shape of the data but not
// the thread count, so the choices, and with them the bits, never depend on that.
//
// Each constant is marked as derived, from counts of operations or a stated policy, or as measured, on the
// benchmarks' data with a Zen 5 core. None of them can change a result, only how soon it comes.
#pragma once

#include <algorithm>

#include <hyperplane/math/detail/design/gram.hpp>

namespace hyperplane::detail {

namespace cost {

/// A time that has a fixed part, and a part for each hyperplane.
struct PerPlane {
  double fixed;
  double each;

  constexpr double operator()(double planes) const { return fixed + each * planes; }
};

// Kernels.
constexpr PerPlane dense_entry{0.2, 0.04};    // measured: a stored number's part in scores and gradient
constexpr PerPlane rough_entry{0.1, 0.02};    // derived: the same in `float`
constexpr double narrowed_entry = 0.15;       // measured: what that adds if the data has another type
constexpr double narrowed_score = 0.4;        // measured
constexpr double copied_entry = 1.5;          // measured: to fresh memory
constexpr PerPlane sparse_entry{1.2, 0.2};    // measured
constexpr PerPlane dense_loss{1, 0.7};        // measured: a row's loss and residuals
constexpr PerPlane sparse_loss{1, 2};         // measured: the same, with its scores transposed
constexpr double pass_setup = 1000;           // measured
constexpr double per_parameter = 2;           // measured: clearing, merging and penalising a gradient's entry
constexpr double drawn_row = 10;              // measured: fetching a row out of order
constexpr double drawn_entry = 0.5;           // measured
constexpr double block_setup = 300;           // measured
constexpr double scanned_row = 0.2;           // measured: a row's lot in a draw
constexpr double multiply_add = 0.02;         // measured: in a product of `double` matrices
constexpr double streamed_entry = 0.25;       // measured: in a product of a matrix and a vector
constexpr double pivot = 100;                 // measured: a row of a Cholesky factor
constexpr double precise_over_rough = 2;      // derived: `double` has half the lanes of `float`
constexpr double diagonal_in_passes = 1.5;    // derived: squares, and one of a pass's two products
constexpr double least_memory = 256e6;        // derived: bytes for a Hessian that any computer can spare
constexpr double last_resort_memory = 1.2e9;  // derived: the same where nothing else can end the fit

/// How L-BFGS fares with one kind of preconditioner.
struct Lbfgs {
  /// In a usual fit.
  double steps;
  /// A refresh is due when the steps since the last, times its error, have cost this share of it. A partial Hessian
  /// stays inexact however fresh it is, so less of its error is owed to its age.
  double patience;
};
constexpr Lbfgs diagonal{120, 1.5};  // measured
constexpr Lbfgs pooled{35, 0.4};     // measured
constexpr Lbfgs blocks{45, 0.4};     // measured
constexpr Lbfgs whole{12, 0.1};      // measured
constexpr double refreshes = 5;      // measured: in a usual fit

constexpr double loose_cut = 0.2;  // measured: classes whose blocks claim five times their joint curvature form a group

// Pooled blocks. Until a fit has shown its loss, the classes are taken to be easy, which favours dual ascent.
constexpr double steps_per_stray = 12;      // measured: over the root of the unknowns over the loss
constexpr double slight_row_loss = 0.1;     // measured: on easy classes
constexpr double loss_times_stiffness = 5;  // measured: the same under a weak penalty
constexpr int pooled_factors = 6;           // derived: for classes whose curvatures differ by 700 times

// Rows drawn for a Hessian. Its relative error is about the root of columns over draws.
constexpr double least_draws_per_column = 4;   // derived: an error of a half
constexpr double most_draws_per_column = 300;  // derived: an error of 6%
constexpr double l1_draws_per_column = 16;     // derived: an error of a quarter
constexpr double extra_draws = 200;            // measured: for very few columns
constexpr double draws_per_pass = 0.15;        // measured: the share of the work so far that a refresh may take

// Dual ascent. A row's stiffness, weight * |x|^2 / l2, is how far its own step moves its score.
constexpr double mild_stiffness = 3;         // measured: below this mean, a handful of plain epochs suffice
constexpr double rows_per_own_column = 4;    // measured: with fewer, rows leave each other's scores alone
constexpr double many_class_leeway = 30;     // measured: on both of these, where a primal step is dear
constexpr double shared_over_own = 100;      // measured: past this ratio of stiffness, common columns rule each step
constexpr double primal_per_stiffness = 20;  // measured: L-BFGS's passes over the cube root of the stiffness
constexpr double least_primal_passes = 80;   // measured
constexpr double most_primal_passes = 2000;  // measured

// Independent hyperplanes.
constexpr int sparse_bundle = 8;      // derived: a feature's weights fill a cache line
constexpr int dense_bundle = 24;      // derived: as many targets as a `float` has bits
constexpr double smoothing_fits = 8;  // measured: the hinge's path of logistic fits, over one such fit
constexpr double easy_margin = 32;    // measured: along that path, L-BFGS takes its usual steps up to here

// Dual ascent on dense rows.
constexpr PerPlane dual_row{60, 4};         // measured: a dense row's step, which threads cannot share
constexpr double dual_entry = 1;            // measured: centring a cell, and its part in a block's products
constexpr double least_epochs = 8;          // measured
constexpr double epochs_per_stiffness = 3;  // measured: over the root of the stiffness
constexpr double rows_per_unknown = 5;      // measured: so many double those epochs
constexpr double separable_rows = 2;        // derived: for each unknown, the capacity of a hyperplane (Cover, 1965)
constexpr double worth_sharing = 6000;      // measured: a block's products, beside waking the threads

// L1.
constexpr double sweeps_per_step = 60;  // measured: over the columns of the working set
constexpr double factors_per_step = 3;  // measured
constexpr double l1_patience = 0.05;    // measured: as for L-BFGS
constexpr double short_share = 0.1;     // measured: of a product's time, the cells of the columns that count as short
constexpr int short_sweeps = 4;         // measured: over these, in each round
constexpr double recycled_steps = 40;   // measured: of earlier solves, in the preconditioner
constexpr double instant = 1e6;         // derived: nobody notices a millisecond
constexpr double cg_share = 0.02;       // measured: of the gain, what conjugate gradients may leave in round 0
constexpr double cg_share_per_round = 0.2;  // measured
constexpr int cg_steps = 5;                 // measured: in round 0, and twice as many in each further one
constexpr double shallowest = 0.003;  // measured: the least curvature over its diagonal that a preconditioner believes
constexpr double partner_share = 0.05;    // derived: of a product's time, the most that a column's partner may cost
constexpr double rough_pack = 1.6;        // measured: a cell's part in a softmax product, for each 64 bytes of classes
constexpr double cached_weights = 65536;  // derived: so many and their gradient fill a second-level cache
constexpr double most_screened = 0.75;    // measured: the share of columns left, up to which a copy of them pays

/// How hard to work on an L1 subproblem. Later rounds solve more precisely.
struct L1Effort {
  /// It ends when a round adds less than this share to the decrease so far.
  double precision;
  int first_round;
  int last_round;
  /// Newton steps in a round, as long as each sends unknowns to kinks.
  int tries;
  /// Whether a round makes do with one sweep, and with the first step that gains most of what it promised.
  bool thrifty = false;
};

/// The effort while steps gain more than a share of the objective. Until that is small, the model is too far from the
/// objective to be worth much.
struct L1Stage {
  double least_gain;
  L1Effort effort;
};
// All measured. A round costs little beside a pass with the matrix, and several passes with the columns. In a valley,
// each change of sign blocks a step.
constexpr L1Stage matrix_stages[] = {{0.02, {0.05, 0, 1, 2}}, {0, {0.05, 0, 10, 8}}};
constexpr L1Stage column_stages[] = {
    {1e-3, {0.2, 0, 0, 2, true}}, {1e-5, {0.2, 2, 2, 4, true}}, {0, {0.2, 4, 4, 4, true}}};
constexpr L1Stage valley_stages[] = {{1e-3, {0.2, 0, 1, 4}}, {0, {0.2, 1, 3, 3}}};

// Starts.
constexpr double sample_rows_per_column = 200;  // derived: leaves about 1/400 for each row above the optimum
constexpr double least_sample_share = 0.02;     // measured
constexpr double rows_over_sample = 8;      // derived: a fit of a dozen passes then costs less than two of the whole
constexpr double wide_passes = 300;         // measured: diagonal L-BFGS with far more columns than rows
constexpr double twin_factorizations = 15;  // measured

/// A row's scores, loss and gradient.
constexpr double row(bool sparse, double planes, double entries) {
  return entries * (sparse ? sparse_entry : dense_entry)(planes) + (sparse ? sparse_loss : dense_loss)(planes);
}

constexpr double factorization(double size) { return size * (pivot + size * (1 + multiply_add / 3 * size)); }
constexpr double solution(double size) { return size * (drawn_row + streamed_entry * size); }

}  // namespace cost

/// The size of a problem, over all processes.
struct Shape {
  double rows;
  double cols;
  double planes;
  /// The mean count of numbers stored in a row.
  double row_entries;
  bool sparse;
};

/// What the parts of a fit cost for one shape.
class Costs : public Shape {
 public:
  explicit Costs(const Shape& shape) : Shape(shape) {}

  /// One evaluation of the objective.
  double pass() const {
    return cost::pass_setup + rows * cost::row(sparse, planes, row_entries) + cost::per_parameter * planes * (cols + 1);
  }

  /// The same with products in `float`, for dense data that is or is not at hand in that type.
  double rough_pass(bool floats) const {
    const double entry = cost::rough_entry(planes) + (floats ? 0 : cost::narrowed_entry) - cost::dense_entry(planes);
    return pass() + rows * (row_entries * entry + cost::narrowed_score * planes) + cost::per_parameter * planes * cols;
  }

  /// The bytes that a Hessian may take: as many as the data, or the least.
  double memory() const { return std::max(cost::least_memory, 8 * rows * row_entries); }

  /// The whole Hessian of the softmax has a block for each pair of classes, and holds one class at 0.
  double pairs() const { return std::max(1.0, planes * (planes - 1) / 2); }
  double unknowns(double columns) const { return std::max(1.0, planes - 1) * columns; }

  bool scatters(double columns) const { return gram_scatters(row_entries, columns); }

  /// Finding and adding one drawn row to a block with so many columns.
  double draw(double columns) const { return cost::drawn_row + cost::drawn_entry * row_entries + product(columns); }

  /// Whether taking every row in turn costs little more than drawing `count` for each hyperplane.
  bool takes_all_rows(double blocks, double count, double columns) const {
    return blocks * rows * product(columns) <= 1.5 * planes * count * draw(columns);
  }

  /// Filling so many blocks from `count` rows for each hyperplane.
  double blocks(double blocks, double count, double columns) const {
    return std::min(planes * count * draw(columns), blocks * rows * product(columns)) +
           blocks * (cost::block_setup + cost::scanned_row * rows + columns * columns);
  }

  /// An exact Newton step in so many columns, the intercept among them, and the pass that checks it.
  double newton_step(double columns) const {
    const double hessian = columns == 1 ? rows * pairs() * cost::multiply_add
                                        : cost::precise_over_rough * blocks(pairs(), rows * pairs(), columns);
    return hessian + cost::factorization(unknowns(columns)) + pass();
  }

 private:
  double product(double columns) const { return gram_row_cost(row_entries, columns); }
};

}  // namespace hyperplane::detail
