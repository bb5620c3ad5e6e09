// The processes that mpirun has started. The first one speaks and writes for all.
#pragma once

#include <cstdlib>
#include <functional>

#ifdef HYPERPLANE_CLI_MPI
#include <hyperplane/distributed/mpi_train.hpp>
#endif
#include <hyperplane/pipeline/trained_pipeline.hpp>
#include <hyperplane/pipeline/training_options.hpp>

#include "console.hpp"

namespace cli {

#ifdef HYPERPLANE_CLI_MPI

inline void start_mpi() {
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) return;
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  std::atexit([] { MPI_Finalize(); });  // which waits for all, so the first is not cut off by another's exit
}

inline bool has_other_pmix_ranks(std::string_view /*own_rank*/) {
  start_mpi();
  return hp::detail::Lockstep(MPI_COMM_WORLD).count() > 1;
}

/// Runs `prepare` on the first rank, and trains on all. Only the first returns or throws; the others end here.
inline hp::TrainedPipeline train_on_ranks(const std::string& path, const hp::TrainingOptions& options,
                                          const std::function<void()>& prepare) {
  start_mpi();
  hp::detail::Lockstep ranks(MPI_COMM_WORLD);
  const bool first = ranks.rank() == 0;
  try {
    ranks.run(
        [&] {
          if (first) prepare();
          return true;
        },
        [] {});
    hp::TrainedPipeline trained = hp::train(MPI_COMM_WORLD, path, options);
    trained.evaluation.remarks.notes.push_back(
        hp::detail::concat(ranks.count(), " MPI ranks each read a share of the file"));
    if (first) return trained;
  } catch (const hp::Error&) {
    if (first) throw;
    std::exit(1);
  }
  std::exit(0);
}

#else

/// Without MPI, only the later ranks can tell.
inline bool has_other_pmix_ranks(std::string_view own_rank) { return own_rank != "0"; }

inline hp::TrainedPipeline train_on_ranks(const std::string& /*path*/, const hp::TrainingOptions& /*options*/,
                                          const std::function<void()>& /*prepare*/) {
  hp::detail::fail("this build has no MPI, so each rank would do all the work; configure it with -DHYPERPLANE_MPI=ON");
}

#endif

/// Open MPI and MPICH give the count in the environment, and PMIx gives only the rank. Starting MPI to ask it would
/// slow down every other run.
inline bool has_other_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* count = std::getenv(name)) return std::string_view(count) != "1";
  }
  const char* rank = std::getenv("PMIX_RANK");
  return rank && has_other_pmix_ranks(rank);
}

}  // namespace cli
