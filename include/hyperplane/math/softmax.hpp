// Overflow-safe softmax, log-softmax and logsumexp. A compile-time vector is one distribution, a matrix one per row.
#pragma once

#include <algorithm>
#include <limits>

#include <hyperplane/core/detail/matrix_views.hpp>
#include <hyperplane/core/detail/parallel.hpp>
#include <hyperplane/math/detail/kernels/copy.hpp>
#include <hyperplane/math/detail/kernels/distribution.hpp>

namespace hyperplane {
namespace detail {

enum class Normalized { probabilities, log_probabilities, log_sum };

/// Stores the wanted result; the log-sum is returned instead.
template <Normalized Wanted, class Scores>
HYPERPLANE_INLINE typename Scores::PackType normalize(const Scores& scores) {
  using P = typename Scores::PackType;
  if constexpr (Wanted == Normalized::probabilities) {
    apply_softmax(scores);
    return P{};
  } else {
    const Peak<P> peak(scores);
    const P log_sum = log_sum_above(scores, peak);
    if constexpr (Wanted == Normalized::log_probabilities) {
      scores.each([&](const auto* in, auto* out) HYPERPLANE_KERNEL { (peak.below(P::load(in)) - log_sum).store(out); });
    }
    return peak.value() + log_sum;
  }
}

/// Numbers in a tile on the stack.
constexpr Index stack_tile = 4096;

/// Normalises each column of `tile` in place. Its rows are padded to whole packs. Log-sums go to the first row.
template <Normalized Wanted, Real T>
void normalize_columns(Strided<T> tile) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    for (Index col = 0; col < tile.cols; col += P::lanes) {
      const P log_sum = normalize<Wanted>(AcrossLanes<P>{tile.data + col, tile.rows, tile.row_step});
      if (Wanted == Normalized::log_sum) log_sum.store(tile.data + col);
    }
  });
}

template <Normalized Wanted, Real T>
void normalize_row(const T* in, T* out, Index size, Index ahead) {
  dispatch([=]<class Target>(Target) HYPERPLANE_KERNEL {
    using P = PackOf<T, Target>;
    const Index packs = size / P::lanes;
    const Index rest = size % P::lanes;
    T tail[P::lanes];
    P::load_first(in + size - rest, rest, -std::numeric_limits<T>::infinity()).store(tail);
    const P log_sum = normalize<Wanted>(AlongRow<P>{in, out, packs, rest > 0 ? tail : nullptr, ahead});
    Wanted == Normalized::log_sum ? log_sum.store_first(out, 1) : P::load(tail).store_first(out + size - rest, rest);
  });
}

/// Scores too many for a tile, and not contiguous either: one lane at a time.
template <Normalized Wanted, Real T>
void normalize_strided_row(Strided<const T> z, Strided<T> out) {
  if constexpr (Wanted == Normalized::log_sum) {
    *out.data = normalize<Wanted>(AcrossLanes<Pack<T, 1>, const T>{z.data, z.cols, z.col_step}).native;
  } else {
    if (z.data != out.data) copy(z, out);
    normalize<Wanted>(AcrossLanes<Pack<T, 1>>{out.data, out.cols, out.col_step});
  }
}

/// Normalises each row on this thread, without allocating. Short rows are transposed, to give each a lane.
template <Normalized Wanted, Real T>
void normalize_rows(Strided<const T> z, Strided<T> out) {
  const bool contiguous = z.col_step == 1 && (out.col_step == 1 || Wanted == Normalized::log_sum);
  const Index tile_rows = std::min<Index>(256, stack_tile / z.cols / widest_pack * widest_pack);
  if (contiguous && (z.cols >= 96 || z.rows == 1)) {
    for (Index row = 0; row < z.rows; ++row) normalize_row<Wanted>(z.at(row), out.at(row), z.cols, z.row_step);
  } else if (tile_rows > 0) {
    alignas(64) T scores[stack_tile];
    for (Index first = 0; first < z.rows; first += tile_rows) {
      const Index count = std::min(tile_rows, z.rows - first);
      const Strided<T> tile{scores, z.cols, count, round_up(count, widest_pack), 1};
      if (count < tile.row_step) std::fill_n(scores, tile.rows * tile.row_step, T{0});
      copy(z.middle_rows(first, count), tile.transposed());
      normalize_columns<Wanted>(tile);
      copy(tile.middle_rows(0, out.cols).transposed().read_only(), out.middle_rows(first, count));
    }
  } else if (Wanted != Normalized::log_sum && out.row_step == 1 && z.rows >= widest_pack) {
    if (z.data != out.data) copy(z, out);
    const Index whole = z.rows / widest_pack * widest_pack;
    normalize_columns<Wanted>(out.middle_rows(0, whole).transposed());
    const Strided<T> tail = out.middle_rows(whole, z.rows - whole);
    normalize_rows<Wanted>(tail.read_only(), tail);
  } else {
    for (Index row = 0; row < z.rows; ++row) {
      normalize_strided_row<Wanted>(z.middle_rows(row, 1), out.middle_rows(row, 1));
    }
  }
}

