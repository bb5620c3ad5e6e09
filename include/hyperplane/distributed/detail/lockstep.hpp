// Collective calls that cannot hang. Each begins with a roll call, which a rank that has failed answers too, so that
// all ranks learn of the failure and throw its message.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <limits>
#include <new>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <hyperplane/data/dataset.hpp>

namespace hyperplane::detail {

class Lockstep {
 public:
  explicit Lockstep(MPI_Comm ranks) : ranks_(ranks) {
    int started = 0;
    MPI_Initialized(&started);
    if (started == 0) fail("MPI has not been started; call MPI_Init first");
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended != 0) fail("MPI has been finalized; train before MPI_Finalize");
    if (ranks == MPI_COMM_NULL) fail("the communicator is MPI_COMM_NULL; call this only on the ranks that are in it");
    check(MPI_Comm_rank(ranks, &rank_));
    check(MPI_Comm_size(ranks, &count_));
  }

  int rank() const { return rank_; }
  int count() const { return count_; }

  /// Returns `work()` if that succeeds on all ranks, and else throws on all. After a failure, `diagnose()` may throw
  /// a better reason, which goes before those of ranks that only met its effects.
  template <class Work, class Diagnose>
  auto run(const Work& work, const Diagnose& diagnose) {
    std::optional<decltype(work())> result;
    std::optional<std::string> fault = fault_of([&] { result.emplace(work()); });
    if (ended_) fail(*ended_);
    const std::optional<std::string> cause = fault ? fault_of(diagnose) : std::nullopt;
    roll_call(finished, cause ? cause : fault, cause.has_value());
    return std::move(result).value();
  }

  void sum(std::span<double> values) {
    roll_call(std::ssize(values));
    check(MPI_Allreduce(MPI_IN_PLACE, values.data(), as_count(std::ssize(values)), MPI_DOUBLE, MPI_SUM, ranks_));
  }

  /// The bytes of each rank.
  Names gather(const std::string& own) {
    std::vector<double> sizes(to_size(count_));
    sizes[to_size(rank_)] = to_double(std::ssize(own));
    sum(sizes);
    Names all;
    for (const double size : sizes) all.emplace_back(to_size(as_count(static_cast<Index>(size))), '\0');
    all[to_size(rank_)] = own;
    roll_call(gathering);  // nothing below allocates
    for (int root = 0; root < count_; ++root) broadcast(all[to_size(root)], root);
    return all;
  }

 private:
  static constexpr Index finished = -1;
  static constexpr Index gathering = -2;

  static void check(int status) {
    if (status != MPI_SUCCESS) fail("an MPI call failed with code ", status);
  }

  static int as_count(Index count) {
    if (count > std::numeric_limits<int>::max()) fail("MPI cannot send ", count, " items at once; use a smaller model");
    return static_cast<int>(count);
  }

  template <class Action>
  static std::optional<std::string> fault_of(const Action& action) {
    try {
      action();
      return std::nullopt;
    } catch (const std::bad_alloc&) {
      return "out of memory";
    } catch (const std::exception& error) {
      return error.what();
    } catch (...) {
      return "a callback threw an exception";
    }
  }

  void broadcast(std::string& bytes, int root) {
    check(MPI_Bcast(bytes.data(), as_count(std::ssize(bytes)), MPI_CHAR, root, ranks_));
  }

  /// `errand` stands for the call that this rank is about to make.
  void roll_call(Index errand, const std::optional<std::string>& fault = {}, bool is_cause = false) {
    const long long claim = fault ? (is_cause ? 2LL : 1LL) * count_ - rank_ : 0;
    long long answers[] = {claim, fault ? 0 : 1, errand, -errand};
    check(MPI_Allreduce(MPI_IN_PLACE, answers, 4, MPI_LONG_LONG, MPI_MAX, ranks_));
    if (answers[0] > 0) {
      const auto speaker = static_cast<int>((2LL * count_ - answers[0]) % count_);
      std::string message = fault.value_or("");
      message.resize(longest_message);
      broadcast(message, speaker);
      const bool is_local = answers[0] > count_ || answers[1] == 1;
      ended_ = concat(is_local && count_ > 1 ? concat("rank ", speaker, ": ") : "", message.c_str());
    } else if (answers[2] != -answers[3]) {
      ended_ = "the ranks are out of step; give all the same options, the same build and the same kind of CPU";
    }
    if (ended_) fail(*ended_);
  }

  static constexpr std::size_t longest_message = 8192;

  MPI_Comm ranks_;
  int rank_ = 0;
  int count_ = 1;
  std::optional<std::string> ended_;
};

}  // namespace hyperplane::detail
