// From a file to a pipeline, with each MPI rank reading and holding only its own share of the rows.
#pragma once

#include <filesystem>

#include <hyperplane/distributed/mpi.hpp>
#include <hyperplane/pipeline/detail/chunked/chunked_training.hpp>

namespace hyperplane {

/// As `train`. Every rank calls it with the path of the same file, and gets the same result or the same error.
inline TrainedPipeline train(MPI_Comm communicator, const std::filesystem::path& path,
                             const TrainingOptions& options = {}) {
  using namespace detail;
  Lockstep ranks(communicator);
  const ProcessGroup peers{{ranks.rank(), ranks.count()}, [&](const std::string& own) { return ranks.gather(own); }};
  const auto fit_share = [&](const RowFeed& feed) {
    RowBlock share = feed.empty_block;
    if (!share.sparse) share.values.reserve(to_size(feed.most_rows * share.cols));
    feed.pour([&](const FeatureMatrix& x, Index row, int label, double weight) { share.add(x, row, label, weight); });
    return share.with_matrix([&](const auto& x) {
      return with_design(x, [&](const Design& design) {
        return fit_in_lockstep<double>(ranks, {feed.rule, feed.options}, design, share.labels, share.weights);
      });
    });
  };
  const auto work = [&] {
    const ChunkedTraining training(options, peers, "under MPI", 64 << 20);
    const Index size = size_of_rereadable(path);
    peers.pool(size, [&](Index other) {
      if (other != size) fail(path.string(), " differs from rank to rank; give all the same file");
    });
    return training.run(ChunkedFile(path, options, peers), fit_share);
  };
  return ranks.run(work, [] {});
}

}  // namespace hyperplane