/// Refuses shapes that cannot be meant as distributions.
template <class T>
void check_distributions(const char* function, Strided<T> z) {
  if (z.cols == 0) fail(function, ": there are no scores; a distribution needs at least one");
  if (z.cols == 1 && z.rows > 1) {
    fail(function, ": a matrix holds one distribution per row, but this one has ", z.rows,
         " rows and a single column; pass .col(0) to treat the column as one distribution");
  }
}

template <Normalized Wanted, Dense Z, Real T>
void normalize_all(const char* function, const Z& z, Strided<T> out) {
  const auto& values = in_memory(z);
  const Strided<const T> scores = strided_rows(values).read_only();
  check_distributions(function, scores);
  parallel_ranges(scores.rows, 0.4 * to_double(z.size()), 0, [&](Range rows) {
    normalize_rows<Wanted>(scores.middle_rows(rows.begin, rows.size()), out.middle_rows(rows.begin, rows.size()));
  });
}

/// Gives `out` the shape if it owns its memory, and views it with one distribution in each row.
template <bool OneDistribution, class Out>
auto shaped_output(const char* function, Out& out, Index rows, Index cols) {
  constexpr bool one_vector = OneDistribution && Out::IsVectorAtCompileTime;
  if constexpr (std::is_base_of_v<Eigen::PlainObjectBase<Out>, Out>) {
    if constexpr (one_vector && Out::SizeAtCompileTime == Eigen::Dynamic) {
      out.resize(cols);
    } else if constexpr (Out::RowsAtCompileTime == Eigen::Dynamic && Out::ColsAtCompileTime == Eigen::Dynamic) {
      if (!OneDistribution || out.size() != cols) out.resize(rows, cols);
    }
  }
  auto view = one_vector ? strided_rows(out) : strided(out);
  if (OneDistribution && view.rows != 1) view = view.transposed();
  if (view.rows != rows || view.cols != cols) {
    fail(function, ": `out` is ", out.rows(), " by ", out.cols(), ", but the result is ", rows, " by ", cols);
  }
  return view;
}

template <Normalized Wanted, Dense Z, class Out>
void normalize_into(const char* function, const Z& z, Out& out) {
  constexpr bool one = Z::IsVectorAtCompileTime;
  normalize_all<Wanted>(function, z, shaped_output<one>(function, out, one ? 1 : z.rows(), one ? z.size() : z.cols()));
}

template <Normalized Wanted, Dense Z>
typename Z::PlainObject normalized(const char* function, const Z& z) {
  typename Z::PlainObject out;
  out.resize(z.rows(), z.cols());
  normalize_into<Wanted>(function, z, out);
  return out;
}

}  // namespace detail

/// Writes exp(z) / sum(exp(z)) into `out`, which may be `z`.
template <Dense Z, Dense Out>
void softmax(const Z& z, Out&& out) {
  detail::normalize_into<detail::Normalized::probabilities>("softmax", z, out);
}

template <Dense Z>
typename Z::PlainObject softmax(const Z& z) {
  return detail::normalized<detail::Normalized::probabilities>("softmax", z);
}

/// Writes z - logsumexp(z) into `out`, which may be `z`.
template <Dense Z, Dense Out>
void log_softmax(const Z& z, Out&& out) {
  detail::normalize_into<detail::Normalized::log_probabilities>("log_softmax", z, out);
}

template <Dense Z>
typename Z::PlainObject log_softmax(const Z& z) {
  return detail::normalized<detail::Normalized::log_probabilities>("log_softmax", z);
}

/// log(sum(exp(z))): a number for a vector, and a vector with one entry per row for a matrix.
template <Dense Z>
auto logsumexp(const Z& z) {
  using Scalar = typename Z::Scalar;
  if constexpr (Z::IsVectorAtCompileTime) {
    Scalar sum = 0;
    detail::normalize_all<detail::Normalized::log_sum>("logsumexp", z, detail::row_major(&sum, 1, 1));
    return sum;
  } else {
    Vector<Scalar> sums(z.rows());
    detail::normalize_all<detail::Normalized::log_sum>("logsumexp", z, detail::strided(sums));
    return sums;
  }
}

}  // namespace hyperplane
